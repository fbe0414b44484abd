"""Why a loop has its place on the worklist.

A loop that a pass queued comes with its reason. Those that an adaptor queues as it starts all have
the same one, which explains nothing. Their order follows from the loop forest, though: each loop
comes after those inside it, and after its earlier siblings.
"""

from typing import NamedTuple

from looppm.core.events import ScheduleReason
from looppm.teach.recording.record import Record, Snapshot


class Turn(NamedTuple):
    """The reason for a loop's place, in the words for two moments."""

    waiting: str
    visited: str


def turns(record: Record) -> dict[int, dict[int, Turn]]:
    """For the number of each step that queues loops, their turns by unit."""
    found: dict[int, dict[int, Turn]] = {}
    steps = zip(record.steps, record.states(), strict=True)
    for number, (step, state) in enumerate(steps, 1):
        queued = {note.unit: note.text for note in step.notes if note.kind == "scheduled"}
        if not queued:
            continue
        found[number] = {unit: Turn(text, text) for unit, text in queued.items()}
        # The last loop to be pushed is the first to be visited.
        first = [unit for unit in reversed(queued) if queued[unit] == ScheduleReason.INITIAL]
        if first and (snapshot := state.get(record.units[first[0]].function)):
            found[number] |= _first_turns(record, snapshot, first)
    return found


def _first_turns(record: Record, snapshot: Snapshot, order: list[int]) -> dict[int, Turn]:
    parents = {loop.unit: loop.parent for loop in snapshot.loops}
    outer_loops = set(parents.values())
    latest_child: dict[int | None, int] = {}
    found = {}
    for unit in order:
        parent = parents.get(unit)
        if unit in latest_child:
            found[unit] = Turn("it waits for its inner loops", "its inner loops are done")
        elif parent in latest_child:
            sibling = f"its sibling {record.units[latest_child[parent]].label}"
            found[unit] = Turn(f"it waits for {sibling}", f"{sibling} came before")
        else:
            reason = _reason_to_lead(parent is not None, unit in outer_loops, len(order))
            found[unit] = Turn(reason, reason)
        latest_child[parent] = unit
    return found


def _reason_to_lead(is_inner: bool, has_inner_loops: bool, count: int) -> str:
    """For a loop that comes before all its siblings, and waits for no inner loop."""
    if is_inner:
        return "inner loops go first"
    if has_inner_loops:
        return "these passes take a whole nest at a time"
    return "it is the only loop" if count == 1 else "it is the function's first loop"
