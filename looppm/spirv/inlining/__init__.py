"""Inlining in SPIR-V.

    returns     a return from inside a construct becomes a `break`
    debug       scopes say where they were inlined

This file has the rest: what the function control asks for, variables, and decorations. A driver
inlines every call of a shader in the end, so there no call is too dear.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from looppm import ir
from looppm.spirv.details import Merge
from looppm.spirv.grammar import number_of
from looppm.spirv.inlining import returns
from looppm.spirv.inlining.debug import move_debug_information

if TYPE_CHECKING:
    from looppm.spirv.dialect import SPIRVDialect

_REQUESTS = {
    "alwaysinline": number_of("FunctionControl", "Inline"),
    "noinline": number_of("FunctionControl", "DontInline"),
}
# A parameter can do without these, since they only grant a freedom or describe the argument.
_DISPENSABLE = (
    *("RelaxedPrecision", "NonUniform", "NonWritable", "NonReadable", "Alignment", "MaxByteOffset"),
    *("Restrict", "RestrictPointer", "Zext", "Sext", "NoAlias", "NoCapture", "NoWrite", "Sret"),
    *("NoReadWrite", "AliasedPointer", "Aliased"),
)


class SPIRVInlining(ir.Inlining):
    """The answers for one module."""

    def __init__(self, dialect: SPIRVDialect) -> None:
        self._dialect = dialect
        self.threshold_factor = math.inf if "Shader" in dialect.sections.capabilities() else 1

    def requests(self, call: ir.Instruction, callee: ir.Function) -> ir.Attributes:
        records = callee.details.records if callee.details else ()
        control = next((each.number(0) for each in records if each.opcode == "OpFunction"), 0)
        return ir.Attributes({name: bool(control & bit) for name, bit in _REQUESTS.items()})

    def obstacle(
        self, call: ir.Instruction, callee: ir.Function, code: Sequence[ir.Instruction]
    ) -> str | None:
        for parameter in callee.arguments:
            if kept := [each for each in self._decorations(parameter) if each not in _DISPENSABLE]:
                return f"a parameter of the callee is decorated {kept[0]}"
        has_blocks = code[0].block is not code[-1].block
        types = {call.type, *callee.signature.parameters} - {ir.VOID}
        if has_blocks and any(isinstance(each, ir.OpaqueType) for each in types):
            return "it passes an image or another handle, which must stay within one block"
        if any(each.opcode == "OpUntypedVariableKHR" for each in code):
            return "the callee has an untyped variable"
        return returns.obstacle(call, code)

    def _decorations(self, value: ir.Value) -> list[int | str]:
        """The name of each, or that of the attribute that it gives."""
        records = self._dialect.sections.decorations(self._dialect.ids.find(value))
        return [each.values[2 if each.values[1] == "FuncParamAttr" else 1] for each in records]

    def adapt(self, body: ir.InlinedBody) -> None:
        self._copy_marks(body)
        for parameter in body.callee.arguments:
            self._dialect.pass_on_non_uniform(parameter, body.copies[parameter])
        for variable in body.blocks[0]:
            if variable.opcode == "OpVariable":
                _initialize_at_each_call(variable)
                body.slots.append(variable)
        move_debug_information(body, self._dialect.ids)
        returns.merge_returns(body)

    def _copy_marks(self, body: ir.InlinedBody) -> None:
        """Give the copies their decorations and merge instructions."""
        copies = {old: new for old, new in body.copies.items() if not isinstance(old, ir.Argument)}
        for block in body.blocks:
            merge = block.terminator.details
            for named in filter(None, merge[:2] if isinstance(merge, Merge) else ()):
                # An unreachable block was not copied, and the writer puts a stub in its place.
                copies.setdefault(named, ir.Block(block.function))
        self._dialect.note_copied(copies)


def _initialize_at_each_call(variable: ir.Instruction) -> None:
    """An initializer would take effect only once, as the caller starts."""
    (value,), type = variable.operands, variable.element_type
    variable.become(ir.Instruction("alloca", variable.type, element_type=type))
    ir.Builder(variable.next or variable.block).store(value, variable)
