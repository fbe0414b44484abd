"""The call graph: which functions with a body each function calls, and which it only mentions.

A *component* is a largest set of functions that all call each other, directly or not. Passes visit
components bottom-up, so that a caller is optimized knowing what became of its callees.

A mention may become a call, as when a function pointer turns out to be constant. So the order
respects mentions too, as far as it can: the graph of both kinds of edge is cut into its own
components first, and each of those is then cut by calls alone. LLVM calls this LazyCallGraph.

A pass may also turn any code into a call of a library function, as a loop into `memset`. So where
the module defines one, the order is as if every function mentioned it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic

from typing_extensions import TypeVar

from looppm import ir
from looppm.analyses.calls.tarjan import strongly_connected
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import ContractError
from looppm.core.host import CallAccess, require_methods
from looppm.core.level import Level

FunctionT = TypeVar("FunctionT", default=ir.Function)

_MOST_NAMES = 9


@dataclass(eq=False)
class CallNode:
    """A function with its edges. Functions themselves need have no hash."""

    function: Any
    name: str
    callees: list["CallNode"] = field(default_factory=list)
    references: list["CallNode"] = field(default_factory=list)
    users: dict["CallNode", None] = field(default_factory=dict)
    component: "Component[Any] | None" = None


class Component(Generic[FunctionT]):
    """Functions that all call each other: what a call-graph pass receives. Iterating gives them.

    When edits join or split components, new objects take the place of the old.
    """

    def __init__(self, nodes: list[CallNode]) -> None:
        self._nodes = nodes
        self._first_name = nodes[0].name
        for node in nodes:
            node.component = self

    @property
    def functions(self) -> list[FunctionT]:
        """Its functions, in the order of visits."""
        return [node.function for node in self._nodes]

    @property
    def name(self) -> str:
        """The names of its functions in parentheses, as LLVM's traces have them."""
        names = [node.name for node in self._nodes] or [self._first_name]
        if len(names) > _MOST_NAMES:
            names[_MOST_NAMES:] = ["...", names[-1]]
        return f"({', '.join(names)})"

    @property
    def is_recursive(self) -> bool:
        """Whether any of its functions may call itself, directly or not."""
        return len(self._nodes) > 1 or any(node in node.callees for node in self._nodes)

    def __iter__(self) -> Iterator[FunctionT]:
        return iter(self.functions)

    def __len__(self) -> int:
        return len(self._nodes)

    def __repr__(self) -> str:
        return f"<component {self.name}>"


