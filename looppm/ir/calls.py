"""What the code of the SSA core calls and mentions, in the order in which LLVM would find it."""

from collections.abc import Iterable, Iterator

from looppm.ir.constants import (
    AggregateConstant,
    Constant,
    ConstantExpression,
    GlobalValue,
    GlobalVariable,
    OpaqueConstant,
)
from looppm.ir.function import Function, Module
from looppm.ir.instruction import Instruction
from looppm.ir.values import Value

__all__ = ["calls_in", "direct_callee"]


def calls_in(function: Function) -> list[Instruction]:
    """Its calls of every kind, in layout order. The first operand of each is what it calls."""
    opcodes = function.dialect.calls
    return [each for each in function.instructions() if each.opcode in opcodes]


def direct_callee(call: Instruction) -> Function | None:
    """The function that `call` names, unless it calls that as one of another type."""
    callee = call.operands[0]
    return (
        callee if isinstance(callee, Function) and callee.signature == call.element_type else None
    )


def functions_mentioned_by(function: Function) -> list[Function]:
    """The functions that its operands lead to, also through the initializers of globals."""
    operands = (operand for each in function.instructions() for operand in each.operands)
    return _functions_behind(operands, function.module)


def entry_points(module: Module) -> list[Function]:
    """The functions that other modules can name, and those that a global variable leads to."""
    named = [each for each in module.functions.values() if not each.linkage.is_local]
    aliases = [each for each in module.globals.values() if not isinstance(each, GlobalVariable)]
    for alias in (each for each in aliases if not each.linkage.is_local):
        named += [each for each in _parts(alias, module) if isinstance(each, Function)]
    variables = (each for each in module.globals.values() if isinstance(each, GlobalVariable))
    initializers = (part for variable in variables for part in _parts(variable, module))
    return named + _functions_behind(initializers, module)


def _functions_behind(values: Iterable[Value], module: Module) -> list[Function]:
    seen: set[Value] = set()

    def unseen(candidates: Iterable[Value]) -> Iterator[Value]:
        for each in candidates:
            if isinstance(each, _COMPOUNDS) and each not in seen:
                seen.add(each)
                yield each

    found, pending = [], list(unseen(values))
    while pending:
        constant = pending.pop()
        if isinstance(constant, Function):
            found.append(constant)
        else:
            pending += unseen(_parts(constant, module))
    return found


_COMPOUNDS = (GlobalValue, AggregateConstant, ConstantExpression, OpaqueConstant)


def _parts(constant: Value, module: Module) -> Iterable[Value]:
    symbols = module.dialect.symbols
    match constant:
        case GlobalValue():
            return symbols.constants_of(constant)
        case AggregateConstant():
            return constant.members
        case ConstantExpression():
            return constant.operands
    return symbols.globals_inside(constant) if isinstance(constant, Constant) else ()
