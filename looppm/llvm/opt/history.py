"""Bringing the listed module up to date with each dump of a run."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from looppm.core.level import Level
from looppm.llvm.names import quote
from looppm.llvm.opt.host import ListedFunction, ListedLoop, ListedModule, Version
from looppm.llvm.opt.listing import Listing, definitions, header_in, read_listing
from looppm.llvm.opt.log import Execution, UnclearLogError, UnitName
from looppm.llvm.opt.numbering import Numbering
from looppm.llvm.opt.watching import UNNAMED_LOOP


class Edit(NamedTuple):
    """A function gets new code, or goes."""

    function: ListedFunction
    version: Version | None


class History:
    """Applies dumps to `module`, and returns the edits so that they can be made again."""

    def __init__(self) -> None:
        self.module = ListedModule()
        self._texts: dict[str, str] = {}
        self._numberings: dict[str, Numbering] = defaultdict(Numbering)

    def read(self, dump: str, unit: UnitName, headers: tuple[str, str] | None = None) -> list[Edit]:
        """Take in what `dump` says of the functions that a pass on `unit` can edit."""
        texts = dict(definitions(dump))
        if unit.level.is_within(Level.FUNCTION):
            own = unit.function or unit.name
            texts = {name: text for name, text in texts.items() if name == own}
        known = [] if headers is None else [headers]
        edits = [edit for name, text in texts.items() for edit in self._update(name, text, known)]
        if unit.level is Level.MODULE:
            edits += [self.remove(name) for name in list(self._texts) if name not in texts]
        return edits

    def remove(self, name: str) -> Edit:
        """Note that a function has lost its body."""
        self._texts.pop(name, None)
        function = self.module.function(name)
        function.version = None
        return Edit(function, None)

    def _update(self, name: str, text: str, known: list[tuple[str, str]]) -> Iterator[Edit]:
        if self._texts.get(name) == text:
            return
        if name.startswith("@") and name[1:].isdigit():
            raise UnclearLogError(f"its log has no name for the function {name}")
        self._texts[name] = text
        function, listing = self.module.function(name), read_listing(text)
        listing = self._numberings[name].steady(listing, known)
        if function.version is None or _differs(function.version, listing):
            function.version = Version(function, listing)
            yield Edit(function, function.version)

    def loop_of(self, execution: Execution) -> ListedLoop:
        """The loop on which `execution` is about to start."""
        unit = execution.unit
        label: str | None = quote(unit.name)
        if unit.name == UNNAMED_LOOP:
            # A manager has no dump, but its first pass has.
            dump = next(filter(None, (e.before for e in (execution, *execution.walk()))), "")
            label = self._numberings[unit.function].numbers.get(header_in(dump) or "")
        if label is None or (loop := self.loop_at(unit.function, label)) is None:
            raise UnclearLogError(
                f"it does not show the loop %{unit.name} in {unit.function}, "
                f"on which {execution.class_name} runs"
            )
        return loop

    def loop_at(self, function: str, label: str) -> ListedLoop | None:
        """The innermost loop that has the block `label` at present."""
        version = self.module.function(function).version
        return None if version is None else version.forest.loop_of(label)


def _differs(version: Version, listing: Listing) -> bool:
    """The order of blocks counts, which that of a dictionary's keys does not."""
    return version.listing != listing or list(version.listing.blocks) != list(listing.blocks)
