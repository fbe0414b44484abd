"""Calls into libomp.

Most of its entry points take an *ident* first: a constant that says which construct is calling,
and from where in the source. Idents and declarations are added to a module once, on first use.
"""

import re
from enum import IntFlag

from looppm.ir import (
    VOID,
    AggregateConstant,
    ArrayType,
    Builder,
    Constant,
    ConstantExpression,
    FunctionType,
    GlobalVariable,
    Instruction,
    IntegerConstant,
    IntegerType,
    Module,
    OpaqueConstant,
    StructType,
    Type,
    Value,
)
from looppm.llvm.details import FunctionDetails, GlobalDetails, heading_of
from looppm.llvm.metadata import MetadataTable, attached, with_attachment
from looppm.llvm.names import unescape
from looppm.llvm.outlining import unused_global_name

INT32 = IntegerType(32)
INT64 = IntegerType(64)
_BYTE = IntegerType(8)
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
        self._pointer_to = self._module.dialect.pointer_to
        position = builder.before or builder.block.last
        self._location = attached(position.metadata, "!dbg") if position else None

    def ident(self, construct: Construct = Construct.ANY) -> Constant:
        """The address of the ident for this place."""
        text = self._source_text()
        type = ArrayType(_BYTE, len(unescape(text)) + 1)
        string = _constant(self._module, "omp.source", OpaqueConstant(type, f'c"{text}\\00"'))
        numbers = (IntegerConstant(INT32, each) for each in (0, construct, 0, type.count - 1))
        members = (*numbers, _as_type(string, self._pointer_to(_BYTE)))
        structure = StructType(tuple(member.type for member in members))
        return _constant(self._module, "omp.ident", AggregateConstant(structure, members))

    def call(self, callee: str, *arguments: Value, result: Type = VOID, name: str = "") -> Value:
        """Call an entry point whose parameters have the types of `arguments`."""
        signature = FunctionType(result, tuple(argument.type for argument in arguments))
        return self._call(callee, signature, arguments, name)

    def thread_number(self) -> Value:
        """The runtime's number for the thread that runs this code."""
        return self.call("__kmpc_global_thread_num", self.ident(), result=INT32, name="thread")

    def fork(self, callee: str, function: Constant, arguments: tuple[Value, ...]) -> None:
        """Have `callee` run an outlined `function` on other threads, and wait for them."""
        identifier = self._pointer_to(INT32)
        microtask = self._pointer_to(FunctionType(VOID, (identifier, identifier), is_variadic=True))
        count = IntegerConstant(INT32, len(arguments))
        fixed = (self.ident(), count, _as_type(function, microtask))
        signature = FunctionType(VOID, tuple(each.type for each in fixed), is_variadic=True)
        self._call(callee, signature, (*fixed, *arguments))

    def _call(
        self, callee: str, signature: FunctionType, arguments: tuple[Value, ...], name: str = ""
    ) -> Value:
        module = self._module
        function = module.functions.get(callee) or module.globals.get(callee)
        if function is None:
            function = module.add_function(callee, signature)
            function.details = FunctionDetails(attributes=("nounwind",))
            if any(map(_WIDENS_INT.match, module.details.header)):
                for parameter in function.arguments:
                    parameter.details = ("signext",) if parameter.type == INT32 else None
        operands = (_as_type(function, self._pointer_to(signature)), *arguments)
        call = Instruction("call", signature.result, operands, name=name, element_type=signature)
        call.metadata = with_attachment(None, "!dbg", self._location)
        return self.builder.insert(call)

    def _source_text(self) -> str:
        """`;file;function;line;column;;`, escaped as the inside of a string token."""
        table: MetadataTable = self._module.details.metadata
        subprogram = attached(heading_of(self.builder.block.function).metadata, "!dbg")
        if self._location is None or subprogram is None:
            return ";unknown;unknown;0;0;;"
        scope = table.field(self._location, "scope") or subprogram
        file = table.string(table.field(scope, "file") or "", "filename") or "unknown"
        function = table.string(subprogram, "name") or "unknown"
        line, column = (table.field(self._location, key) or "0" for key in ("line", "column"))
        return f";{file};{function};{line};{column};;"


def _constant(module: Module, hint: str, contents: Constant) -> GlobalVariable:
    """A private global that holds `contents`."""
    details = GlobalDetails(("private", "unnamed_addr"), "constant", contents)
    for variable in module.globals.values():
        if isinstance(variable, GlobalVariable) and variable.details == details:
            return variable
    name, address = unused_global_name(module, hint), module.dialect.pointer_to(contents.type)
    variable = module.globals[name] = GlobalVariable(address, name, contents.type, is_constant=True)
    variable.details = details
    return variable


def _as_type(address: Constant, type: Type) -> Constant:
    """Only a module with typed pointers needs the cast."""
    return address if address.type == type else ConstantExpression(type, "bitcast", (address,))
