"""Dependences, and the vectors that say between which iterations they hold.

    for i, for j:  a[i][j] = a[i - 1][j + 1]

What is written in iteration (i, j) is read in (i + 1, j - 1). That is a flow dependence with the
distances (1, -1), or the directions (<, >). The outer loop *carries* it.

Invariant: the source runs before the destination, so the first direction that is not `=` is `<`.
"""

from dataclasses import dataclass
from enum import Flag

from looppm.analyses.dependence.accesses import Access
from looppm.analyses.dependence.budget import Exhausted
from looppm.analyses.loop_forest.loop import Loop


class Direction(Flag):
    """How the source's iteration of one loop may compare with the destination's."""

    LESS = 1
    EQUAL = 2
    GREATER = 4
    ANY = LESS | EQUAL | GREATER

    def __str__(self) -> str:
        return ("none", "<", "=", "<=", ">", "<>", ">=", "*")[self.value]


@dataclass(frozen=True)
class Dependence:
    """Two accesses that may touch the same memory, and so must stay in their order.

    The vectors have an entry for each of `loops`, the loops around both, outermost first.
    """

    source: Access
    destination: Access
    loops: tuple[Loop, ...]
    directions: tuple[Direction, ...]
    distances: tuple[int | None, ...]
    """The destination's iteration less the source's, where that is always the same."""
    is_unknown: bool = False
    """Nothing could be tested, so it stands for every possibility."""
    exhausted: Exhausted | None = None
    """The budget that ran out, if that is why it is unknown."""

    @property
    def kind(self) -> str:
        """Whether it is "flow" (a write, then a read), "anti" (the reverse) or "output"."""
        if not self.source.is_write:
            return "anti"
        return "output" if self.destination.is_write else "flow"

    @property
    def carrier(self) -> Loop | None:
        """The loop between whose iterations it holds; None if it holds within one iteration."""
        pairs = zip(self.loops, self.directions, strict=True)
        return next((loop for loop, direction in pairs if direction is Direction.LESS), None)

    def is_carried_by(self, loop: Loop) -> bool:
        """Whether it links different iterations of one run of `loop`."""
        return self.carrier is loop

    @property
    def vector(self) -> str:
        """The distances where they are known and the directions elsewhere, as in `[0 <]`."""
        pairs = zip(self.distances, self.directions, strict=True)
        return (
            f"[{' '.join(str(way if distance is None else distance) for distance, way in pairs)}]"
        )

    def __str__(self) -> str:
        kind = f"unknown {self.kind}" if self.is_unknown else self.kind
        text = f"the {kind} dependence {self.vector} from {self.source} to {self.destination}"
        return f"{text} (assumed, since {self.exhausted})" if self.exhausted else text
