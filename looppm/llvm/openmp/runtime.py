"""Calls into libomp.

Most of its entry points take an *ident* first: a constant that says which construct is calling,
and from where in the source. Idents and declarations are added to a module once, on first use.
"""

import re
from enum import IntFlag

from looppm.ir import (
    VOID,
    AggregateConstant,
    Attributes,
    Builder,
    Constant,
    FunctionType,
    IntegerConstant,
    IntegerType,
    MetadataNode,
    StructType,
    Type,
    Value,
    pointer_cast,
)

INT32 = IntegerType(32)
INT64 = IntegerType(64)
_WIDENS_INT = re.compile(r'target triple = "(powerpc64|ppc64|s390x|sparcv9|riscv64|loongarch|mips)')
"""On these targets a C function relies on its caller to extend an `int` to a whole register."""


class Construct(IntFlag):
    """The flags of an ident."""

    ANY = 2
    FOR = ANY | 512
    DISTRIBUTE = ANY | 2048


class Runtime:
    """Makes calls at the cursor of `builder`, as part of the source line where that stands."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._module = builder.block.function.module
        position = builder.before or builder.block.last
        self._location = position.attachments.get("dbg") if position else None

    def ident(self, construct: Construct = Construct.ANY) -> Constant:
        """The address of the ident for this place."""
        text = self._source_text().encode("utf-8", "surrogateescape")
        numbers = (IntegerConstant(INT32, each) for each in (0, construct, 0, len(text)))
        members = (*numbers, self._module.add_string(text, "omp.source"))
        structure = StructType(tuple(member.type for member in members))
        return self._module.add_constant(AggregateConstant(structure, members), "omp.ident")

    def call(self, callee: str, *arguments: Value, result: Type = VOID, name: str = "") -> Value:
        """Call an entry point whose parameters have the types of `arguments`."""
        signature = FunctionType(result, tuple(argument.type for argument in arguments))
        return self._call(callee, signature, arguments, name)

    def thread_number(self) -> Value:
        """The runtime's number for the thread that runs this code."""
        return self.call("__kmpc_global_thread_num", self.ident(), result=INT32, name="thread")

    def fork(self, callee: str, function: Constant, arguments: tuple[Value, ...]) -> None:
        """Have `callee` run an outlined `function` on other threads, and wait for them."""
        identifier = self._module.dialect.pointer_to(INT32)
        microtask = FunctionType(VOID, (identifier, identifier), is_variadic=True)
        count = IntegerConstant(INT32, len(arguments))
        fixed = (self.ident(), count, pointer_cast(function, microtask))
        signature = FunctionType(VOID, tuple(each.type for each in fixed), is_variadic=True)
        self._call(callee, signature, (*fixed, *arguments))

    def _call(
        self, callee: str, signature: FunctionType, arguments: tuple[Value, ...], name: str = ""
    ) -> Value:
        # The module may have it already, with types of its own.
        function = self._module.lookup(callee) or self._declare(callee, signature)
        call = self.builder.call(function, arguments, name, signature=signature)
        call.attach("dbg", self._location)
        return call

    def _declare(self, name: str, signature: FunctionType) -> Constant:
        function = self._module.declare(name, signature, Attributes(nounwind=True))
        if any(map(_WIDENS_INT.match, self._module.details.header)):
            for parameter in function.arguments:
                parameter.attributes = Attributes(signext=parameter.type == INT32)
        return function

    def _source_text(self) -> str:
        """`;file;function;line;column;;`."""
        subprograms = self.builder.block.function.attachments("dbg")
        if self._location is None or not subprograms:
            return ";unknown;unknown;0;0;;"
        scope = _field(self._location, "scope") or subprograms[0]
        file = _field(_field(scope, "file"), "filename") or "unknown"
        function = _field(subprograms[0], "name") or "unknown"
        line, column = (_field(self._location, key) or 0 for key in ("line", "column"))
        return f";{file};{function};{line};{column};;"


def _field(node: object, name: str) -> object:
    return node.fields.get(name) if isinstance(node, MetadataNode) else None
