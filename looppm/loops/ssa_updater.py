"""SSA construction for one variable: which value it has where, with phis where values meet.

mem2reg, LCSSA and every pass that copies a definition use this.

Algorithm: walk backward from the blocks that want the variable, stopping at definitions, to find
where it is live. Make a graph of those blocks with one root that points to each distinct
definition, and compute its dominators. A block whose immediate dominator is the root is reached by
two definitions along disjoint paths, so it needs a phi. Any other block has the value of its
immediate dominator. The phis are exactly those of pruned SSA, on irreducible graphs too, and the
cost is proportional to the variable's live range, not to the function.
"""

from collections.abc import Iterable
from typing import Any

from looppm.analyses.orders import depth_first_search
from looppm.analyses.semi_nca import immediate_dominators
from looppm.ir import Block, Instruction, Poison, Type, Value

_ROOT = "root"


class SsaUpdater:
    """Give it all the definitions first, then ask. `undefined` is the value before any of them."""

    def __init__(self, type: Type, name: str = "", undefined: Value | None = None) -> None:
        self.inserted_phis: list[Instruction] = []
        self._type = type
        self._name = name
        self._undefined = Poison(type) if undefined is None else undefined
        self._at_end: dict[Block, Value] = {}
        self._at_start: dict[Block, Value] = {}

    def define(self, block: Block, value: Value) -> None:
        """The variable holds `value` when control leaves `block`."""
        self._at_end[block] = value

    def define_by_phi(self, phi: Instruction) -> None:
        """The variable holds `phi` throughout its block."""
        self._at_start[phi.block] = self._at_end[phi.block] = phi

    def values_at_start(self, blocks: Iterable[Block]) -> dict[Block, Value]:
        """What the variable holds on entry to each of `blocks`. Ask about all at once."""
        blocks = list(blocks)
        self._resolve(self._live_range(blocks))
        return {block: self._at_start[block] for block in blocks}

    def rewrite_uses(self, old: Value, uses: Iterable[tuple[Instruction, Block]]) -> None:
        """Replace `old` in each user, given with the block where it reads: see `uses_of`.

        An ordinary user gets the value at the start of its block, a phi that at the end of the
        predecessor.
        """
        uses = list(uses)
        self.values_at_start(
            block for user, block in uses if not (user.is_phi and block in self._at_end)
        )
        for user, block in uses:
            if user.is_phi:
                user.set_value_from(block, self._leaving(block))
            else:
                user.replace_operand(old, self._at_start[block])

    def _leaving(self, block: Block) -> Value:
        return self._at_end[block] if block in self._at_end else self._at_start[block]

    def _live_range(self, blocks: list[Block]) -> dict[Any, list[Any]]:
        """The graph, as predecessors. Its nodes are blocks, definitions and the root."""
        graph: dict[Any, list[Any]] = {_ROOT: []}
        pending = [block for block in blocks if block not in self._at_start]
        while pending:
            block = pending.pop()
            if block in graph:
                continue
            graph[block] = []
            for source in block.predecessors:
                is_known = source in self._at_end or source in self._at_start
                graph[block].append(self._leaving(source) if is_known else source)
                if is_known:
                    graph[self._leaving(source)] = [_ROOT]
                else:
                    pending.append(source)
            if block is block.function.entry:
                graph[block].append(self._undefined)
                graph[self._undefined] = [_ROOT]
        return graph

    def _resolve(self, graph: dict[Any, list[Any]]) -> None:
        successors: dict[Any, list[Any]] = {node: [] for node in graph}
        for node, sources in graph.items():
            for source in sources:
                successors[source].append(node)
        dominators = immediate_dominators(depth_first_search(_ROOT, successors.__getitem__), graph)
        phis = []
        for node, dominator in dominators.items():
            if not isinstance(node, Block):
                continue
            if dominator is _ROOT:
                phis.append(add_phi(node, self._type, self._name))
                self._at_start[node] = phis[-1]
            else:
                is_block = isinstance(dominator, Block)
                self._at_start[node] = self._at_start[dominator] if is_block else dominator
        for node in graph:
            if isinstance(node, Block) and node not in dominators:
                self._at_start[node] = Poison(self._type)  # No path from the entry comes here.
        for phi in phis:
            phi.set_incoming((self._leaving(source), source) for source in phi.block.predecessors)
        self.inserted_phis += phis


def add_phi(block: Block, type: Type, name: str) -> Instruction:
    """A phi without entries. It goes first, because finding the last phi takes a search."""
    return block.insert(Instruction("phi", type, name=name), before=block.first)


def uses_of(value: Instruction) -> list[tuple[Instruction, Block]]:
    """Each user of `value`, with the block where it reads: for a phi, the predecessor."""
    uses = []
    for user in value.users:
        if user.opcode == "phi":
            uses += [(user, source) for incoming, source in user.incoming if incoming is value]
        else:
            uses.append((user, user.block))
    return uses
