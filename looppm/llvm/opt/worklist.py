"""What was on LLVM's loop worklist, worked out from the visits that followed.

The log shows each visit, but not when its loop was queued. Only two things queue a loop: the
adaptor as it starts, and a loop pass. So a visit is due to the latest pass that made the loop's
header, or that ended its own visit early with that header in its loop; if there is none, the loop
was there from the start. The worklist is a stack, so loops were pushed in the reverse of the order
in which they were visited.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from looppm.core.events import ScheduleReason
from looppm.llvm.opt.host import ListedLoop, Version


@dataclass
class Occasion:
    """A moment at which loops may have been queued."""

    after: Version
    loop: ListedLoop | None = None
    """The loop that a pass ran on; None at the start of the adaptor."""
    before: Version | None = None
    is_cut_short: bool = False
    is_deleted: bool = False
    headers: list[str] = field(default_factory=list)
    """Those of the loops that it queued, in the order of their visits."""

    def accounts_for(self, header: str) -> bool:
        """Whether it may have queued the loop of `header`."""
        if self.loop is None or self.before is None:
            return True
        is_new = header not in self.before.successors
        return is_new or (self.is_cut_short and header in self.loop.blocks)

    def pushes(self) -> Iterator[tuple[ListedLoop, ScheduleReason]]:
        """The loops that it queued, in that order, with the reasons."""
        loops = [*filter(None, map(self.after.forest.loop_of, reversed(self.headers)))]
        if self.loop is None:
            yield from ((loop, ScheduleReason.INITIAL) for loop in loops)
            return
        own = None if self.is_deleted else self.after.forest.loop_of(self.loop.header)
        children = [loop for loop in loops if own and loop is not own and own.contains(loop)]
        for loop in loops:
            if loop is own:
                yield loop, ScheduleReason.GAINED_CHILDREN if children else ScheduleReason.REVISIT
            else:
                is_child = loop in children
                yield loop, ScheduleReason.NEW_CHILD if is_child else ScheduleReason.NEW_SIBLING


def note_visit(loop: ListedLoop, occasions: list[Occasion]) -> None:
    """Put a visit down to one of the `occasions` that the running adaptor has had."""
    occasion = next(each for each in reversed(occasions) if each.accounts_for(loop.header))
    occasion.headers.append(loop.header)
