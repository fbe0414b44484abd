"""How a generated loop counts, and where it tests.

A *plain* range is `for (i = 0; i < n; i++)`, which every pass recognizes. The others differ from it
in a few ways at once, so that a pass which matches too loosely still takes them.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from looppm.checks.passes.loops.writer import Writer
from looppm.ir.predicates import inverse, swapped


class Form(Enum):
    """Where the exit test is."""

    WHILE = auto()
    DO_WHILE = auto()
    GUARDED_DO_WHILE = auto()


@dataclass(frozen=True)
class Range:
    """`for (i = start; i predicate bound; i += step)`."""

    start: str
    predicate: str
    bound: str
    step: str
    increment: str
    """The operation that applies the step, with its flags."""
    form: Form
    tests_old_value: bool = False
    """Whether a test at the bottom reads the variable from before the increment."""
    is_swapped: bool = False
    """Whether the bound is the comparison's first operand."""
    is_inverted: bool = False
    """Whether the comparison says when to leave."""

    def write_test(self, out: Writer, value: str, stay: str, leave: str) -> None:
        """End the block in a branch on whether `value` is within the range."""
        predicate, operands = self.predicate, (value, self.bound)
        if self.is_swapped:
            predicate, operands = swapped(predicate), (self.bound, value)
        if self.is_inverted:
            out.branch(out.binary(f"icmp {inverse(predicate)}", *operands, "done"), leave, stay)
        else:
            out.branch(out.binary(f"icmp {predicate}", *operands, "more"), stay, leave)


def random_range(out: Writer, oddness: float) -> Range:
    """A range that departs from the plain one in each respect with the probability `oddness`."""
    bound = out.number("n", "n", "m") if out.chance(0.65) else str(out.random.randint(1, 9))
    forms = [Form.WHILE] * (4 if out.is_textbook else 1) + [*Form]
    counting = Range("0", "slt", bound, "1", "add nsw", out.random.choice(forms))
    if out.is_textbook:
        return replace(counting, start="1") if out.chance(oddness) else counting
    if out.chance(oddness):
        start = out.number("from") if out.chance(0.4) else out.pick("1", "1", "2", "3", "-2")
        counting = replace(counting, start=start)
    if out.chance(oddness):
        counting = replace(counting, predicate=out.pick("sle", "sle", "ult", "ult", "ule", "ne"))
    if out.chance(oddness):
        step = out.number("step") if out.chance(0.15) else out.pick("2", "2", "3", "4", "7")
        counting = replace(counting, step=step)
    if out.chance(oddness):
        counting = replace(counting, increment=out.pick("add", "add", "add nuw", "add nuw nsw"))
    if out.chance(oddness / 3):
        counting = _near_the_edge(out, counting)
    if out.chance(oddness * 0.7):
        counting = _downward(out, counting)
    if out.chance(oddness / 8):
        counting = replace(counting, predicate=out.pick("eq", "sgt", "uge", "slt", "ule"))
    if out.chance(oddness / 8):
        counting = replace(counting, start="1", step="2", increment=out.pick("mul", "shl"))
    return replace(
        counting,
        tests_old_value=out.chance(oddness / 2),
        is_swapped=out.chance(oddness / 2),
        is_inverted=out.chance(oddness / 2),
    )


def _near_the_edge(out: Writer, counting: Range) -> Range:
    """A few steps around the place where signed or unsigned numbers wrap."""
    half = 1 << (out.width - 1)
    edge = out.random.choice([half, 0])
    start, bound = edge - out.random.randint(2, 9), edge + out.random.randint(-2, 3)
    start, bound = ((each + half) % (2 * half) - half for each in (start, bound))
    increment = out.pick("add", "add", counting.increment)
    return replace(counting, start=str(start), bound=str(bound), increment=increment)


def _downward(out: Writer, counting: Range) -> Range:
    """From the bound to the start."""
    step, increment = counting.step, counting.increment.replace("add", "sub")
    if step.isdecimal() and out.chance(0.7):
        step, increment = f"-{step}", counting.increment.replace(" nuw", "")
    return Range(
        counting.bound, swapped(counting.predicate), counting.start, step, increment, counting.form
    )
