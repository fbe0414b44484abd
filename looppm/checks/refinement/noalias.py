"""A run that tests the `noalias` that the second version has added to its parameters.

The promise is that no byte that the call writes is reached both through a pointer that is based on
the parameter and through one that is not. So each such argument points into a *twin* of its object,
at the same address. Pointers that are derived from it inherit the twin. An access is noted under
the twin that it came through, and then goes to the real object.

Once an argument has escaped, as a number or to a call, a pointer that is made from an address may
be based on it. If one leads into the same object, that argument is no longer watched.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from looppm.checks.refinement.callees import callee_of
from looppm.checks.refinement.inputs import Version, Versions
from looppm.checks.refinement.oracle import Run, is_known_to_compilers
from looppm.checks.refinement.sampling import Sampler
from looppm.interpreter import MemoryObject, Pointer
from looppm.interpreter.code import Access, Call, Routine
from looppm.interpreter.encoding import PointerPart
from looppm.interpreter.values import NOWHERE, undefined
from looppm.ir import ModRef


def run_of(versions: Versions, version: Version, sampler: Sampler, limit: int) -> Run:
    """A run of `version` that tests what it promises."""
    kind = _WatchingRun if version is versions.after and _new_promises(versions) else Run
    return kind(versions, version, sampler, limit)


def _new_promises(versions: Versions) -> list[int]:
    parameters = enumerate(versions.after.routine.parameter_attributes)
    return [n for n, its in parameters if "noalias" in its and not versions.is_exclusive(f"arg{n}")]


@dataclass
class _Watch:
    """What has been done to the object of one argument."""

    parameter: str
    real: MemoryObject
    uses: dict[tuple[int, bool], ModRef] = field(default_factory=dict)
    """By offset, and by whether the pointer was based on the parameter."""
    use_by_calls: ModRef = ModRef.NONE
    """What functions without a body have done to all of it, by other pointers."""
    has_escaped: bool = False
    is_abandoned: bool = False

    def note(self, offset: int, use: ModRef, *, is_based: bool) -> None:
        self.uses[offset, is_based] = self.uses.get((offset, is_based), ModRef.NONE) | use
        self._check(offset)

    def note_call(self, use: ModRef) -> None:
        if use not in self.use_by_calls:
            self.use_by_calls |= use
            for offset, _ in self.uses:
                self._check(offset)

    def _check(self, offset: int) -> None:
        own = self.uses.get((offset, True), ModRef.NONE)
        other = self.uses.get((offset, False), ModRef.NONE) | self.use_by_calls
        if own and other and ModRef.WRITE in own | other and not self.is_abandoned:
            who = "a call" if self.use_by_calls else "another pointer"
            verb = "writes" if ModRef.WRITE in other else "reads"
            raise undefined(
                f"{self.parameter} is noalias, but {who} {verb} the byte at {self.real}{offset:+}"
            )


class _WatchingRun(Run):
    """Has undefined behavior where a new `noalias` is false."""

    def __init__(self, versions: Versions, version: Version, sampler: Sampler, limit: int) -> None:
        super().__init__(versions, version, sampler, limit)
        self._watches: dict[MemoryObject, _Watch] = {}

    def run(self, routine: Routine, arguments: Sequence[Any]) -> Any:
        arguments = list(arguments)
        for index in _new_promises(self.versions):
            pointer = arguments[index]
            if isinstance(pointer, Pointer) and pointer.target is not NOWHERE:
                twin = replace(pointer.target)
                self._watches[twin] = _Watch(routine.parameter_names[index], pointer.target)
                arguments[index] = Pointer(twin, pointer.offset)
        return super().run(routine, arguments)

    # Leading back to the real object

    def _real(self, value: Any) -> Any:
        if isinstance(value, Pointer) and value.target in self._watches:
            return Pointer(self._watches[value.target].real, value.offset)
        return value

    def reach(self, pointer: Any, size: int, alignment: int = 1) -> MemoryObject:
        return super().reach(self._real(pointer), size, alignment)

    def free(self, pointer: Any) -> None:
        super().free(self._real(pointer))

    def reachable(self, roots: Iterable[MemoryObject]) -> list[MemoryObject]:
        found = (self._real(Pointer(each, 0)).target for each in super().reachable(roots))
        return [each for each in dict.fromkeys(found) if each.is_live]

    # Accesses

    def read_cells(self, pointer: Any, size: int, access: Access | None = None) -> list[Any]:
        cells = super().read_cells(pointer, size, access)
        self._note_access(pointer, size, ModRef.READ)
        return cells

    def write_cells(self, pointer: Any, cells: Sequence[Any], alignment: int = 1) -> None:
        super().write_cells(pointer, cells, alignment)
        self._note_access(pointer, len(cells), ModRef.WRITE)
        self._note_escapes(each.pointer.target for each in cells if type(each) is PointerPart)

    def _note_access(self, pointer: Pointer, size: int, use: ModRef) -> None:
        for twin, watch in self._watches.items():
            if watch.real is self._real(pointer).target:
                for offset in range(pointer.offset, pointer.offset + size):
                    watch.note(offset, use, is_based=pointer.target is twin)

    def call_outside(self, call: Call, routine: Routine, arguments: list[Any]) -> Any:
        if is_known_to_compilers(call, routine, arguments):
            return super().call_outside(call, routine, arguments)
        self._note_escapes(each.target for each in arguments if isinstance(each, Pointer))
        callee = callee_of(call, routine, self.versions)
        for watch in self._watches.values():
            if not watch.has_escaped and watch.real in self.shared and watch.real.is_writable:
                watch.note_call(callee.memory.other)
        result = super().call_outside(call, routine, list(map(self._real, arguments)))
        self._note_stranger(result)
        return result

    # Escapes

    def expose(self, target: MemoryObject) -> None:
        self._note_escapes([target])
        super().expose(self._real(Pointer(target, 0)).target)

    def pointer_at(self, address: int) -> Pointer:
        pointer = super().pointer_at(address)
        self._note_stranger(pointer)
        return pointer

    def _note_escapes(self, targets: Iterable[MemoryObject]) -> None:
        for target in targets:
            if target in self._watches:
                self._watches[target].has_escaped = True

    def _note_stranger(self, value: Any) -> None:
        """`value` has come from where nothing tells what it is based on."""
        for watch in self._watches.values():
            if watch.has_escaped and isinstance(value, Pointer) and value.target is watch.real:
                watch.is_abandoned = True
