"""Where the variables of a function are assigned and read, for IR that is not in SSA form.

In SSA form a definition can move to any place that its operands reach and that dominates its uses.
When variables are reassigned, moving one may also overwrite a value that somebody still wants, or
read a variable that has none yet. Each question here is one search of the CFG, so the answers hold
while a pass edits it. To ask about all variables at once, see `dataflow`.
"""

from collections.abc import Hashable
from typing import Any

from looppm.analyses.dominance.graph import ControlFlowGraph
from looppm.analyses.orders import depth_first_search
from looppm.core.host import assigned_in


class Assignments:
    """The variables of a function that is not in SSA form, as they are at each question."""

    def __init__(self, graph: ControlFlowGraph) -> None:
        self._graph = graph
        self._host = graph.host
        self._function = graph.function

    def is_live_into(self, variable: Hashable, start: Any) -> bool:
        """Whether some path from the top of `start` reads `variable` before assigning it."""
        first_access = {}

        def onward(block: Any) -> tuple[Any, ...]:
            first_access[block] = self._first_access(variable, block)
            return () if first_access[block] else self._graph.successors[block]

        depth_first_search(start, onward)
        return "read" in first_access.values()

    def may_be_unassigned_after(self, variable: Hashable, end: Any) -> bool:
        """Whether control can leave `end` without having assigned `variable`, which is no input."""
        if self.is_input(variable):
            return False
        graph, entry = self._graph, self._host.entry(self._function)
        search = depth_first_search(
            end, lambda block: () if self._assigns(variable, block) else graph.predecessors[block]
        )
        return entry in search.numbers and not self._assigns(variable, entry)

    def is_input(self, variable: Hashable) -> bool:
        """Whether it has a value from the start. Unless the host says, if nothing assigns it."""
        if hasattr(self._host, "inputs"):
            return variable in self._host.inputs(self._function)
        return not any(self._assigns(variable, block) for block in self._graph.successors)

    def _assigns(self, variable: Hashable, block: Any) -> bool:
        return variable in assigned_in(self._host, self._function, block)

    def _first_access(self, variable: Hashable, block: Any) -> str | None:
        has_arguments = hasattr(self._host, "block_arguments")
        if has_arguments and variable in self._host.block_arguments(self._function, block):
            return "assignment"
        for instruction in self._host.instructions(self._function, block):
            if variable in self._host.operands(instruction):
                return "read"
            if variable in self._host.results(instruction):
                return "assignment"
        return None
