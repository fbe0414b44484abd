"""Where LLVM's text puts the attributes and metadata of each owner.

A function's heading mixes attributes with other words, which an edit leaves in their places:

    define internal fastcc noundef i32 @f() unnamed_addr nounwind #0 section "hot" align 16
                           ^ of the result               ^ of the function
"""

import re
from collections.abc import Callable, Sequence

from looppm.core.errors import ContractError
from looppm.ir import (
    Annotations,
    Argument,
    Attributes,
    Function,
    GlobalValue,
    Instruction,
    MetadataNode,
    Module,
)
from looppm.ir.annotations import Metadata
from looppm.llvm import intrinsics, nodes, syntax
from looppm.llvm.attribute_values import decode, encode
from looppm.llvm.attributes import calling_convention, expand_groups
from looppm.llvm.details import NEW_CALL, CallDetails, ModuleDetails, Words, details_of, heading_of
from looppm.llvm.metadata import with_attachment
from looppm.llvm.symbols import LINKER_WORDS

_BEFORE_ATTRIBUTES = re.compile(r"(local_)?unnamed_addr|addrspace\(.*")
_AFTER_ATTRIBUTES = re.compile(r"section|partition|gc|comdat(\(.*)?")
_KIND = re.compile(r"[-a-zA-Z$._][-\w$.]*", re.ASCII)
_HAVE_ATTRIBUTES = syntax.CALLS | intrinsics.NEUTRAL


class LLVMAnnotations(Annotations):
    """The attributes and metadata of one module. `on_change` hears of edits to a function's."""

    has_attributes = True

    def __init__(self, module: Module, on_change: Callable[[Attributes], None]) -> None:
        self._module = module
        self._details: ModuleDetails = module.details
        self._on_change = on_change
        self._decoded: dict[tuple[Words, bool], Attributes] = {}

    # Attributes

    def attributes(self, owner: Function | Argument | Instruction) -> Attributes:
        if isinstance(owner, Argument):
            return self._decode(owner.details or ())
        if isinstance(owner, Instruction):
            return self._decode(_site(owner).attributes, is_function=True)
        return self._decode(_split_heading(heading_of(owner).attributes)[1], is_function=True)

    def set_attributes(self, owner: Function | Argument | Instruction, new: Attributes) -> None:
        if new == self.attributes(owner):
            return
        if isinstance(owner, Instruction):
            words = self._encode(new, _site(owner).attributes, is_function=True)
            _edit_site(owner, _site(owner)._replace(attributes=words))
        elif isinstance(owner, Argument):
            owner.details = self._encode(new, owner.details or ())
        else:
            heading = owner.details = heading_of(owner)
            before, own, after = _split_heading(heading.attributes)
            heading.attributes = before + self._encode(new, own, is_function=True) + after
        self._on_change(new)

    def result_attributes(self, owner: Function | Instruction) -> Attributes:
        details = heading_of(owner) if isinstance(owner, Function) else _site(owner)
        return self._decode(_split_prefix(details.prefix)[1])

    def set_result_attributes(self, owner: Function | Instruction, new: Attributes) -> None:
        if new == self.result_attributes(owner):
            return
        details = heading_of(owner) if isinstance(owner, Function) else _site(owner)
        before, own, after = _split_prefix(details.prefix)
        prefix = before + self._encode(new, own) + after
        if isinstance(owner, Function):
            owner.details = heading_of(owner)
            owner.details.prefix = prefix
        else:
            _edit_site(owner, _site(owner)._replace(prefix=prefix))

    def argument_attributes(self, call: Instruction, index: int) -> Attributes:
        lists, position = _argument_lists(call, index)
        return self._decode(lists[position])

    def set_argument_attributes(self, call: Instruction, index: int, new: Attributes) -> None:
        lists, position = _argument_lists(call, index)
        lists[position] = self._encode(new, lists[position])
        _edit_site(call, _site(call)._replace(arguments=tuple(lists)))

    def _decode(self, words: Words, *, is_function: bool = False) -> Attributes:
        key = (words, is_function)
        if key not in self._decoded:
            expanded = expand_groups(words, self._details)
            self._decoded[key] = decode(expanded, self._module, is_function=is_function)
        return self._decoded[key]

    def _encode(self, new: Attributes, old: Words, *, is_function: bool = False) -> Words:
        # Others share a group, so the owner of an edited one gets its members instead.
        return encode(new, expand_groups(old, self._details), self._module, is_function=is_function)

    # Metadata

    def attachments(self, owner: Instruction | GlobalValue) -> Sequence[tuple[str, MetadataNode]]:
        pairs = owner.metadata if isinstance(owner, Instruction) else details_of(owner).metadata
        return [(kind[1:], nodes.Node(node, self._module)) for kind, node in pairs or ()]

    def attach(
        self, owner: Instruction | GlobalValue, kind: str, node: MetadataNode | None
    ) -> None:
        if not _KIND.fullmatch(kind):
            raise ContractError(f'{kind!r} is no kind of metadata; write one like "tbaa"')
        if not isinstance(node, MetadataNode | None):
            raise TypeError(f"only a node can be attached, not {node!r}; use module.add_metadata")
        text = None if node is None else nodes.spell(node, self._module)
        if isinstance(owner, Instruction):
            owner.metadata = with_attachment(owner.metadata, "!" + kind, text)
        else:
            details = owner.details = details_of(owner)
            details.metadata = with_attachment(details.metadata, "!" + kind, text) or ()

    def named_metadata(self, name: str) -> tuple[Metadata, ...]:
        table = self._details.metadata
        lists = (line.partition(" = ") for line in table.named)
        texts = (text for key, _, node in lists if key[1:] == name for text in table.operands(node))
        return tuple(nodes.decode(text, self._module) for text in texts)

    def add_metadata(self, operands: Sequence[Metadata], is_distinct: bool) -> MetadataNode:
        return nodes.add_tuple(operands, is_distinct, self._module)


def _site(call: Instruction) -> CallDetails:
    return call.details if isinstance(call.details, CallDetails) else NEW_CALL


def _edit_site(call: Instruction, site: CallDetails) -> None:
    if call.opcode not in _HAVE_ATTRIBUTES:
        raise ContractError(f"only a call has attributes, and {call!r} is a {call.opcode}")
    call.details = site


def _argument_lists(call: Instruction, index: int) -> tuple[list[Words], int]:
    """The attributes of each argument as it is written, and where the one at `index` is."""
    site = _site(call)
    count = len(call.operands) if call.opcode in _HAVE_ATTRIBUTES else 0
    if call.opcode in syntax.CALLS:
        count -= 1 + site.bundled_count
    if not 0 <= index < count:
        raise IndexError(f"the {call.opcode} {call!r} has {count} arguments, so none at {index}")
    position = index if site.size is None else index + 1
    return [*site.arguments, *[()] * (position + 1 - len(site.arguments))], position


def _split_heading(words: Words) -> tuple[Words, Words, Words]:
    """What precedes a function's attributes, those, and what follows them."""
    ends = (index for index, word in enumerate(words) if _AFTER_ATTRIBUTES.fullmatch(word))
    end = next(ends, len(words))
    before = tuple(filter(_BEFORE_ATTRIBUTES.fullmatch, words[:end]))
    return before, tuple(word for word in words[:end] if word not in before), words[end:]


def _split_prefix(words: Words) -> tuple[Words, Words, Words]:
    """What precedes the attributes of a result, those, and what follows them."""
    before = (*(word for word in words if word in LINKER_WORDS), *calling_convention(words))
    after = tuple(word for word in words if word.startswith("addrspace("))
    return before, tuple(word for word in words if word not in before + after), after
