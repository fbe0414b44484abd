"""Running a module with a counter in each block, and telling how two runs differ.

The counters are in a file that both processes see, so they survive however the program ends. Phis
and landing pads are free, and so is all that happens in a library or a linked module.
"""

from collections.abc import Callable
from copy import deepcopy
from itertools import dropwhile, takewhile
from typing import NamedTuple

from looppm import ir
from looppm.analyses.verifier import verify_function
from looppm.checks.behavior.coverage import Coverage, coverage_of
from looppm.checks.behavior.runner import Behavior, Runner, execute
from looppm.core.errors import InputError, VerificationError

_REPETITIONS = 3


class Observation(NamedTuple):
    """What a program did, and with which of its code."""

    behavior: Behavior
    coverage: Coverage
    executed: int | None
    """The number of instructions, if they were counted and the program ended."""


def observe(runner: Runner, module: ir.Module, *, is_counting: bool = False) -> Observation:
    """Run `module`. Counting is slower than marking what ran, as threads share the counters."""
    try:
        for function in module.functions.values():
            verify_function(function)
    except VerificationError as error:
        raise InputError(f"the module cannot be run: {error}") from error
    text = _with_counters(module, "looppm.count" if is_counting else "looppm.mark")
    blocks = _blocks_of(module)
    behavior, numbers = execute(runner, text, counters=len(blocks))
    counts = dict(zip(blocks, numbers, strict=True))
    executed = None
    if is_counting and behavior.has_exited:
        executed = sum(count * len(_code_of(block)) for block, count in counts.items())
    if runner.optimize:
        # Counters would keep LLVM from the very rewrites that expose a wrong flag.
        behavior = runner.run(module)
    return Observation(behavior, coverage_of(module, counts), executed)


def _with_counters(module: ir.Module, reporter: str) -> str:
    """The text of `module`, with each block passing its number to `reporter` when it starts."""
    module, word = deepcopy(module), ir.IntegerType(64)
    callee = module.add_function(reporter, ir.FunctionType(ir.VOID, (word,)))
    for number, block in enumerate(_blocks_of(module)):
        if code := _code_of(block):
            ir.Builder(code[0]).call(callee, [ir.IntegerConstant(word, number)])
    return str(module)


def _blocks_of(module: ir.Module) -> list[ir.Block]:
    return [block for function in module.functions.values() for block in function.blocks]


def _code_of(block: ir.Block) -> list[ir.Instruction]:
    leaders = block.function.dialect.leaders
    return list(dropwhile(lambda each: each.opcode in leaders, block))


def require_exit(behavior: Behavior) -> None:
    """Refuse an input that crashes or never ends."""
    if not behavior.has_exited:
        raise InputError(
            f"there is no behavior to preserve: before any pass, main {behavior.ending}"
        )


def variation(expected: object, run_input: Callable[[], object]) -> str | None:
    """Say why no pass can be blamed for a difference, if the input itself varies between runs."""
    for _ in range(_REPETITIONS):
        if (again := run_input()) != expected:
            return (
                "no pass can be blamed, because the input behaves differently on a second run: "
                f"{difference(expected, again)}. Print no times, addresses or random numbers."
            )
    return None


def difference(expected: object, found: object) -> str:
    """The first thing that tells two behaviors apart."""
    if not isinstance(expected, Behavior) or not isinstance(found, Behavior):
        return f"it gives {found!r:.200} instead of {expected!r:.200}"
    if found.status != expected.status:
        return f"it {found.ending}, where the input {expected.ending}"
    if found.stdout != expected.stdout:
        return _first_different_line("output", expected.stdout, found.stdout)
    return _first_different_line("error output", expected.stderr, found.stderr)


def _first_different_line(stream: str, expected: bytes, found: bytes) -> str:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(expected, found, strict=False))
    shared = bytes(byte for byte, _ in pairs)
    start = max(shared.rfind(b"\n") + 1, len(shared) - 40)
    old, new = (
        repr(rest.splitlines(keepends=True)[0].decode(errors="replace")) if rest else "missing"
        for rest in (expected[start : start + 80], found[start : start + 80])
    )
    number = shared.count(b"\n") + 1
    return f"line {number} of its {stream} was {old} and is now {new}"
