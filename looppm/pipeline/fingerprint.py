"""A record of what a function looked like, for telling later whether, and where, it was edited.

It holds as much as the host can show: always the edges; the instructions if the host describes
them; a block's plain data if the function is a mapping or a graph; and the text if the host prints.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from looppm import ir
from looppm.analyses import depth_first_search
from looppm.analyses.host_values import has_phis, may_be_phi, phi_inputs
from looppm.core.host import InstructionAccess, missing_methods
from looppm.hosts import GraphHost


class Step(NamedTuple):
    """One instruction."""

    kind: Any
    """All that matters about it apart from its values."""
    operands: tuple[Any, ...] = ()
    results: tuple[Any, ...] = ()
    is_phi: bool = False


class Fingerprint:
    """The state of one function at one moment."""

    def __init__(self, host: Any, function: Any) -> None:
        self.host = host
        self.function = function
        self.version = function.version if isinstance(function, ir.Function) else None
        self.entry = host.entry(function)
        self.successors = blocks = _edges(host, function, self.entry)
        self.is_missing_blocks = any(to not in blocks for each in blocks.values() for to in each)
        describes = not missing_methods(host, InstructionAccess)
        self.code = {block: _code(host, function, block, describes) for block in blocks}
        can_print = self.version is None and hasattr(host, "print_function")
        can_print = can_print and not self.is_missing_blocks
        self.text = host.print_function(function) if can_print and blocks else None

    @classmethod
    def of(cls, host: Any, function: Any, previous: "Fingerprint | None") -> "Fingerprint":
        """The present state, which is the object `previous` if nothing has changed since."""
        if previous and previous.version is not None and previous.version == function.version:
            return previous
        present = cls(host, function)
        if previous and previous._content() == present._content():
            previous.version = present.version
            return previous
        return present

    @property
    def is_opaque(self) -> bool:
        """Whether the host shows only edges, so that an edit to the code would go unseen."""
        return bool(self.code) and self.text is None and not any(self.code.values())

    def has_same_edges(self, other: "Fingerprint") -> bool:
        """Whether the CFG is the same. As in LLVM, the order of successors does not count."""
        return self.entry == other.entry and (
            self.successors == other.successors
            or (
                self.successors.keys() == other.successors.keys()
                and all(
                    Counter(self.successors[b]) == Counter(other.successors[b]) for b in self.code
                )
            )
        )

    def changed_blocks(self, later: "Fingerprint") -> list[Any]:
        """The blocks that were edited, added or removed by the time of `later`."""
        return [
            block
            for block in later.code | self.code
            if self.successors.get(block) != later.successors.get(block)
            or self.code.get(block) != later.code.get(block)
        ]

    def _content(self) -> tuple[Any, ...]:
        return self.entry, self.successors, self.code, self.text


def _edges(host: Any, function: Any, entry: Any) -> dict[Any, tuple[Any, ...]]:
    """The successors of each block. One that an edge leads to, but that is gone, is left out."""
    if hasattr(host, "blocks"):
        return {block: tuple(host.successors(function, block)) for block in host.blocks(function)}
    edges: dict[Any, tuple[Any, ...]] = {}

    def read(block: Any) -> tuple[Any, ...]:
        try:
            edges[block] = tuple(host.successors(function, block))
        except LookupError:
            if block == entry:
                raise
        return edges.get(block, ())

    order = [] if entry is None else depth_first_search(entry, read).postorder
    return {block: edges[block] for block in order if block in edges}


def _step(host: Any, instruction: Any) -> Step:
    # The text of an SSA instruction would show its operands, which are compared separately.
    kind = type(instruction) if getattr(host, "is_ssa", False) else repr(instruction)
    return Step(
        (kind, dict(phi_inputs(host, instruction) or {})),
        tuple(host.operands(instruction)),
        tuple(host.results(instruction)),
        has_phis(host) and may_be_phi(host, instruction),
    )


def _code(host: Any, function: Any, block: Any, describes: bool) -> list[Step]:
    if isinstance(block, ir.Block):
        return [
            Step(
                (each.flags, each.predicate, each.is_phi and each.blocks),
                each.operands,
                (each,),
                each.is_phi,
            )
            for each in block
        ]
    if describes:
        steps = [_step(host, each) for each in host.instructions(function, block)]
        if hasattr(host, "block_arguments"):
            arguments = tuple(host.block_arguments(function, block))
            steps.insert(0, Step("arguments", results=arguments, is_phi=True))
        return steps
    data = function.nodes if isinstance(host, GraphHost) else function
    return [Step(repr(data[block]))] if isinstance(data, Mapping) and block in data else []
