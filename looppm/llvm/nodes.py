"""Metadata nodes as values that a pass can walk. Each is a view of text in the module's table."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType

from looppm.core.errors import ContractError
from looppm.ir import Constant, IntegerType, MetadataNode, Module, Verbatim, constant_of
from looppm.ir.annotations import Metadata
from looppm.llvm.fragments import read_constant, spell_constant
from looppm.llvm.metadata import MetadataTable
from looppm.llvm.names import quote_string, string_of

_KIND = re.compile(r"(?:distinct\s*)?!(\w*)")
_FIELD = re.compile(r"(\w+):\s*(.*)", re.DOTALL)
_INTEGER = re.compile(r"-?\d{1,100}")
_WORDS = {"null": None, "true": True, "false": False}


class Node(MetadataNode):
    """The node that `reference` stands for: a number such as `!12`, or a node written in place."""

    def __init__(self, reference: str, module: Module) -> None:
        self.reference = reference
        self.module = module
        self._table: MetadataTable = module.details.metadata

    @cached_property
    def kind(self) -> str:
        match = _KIND.match(self._table.text(self.reference))
        return match[1] if match else ""

    @cached_property
    def is_distinct(self) -> bool:
        is_marked = self._table.text(self.reference).startswith("distinct")
        return is_marked or self.reference in self._table.operands(self.reference)

    @cached_property
    def operands(self) -> tuple[Metadata, ...]:
        texts = self._table.operands(self.reference)
        return tuple(decode(text, self.module) for text in texts if not _FIELD.match(text))

    @cached_property
    def fields(self) -> Mapping[str, Metadata]:
        matches = filter(None, map(_FIELD.match, self._table.operands(self.reference)))
        return MappingProxyType({match[1]: decode(match[2], self.module) for match in matches})

    def __eq__(self, other: object) -> bool:
        # LLVM merges equal nodes on reading, so two numbers may stand for one node.
        if not isinstance(other, Node) or other.module is not self.module:
            return False
        pending: list[tuple[Metadata, Metadata]] = [(self, other)]
        seen = set()
        for first, second in pending:
            if not isinstance(first, Node) or not isinstance(second, Node):
                if first != second:
                    return False
            elif (pair := (first.reference, second.reference)) not in seen and pair[0] != pair[1]:
                seen.add(pair)
                if first._shape != second._shape:
                    return False
                pending += zip(first.operands, second.operands, strict=True)
                pending += [(value, second.fields[name]) for name, value in first.fields.items()]
        return True

    @cached_property
    def _shape(self) -> tuple[object, ...]:
        """All that tells it from other nodes, apart from the nodes that it holds."""
        if self.is_distinct:
            return (self.reference,)
        entries = (*enumerate(self.operands), *sorted(self.fields.items()))
        return (self.kind, *((key, Node if isinstance(v, Node) else v) for key, v in entries))

    def __hash__(self) -> int:
        return hash(self._shape)

    def __repr__(self) -> str:
        return self._table.text(self.reference)


def decode(text: str, module: Module) -> Metadata:
    """The value of one operand or field."""
    if text in _WORDS:
        return _WORDS[text]
    if text.startswith(('"', '!"')):
        return string_of(text.removeprefix("!"))
    if text.startswith(("!", "distinct")):
        return Node(text, module)
    return int(text) if _INTEGER.fullmatch(text) else read_constant(text, module)


def add_tuple(operands: Sequence[Metadata], is_distinct: bool, module: Module) -> Node:
    """Define a node. See `Module.add_metadata`."""
    table: MetadataTable = module.details.metadata
    texts = [spell(operand, module) for operand in operands]
    reference = table.add_distinct(texts) if is_distinct else table.add(f"!{{{', '.join(texts)}}}")
    return Node(reference, module)


def spell(operand: Metadata, module: Module) -> str:
    """`operand` as it is written inside a tuple."""
    match operand:
        case Node() if operand.module is module:
            module.details.metadata.loop_identifiers.discard(operand.reference)  # It must stay.
            return operand.reference
        case MetadataNode():
            raise ContractError(f"{operand!r} is metadata of another module; use add_metadata")
        case None:
            return "null"
        case str():
            return "!" + quote_string(operand)
        case Verbatim(text):
            return text
        case Constant():
            return spell_constant(operand, module)
    return spell_constant(constant_of(IntegerType(32), operand), module)
