"""A run across a bridge: the lifted module, and putting what became of it in the user's own.

Invariant: the user's original functions are never edited. Each new one is made in full before any
is put in place, and if the run fails after that, the originals are put back.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from looppm import ir
from looppm.bridges.bridge import Bridge, blaming
from looppm.bridges.code import Operation
from looppm.bridges.lifting import functions_of, lift, lift_again
from looppm.bridges.lowering import lower
from looppm.core.errors import HostError
from looppm.core.passes import Pass

_DONE_BY_LIFTING = frozenset({"mem2reg", "instsimplify", "early-cse", "dce", "adce"})
"""Lifting folds copies and constants before these see them, so to run one is to ask for that."""


class Crossing:
    """One module of the user's, and its twin in the SSA core."""

    def __init__(self, module: Any, bridge: Bridge) -> None:
        self.module = module
        self.bridge = bridge
        self.lifted = lift(module, bridge)
        self._originals = functions_of(module, bridge)
        self._present = dict(self._originals)
        self._versions = {name: each.version for name, each in self.lifted.functions.items()}
        """Each lifted function's version when it last matched the user's."""
        self._is_edited = False
        """Whether a pass has changed the user's own functions."""

    def finish(self, pipeline: Pass) -> bool:
        """Give the user's module all that `pipeline` did, and return whether that is anything."""
        functions = self.lifted.functions
        changed = {
            name for name in functions if self._versions.get(name) != functions[name].version
        }
        if not changed and not self._is_edited and not is_done_by_lifting(pipeline):
            self.undo()  # Some may have been lowered, only for a pass to look at them.
            return False
        if changed or is_done_by_lifting(pipeline):
            changed |= {
                name for name in functions if self._present.get(name) is self._originals.get(name)
            }
        made = self.write_back(each for each in functions.values() if each.name in changed)
        return bool(made) or self._is_edited

    def write_back(self, functions: Iterable[ir.Function]) -> list[Any]:
        """Put new functions of the user's in the place of those that these were lifted from."""
        made = {each.name: self._lower(each) for each in functions if each.entry is not None}
        for name, new in made.items():
            self._replace(name, new)
        return list(made.values())

    def lift_again(self, function: ir.Function) -> None:
        """Catch up with edits to the user's twin of `function`."""
        lift_again(function, self._present[function.name])
        function.dialect.call_effects.clear()
        self._versions[function.name] = function.version
        self._is_edited = True

    def lift_all_again(self) -> None:
        """Catch up with any edits to the user's module."""
        self._present = functions_of(self.module, self.bridge)
        self._is_edited = True
        fresh = lift(self.module, self.bridge)
        self.lifted.dialect, self.lifted.functions = fresh.dialect, fresh.functions
        for name, function in fresh.functions.items():
            function.module, self._versions[name] = self.lifted, function.version

    def undo(self) -> None:
        """Put the original functions back."""
        self._present = functions_of(self.module, self.bridge)
        for name, original in self._originals.items():
            if self._present.get(name, original) is not original:
                self._replace(name, original)

    def _lower(self, function: ir.Function) -> Any:
        if function.name not in self._present:
            raise HostError(f"a pass added function {function.name}, which no bridge can take back")
        body, progress = lower(function), _Progress(function.name)
        blocks = [replace(b, instructions=_Watched(b.instructions, progress)) for b in body.blocks]
        with blaming(self.bridge, "lower", progress):
            new = self.bridge.lower(self._present[function.name], replace(body, blocks=blocks))
            if new is None or new is self._present[function.name]:
                raise HostError("it must return a new function, and leave the old one as it is")
        return new

    def _replace(self, name: str, new: Any) -> None:
        with blaming(self.bridge, "replace", f"function {name}"):
            self.bridge.replace(self.module, self._present[name], new)
        self._present[name] = new


def is_done_by_lifting(pipeline: Pass) -> bool:
    """Whether `pipeline` asks for what lifting does anyway."""
    return any(each.name in _DONE_BY_LIFTING for each in pipeline.walk())


class _Progress:
    """How far the bridge's `lower` has come, for the message if it fails."""

    def __init__(self, function: str) -> None:
        self.function = function
        self.operation: Operation | None = None

    def __str__(self) -> str:
        place = f"function {self.function}"
        return place if self.operation is None else f"`{self.operation}` in {place}"


class _Watched(list[Operation]):
    """A block's operations, which note the one that is being looked at."""

    def __init__(self, operations: Iterable[Operation], progress: _Progress) -> None:
        super().__init__(operations)
        self._progress = progress

    def __iter__(self) -> Iterator[Operation]:
        for self._progress.operation in super().__iter__():
            yield self._progress.operation
        self._progress.operation = None