class CallGraph(Generic[FunctionT]):
    """The calls among the functions of one module, on any host that can list them.

    Iterating gives the functions with a body.
    """

    def __init__(self, host: Any, module: Any) -> None:
        require_methods(host, "the call graph", CallAccess)
        self._host = host
        self._module = module
        self._nodes: dict[int, CallNode] = {}
        self._add_functions()
        self.bottom_up()

    def callees(self, function: FunctionT) -> list[FunctionT]:
        """The functions with a body that it calls directly, each once."""
        return [node.function for node in self._node(function).callees]

    def references(self, function: FunctionT) -> list[FunctionT]:
        """Those that it mentions without calling them."""
        return [node.function for node in self._node(function).references]

    def users(self, function: FunctionT) -> Iterator[FunctionT]:
        """The functions that call or mention it."""
        return (node.function for node in self._node(function).users)

    def component_of(self, function: FunctionT) -> Component[FunctionT] | None:
        """None for a declaration, and for a private function that nothing leads to."""
        node = self._nodes.get(id(function))
        return None if node is None else node.component

    def bottom_up(self) -> list[Component[FunctionT]]:
        """The components that code outside the module can reach, each after those it calls."""
        roots = list(self._nodes.values())
        if hasattr(self._host, "entry_points"):
            roots = self._defined(self._host.entry_points(self._module))
        library = []
        if hasattr(self._host, "library_functions"):
            library = self._defined(self._host.library_functions(self._module))
        groups = strongly_connected(roots, lambda node: node.callees + node.references + library)
        return [_component_of(nodes) for group in groups for nodes in _cut_by_calls(group)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CallGraph) and self._difference(other) is None

    def __iter__(self) -> Iterator[FunctionT]:
        return (node.function for node in self._nodes.values())

    def __contains__(self, function: FunctionT) -> bool:
        return id(function) in self._nodes

    # Updating in place

    def reread(self, function: FunctionT) -> tuple[list[FunctionT], list[FunctionT]]:
        """Catch up with edits to `function`, and return the callees that it gained and lost.

        Components stay as they were until `regroup`.
        """
        node = self._node(function)
        before = dict.fromkeys(node.callees)
        self._read(node)
        after = dict.fromkeys(node.callees)
        gained = [each.function for each in after if each not in before]
        return gained, [each.function for each in before if each not in after]

    def regroup(
        self, functions: Iterable[FunctionT], settled: set[Component[FunctionT]]
    ) -> tuple[list[Component[FunctionT]], list[Component[FunctionT]]]:
        """Find the components that `functions` lead to again: those, bottom-up, and the replaced.

        The search stops at the `settled` ones, which must call no other.
        """

        def unsettled(node: CallNode) -> Iterator[CallNode]:
            return (callee for callee in node.callees if callee.component not in settled)

        groups = strongly_connected(map(self._node, functions), unsettled)
        old = dict.fromkeys(node.component for group in groups for node in group)
        found = dict.fromkeys(map(_component_of, groups))
        return list(found), [each for each in old if each is not None and each not in found]

    def remove(self, function: FunctionT) -> None:
        """Forget `function`, which nothing else calls or mentions any more."""
        node = self._nodes.pop(id(function), None)
        if node is None:
            return
        if node.component is not None:
            node.component._nodes.remove(node)
        for target in node.callees + node.references:
            del target.users[node]
        node.callees, node.references, node.component = [], [], None

    def _node(self, function: FunctionT) -> CallNode:
        if id(function) not in self._nodes:
            self._add_functions()
        if id(function) not in self._nodes:
            raise ContractError(
                f"the call graph has no place for {getattr(function, 'name', function)}, which is "
                "not a function of the module with a body. Add a function to the module before "
                "anything uses it, and remove it only when nothing does."
            )
        return self._nodes[id(function)]

    def _add_functions(self) -> None:
        functions = self._host.functions(self._module).items()
        new = [
            CallNode(function, str(name))
            for name, function in functions
            if id(function) not in self._nodes and self._host.entry(function) is not None
        ]
        self._nodes |= {id(node.function): node for node in new}
        for node in new:
            self._read(node)

    def _read(self, node: CallNode) -> None:
        host = self._host
        for target in node.callees + node.references:
            del target.users[node]
        node.callees = self._defined(host.callees(self._module, node.function))
        if hasattr(host, "references"):
            called = set(node.callees)
            mentioned = self._defined(host.references(self._module, node.function))
            node.references = [each for each in mentioned if each not in called]
        for target in node.callees + node.references:
            target.users[node] = None

    def _defined(self, functions: Iterable[Any]) -> list[CallNode]:
        defined = (each for each in functions if self._host.entry(each) is not None)
        return list(dict.fromkeys(map(self._node, defined)))

    def _difference(self, fresh: "CallGraph[Any]") -> str | None:
        """The first thing that only one of the two graphs says. Order does not count."""
        old, new = self._facts(), fresh._facts()
        missing = (f"it does not know that {fact}" for fact in new if fact not in old)
        outdated = (f"it still says that {fact}" for fact in old if fact not in new)
        return next(missing, None) or next(outdated, None)

    def _facts(self) -> dict[str, None]:
        facts = []
        for node in self._nodes.values():
            facts.append(f"{node.name} is defined")
            facts += [f"{node.name} calls {each.name}" for each in node.callees]
            facts += [f"{node.name} mentions {each.name}" for each in node.references]
        return dict.fromkeys(facts)


def functions_used_by(host: Any, module: Any, function: Any) -> list[Any]:
    """What `function` calls, and then what it mentions, now. Declarations count too."""
    mentioned = host.references(module, function) if hasattr(host, "references") else ()
    return [*host.callees(module, function), *mentioned]


def top_down(host: Any, module: Any, roots: Iterable[FunctionT]) -> Iterator[FunctionT]:
    """Each function that `roots` lead to, once, breadth first.

    A function's edges are read after it was yielded, so edits to it count.
    """
    pending, seen = list(roots), set()
    for function in pending:
        if id(function) not in seen:
            seen.add(id(function))
            yield function
            if host.entry(function) is not None:
                pending += functions_used_by(host, module, function)


def _cut_by_calls(group: list[CallNode]) -> list[list[CallNode]]:
    inside = set(group)
    return strongly_connected(group, lambda node: filter(inside.__contains__, node.callees))


def _component_of(nodes: list[CallNode]) -> Component[Any]:
    """The one that has just these functions already, or else a new one."""
    old = nodes[0].component
    is_same = old is not None and len(old) == len(nodes) and all(e.component is old for e in nodes)
    return old if old is not None and is_same else Component(nodes)


class CallGraphAnalysis(Analysis[CallGraph[Any]]):
    """Which functions call which, and the components that they form."""

    name = key = "lcg"
    level = Level.MODULE
    class_name = "LazyCallGraphAnalysis"

    def run(self, module: Any, analyses: AnalysisManager) -> CallGraph[Any]:
        return CallGraph(analyses.host, module)
