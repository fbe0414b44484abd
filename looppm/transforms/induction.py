"""Changing which iterations a loop runs, whatever the form of its exit test.

Both tools take values that are available in the preheader, and change no edge. An `Expander` makes
those from what `standard.induction` tells. Expand them all before you change the loop.
"""

from looppm.analyses import CountedLoop, InductionVariable
from looppm.ir import Builder, IntegerConstant, IntegerType, Value, cleanup
from looppm.transforms.expander import advance


def set_trip_count(counted: CountedLoop, trips: Value) -> None:
    """Make the body run `trips` times, read as unsigned.

    A rotated loop runs at least once, so there 0 stands for one more than the type holds. A new
    induction variable takes over the exit test, and the others may then be changed freely.
    """
    if not isinstance(trips.type, IntegerType):
        raise TypeError(f"set_trip_count needs an integer, but {trips!r} is a {trips.type}")
    loop, branch = counted.loop, counted.exiting.terminator
    zero, old_test = IntegerConstant(trips.type, 0), branch.operands[0]
    done = Builder(loop.header).phi(trips.type, [(zero, loop.preheader)], "trips")
    following = Builder(loop.latch.terminator).binary("add", done, 1, "trips.next")
    done.set_value_from(loop.latch, following)
    predicate = "eq" if branch.blocks[0] is counted.exit else "ne"
    branch.set_operand(0, Builder(branch).icmp(predicate, counted.result_of(done), trips))
    cleanup.erase_dead([old_test], within=loop.blocks)


def set_recurrence(variable: InductionVariable, start: Value, step: Value) -> None:
    """Make a basic induction variable begin at `start` and gain `step`, which has its `step_type`.

    The old increment stays if others read it. An exit test that reads either one changes its
    meaning, so call `set_trip_count` first.
    """
    phi, loop = variable.value, variable.loop
    if not variable.is_basic or loop.preheader is None or loop.latch is None:
        raise ValueError(
            f"set_recurrence needs a header phi of a loop with a preheader and one latch, "
            f"which {phi!r} is not; take one of the `variables` of a counted loop"
        )
    old_increment = phi.value_from(loop.latch)
    following = advance(Builder(loop.latch.terminator), phi, step, phi.name and f"{phi.name}.next")
    phi.set_incoming([(start, loop.preheader), (following, loop.latch)])
    cleanup.erase_dead([old_increment], within=loop.blocks)
