"""What LLVM's own instructions and intrinsics do, for the interpreter.

An intrinsic that is not here is refused, and never taken for an unknown function: LLVM knows what
it computes, and may rely on that. Atomic operations are those of a program with one thread.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from looppm import ir
from looppm.fold import integers
from looppm.interpreter import Ending, Machine, Stop
from looppm.interpreter.accesses import access_of
from looppm.interpreter.computations import Computation, float_function, lanewise, meaning_of
from looppm.interpreter.library import MATHEMATICS
from looppm.interpreter.promises import as_attributes, promised_by
from looppm.interpreter.values import UNDEF, Meaning, Token, build, known, undefined, unsupported
from looppm.ir.float_formats import rounded
from looppm.llvm import intrinsics
from looppm.llvm.details import PLAIN_CALL
from looppm.llvm.names import unescape

_WITHOUT_EFFECT = frozenset(
    {"sideeffect", "donothing", "pseudoprobe", "prefetch", "experimental.noalias.scope.decl"}
    | {f"experimental.convergence.{name}" for name in ("anchor", "entry", "loop")}
)
_TRAPS = frozenset({"trap", "ubsantrap", "experimental.deoptimize"})
_IDENTITIES = frozenset({"expect", "expect.with.probability", "threadlocal.address", "ssa.copy"})
_ATOMIC_OPCODES = {"min": "smin", "max": "smax"}


def meaning(instruction: ir.Instruction, place: str) -> Meaning | None:
    """What `instruction` does, or None for an ordinary call and for what has no meaning here."""
    match instruction.opcode:
        case "call" | "invoke" if name := intrinsics.base_name(instruction.operands[0]):
            return _call_of_intrinsic(name, instruction, place)
        case "call" | "invoke" if _returns_twice(instruction):
            raise unsupported("a function that returns twice")
        case "fence":
            return lambda machine: None
        case "atomicrmw":
            return _read_modify_write(instruction, place)
        case "cmpxchg":
            return _compare_and_exchange(instruction, place)
        case "landingpad":
            type = instruction.type
            return lambda machine, *_: build(type, lambda e: machine.settle(UNDEF, e))
        case "resume":
            return _resume
    return None


def constant_meaning(constant: ir.OpaqueConstant) -> Any:
    """The value of a string. Any other constant, such as assembly, is known only by its text."""
    if isinstance(constant.type, ir.ArrayType):
        return tuple(unescape(str(constant.details)[2:-1]))
    if isinstance(constant.type, ir.PointerType) and not str(constant.details).startswith("asm"):
        raise unsupported("the address of a block, or a constant like it")
    return Token(constant.details)


def _returns_twice(call: ir.Instruction) -> bool:
    callee = call.operands[0]
    inherited = callee.attributes if isinstance(callee, ir.Function) else {}
    return "returns_twice" in call.attributes or "returns_twice" in inherited


def _resume(machine: Machine, exception: Any) -> None:
    raise Stop(Ending.UNWOUND, "an exception")


# Atomic operations


def _read_modify_write(instruction: ir.Instruction, place: str) -> Meaning:
    type, name = instruction.type, instruction.details.operation
    access, operands = access_of(instruction, type, place), [instruction.operands[1]] * 2
    layout = instruction.block.function.dialect.layout
    opcode = _ATOMIC_OPCODES.get(name, name)
    computation = Computation(opcode, type, operands, frozenset(), "", None, layout, place)
    combine = None if name == "xchg" else meaning_of(computation)

    def update(machine: Machine, pointer: Any, value: Any) -> Any:
        old = machine.load(pointer, access)
        machine.store(pointer, access, combine(machine, old, value) if combine else value)
        return old

    return update


def _compare_and_exchange(instruction: ir.Instruction, place: str) -> Meaning:
    access = access_of(instruction, instruction.operands[1].type, place)

    def exchange(machine: Machine, pointer: Any, expected: Any, new: Any) -> Any:
        old = machine.load(pointer, access)
        if known(old, "a cmpxchg of") != known(expected, "a cmpxchg with"):
            return old, 0
        machine.store(pointer, access, new)
        return old, 1

    return exchange


# Intrinsics


def _call_of_intrinsic(name: str, call: ir.Instruction, place: str) -> Meaning:
    type, layout = call.type, call.block.function.dialect.layout
    site = call.details or PLAIN_CALL
    operands = call.operands[1 : len(call.operands) - site.bundled_count]
    if name == "assume":
        return _assumption(site.bundles)
    body = _intrinsic(Computation(name, type, operands, call.flags, "", None, layout, place))
    promises = [(promised_by(call.argument_attributes(n)), e.type) for n, e in enumerate(operands)]
    promise = promised_by({**call.result_attributes, **as_attributes(call.attachments)})

    def meaning(machine: Machine, callee: Any, *values: Any) -> Any:
        pairs = zip(promises, values, strict=False)
        arguments = [each.apply(machine, value, its, place) for (each, its), value in pairs]
        return promise.apply(machine, body(machine, *arguments), type, place)

    return meaning


def _intrinsic(call: Computation) -> Meaning:
    name, scalar = call.opcode, call.type.scalar
    if name in _WITHOUT_EFFECT:
        return lambda *_: Token("none")
    if name in _IDENTITIES:
        return lambda machine, value, *_: value
    if name.removesuffix(".isVoid") in _TRAPS:
        return lambda machine, *_: _guard(machine, 0)
    if name in _OF_THE_MACHINE:
        return _OF_THE_MACHINE[name]
    if name.endswith(".with.overflow") and name[1:4] in integers.EXACT:
        return _with_overflow(call)
    if name.startswith("vector.reduce.") and isinstance(scalar, ir.IntegerType):
        lane = ir.Poison(scalar)
        combine = meaning_of(call._replace(opcode=name.split(".")[2], operands=[lane, lane]))
        return lambda machine, lanes: reduce(lambda a, b: combine(machine, a, b), lanes)
    if isinstance(scalar, ir.IntegerType) and call.operands and name in intrinsics.PURE:
        return lanewise(_integer_function(name, call.operands[0].type.scalar, scalar), call)
    if name in ("fma", "fmuladd"):
        fused = _fused(scalar) if name == "fma" else lambda a, b, c: a * b + c
        return float_function(fused, call, is_exact=name == "fma")
    function = MATHEMATICS.get({"minnum": "fmin", "maxnum": "fmax"}.get(name, name))
    if function is None:
        raise unsupported(f"llvm.{name}")
    return float_function(function, call)


def _guard(machine: Machine, condition: Any, *_: Any) -> None:
    if not known(condition, "a guard on"):
        raise Stop(Ending.TRAPPED, "a trap or a failed guard")


def _save_stack(machine: Machine) -> Any:
    machine.allocate(0, "a saved stack", storage="stack")
    return machine.pointer_at(machine.stack_height)


_OF_THE_MACHINE: dict[str, Meaning] = {
    "experimental.guard": _guard,
    "stacksave": _save_stack,
    "stackrestore": lambda machine, at: machine.release_stack(known(at, "restoring").offset),
}


def _assumption(bundles: tuple[tuple[str, int], ...]) -> Meaning:
    """An `assume` whose bundles each say what the attribute of that name would."""
    for tag, count in bundles:
        if (tag, count) not in (('"nonnull"', 1), ('"align"', 2), ('"dereferenceable"', 2)):
            raise unsupported(f"the assumption {tag}")

    def assume(machine: Machine, callee: Any, condition: Any, *values: Any) -> None:
        if not known(condition, "an assumption of"):
            raise undefined("a false assumption")
        for tag, count in bundles:
            amount = known(values[count - 1], "an assumption of")
            promise = promised_by({tag.strip('"'): amount, "noundef": True})
            promise.apply(machine, values[0], ir.PointerType(), "an assumption")
            values = values[count:]

    return assume


def _with_overflow(call: Computation) -> Meaning:
    type = call.operands[0].type
    width = call.layout.width_of(type.scalar) or 0
    opcode, flag = call.opcode[1:4], f"n{call.opcode[0]}w"
    checked = integers.operation(opcode, width, frozenset({flag}))
    value = meaning_of(call._replace(opcode=opcode, type=type))
    overflows = lanewise(lambda a, b: int(checked(a, b) is None), call._replace(type=type))
    return lambda machine, a, b: (value(machine, a, b), overflows(machine, a, b))


def _integer_function(name: str, source: ir.Type, result: ir.IntegerType) -> Callable[..., Any]:
    if not isinstance(source, ir.IntegerType):
        raise unsupported(f"llvm.{name}")
    width, size = source.width, 1 << result.width

    def number(bits: int) -> int:
        return integers.signed(bits, width) if name[0] == "s" else bits

    def of_the_folder(bits: int, *is_poison: int) -> int | None:
        if any(is_poison) and bits == (size // 2 if name == "abs" else 0):
            return None
        return (integers.FUNCTIONS[name](ir.IntegerConstant(source, bits), *is_poison) or 0) % size

    def saturated(a: int, b: int) -> int:
        least = -size // 2 if name[0] == "s" else 0
        exact = integers.EXACT[name[1:4]](number(a), number(b))
        return max(least, min(exact, least + size - 1)) % size

    def funnel(high: int, low: int, amount: int) -> int:
        distance = width - amount % width if name == "fshl" else amount % width
        return ((high << width | low) >> distance) % size

    def order(a: int, b: int) -> int:
        return 0 if a == b else 1 if number(a) > number(b) else size - 1

    functions: dict[str, Callable[..., Any]] = {
        **dict.fromkeys(integers.FUNCTIONS, of_the_folder),
        **dict.fromkeys(("sadd.sat", "ssub.sat", "uadd.sat", "usub.sat"), saturated),
        **dict.fromkeys(("fshl", "fshr"), funnel),
        **dict.fromkeys(("scmp", "ucmp"), order),
    }
    if name not in functions:
        raise unsupported(f"llvm.{name}")
    return functions[name]


def _fused(type: Any) -> Callable[[float, float, float], float]:
    def multiply_and_add(a: float, b: float, c: float) -> float:
        if not (math.isfinite(a) and math.isfinite(b)):
            return a * b + c
        if not math.isfinite(c):
            return c
        if not (exact := Fraction(a) * Fraction(b) + Fraction(c)):
            return a * b + c
        magnitude = ir.FloatConstant(type, bits=rounded(type, abs(exact))).value
        return magnitude if exact > 0 else -magnitude

    return multiply_and_add
