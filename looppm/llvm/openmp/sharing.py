"""For loop-parallelize: the rewrite. A copy of the loop is shared out, and the original stays.

    done = 0;                                   // in each team, and in each of its threads
    if (long enough && no overlap               lower, upper = its share of 0 ... count - 1;
        && not in a region already) {           for (k = lower; k <= upper; k++)
      fork teams;                                 body(start + k * step);
      done = count;
    }
    for (i = start + done * step; i < n; i += step)
      body(i);

The copy runs the iterations that reach the back edge, so it needs none of the exit tests. The
original then runs the one that leaves. It therefore takes the right exit, and computes every value
that is used afterward. In a rotated loop that iteration is a whole one; if it yields nothing, it is
shared out too.

This module edits edges behind the back of the analyses, and so it asks them nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from looppm.ir import (
    VOID,
    Block,
    Builder,
    Instruction,
    IntegerConstant,
    Value,
    cleanup,
    cloning,
    edges,
)
from looppm.llvm.openmp.regions import create_parallel, create_teams
from looppm.llvm.openmp.runtime import INT32, INT64, Construct, Runtime
from looppm.passes.loop.unroll.chain import forget_final_values
from looppm.transforms.expander import advance, resize

_STATIC_SCHEDULES = {Construct.DISTRIBUTE: 92, Construct.FOR: 34}
"""The runtime's numbers for "one contiguous share each", among teams and among threads."""


@dataclass(frozen=True)
class SharedLoop:
    """A loop, with all that was computed for it at the end of its preheader."""

    blocks: list[Block]
    """The header comes first."""
    latch: Block
    entrance: Instruction
    """The jump that ends the preheader."""
    conditions: list[Instruction]
    count: Value
    """How many iterations to share out. It is positive if the `conditions` hold."""
    steps: dict[Instruction, Value]
    private: list[Instruction]
    exit: Block | None
    """Where to go on if `count` includes the last iteration."""


class _Range(NamedTuple):
    """Iterations, both ends included. It is empty if `lower` is the greater."""

    lower: Value
    upper: Value


def share_out(loop: SharedLoop, teams: int, threads: int) -> None:
    """Run `loop` on `teams` teams of `threads` threads. Zero leaves a number to the runtime."""
    starts = {phi: phi.value_from(loop.entrance.block) for phi in loop.steps}
    locations = (each.attachments.get("dbg") for block in loop.blocks for each in block)
    location = next(filter(None, locations), None)
    serial = edges.split_block(loop.entrance, "serial")
    (last,) = serial.predecessors
    last.terminator.attach("dbg", location)
    builder = Builder(last.terminator)
    for condition in (*loop.conditions, _is_outside_regions(builder)):
        builder.block = _leave_unless(condition, serial)

    def run_as_thread(allocas: Builder, code: Builder, share: _Range) -> None:
        _run_copy(loop, starts, allocas, code, share)

    def run_as_team(allocas: Builder, code: Builder, share: _Range) -> None:
        body = _sharing(Construct.FOR, share, run_as_thread)
        create_parallel(code, allocas, body, threads)

    whole = _Range(IntegerConstant(INT64, 0), builder.binary("sub", loop.count, 1, "last"))
    create_teams(
        builder,
        _sharing(Construct.DISTRIBUTE, whole, run_as_thread if threads == 1 else run_as_team),
        num_teams_upper=teams or _default_teams(builder, threads),
        thread_limit=threads,
    )
    if loop.exit is None:
        _resume(loop, starts, builder, serial)
    else:
        edges.redirect_edge(builder.block, serial, loop.exit)
        forget_final_values(loop.blocks)


# In the caller


def _is_outside_regions(builder: Builder) -> Instruction:
    """Another module may call this one from a region. No single question detects every kind."""
    runtime = Runtime(builder)
    is_active = runtime.call("__kmpc_in_parallel", runtime.ident(), result=INT32)
    depth = builder.binary("or", is_active, runtime.call("omp_get_level", result=INT32))
    has_room = builder.icmp("sgt", runtime.call("omp_get_thread_limit", result=INT32), 1)
    return builder.binary("and", builder.icmp("eq", depth, 0), has_room, "is.outermost")


def _leave_unless(condition: Instruction, serial: Block) -> Block:
    """Go to `serial` as soon as `condition` turns out false. Return the block that goes on."""
    assert condition.next is not None
    rest = edges.split_block(condition.next, f"if.{condition.name.removeprefix('is.')}")
    edges.replace_terminator(condition.block, Instruction("br", VOID, [condition], [rest, serial]))
    return rest


