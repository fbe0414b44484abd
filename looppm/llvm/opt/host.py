"""The module of a run of opt, as listeners see it: functions that are listings of text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from looppm.analyses import DominatorTree, Loop, LoopForest
from looppm.llvm.opt.listing import Listing, Place, block_name


@dataclass(eq=False)
class ListedFunction:
    """A function of LLVM's."""

    name: str
    version: "Version | None" = None
    """Its code at present; None if it has no body, or is gone."""


ListedLoop = Loop[ListedFunction, str]


class Version:
    """The code of a function between two changes."""

    def __init__(self, function: ListedFunction, listing: Listing) -> None:
        self.listing = listing
        self.successors = {label: tuple(listing.successors(label)) for label in listing.blocks}
        self.forest: LoopForest[ListedFunction, str]
        self.forest = LoopForest(DominatorTree(ListingHost(self), function))


@dataclass(eq=False)
class ListedModule:
    """The functions that a run has mentioned."""

    functions: dict[str, ListedFunction] = field(default_factory=dict)
    edited: list[ListedFunction] = field(default_factory=list)
    """The function of each change so far, so that nobody has to compare them all."""

    def function(self, name: str) -> ListedFunction:
        """The function called `name`."""
        if name not in self.functions:
            self.functions[name] = ListedFunction(name)
        return self.functions[name]


@dataclass(frozen=True)
class ListedComponent:
    """A component of the call graph. The name of a large one leaves out some `functions`."""

    name: str
    functions: tuple[ListedFunction, ...]
    size: int = field(default=0, compare=False)

    def __iter__(self) -> Iterator[ListedFunction]:
        return iter(self.functions)

    def __len__(self) -> int:
        return self.size or len(self.functions)


class UnknownLoop(NamedTuple):
    """A loop that the log mentions without saying which it is."""

    name: str
    function: ListedFunction
    is_deleted: bool = True


class ListingHost:
    """Shows the present version of each function, or always the given one."""

    def __init__(self, version: Version | None = None) -> None:
        self._version = version

    def functions(self, module: ListedModule) -> Mapping[str, ListedFunction]:
        return module.functions

    def blocks(self, function: ListedFunction) -> list[str]:
        version = self._version or function.version
        return [] if version is None else list(version.successors)

    def entry(self, function: ListedFunction) -> str | None:
        return next(iter(self.blocks(function)), None)

    def successors(self, function: ListedFunction, block: str) -> tuple[str, ...]:
        return self.code_of(function).successors[block]

    def block_name(self, function: ListedFunction, block: str) -> str:
        return block_name(block)

    def instructions(self, function: ListedFunction, block: str) -> Iterable[str]:
        return (line.code for line in self.code_of(function).listing.blocks[block])

    def print_function(self, function: ListedFunction) -> str:
        if function.version is None:
            return ""
        paragraphs = (
            "\n  ".join([f"{block}:", *self.instructions(function, block)])
            for block in self.blocks(function)
        )
        heading = "\n".join(function.version.listing.heading)
        return heading + " {\n" + "\n\n".join(paragraphs) + "\n}\n"

    def code_of(self, function: ListedFunction) -> Version:
        version = self._version or function.version
        assert version is not None, "a function without a body has no blocks to ask about"
        return version


def place_of(loop: Loop[Any, Any]) -> Place | None:
    """Where a listed loop is written. Compilers give that place to the branch back."""
    host = loop.forest.host
    if not isinstance(host, ListingHost):
        return None
    blocks = host.code_of(loop.function).listing.blocks
    ends = [blocks[latch][-1] for latch in loop.latches]
    ends.sort(key=lambda line: "!llvm.loop" not in line.code)
    return next(filter(None, (line.place for line in (*ends, *blocks[loop.header]))), None)
