"""Sets as the bits of an integer, which makes a union of thousands of members one operation."""

from collections.abc import Hashable, Iterable, Iterator, Set
from typing import Any


class Universe:
    """All that may be in a set. Each member has a bit, in the order given."""

    def __init__(self, members: Iterable[Hashable]) -> None:
        self.members = list(dict.fromkeys(members))
        self.positions = {member: position for position, member in enumerate(self.members)}

    def bits(self, members: Iterable[Hashable]) -> int:
        """The set of those `members` that are in the universe."""
        return sum(1 << self.positions[each] for each in set(members) if each in self.positions)


class BitSet(Set[Any]):
    """A view of `bits` as an ordinary set."""

    def __init__(self, universe: Universe, bits: int) -> None:
        self._universe = universe
        self._bits = bits

    def __contains__(self, member: object) -> bool:
        position = self._universe.positions.get(member)
        return position is not None and bool(self._bits >> position & 1)

    def __iter__(self) -> Iterator[Any]:
        lowest_first = reversed(f"{self._bits:b}")
        pairs = zip(self._universe.members, lowest_first, strict=False)
        return (member for member, digit in pairs if digit == "1")

    def __len__(self) -> int:
        return self._bits.bit_count()

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}"

    @classmethod
    def _from_iterable(cls, members: Iterable[Any]) -> frozenset[Any]:
        """`Set` makes the results of its operators with this."""
        return frozenset(members)
