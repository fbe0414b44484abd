"""SSA construction for one variable: which value it has where, with phis where values meet.

This is the part that knows no IR. A subclass says how to make a phi, or the block argument that
stands for one.

Algorithm: walk backward from the blocks that want the variable, stopping at definitions, to find
where it is live. Make a graph of those blocks with one root that points to each distinct
definition, and compute its dominators. A block whose immediate dominator is the root is reached by
two definitions along disjoint paths, so it needs a phi. Any other block has the value of its
immediate dominator. The phis are exactly those of pruned SSA, on irreducible graphs too, and the
cost is proportional to the variable's live range, not to the function.
"""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from typing import Any, Generic, TypeVar

from looppm.analyses.dominance.semi_nca import immediate_dominators_from

BlockT = TypeVar("BlockT")
ValueT = TypeVar("ValueT")

_ROOT = "root"


class SsaConstruction(ABC, Generic[BlockT, ValueT]):
    """Give it all the definitions first, then ask.

    The variable is `undefined` before any definition, and `unreached` where no path comes. The
    `forced` blocks get a phi wherever it is live, even if only one value arrives.
    """

    def __init__(
        self, undefined: ValueT, unreached: ValueT, forced: Container[BlockT] = ()
    ) -> None:
        self._undefined = undefined
        self._unreached = unreached
        self._forced = forced
        self._at_end: dict[BlockT, ValueT] = {}
        self._at_start: dict[BlockT, ValueT] = {}

    def define(self, block: BlockT, value: ValueT) -> None:
        """The variable holds `value` when control leaves `block`."""
        self._at_end[block] = value

    def values_at_start(self, blocks: Iterable[BlockT]) -> dict[BlockT, ValueT]:
        """Map each of `blocks` to what the variable holds on entry. Ask about all at once."""
        blocks = list(blocks)
        self._resolve(self._live_range(blocks))
        return {block: self._at_start[block] for block in blocks}

    @abstractmethod
    def _predecessors(self, block: BlockT) -> Iterable[BlockT]:
        """The blocks that branch to `block`, each once."""

    @abstractmethod
    def _is_entry(self, block: BlockT) -> bool:
        """Whether the function starts at `block`."""

    @abstractmethod
    def _add_phi(self, block: BlockT) -> ValueT:
        """Give `block` a phi without entries."""

    @abstractmethod
    def _fill_phi(self, phi: Any, incoming: Iterable[tuple[ValueT, BlockT]]) -> None:
        """Give `phi` the value that comes from each predecessor."""

    def _leaving(self, block: BlockT) -> ValueT:
        return self._at_end[block] if block in self._at_end else self._at_start[block]

    def _live_range(self, blocks: list[BlockT]) -> dict[BlockT, list[Any]]:
        """For each block where the variable is live, the blocks or definitions that it is from."""
        live: dict[BlockT, list[Any]] = {}
        pending = [block for block in blocks if block not in self._at_start]
        while pending:
            block = pending.pop()
            if block in live:
                continue
            live[block] = [_ROOT] if block in self._forced else []
            for source in self._predecessors(block):
                if source in self._at_end or source in self._at_start:
                    live[block].append(self._leaving(source))
                else:
                    live[block].append(source)
                    pending.append(source)
            if self._is_entry(block):
                live[block].append(self._undefined)
        return live

    def _resolve(self, live: dict[BlockT, list[Any]]) -> None:
        phis = {}
        self._at_start.update(dict.fromkeys(live, self._unreached))
        for node, dominator in _dominators(live).items():
            if node not in live:
                continue
            if dominator is _ROOT:
                self._at_start[node] = phis[node] = self._add_phi(node)
            else:
                self._at_start[node] = self._at_start[dominator] if dominator in live else dominator
        for block, phi in phis.items():
            self._fill_phi(phi, ((self._leaving(each), each) for each in self._predecessors(block)))


def _dominators(live: dict[Any, list[Any]]) -> dict[Any, Any]:
    """The immediate dominators in the graph of the live blocks, the definitions and the root."""
    predecessors: dict[Any, list[Any]] = {_ROOT: []}
    for block, sources in live.items():
        predecessors[block] = sources
        predecessors.update({s: [_ROOT] for s in sources if s not in live and s is not _ROOT})
    return immediate_dominators_from(_ROOT, predecessors)
