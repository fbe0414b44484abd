"""Asking a host that may be wrong. Each answer is examined before anything relies on it."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from looppm.core.host import InstructionAccess, missing_methods

Edges = dict[Any, list[Any]]
"""The successors of each block."""
Signature = tuple[list[Any], list[Any]]
"""What an instruction reads and assigns, which is all that can be compared on any host."""

_STABLE_HANDLES = (
    "Give the same or an equal handle for a block on every call: its label, its index, or the "
    "block itself"
)


@dataclass
class FaultError(Exception):
    """One thing that is wrong with a host."""

    method: str
    place: str
    what: str
    fix: str

    def __str__(self) -> str:
        return f"{self.method}{self.place and ', '}{self.place}: {self.what}.\n  {self.fix}."


def call(host: Any, method: str, place: str, *arguments: Any, as_list: bool = False) -> Any:
    """Call a method of the host. With `as_list`, the answer must be a series of items."""
    try:
        answer = getattr(host, method)(*arguments)
        is_series = isinstance(answer, Iterable) and not isinstance(answer, str | bytes)
        # A generator does its work, and its raising, only here.
        items = list(answer) if as_list and is_series else None
    except Exception as error:
        fix = "The exception is chained to this one; compare the method with looppm.protocols"
        raise FaultError(method, place, f"raised {error!r}", fix) from error
    if as_list and items is None:
        fix = "Return a list: [] for none, and [item] for one"
        raise FaultError(method, place, f"expected a list or the like, got {answer!r}", fix)
    if method == "successors" and isinstance(answer, set | frozenset):
        fix = "Return a list, since the order of successors decides the order of loops"
        raise FaultError(method, place, "expected an order, got a set", fix)
    return items if as_list else answer


def read_functions(host: Any, module: Any) -> Mapping[str, Any]:
    """The functions of `module`."""
    first, second = (call(host, "functions", "", module) for _ in range(2))
    if not isinstance(first, Mapping) or not isinstance(second, Mapping):
        what = f"expected a mapping, got a {type(first).__name__}"
        raise FaultError("functions", "", what, "Return a dict from each name to its function")
    if list(first) != list(second) or any(first[name] is not second[name] for name in first):
        fix = "Return the same objects in the same order, since results are cached by identity"
        raise FaultError("functions", "", "a second call gave other functions", fix)
    return first


class Probe:
    """One function, seen through the host."""

    def __init__(self, host: Any, name: str, function: Any) -> None:
        self.host = host
        self.name = name
        self.function = function
        self.has_instructions = not missing_methods(host, InstructionAccess)

    def place(self, block: Any = None) -> str:
        """Where a fault is. `block_name` may be wrong too, so handles are shown as they are."""
        return f"in function {self.name}" + ("" if block is None else f", block {block!r}")

    def call(self, method: str, block: Any, *arguments: Any) -> Any:
        """Call a method that takes the function first, and blame any fault on `block`."""
        return call(self.host, method, self.place(block), self.function, *arguments)

    def items(self, method: str, block: Any, *arguments: Any) -> list[Any]:
        """Call a method that answers with hashable things."""
        items = call(self.host, method, self.place(block), *arguments, as_list=True)
        return [self.hashable(method, block, item) for item in items]

    def hashable(self, method: str, block: Any, item: Any) -> Any:
        """`item`, if it can stand for a block or a variable."""
        fix = "Give a name, an index or a hashable object, and leave out what is absent"
        what = f"expected something hashable other than None, got {item!r}"
        if item is None:
            raise FaultError(method, self.place(block), what, fix)
        try:
            hash(item)
        except TypeError:
            raise FaultError(method, self.place(block), what, fix) from None
        return item

    def require(self, method: str, block: Any, what: str, got: Any, wanted: Any, fix: str) -> None:
        """Report a fault unless `got` is what was `wanted`."""
        if got != wanted:
            what = f"expected {what} to be {wanted!r}, got {got!r}"
            raise FaultError(method, self.place(block), what, fix)

    # Edges

    def entry(self) -> Any:
        """The entry block, or None."""
        first, second = (self.call("entry", None) for _ in range(2))
        if first is not None:
            self.hashable("entry", None, first)
        self.require("entry", None, "a second answer", second, first, _STABLE_HANDLES)
        return first

    def successors(self, block: Any) -> list[Any]:
        """The successors of `block`."""
        first, second = (self.items("successors", block, self.function, block) for _ in range(2))
        fix = f"{_STABLE_HANDLES}. Keep their order too"
        self.require("successors", block, "a second answer", second, first, fix)
        return first

    def edges(self) -> Edges:
        """The edges of the reachable blocks, in an order that a copy of the function shares."""
        entry = self.entry()
        edges: Edges = {} if entry is None else {entry: self.successors(entry)}
        pending = list(edges)
        for source in pending:
            for target in edges[source]:
                if target not in edges:
                    edges[target] = self._follow(source, target)
                    pending.append(target)
        return edges

    def _follow(self, source: Any, target: Any) -> list[Any]:
        try:
            return self.successors(target)
        except FaultError as fault:
            if not isinstance(fault.__cause__, LookupError | AttributeError | TypeError):
                raise
            what = f"it lists {target!r}, but asked about that block it {fault.what}"
            fix = "List only blocks of this function, by the kind of handle that entry returns"
            raise FaultError("successors", self.place(source), what, fix) from fault.__cause__

    def check_blocks(self, edges: Edges) -> None:
        """`blocks` lists each block of `edges` once."""
        if not hasattr(self.host, "blocks"):
            return
        listed = self.items("blocks", None, self.function)
        known, fix = set(listed), "List every block once, by the handle that successors uses"
        self.require("blocks", None, "the number of repeats", len(listed) - len(known), 0, fix)
        for block in edges:
            if block not in known:
                raise FaultError("blocks", self.place(block), "expected it to be listed", fix)
        for block in listed:
            self.successors(block)

    def check_predecessors(self, edges: Edges) -> None:
        """`predecessors` is `edges` backward, and may add sources that `edges` does not cover."""
        if not hasattr(self.host, "predecessors"):
            return
        sources: Edges = {block: [] for block in edges}
        for source, targets in edges.items():
            for target in dict.fromkeys(targets):
                sources[target].append(source)
        fix = "List exactly the blocks that have this one among their successors"
        for block, wanted in sources.items():
            got = self.items("predecessors", block, self.function, block)
            wanted += [b for b in got if b not in edges and block in self.successors(b)]
            if set(got) != set(wanted):
                what = f"expected {wanted!r}, got {got!r}"
                raise FaultError("predecessors", self.place(block), what, fix)

    # Instructions

    def instructions(self, block: Any) -> list[Any]:
        """The instructions of `block`, or none if the host does not describe them."""
        if not self.has_instructions:
            return []
        place = self.place(block)
        return list(call(self.host, "instructions", place, self.function, block, as_list=True))

    def code(self, block: Any) -> list[Signature]:
        """The signature of each instruction of `block`."""
        return [
            (self.items("operands", block, each), self.items("results", block, each))
            for each in self.instructions(block)
        ]

    def check_phis(self, edges: Edges) -> None:
        """Each phi is impure, and has a value for each of the `edges` to its block."""
        if not hasattr(self.host, "phi_inputs"):
            return
        inputs = {block: self._phi_inputs(block) for block in edges}
        fix = "Give every phi an entry for each predecessor, by the handle that successors uses"
        for source, targets in edges.items():
            for target in targets:
                if any(source not in each for each in inputs.get(target, ())):
                    what = f"a phi has no value for the edge from {source!r}"
                    raise FaultError("phi_inputs", self.place(target), what, fix)

    def _phi_inputs(self, block: Any) -> list[Mapping[Any, Any]]:
        found = []
        for instruction in self.instructions(block):
            inputs = call(self.host, "phi_inputs", self.place(block), instruction)
            if inputs is None:
                continue
            if not isinstance(inputs, Mapping):
                fix = "Return a dict from each predecessor to its value, or None if it is no phi"
                what = f"expected a mapping or None, got {inputs!r}"
                raise FaultError("phi_inputs", self.place(block), what, fix)
            for value in inputs.values():
                self.hashable("phi_inputs", block, value)
            is_pure, fix = self.is_pure(block, instruction), "Say False, or licm will move it"
            self.require("is_pure", block, "the answer for a phi", is_pure, False, fix)
            found.append(inputs)
        return found

    def is_pure(self, block: Any, instruction: Any) -> bool:
        """Whether the host calls `instruction` pure."""
        return bool(call(self.host, "is_pure", self.place(block), instruction))

    def first_pure(self, block: Any, needed: Container[Any] = ()) -> int | None:
        """The position of the first pure instruction that has results, none of them `needed`."""
        for index, instruction in enumerate(self.instructions(block)):
            results = self.items("results", block, instruction)
            is_needed = any(result in needed for result in results)
            if results and not is_needed and self.is_pure(block, instruction):
                return index
        return None

    def needed_values(self, edges: Edges) -> set[Any]:
        """The values whose definition cannot be removed: in SSA form, those that are read."""
        if not getattr(self.host, "is_ssa", False):
            return set()
        is_listed = hasattr(self.host, "blocks")
        blocks = self.items("blocks", None, self.function) if is_listed else edges
        return {value for block in blocks for operands, _ in self.code(block) for value in operands}
