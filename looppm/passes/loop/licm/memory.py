"""What licm knows about a loop on the SSA core: who touches which memory, and what must run.

Comparing each access with each other would take quadratic time. So accesses are filed under the
object they touch and the words of it, as far as those are known, and a question that still needs
too many comparisons gets the cautious answer.
"""

from collections.abc import Callable, Container, Iterable
from functools import cached_property
from itertools import chain

from looppm.analyses import Aliasing, Location, Loop, MustExecute, Reach, Region, is_dereferenceable
from looppm.ir import Block, Instruction, Value

_MOST_COMPARISONS = 250
_WORD_SIZE = 8
_MOST_WORDS = 8


class LoopMemory:
    """The accesses of a loop and its inner loops. Those that leave it later no longer count."""

    def __init__(self, loop: Loop, aliasing: Aliasing, *, may_speculate: bool) -> None:
        self.loop = loop
        self.aliasing = aliasing
        self.may_speculate = may_speculate
        self.must_execute = MustExecute(loop)
        self.blocks: dict[Block, None] = dict.fromkeys(loop.blocks)
        self.own_blocks = [block for block in self.blocks if block in loop.own_blocks]

    def is_invariant(self, value: Value) -> bool:
        """Whether `value` is defined outside the loop."""
        return not isinstance(value, Instruction) or value.parent not in self.blocks

    def can_run_early(self, instruction: Instruction) -> bool:
        """Whether `instruction` can run in the preheader without trapping where nothing would."""
        if instruction in self.must_execute:
            return True
        is_access = instruction.opcode in ("load", "store")
        return self.may_speculate and (
            is_dereferenceable(instruction) if is_access else not instruction.effects.may_trap
        )

    @cached_property
    def accesses(self) -> list[Instruction]:
        """What may touch memory or fail to return, in reverse postorder."""
        instructions = chain.from_iterable(self.blocks)
        return [
            each
            for each in instructions
            if (effects := each.effects).reads or effects.is_observable
        ]

    def may_write(self, location: Location, *, ignoring: Container[Instruction] = ()) -> bool:
        """Whether any iteration may write `location`."""
        return not self.aliasing.is_constant(location) and self._any(
            self._writers.near(location),
            lambda writer: self.aliasing.may_write(writer, location, across=self.loop),
            ignoring,
        )

    def readers_are_all(self, location: Location, is_wanted: Callable[[Instruction], bool]) -> bool:
        """Whether each instruction that may read the invariant `location` passes a test."""
        return not self._any(
            self._readers.near(location),
            lambda reader: not is_wanted(reader) and self.aliasing.may_read(reader, location),
        )

    def may_affect(self, reader: Instruction) -> bool:
        """Whether any iteration may write what a load or a call reads."""
        read = self.aliasing.footprint(reader).read
        if read.reach is Reach.NOTHING:
            return any(map(self.may_write, read.locations))
        return self._any(
            self._writers.members,
            lambda writer: self.aliasing.may_affect(writer, reader, across=self.loop),
        )

    @cached_property
    def _writers(self) -> "_Index":
        writers = (each for each in self._remaining(self.accesses) if each.effects.writes)
        return _Index(self.aliasing, {w: self.aliasing.footprint(w).written for w in writers})

    @cached_property
    def _readers(self) -> "_Index":
        regions = {}
        for each in self._remaining(self.accesses):
            if each.effects.may_not_return:  # A long jump may lead to any reader.
                regions[each] = Region(reach=Reach.EVERYTHING)
            elif each.effects.reads:
                regions[each] = self.aliasing.footprint(each).read
        return _Index(self.aliasing, regions)

    def _remaining(self, instructions: Iterable[Instruction]) -> Iterable[Instruction]:
        return (each for each in instructions if each.parent in self.blocks)

    def _any(
        self,
        suspects: Iterable[Instruction],
        is_guilty: Callable[[Instruction], bool],
        ignoring: Container[Instruction] = (),
    ) -> bool:
        others = (each for each in suspects if each not in ignoring)
        return any(
            count == _MOST_COMPARISONS or (suspect.parent in self.blocks and is_guilty(suspect))
            for count, suspect in enumerate(others)
        )


class _Index:
    """Instructions, by the distinct objects that they may touch, and where in those."""

    def __init__(self, aliasing: Aliasing, regions: dict[Instruction, Region]) -> None:
        self.members = list(regions)
        self._aliasing = aliasing
        self._by_object: dict[Value, list[Instruction]] = {}
        self._by_word: dict[tuple[Value, int | None], list[Instruction]] = {}
        """Under None are those that may touch any word of the object."""
        self._unfiled: list[Instruction] = []
        for instruction, region in regions.items():
            objects = self._distinct_objects(region)
            if objects is None:
                self._unfiled.append(instruction)
            for object in objects or ():
                self._by_object.setdefault(object, []).append(instruction)
                for word in self._words(region, object) or [None]:
                    self._by_word.setdefault((object, word), []).append(instruction)

    def near(self, location: Location) -> Iterable[Instruction]:
        """The members, less some that cannot touch `location`."""
        region = Region((location,))
        objects = self._distinct_objects(region)
        if objects is None:
            return self.members
        return chain(*(self._near_in(object, region) for object in objects), self._unfiled)

    def _near_in(self, object: Value, region: Region) -> Iterable[Instruction]:
        if words := self._words(region, object):
            return chain(*(self._by_word.get((object, word), ()) for word in [*words, None]))
        return self._by_object.get(object, ())

    def _words(self, region: Region, object: Value) -> range | None:
        """The few words of `object` that hold all of `region`, if they are always the same."""
        location, *others = region.locations
        base, start, strides, _ = self._aliasing.address_of(location.pointer)
        if others or base != object or strides or not location.size:
            return None
        # An offset outside the object might wrap around to any place in it.
        if not 0 <= start <= (self._aliasing.pointee(object).size or 0) - location.size:
            return None
        words = range(start // _WORD_SIZE, (start + location.size - 1) // _WORD_SIZE + 1)
        return words if len(words) <= _MOST_WORDS else None

    def _distinct_objects(self, region: Region) -> list[Value] | None:
        aliasing = self._aliasing
        objects = [
            o for each in region.locations for o in aliasing.underlying_objects(each.pointer)
        ]
        are_distinct = all(aliasing.pointee(object).is_distinct for object in objects)
        return objects if are_distinct and region.reach is Reach.NOTHING else None
