"""A machine whose memory and free choices come from an `Input`.

An object of the outside world holds what the input says for its *era*: the start, or the last call
that may have written it. It is *shared* if any function can reach it. The function's own objects
and its `noalias` arguments become so when they escape.

`undef` and `freeze` yield the input's `choice` in both versions. That is one of the things that the
first version may do, so if the second matches it, all is well. If not, the first runs again
*abstractly*, where such values stay unknown and each branch on one is tried both ways.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from looppm import ir
from looppm.checks.refinement.inputs import PLAIN_POISON, Version, Versions
from looppm.checks.refinement.outcomes import (
    INPUT_POISON,
    OWN_STORAGE,
    Contents,
    comparable,
    comparable_cell,
)
from looppm.checks.refinement.sampling import Sampler
from looppm.interpreter import Kind, Machine, MemoryObject, Pointer, Unknown
from looppm.interpreter.code import Access
from looppm.interpreter.encoding import PointerPart, from_bits
from looppm.interpreter.values import map_scalars

_MOST_NOTES = 8
_COST_OF_A_DRAW = 10


class World(Machine):
    """One version of a function, on one input."""

    def __init__(self, versions: Versions, version: Version, sampler: Sampler, limit: int) -> None:
        super().__init__(version.program, limit)
        self.versions, self.version = versions, version
        self.sampler, self.input = sampler, sampler.input
        self.address_width = max(self.address_width, 32)
        self.next_address = 1 << (self.address_width - 2)
        self.objects: dict[str, MemoryObject] = {}
        self.shared: dict[MemoryObject, None] = {}
        self.labels: dict[MemoryObject, str] = {}
        """What both versions call an object of the function's own, once it has escaped."""
        self.eras: dict[MemoryObject, str] = {}
        self.shared_era = ""
        self.is_abstract = False
        self.has_chosen = False
        """Whether it has made any free choice."""
        self.is_shifted = False
        """Whether its own objects lie elsewhere, and in the opposite order."""
        self.decisions: list[int] = []
        """Which way each branch on an arbitrary value goes, and `ways` how many it has."""
        self.ways: list[int] = []
        self._decided: dict[Unknown, int] = {}
        self._allocations = 0
        self._next_choice = self.input.choice

    # Objects

    def object_named(self, name: str) -> MemoryObject:
        """An object that exists outside the function."""
        if name[0] == "@":
            return self.address_of(name[1:]).target
        if name not in self.objects:
            reach = self.versions.span // 4
            low, high = self.input.bounds.get(name, (-reach, reach))
            attributes = self.versions.parameters.get(name, ir.Attributes())
            is_private = "noalias" in attributes or "byval" in attributes
            target = self._add_object(name, low, high, "outside", is_shared=not is_private)
            target.is_writable &= not ("noalias" in attributes and "readonly" in attributes)
        return self.objects[name]

    def global_object(self, name: str) -> MemoryObject:
        variable = self.program.variables.get(name)
        if variable is None:
            reach = 0 if name in self.program.routines else 1 << 64
            return self._add_object(f"@{name}", -reach, reach, "global", is_shared=reach > 0)
        # A variable that the other version has made constant, or removed, holds what it did.
        twins = [e.program.variables.get(name) for e in (self.versions.before, self.versions.after)]
        is_fixed = any(each is None or each.is_constant for each in twins)
        size = variable.size or self.versions.span // 4
        target = self._add_object(f"@{name}", 0, size, "global", is_shared=not is_fixed)
        target.is_writable &= not variable.is_constant
        if is_fixed and variable.initializer is not None:
            target.blank = 0
        return target

    def _add_object(
        self, name: str, low: int, high: int, storage: str, *, is_shared: bool
    ) -> MemoryObject:
        base = self.versions.base_of(name, self.input)
        target = self.objects[name] = MemoryObject(name, base, low, high, storage, blank=None)
        target.is_writable = name not in self.input.read_only
        if is_shared:
            self.shared[target] = None
            self.eras[target] = self.shared_era if target.is_writable else ""
        return target

    def pointer_at(self, address: int) -> Pointer:
        index = address // self.versions.span - 1
        if not 0 <= index < len(self.input.objects):
            return super().pointer_at(address)
        target = self.object_named(self.input.objects[index])
        return Pointer(target, address - target.base)

    def allocate(self, size: int, name: str = "heap", **details: Any) -> Pointer:
        if self.is_shifted:
            self._allocations += 1
            self.next_address = (1 << (self.address_width - 2)) + (-self._allocations % 999) * 65553
        return super().allocate(size, name, **details)

    # Contents

    def from_plain(self, plain: Any, type: ir.Type) -> Any:
        """The value that a plain one stands for."""

        def scalar(bits: Any, type: ir.Type) -> Any:
            return INPUT_POISON if bits == PLAIN_POISON else from_bits(bits, type, self)

        return map_scalars(scalar, plain, type)

    def name_of(self, target: MemoryObject) -> str:
        """What both versions call `target`."""
        return self.labels.get(target, target.name)

    def initial_cells(self, target: MemoryObject) -> dict[int, Any]:
        """What the input says that `target` holds in its present era."""
        return self.input.memory.setdefault(self.name_of(target) + self.eras.get(target, ""), {})

    def fill(self, target: MemoryObject, offsets: range, access: Access | None) -> None:
        initial = self.initial_cells(target)
        missing = [each for each in offsets if each not in target.cells]
        # Both versions pay, so that a replay runs out of steps at the same place.
        self.spend(_COST_OF_A_DRAW + len(missing) // 4)
        if any(each not in initial for each in missing):
            for offset, cell in zip(offsets, self._drawn(target, offsets, access), strict=True):
                initial.setdefault(offset, cell)
        for offset in missing:
            cell = initial[offset]
            target.cells[offset] = INPUT_POISON if cell == PLAIN_POISON else cell

    def _drawn(self, target: MemoryObject, offsets: range, access: Access | None) -> list[Any]:
        if access is None:
            return list(self.sampler.random.randbytes(len(offsets)))
        type = access.codec.type
        value = self.from_plain(self.sampler.value(type, access.promise), type)
        if len(self.input.notes) < _MOST_NOTES:
            where = f"{self.name_of(target)}{offsets.start:+}{self.eras.get(target, '')}"
            self.note(f"{type} at {where} = {comparable(value, type)!r}")
        cells = map(comparable_cell, access.codec.encode(value))
        return [cell if isinstance(cell, int) else PLAIN_POISON for cell in cells]

    def note(self, fact: str) -> None:
        """Put a part of the input into words, if it is among the first few."""
        if len(self.input.notes) < _MOST_NOTES:
            self.input.notes.append(fact)

    def outside(self) -> list[MemoryObject]:
        """The shared objects that are not the function's own, in the same order in both runs."""
        return sorted((e for e in self.shared if e.storage not in OWN_STORAGE), key=self.name_of)

    def reachable(self, roots: Iterable[MemoryObject]) -> list[MemoryObject]:
        """`roots`, and the objects that the run has put the addresses of in them."""
        found = list(dict.fromkeys(roots))
        for target in found:
            if target.was_written:
                self.spend(len(target.cells) // 16)
                parts = (each for _, each in sorted(target.cells.items()))
                inner = (each.pointer.target for each in parts if type(each) is PointerPart)
                found += [each for each in dict.fromkeys(inner) if each not in found]
        return [each for each in found if each.is_live]

    def contents(self, targets: Iterable[MemoryObject]) -> dict[str, Contents]:
        """What those of `targets` hold that the run may have changed."""
        contents = {}
        for target in targets:
            if target in self.labels or (target.was_written and target.storage not in OWN_STORAGE):
                self.spend(len(target.cells) // 8)
                cells = {at: comparable_cell(cell) for at, cell in target.cells.items()}
                initial = self.initial_cells(target) if target.blank is None else {}
                is_own = target.storage in OWN_STORAGE or target.blank is not None
                contents[self.name_of(target)] = Contents(cells, initial, target.blank, is_own)
        return contents

    def label(self, targets: Iterable[MemoryObject], moment: str) -> None:
        """Name the function's own among `targets` by when, and in which order, they were seen."""
        for number, target in enumerate(e for e in targets if e.storage in OWN_STORAGE):
            # What an object holds goes by its name, if the input says what that is.
            if target.blank is not None or target not in self.labels:
                self.labels[target] = f"local{number} of {moment}"

    def clobber(self, target: MemoryObject, era: str) -> None:
        """Let a call write anything to `target`."""
        if target.is_writable and (target.storage in OWN_STORAGE or target.blank is None):
            target.cells, target.blank, self.eras[target] = {}, None, era

    # Free choices

    def spread(self, unknowns: Sequence[Unknown], *, may_be_poison: bool) -> Unknown | None:
        poison = super().spread(unknowns, may_be_poison=may_be_poison)
        self.has_chosen |= poison is None
        if poison or not self.is_abstract:
            return poison
        is_proper = not may_be_poison and all(each.kind is Kind.ARBITRARY for each in unknowns)
        return Unknown(Kind.ARBITRARY if is_proper else Kind.POISON, unknowns[0].origin)

    def settle(self, value: Any, type: ir.Type) -> Any:
        if not isinstance(value, Unknown):
            return value
        bits, self.has_chosen = self._next_choice, True
        self._next_choice += self.input.choice_step
        return from_bits(0 if isinstance(type, ir.PointerType) else bits, type, self)

    def approximate(self, value: Any, place: str) -> Any:
        self.has_chosen = True
        return Unknown(Kind.ARBITRARY, place) if self.is_abstract else value

    def decide(self, value: Unknown, count: int) -> int:
        if count != 2 or value not in self._decided:
            if len(self.ways) == len(self.decisions):
                self.decisions.append(0)
            self.ways.append(count)
            if count != 2:
                return self.decisions[len(self.ways) - 1]
            self._decided[value] = self.decisions[len(self.ways) - 1]
        return self._decided[value]
