"""What licm knows about a loop on the SSA core: who touches which memory, and what must run.

Comparing each access with each other would take quadratic time. So accesses are filed under the
object they touch, where that is known, and a question that still needs too many comparisons gets
the cautious answer.
"""

from collections.abc import Callable, Container, Iterable
from functools import cached_property
from itertools import chain

from looppm.analyses import Aliasing, Location, Loop
from looppm.analyses.dereferencing import is_dereferenceable
from looppm.analyses.must_execute import MustExecute
from looppm.ir import Block, Instruction, Value
from looppm.ir.pointers import Reach, Region

_MOST_COMPARISONS = 250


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
    """Instructions, by the distinct objects that they may touch."""

    def __init__(self, aliasing: Aliasing, regions: dict[Instruction, Region]) -> None:
        self.members = list(regions)
        self._aliasing = aliasing
        self._by_object: dict[Value, list[Instruction]] = {}
        self._unfiled: list[Instruction] = []
        for instruction, region in regions.items():
            objects = self._distinct_objects(region)
            if objects is None:
                self._unfiled.append(instruction)
            for object in objects or ():
                self._by_object.setdefault(object, []).append(instruction)

    def near(self, location: Location) -> Iterable[Instruction]:
        """The members, less some that cannot touch `location`."""
        objects = self._distinct_objects(Region((location,)))
        if objects is None:
            return self.members
        return chain(*(self._by_object.get(object, ()) for object in objects), self._unfiled)

    def _distinct_objects(self, region: Region) -> list[Value] | None:
        aliasing = self._aliasing
        objects = [
            o for each in region.locations for o in aliasing.underlying_objects(each.pointer)
        ]
        are_distinct = all(aliasing.pointee(object).is_distinct for object in objects)
        return objects if are_distinct and region.reach is Reach.NOTHING else None