def _default_teams(builder: Builder, threads: int) -> Value:
    """`OMP_NUM_TEAMS` if that is set, and otherwise as many as fill the machine."""
    runtime = Runtime(builder)
    asked = runtime.call("omp_get_max_teams", result=INT32, name="asked")
    room = runtime.call("omp_get_max_threads", result=INT32, name="room")
    if threads > 1:
        room = builder.binary("smax", builder.binary("udiv", room, threads), 1)
    return builder.select(builder.icmp("sgt", asked, 0), asked, room, "teams")


def _resume(
    loop: SharedLoop, starts: dict[Instruction, Value], builder: Builder, serial: Block
) -> None:
    """Have the original loop start where the teams left off, if they ran."""
    for phi, start in starts.items():
        resumed = _value_after(loop.count, start, loop.steps[phi], builder)
        entries = [(resumed if p is builder.block else start, p) for p in serial.predecessors]
        name = phi.name and f"{phi.name}.start"
        phi.set_value_from(serial, Builder(serial).phi(phi.type, entries, name))


def _value_after(iterations: Value, start: Value, step: Value, builder: Builder) -> Value:
    distance = resize(builder, iterations, step.type, is_signed=False)
    if not isinstance(step, IntegerConstant) or step.value != 1:
        distance = builder.binary("mul", distance, step)
    is_from_zero = isinstance(start, IntegerConstant) and start.value == 0
    return distance if is_from_zero else advance(builder, start, distance)


# In the region


def _sharing(
    construct: Construct, whole: _Range, run: Callable[[Builder, Builder, _Range], None]
) -> Callable[[Builder, Builder], None]:
    """The body of a region whose members each `run` a share of the `whole`.

    The runtime does the dividing, since only it knows how many members there really are.
    """

    def body(allocas: Builder, code: Builder) -> None:
        one, runtime = IntegerConstant(INT64, 1), Runtime(code)
        initial = {"is.last": IntegerConstant(INT32, 0), **whole._asdict(), "stride": one}
        slots = {name: allocas.alloca(v.type, f"{name}.slot") for name, v in initial.items()}
        for name, value in initial.items():
            code.store(value, slots[name])
        caller = runtime.ident(construct), runtime.thread_number()
        schedule = IntegerConstant(INT32, _STATIC_SCHEDULES[construct])
        runtime.call("__kmpc_for_static_init_8", *caller, schedule, *slots.values(), one, one)
        lower = code.load(INT64, slots["lower"], "lower")
        upper = code.binary("smin", code.load(INT64, slots["upper"]), whole.upper, "upper")
        run(allocas, code, _Range(lower, upper))
        runtime.call("__kmpc_for_static_fini", *caller)

    return body


def _run_copy(
    loop: SharedLoop,
    starts: dict[Instruction, Value],
    allocas: Builder,
    code: Builder,
    share: _Range,
) -> None:
    """Put a copy of `loop` that runs `share` at the cursor, and move that past it."""
    firsts = [_value_after(share.lower, starts[p], loop.steps[p], code) for p in starts]
    has_work = code.icmp("sle", share.lower, share.upper, "has.work")
    assert code.before is not None
    top, end = code.block, edges.split_block(code.before, "share.end")
    code.block = end
    copies = cloning.copy_blocks(loop.blocks, ".shared", before=end)
    header, blocks = copies[loop.blocks[0]], [copies[block] for block in loop.blocks]
    own_slots = {slot: allocas.insert(slot.copy()) for slot in loop.private}
    for instruction in (each for block in blocks for each in block):
        cloning.remap(instruction, own_slots)

    for phi, first in zip(starts, firsts, strict=True):
        copies[phi].set_value_from(top, first)
    edges.replace_terminator(top, Instruction("br", VOID, [has_work], [header, end]))
    cloning.drop_stale_entries([header])
    latch = edges.insert_block("share.next", [copies[loop.latch]], header)
    header.function.place_block(latch, before=end)
    _count_at(latch, top, share, end)
    _drop_exits(blocks, latch)


def _count_at(latch: Block, top: Block, share: _Range, end: Block) -> None:
    """Have `latch` go to `end` after the last iteration of `share`."""
    (header,) = latch.successors
    number = Builder(header).phi(INT64, [(share.lower, top)], "iteration")
    builder = Builder(latch)
    number.set_value_from(latch, builder.binary("add", number, 1, "iteration.next", ["nsw"]))
    has_more = builder.icmp("slt", number, share.upper, "has.more")
    edges.replace_terminator(latch, Instruction("br", VOID, [has_more], [header, end]))


def _drop_exits(blocks: list[Block], latch: Block) -> None:
    inside = {*blocks, latch}
    for block in blocks:
        if not inside.issuperset(block.successors):
            cleanup.jump_instead(block, next(each for each in block.successors if each in inside))
