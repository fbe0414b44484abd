"""Into SSA form: which assignment each variable has at the start of each node.

Each variable is taken alone. Most have one assignment that dominates all their reads, and need no
more than that test. The others go through `SsaConstruction`, which costs as much as the live range.
Nothing is translated yet: an assignment is known by its node, as the last one made there.

A variable is *unsure* if some path reads it before any assignment.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from looppm.analyses import depth_first_search
from looppm.analyses.dominance.semi_nca import immediate_dominators_from
from looppm.bridges.code import Constant, Operation
from looppm.bridges.lifting.reading import Code, Node
from looppm.transforms.ssa_construction import SsaConstruction


@dataclass(frozen=True)
class Assignment:
    """The value that a variable has at the end of `node`. With no node, it has none."""

    node: Node | None


@dataclass(eq=False)
class Meeting:
    """The place of a phi, with what comes from each predecessor."""

    node: Node
    incoming: dict[Node, "Assignment | Meeting"] = field(default_factory=dict)


Definition = Assignment | Meeting
_NO_VALUE = Assignment(None)


class Definitions:
    """The definitions of the variables of one function."""

    def __init__(self, code: Code) -> None:
        self.at_start: dict[tuple[Node, Hashable], Definition] = {}
        """For each variable that a node reads before it assigns it."""
        self.meetings: dict[Node, dict[Hashable, Meeting]] = {node: {} for node in code.nodes}
        self.unsure: set[Hashable] = set()
        assigners: dict[Hashable, dict[Node, None]] = {
            v: {code.nodes[0]: None} for v in code.parameters
        }
        readers: dict[Hashable, dict[Node, None]] = {}
        for node in code.nodes:
            for variable, is_read in _mentions(node):
                if not is_read:
                    assigners.setdefault(variable, {})[node] = None
                elif node not in assigners.get(variable, ()):
                    readers.setdefault(variable, {})[node] = None
        dominance = _Dominance(code.nodes)
        for variable, nodes in readers.items():
            match [*assigners.get(variable, ())]:
                case [only] if all(dominance.is_strict(only, each) for each in nodes):
                    self.at_start |= {(each, variable): Assignment(only) for each in nodes}
                case several:
                    self._resolve(variable, several, nodes)

    def _resolve(
        self, variable: Hashable, assigners: Iterable[Node], readers: Iterable[Node]
    ) -> None:
        construction = _Construction()
        for node in assigners:
            construction.define(node, Assignment(node))
        found = construction.values_at_start(readers)
        inputs = [each for meeting in construction.meetings for each in meeting.incoming.values()]
        if _NO_VALUE in (*found.values(), *inputs):
            self.unsure.add(variable)
        self.at_start |= {(node, variable): definition for node, definition in found.items()}
        for meeting in construction.meetings:
            self.meetings[meeting.node][variable] = meeting


def _mentions(node: Node) -> Iterator[tuple[Hashable, bool]]:
    """Each variable in the order of execution, and whether it is read rather than assigned."""
    yield from ((variable, False) for variable in node.inputs)
    passed = [each.get(node) for target in node.successors for each in target.inputs.values()]
    for operation in (*node.operations, node.ending, Operation(None, passed)):
        operands = (each for each in operation.operands if each is not None)
        yield from ((each, True) for each in operands if not isinstance(each, Constant))
        yield from ((variable, False) for variable in operation.results)


class _Dominance:
    """A node dominates those that a walk of the dominator tree enters later and leaves sooner."""

    def __init__(self, nodes: list[Node]) -> None:
        predecessors = {node: list(node.predecessors) for node in nodes}
        children: dict[Node | None, list[Node]] = defaultdict(list)
        for node, dominator in immediate_dominators_from(nodes[0], predecessors).items():
            children[dominator].append(node)
        walk = depth_first_search(nodes[0], children.__getitem__)
        self._entered = walk.numbers
        self._left = {node: number for number, node in enumerate(walk.postorder)}

    def is_strict(self, above: Node, below: Node) -> bool:
        return self._entered[above] < self._entered[below] and self._left[below] < self._left[above]


class _Construction(SsaConstruction[Node, Definition]):
    def __init__(self) -> None:
        super().__init__(_NO_VALUE, _NO_VALUE)
        self.meetings: list[Meeting] = []

    def _predecessors(self, block: Node) -> Iterable[Node]:
        return block.predecessors

    def _is_entry(self, block: Node) -> bool:
        return not block.predecessors

    def _add_phi(self, block: Node) -> Meeting:
        self.meetings.append(Meeting(block))
        return self.meetings[-1]

    def _fill_phi(self, phi: Any, incoming: Iterable[tuple[Definition, Node]]) -> None:
        phi.incoming = {node: definition for definition, node in incoming}
