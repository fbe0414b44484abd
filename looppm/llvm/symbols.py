"""The globals of a module of LLVM IR: their linkage and contents, and adding and removing them.

If a definition is *interposable*, the linker or the loader may put any other in its place, so
nothing follows from its initializer, its size or its body.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from looppm.core.errors import ContractError
from looppm.ir import (
    AggregateConstant,
    ArrayType,
    Constant,
    Function,
    GlobalValue,
    GlobalVariable,
    IntegerConstant,
    IntegerType,
    Linkage,
    Module,
    OpaqueConstant,
    StructType,
    Symbols,
    Type,
    Value,
    globals_in,
    zero_of,
)
from looppm.llvm import intrinsics
from looppm.llvm.details import BlockAddress, GlobalDetails, ModuleDetails, details_of
from looppm.llvm.fragments import globals_named
from looppm.llvm.names import name_of, quote_string, unescape

_LINKAGES = {linkage.value: linkage for linkage in Linkage}
_OF_VISIBLE_GLOBALS = frozenset(
    {"dso_preemptable", "default", "hidden", "protected", "dllimport", "dllexport"}
)
LINKER_WORDS = frozenset({*_LINKAGES, *_OF_VISIBLE_GLOBALS, "dso_local"})
"""The words at the start of a heading that are for the linker."""

_OPEN_LINKAGES = frozenset({"weak", "linkonce", "common", "extern_weak", "appending"})
_BOUND_LOCALLY = frozenset({"dso_local", "internal", "private", "hidden", "protected"})
_FLAG = re.compile(r'!"SemanticInterposition"\s*,\s*i\d+\s+(?!(0+|false)\b)')
_LABEL = re.compile(r"\w+:\s*")
_FOR_THE_LINKER = ("!associated", "!implicit.ref")
"""Unlike other metadata, these need the global that they name."""
_SHARED = ("private", "unnamed_addr")
_BYTE, _PRIORITY = IntegerType(8), IntegerConstant(IntegerType(32), 65535)


class LLVMSymbols(Symbols):
    """The answers for one module."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._details: ModuleDetails = module.details
        self._strings: dict[OpaqueConstant, Constant] = {}

    # Linkage

    def linkage(self, value: GlobalValue) -> Linkage:
        stated = (_LINKAGES[word] for word in details_of(value).prefix if word in _LINKAGES)
        return next(stated, Linkage.EXTERNAL)

    def set_linkage(self, value: GlobalValue, linkage: Linkage) -> None:
        details = value.details = details_of(value)
        is_declared = isinstance(details, GlobalDetails) and details.initializer is None
        suits = linkage is Linkage.EXTERNAL or is_declared == (linkage is Linkage.EXTERN_WEAK)
        if not suits and not isinstance(value, Function):
            fix = "give it an initializer" if is_declared else "remove its initializer"
            raise ContractError(f"{value!r} cannot be {linkage.value}; {fix} first")
        dropped = {*_LINKAGES, *(_OF_VISIBLE_GLOBALS if linkage.is_local else ())}
        rest = tuple(word for word in details.prefix if word not in dropped)
        # On a variable, the word `external` says that no initializer follows.
        is_implied = linkage is Linkage.EXTERNAL and not is_declared
        details.prefix = rest if is_implied else (linkage.value, *rest)

    def is_interposable(self, value: GlobalValue) -> bool:
        prefix = details_of(value).prefix
        if not _OPEN_LINKAGES.isdisjoint(prefix):
            return True
        return self._has_semantic_interposition and _BOUND_LOCALLY.isdisjoint(prefix)

    @cached_property
    def _has_semantic_interposition(self) -> bool:
        return any(map(_FLAG.search, self._details.metadata.nodes.values()))

    def is_thread_local(self, value: GlobalValue) -> bool:
        return any(word.startswith("thread_local") for word in details_of(value).prefix)

    def comdat(self, value: GlobalValue) -> str | None:
        details = details_of(value)
        if isinstance(details, GlobalDetails) and details.keyword == "alias":
            return self._comdat_of_alias(value)
        words = details.properties if isinstance(details, GlobalDetails) else details.attributes
        for word in words:
            if word == "comdat":
                return value.name
            if word.startswith("comdat("):
                return name_of(word.removeprefix("comdat(").removesuffix(")"))
        return None

    def _comdat_of_alias(self, alias: GlobalValue) -> str | None:
        """It names a place in an object, so the linker keeps or drops it with that object."""
        targets = [alias]
        for target in targets:
            if isinstance(target, Function | GlobalVariable):
                return self.comdat(target)
            targets += [each for each in target.references() if each not in targets]
        return None

    def is_held(self, value: GlobalValue) -> bool:
        has_partners = self._comdat_sizes[self.comdat(value)] > 1 and not value.linkage.is_local
        return has_partners or value in self._named_outside_code

    @cached_property
    def _named_outside_code(self) -> set[GlobalValue]:
        """It may have too many, since nothing is ever taken out."""
        owners = (*self._module.functions.values(), *self._module.globals.values())
        constants = (each for owner in owners for each in self.constants_of(owner))
        return set(globals_in(constants, self._module.dialect))

    @cached_property
    def _comdat_sizes(self) -> Counter[str | None]:
        owners = (*self._module.functions.values(), *self._module.globals.values())
        return Counter(filter(None, map(self.comdat, owners)))

    # Contents

    def initializer(self, value: GlobalValue) -> Constant | None:
        details = details_of(value)
        contents = details.initializer if isinstance(details, GlobalDetails) else None
        if isinstance(contents, OpaqueConstant) and isinstance(contents.type, ArrayType):
            if contents not in self._strings:
                text = unescape(str(contents.details)[2:-1])
                members = tuple(IntegerConstant(_BYTE, byte) for byte in text)
                self._strings[contents] = AggregateConstant(contents.type, members)
            return self._strings[contents]
        return contents

    def set_initializer(self, value: GlobalValue, initializer: Constant | None) -> None:
        details = details_of(value)
        if not isinstance(details, GlobalDetails):
            raise ContractError(f"{value!r} is a function, which has no initializer")
        if initializer is None and not isinstance(value, GlobalVariable):
            raise ContractError(f"{value!r} must stand for something; remove it instead")
        value.details = details
        was_declared = details.initializer is None
        details.initializer = initializer and _compact(initializer)
        self._named_outside_code.update(
            globals_in(filter(None, [initializer]), self._module.dialect)
        )
        if was_declared != (initializer is None):
            self.set_linkage(value, Linkage.EXTERNAL)
        if initializer is None:
            details.properties = tuple(w for w in details.properties if not w.startswith("comdat"))

    def constants_of(self, value: GlobalValue) -> Iterator[Value]:
        details = details_of(value)
        if isinstance(details, GlobalDetails):
            yield from filter(None, [details.initializer])
        else:
            yield from details.constants.values()
        # A node that is written in place cannot be mended when a global goes, as others are.
        attachments = list(details.metadata)
        for instruction in value.instructions() if isinstance(value, Function) else ():
            attachments += instruction.metadata or ()
            yield from filter(None, [getattr(instruction.details, "intrinsic", None)])
        for kind, node in attachments:
            text = self._details.metadata.text(node) if kind in _FOR_THE_LINKER else node
            yield from globals_named(text, self._module)

    def globals_inside(self, constant: Constant) -> Iterable[GlobalValue]:
        match constant:
            case OpaqueConstant(details=BlockAddress(function=function)):
                return [function]
            case OpaqueConstant(details=str(text)):
                return globals_named(text, self._module)
        return ()

    # Adding and removing

    def stack_address_space(self) -> int | None:
        return self._details.layout.named_spaces.get("A") or None

    def check_can_add(self, name: str) -> None:
        """Any name will do, since it is quoted if need be."""

    def shared_constant(self, contents: Constant, name: str) -> GlobalVariable:
        key = _compact(contents)
        variable = self._shared.get(key)
        if variable is None or variable.parent is None or _shared_contents(variable) != key:
            variable = self._shared[key] = self._module.add_variable(name, contents.type, contents)
            variable.is_constant, variable.details.prefix = True, _SHARED
        return variable

    @cached_property
    def _shared(self) -> dict[Constant | None, GlobalVariable]:
        values = reversed(self._module.globals.values())
        return {_shared_contents(each): each for each in values if isinstance(each, GlobalVariable)}

    def intrinsic_name(self, name: str, overloaded: Sequence[Type]) -> str:
        return ".".join(["llvm", name.removeprefix("llvm."), *map(intrinsics.mangle, overloaded)])

    def call_outside_main(self, function: Function, *, is_at_exit: bool) -> None:
        name = "llvm.global_dtors" if is_at_exit else "llvm.global_ctors"
        fields = (_PRIORITY, function, zero_of(self._module.dialect.pointer_to(_BYTE)))
        type: Type = StructType(tuple(field.type for field in fields))
        entries: tuple[Constant, ...] = ()
        if isinstance(old := self._module.lookup(name), GlobalVariable):
            if isinstance(listed := old.initializer, AggregateConstant) and listed.members:
                entries, type = listed.members, listed.members[0].type
            del self._module.globals[name]  # Its type has its length, and nothing may refer to it.
            old.parent = None
        entries += (AggregateConstant(type, fields),)
        array = AggregateConstant(ArrayType(type, len(entries)), entries)
        self._module.add_variable(name, array.type, array).linkage = Linkage.APPENDING

    def forget(self, values: Collection[GlobalValue]) -> None:
        """As in LLVM, metadata keeps no global alive, and has `null` in the place of a dead one."""
        table = self._details.metadata
        table.has_garbage = True
        for node in table.nodes_naming_globals():
            table.nodes[node] = self._without_mentions(table.nodes[node], values)

    def _without_mentions(self, node: str, dead: Collection[GlobalValue]) -> str:
        if not any(each in dead for each in globals_named(node, self._module)):
            return node
        if not node.startswith(("!", "distinct")):
            return "null"
        operands = []
        for operand in self._details.metadata.operands(node):
            label = match[0] if (match := _LABEL.match(operand)) else ""
            operands.append(label + self._without_mentions(operand.removeprefix(label), dead))
        opening = node.index("{" if node[-1] == "}" else "(")
        return node[: opening + 1] + ", ".join(operands) + node[-1]


def _shared_contents(variable: GlobalVariable) -> Constant | None:
    """What it holds, if it is a constant that anyone may use and nothing else is said about it."""
    details: GlobalDetails = variable.details or GlobalDetails()
    is_plain = details.prefix == _SHARED and not details.properties and not details.attributes
    return details.initializer if is_plain and variable.is_constant else None


def _compact(constant: Constant) -> Constant:
    """An array of bytes in the form `c"text"`, as the reader keeps it; else `constant` itself."""
    match constant:
        case AggregateConstant(ArrayType(IntegerType(8)) as type, members):
            data = bytes(each.value for each in members if isinstance(each, IntegerConstant))
            if len(data) == len(members):
                text = data.decode("ascii", "surrogateescape")
                return OpaqueConstant(type, "c" + quote_string(text))
    return constant
