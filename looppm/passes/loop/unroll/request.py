"""What the programmer has said about unrolling a loop, in its hints and on its function."""

from dataclasses import dataclass
from typing import Self

from looppm.analyses import Loop, loop_facts


@dataclass(frozen=True)
class Request:
    """A request overrides the size threshold, but never the hard limit or what is legal."""

    count: int | None
    """The number of copies that was asked for."""
    is_forbidden: bool
    is_full: bool
    """The loop is to be unrolled completely, or not at all."""
    is_forced: bool
    """Some kind of unrolling was asked for."""
    is_for_size: bool
    """The function is to be kept small."""
    allows_remainder: bool

    @classmethod
    def of(cls, loop: Loop, default_count: int | None = None) -> Self:
        """The request for `loop`. A count in its hints is ignored unless it is positive."""
        hints = loop_facts.hints_of(loop)
        count = max(hints.get("unroll.count", 0), 0) or default_count
        is_forced = count is not None or loop_facts.is_forced(loop, "unroll")
        # Unrolling either loop would spoil the nest that another compiler is asked to jam.
        nest = [loop] if loop.parent is None else [loop, loop.parent]
        awaits_jam = any(loop_facts.is_forced(each, "unroll_and_jam") for each in nest)
        is_unwanted = count == 1 or (awaits_jam and not is_forced)
        return cls(
            count=count,
            is_forbidden=loop_facts.is_disabled(loop, "unroll") or is_unwanted,
            is_full=bool(hints.get("unroll.full")) and count is None,
            is_forced=is_forced,
            is_for_size=bool(loop.function.dialect.size_level(loop.function)),
            allows_remainder=not hints.get("unroll.runtime.disable"),
        )
