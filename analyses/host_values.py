"""The values of a host's function in SSA form: which instructions are phis, and what reaches them.

An instruction reads its operands where it stands, but a phi reads each at the end of a predecessor.
A host tells its phis apart with `phi_inputs`. Without that, any impure instruction that has a
result may be one, since `y = call(x)` and `y = phi(x, 0)` look alike, and gets the benefit of the
doubt.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import Any

from looppm.analyses.dominance.dominators import DominatorTree
from looppm.analyses.orders import known_blocks
from looppm.core.host import InstructionAccess, assigned_in, block_name, missing_methods


def shows_ssa(host: Any) -> bool:
    """Whether `host` describes its instructions, and promises that they are in SSA form."""
    return bool(getattr(host, "is_ssa", False)) and not missing_methods(host, InstructionAccess)


def phi_inputs(host: Any, instruction: Any) -> Mapping[Any, Any] | None:
    """The value for each predecessor, if the host says that `instruction` is a phi."""
    return host.phi_inputs(instruction) if hasattr(host, "phi_inputs") else None


def has_phis(host: Any) -> bool:
    """Whether `host` tells its phis, or has edges that carry values but no block arguments."""
    carries_values = hasattr(host, "redirect_edge_like")
    return hasattr(host, "phi_inputs") or (carries_values and not hasattr(host, "block_arguments"))


def may_be_phi(host: Any, instruction: Any) -> bool:
    """Whether `instruction` is a phi, or could be one for all that the host shows."""
    if hasattr(host, "phi_inputs"):
        return host.phi_inputs(instruction) is not None
    return bool(list(host.results(instruction))) and not host.is_pure(instruction)


def spelled(thing: Any) -> str:
    """A host's value or instruction as a message quotes it."""
    return repr(str(thing))


class HostValues:
    """Where each value of a function is assigned, as of now."""

    def __init__(self, host: Any, function: Any) -> None:
        self._host = host
        self._function = function
        self._domtree = DominatorTree(host, function)
        self._blocks = known_blocks(host, function)
        self.defined_in: dict[Hashable, list[Any]] = {}
        """The block of each assignment. A value that has none is an input or a constant."""
        for block in self._blocks:
            for value in assigned_in(host, function, block):
                self.defined_in.setdefault(value, []).append(block)

    def violations(
        self, deleted: Collection[Hashable] = (), *, may_hide_edges: bool = False
    ) -> Iterator[tuple[Any, str]]:
        """Each reachable block that breaks the rules of SSA form, and how.

        `deleted` are values that were assigned once, and are no longer. With `may_hide_edges`,
        a possible phi may have entries for blocks that the host does not show.
        """
        for value, blocks in self.defined_in.items():
            if len(reachable := [each for each in blocks if each in self._domtree]) > 1:
                yield reachable[1], f"{spelled(value)} is assigned again"
        unjudged = self._blocks if may_hide_edges else self._entered_from_unreachable()
        excused = set() if self._shows_every_phi() else set(unjudged)
        for block, instruction, value, sources in self._reads_not_dominated(deleted):
            if sources is not None and block in excused:
                continue
            if not any(self._is_available(value, source) for source in sources or ()):
                yield block, self._describe(value, instruction)

    def _reads_not_dominated(
        self, deleted: Collection[Hashable]
    ) -> Iterator[tuple[Any, Any, Hashable, list[Any] | None]]:
        """The reads that only an edge could justify, with the sources of those edges, if any."""
        host, may_hide_phis = self._host, not self._shows_every_phi()
        for block, predecessors in self._domtree.graph.predecessors.items():
            code = list(host.instructions(self._function, block))
            ahead = {result for each in code for result in host.results(each)}
            for instruction in code:
                inputs = phi_inputs(host, instruction)
                for source, value in inputs.items() if inputs is not None else ():
                    if source in predecessors and (value in self.defined_in or value in deleted):
                        yield block, instruction, value, [source]
                for value in host.operands(instruction) if inputs is None else ():
                    is_ready = value not in ahead and self._is_available(value, block)
                    if not is_ready and (value in self.defined_in or value in deleted):
                        is_doubtful = may_hide_phis and may_be_phi(host, instruction)
                        yield block, instruction, value, predecessors if is_doubtful else None
                ahead.difference_update(host.results(instruction))

    def _is_available(self, value: Hashable, block: Any) -> bool:
        domtree, blocks = self._domtree, self.defined_in.get(value, ())
        return any(each in domtree and domtree.dominates(each, block) for each in blocks)

    def _shows_every_phi(self) -> bool:
        """An IR whose blocks take arguments, the entry aside, has no phis at all."""
        host, others = self._host, (block for block in self._blocks if block != self._domtree.root)
        return hasattr(host, "phi_inputs") or (
            hasattr(host, "block_arguments")
            and any(list(host.block_arguments(self._function, block)) for block in others)
        )

    def _entered_from_unreachable(self) -> list[Any]:
        host, function = self._host, self._function
        if hasattr(host, "predecessors"):
            return [
                block
                for block in self._blocks
                if any(each not in self._domtree for each in host.predecessors(function, block))
            ]
        unreachable = [block for block in self._blocks if block not in self._domtree]
        return [target for block in unreachable for target in host.successors(function, block)]

    def _describe(self, value: Hashable, reader: Any) -> str:
        if value not in self.defined_in:
            return f"{spelled(value)} is read by {spelled(reader)}, but is no longer assigned"
        home = block_name(self._host, self._function, self.defined_in[value][0])
        return (
            f"{spelled(value)} may be read before it is assigned: its definition in {home} "
            f"does not dominate its use by {spelled(reader)}"
        )
