"""The machine's memory: objects, and the rules for reaching them.

An access is undefined behavior unless it lies within the live object that its pointer was derived
from, and is aligned. An address that went through an integer gets the provenance of the object
that it lies in, if that object's address has been seen as a number.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from looppm import ir
from looppm.interpreter.code import Access
from looppm.interpreter.encoding import width_of
from looppm.interpreter.values import (
    NOWHERE,
    Ending,
    MemoryObject,
    Pointer,
    Stop,
    known,
    undefined,
    unsupported,
)

_GAP = 16
"""Between objects, so that the end of one is never the start of the next."""


class Memory:
    """The objects of one run."""

    def __init__(self, layout: ir.DataLayout) -> None:
        self.layout = layout
        """The module's `DataLayout`."""
        self.address_width = width_of(ir.PointerType(), layout)
        """How many bits an address has."""
        self.next_address = 1 << (self.address_width - 2)
        """Where the next object goes."""
        self.writes = 0
        """How many stores there have been."""
        self._exposed: dict[MemoryObject, None] = {}
        self._stack: list[MemoryObject] = []

    def allocate(
        self, size: int, name: str = "heap", *, storage: str = "heap", alignment: int = _GAP
    ) -> Pointer:
        """A pointer to a new object of `size` cells, which hold undef."""
        base = -(-self.next_address // alignment) * alignment
        self.next_address = base + size + _GAP
        if size < 0 or self.next_address >> self.address_width:
            raise unsupported("running out of memory")
        target = MemoryObject(name, base, 0, size, storage)
        if storage == "stack":
            self._stack.append(target)
        return Pointer(target, 0)

    def free(self, pointer: Any) -> None:
        """End the life of the object that `pointer` is the start of."""
        target = known(pointer, "freeing").target
        if target.storage not in ("heap", "outside") or pointer.offset or not target.is_live:
            raise undefined(f"freeing {pointer}, which is not the start of a live allocation")
        target.is_live, target.cells = False, {}

    @property
    def stack_height(self) -> int:
        """How many stack slots are live."""
        return len(self._stack)

    def release_stack(self, height: int) -> None:
        """End the life of the stack slots that were made since `stack_height` was `height`."""
        while len(self._stack) > height:
            slot = self._stack.pop()
            slot.is_live = False
            self._exposed.pop(slot, None)

    def expose(self, target: MemoryObject) -> None:
        """Note that the program has seen the address of `target` as a number."""
        self._exposed[target] = None

    def pointer_at(self, address: int) -> Pointer:
        """The pointer that an integer stands for."""
        for target in self._exposed if address else ():
            if target.low <= address - target.base <= target.high:
                return Pointer(target, address - target.base)
        return Pointer(NOWHERE, address)

    def reach(self, pointer: Any, size: int, alignment: int = 1) -> MemoryObject:
        """The object in which `size` cells at `pointer` lie. It is undefined if there is none."""
        target: MemoryObject
        target, offset = (
            pointer if type(pointer) is Pointer else known(pointer, "an access through")
        )
        end = offset + size
        if offset < target.low or end > target.high:
            if not size:
                return target
            raise undefined(f"an access at {pointer}, which is out of bounds")
        if not target.is_live:
            raise undefined(f"an access at {pointer}, whose life has ended")
        if (target.base + offset) % alignment:
            raise undefined(f"an access at {pointer}, which is not aligned to {alignment}")
        if offset < target.lowest:
            target.lowest = offset
        if end > target.highest:
            target.highest = end
        return target

    def read_cells(self, pointer: Any, size: int, access: Access | None = None) -> list[Any]:
        """The `size` cells at `pointer`."""
        target = self.reach(pointer, size, access.alignment if access else 1)
        target.was_read = True
        cells, offsets = target.cells, range(pointer[1], pointer[1] + size)
        try:
            return [cells[offset] for offset in offsets]
        except KeyError:
            if target.blank is None:
                self.fill(target, offsets, access)
            return [cells.get(offset, target.blank) for offset in offsets]

    def write_cells(self, pointer: Any, cells: Sequence[Any], alignment: int = 1) -> None:
        """Put `cells` at `pointer`."""
        target = self.reach(pointer, len(cells), alignment)
        if not target.is_writable:
            raise undefined(f"a store at {pointer}, which may not be written")
        target.was_written = True
        self.writes += 1
        target.cells.update(enumerate(cells, pointer[1]))

    def fill(self, target: MemoryObject, offsets: range, access: Access | None) -> None:
        """Find out what an object of the outside world holds."""
        raise Stop(Ending.UNSUPPORTED, f"the contents of {target} are in another module")
