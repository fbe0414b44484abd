"""`check_host`: testing a host against the protocols that it implements.

There are three stages. The first looks at the names of its methods. The second asks every question
about every function, and compares the answers. The third tries the edits (`edits`), each on a
fresh copy of the module. Copies are dear, so each edit is tried once for each shape of its
surroundings, such as "the second of two edges, which leads back to its own block".

A check that relies on an answer already found wrong is skipped, so one mistake gives one fault.
"""

import copy
import difflib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from looppm.analyses import DominatorTree, LoopForest
from looppm.analyses.host_values import HostValues, shows_ssa
from looppm.bridges.bridge import Bridge
from looppm.checks.hosts.edits import Trial
from looppm.checks.hosts.probe import Edges, FaultError, Probe, call, read_functions
from looppm.core import host as protocols
from looppm.core.errors import HostError, plural
from looppm.core.host import Host, missing_methods
from looppm.ir.dialect import SsaCore

_UNLOCKS: dict[type, str] = {
    protocols.Host: "dominators, loops and your own passes",
    protocols.EdgeSplitting: "loop-simplify and split_edge",
    protocols.EdgeEditing: "insert_loop and delete_loop",
    protocols.BlockCopying: "peel_loop, version_loop and clone_loop",
    protocols.BlockSplitting: "split_block",
    protocols.InstructionAccess: "dce and, with EdgeSplitting, licm",
    protocols.CallAccess: "the call graph and cgscc(...)",
    protocols.Printing: "printing the IR and its changes",
    SsaCore: "the passes that work on looppm.ir",
}
_EDITS = (
    *("insert_block", "redirect_edge", "add_edge", "remove_blocks", "copy_blocks", "split_block"),
    *("move_instruction", "remove_instruction"),
)
_MOST_SHAPES_PER_TRIAL = 12


def check_host(host: Host, module: Any) -> dict[str, str]:
    """Test `host` on `module`, and return what each protocol that it implements unlocks.

    If anything is wrong, raise a `HostError` that lists it all. `module` is left as it is: edits
    are tried on `host.copy(module)` if that is defined, and otherwise on a deep copy.
    """
    if isinstance(host, type):
        raise HostError(f"check_host takes an object, not its class; write {host.__name__}()")
    if isinstance(host, Bridge):
        raise HostError(f"{type(host).__name__} is a bridge; test it with check_bridge")
    examination = _Examination(host, module)
    examination.run()
    if faults := list(examination.faults.values()):
        count = plural(len(faults), "fault")
        listing = "".join(f"\n- {fault}" for fault in faults)
        raise HostError(f"{type(host).__name__} has {count}:{listing}") from _cause_of(faults)
    return {
        protocol.__name__: unlocks + _untried(protocol, examination.tried)
        for protocol, unlocks in _UNLOCKS.items()
        if not missing_methods(host, protocol)
    }


def _cause_of(faults: list[FaultError]) -> Exception | None:
    causes = [fault.__cause__ for fault in faults if isinstance(fault.__cause__, Exception)]
    if len(causes) > 1:
        return ExceptionGroup("the host raised these", causes)
    return causes[0] if causes else None


def _untried(protocol: type, tried: set[str]) -> str:
    untried = [method for method in _EDITS if method in vars(protocol) and method not in tried]
    return f" (the module gave no chance to try {', '.join(untried)})" if untried else ""


class _Site(NamedTuple):
    """A place to try an edit."""

    trial: Callable[..., None]
    shape: Hashable
    blocks: list[Any]


class _Examination:
    def __init__(self, host: Any, module: Any) -> None:
        self.faults: dict[tuple[str, str], FaultError] = {}
        """The first fault of each kind."""
        self.tried: set[str] = set()
        self._host = host
        self._module = module
        self._shapes: dict[Callable[..., None], set[Hashable]] = {}

    def run(self) -> None:
        for fault in _misnamed(self._host):
            self._note(fault)
        if not missing_methods(self._host, protocols.Host):
            self._attempt(self._check_module)

    def _note(self, fault: FaultError) -> None:
        self.faults.setdefault((fault.method, fault.fix), fault)

    def _attempt(self, check: Callable[..., None], *arguments: Any) -> bool:
        """Run `check`, note the fault if it finds one, and say whether it found none."""
        try:
            check(*arguments)
        except FaultError as fault:
            self._note(fault)
            return False
        return True

    def _check_module(self) -> None:
        functions = read_functions(self._host, self._module)
        probes = [Probe(self._host, name, function) for name, function in functions.items()]
        members = set(map(id, functions.values()))
        for probe in probes:
            self._attempt(self._check_function, probe)
            self._attempt(_check_calls, probe, self._module, members)
        if not self.faults and all(probe.entry() is None for probe in probes):
            fix = "Give check_host a module that has a function with a loop"
            raise FaultError("entry", "", "no function has one, so nothing was checked", fix)

    def _check_function(self, probe: Probe) -> None:
        edges = probe.edges()
        if not edges:
            return
        self._attempt(_check_printing, probe)
        self._attempt(_check_is_optnone, probe)
        relied_on = (Probe.check_blocks, Probe.check_predecessors, _check_names, _check_code)
        verdicts = [self._attempt(check, probe, edges) for check in relied_on]
        if all(verdicts):
            self._attempt(_check_terminators, probe, edges)
            if self._attempt(Probe.check_phis, probe, edges):
                self._attempt(_check_ssa, probe)
            self._attempt(_check_loop_questions, probe)
            for site in _sites(probe, edges):
                shapes = self._shapes.setdefault(site.trial, set())
                if site.shape not in shapes and len(shapes) < _MOST_SHAPES_PER_TRIAL:
                    shapes.add(site.shape)
                    self._try(probe, edges, site)

    def _try(self, probe: Probe, edges: Edges, site: _Site) -> None:
        fix = "Define copy(module) to return an equal module that shares nothing mutable"
        function = read_functions(self._host, self._copy(fix)).get(probe.name)
        if function is None or function is probe.function:
            raise FaultError("copy", probe.place(), "expected a new function in the copy", fix)
        trial = Trial(self._host, probe.name, function, self.tried)
        probe.require("copy", None, "the number of blocks", len(trial.model), len(edges), fix)
        copies = dict(zip(edges, trial.model, strict=True))
        self._attempt(site.trial, trial, *(copies[block] for block in site.blocks))
        if probe.edges() != edges:
            raise FaultError("copy", probe.place(), "editing the copy changed the original", fix)

    def _copy(self, fix: str) -> Any:
        if hasattr(self._host, "copy"):
            return call(self._host, "copy", "", self._module)
        try:
            return copy.deepcopy(self._module)
        except Exception as error:
            raise FaultError("copy", "", f"deepcopy raised {error!r}", fix) from error


# The names of the methods


def _misnamed(host: Any) -> Iterator[FaultError]:
    known = missing_methods(None, *_UNLOCKS, protocols.OptionalMembers)
    absent = [name for name in known if not hasattr(host, name)]
    for name in dir(host):
        if name.startswith("_") or name in known:
            continue
        for meant in difflib.get_close_matches(name.lower(), absent, n=1, cutoff=0.85):
            if meant == "is_ssa" or callable(getattr(host, name, None)):
                fix = f"Rename it {meant}, or _{name} if it is a helper"
                yield FaultError(name, "", f"looppm never uses it, but would use {meant}", fix)
    for protocol in _UNLOCKS:
        own = (name for name in vars(protocol) if not name.startswith("_"))
        is_begun = protocol is protocols.Host or any(hasattr(host, name) for name in own)
        if is_begun and (missing := missing_methods(host, protocol)):
            fix = f"Define the rest to unlock {_UNLOCKS[protocol]}"
            yield FaultError(protocol.__name__, "", f"expected {', '.join(missing)} too", fix)
    if callable(getattr(host, "is_ssa", None)):
        fix = "Write is_ssa = True or False; a method always counts as true"
        yield FaultError("is_ssa", "", "expected a bool, got a method", fix)


# The answers


def _check_printing(probe: Probe) -> None:
    if hasattr(probe.host, "print_function"):
        first, second = (probe.call("print_function", None) for _ in range(2))
        fix = "Return the text instead of printing it"
        probe.require("print_function", None, "the answer's type", type(first), str, fix)
        if first != second:
            fix = "Let the text depend on the function alone, or every pass will seem to change it"
            raise FaultError("print_function", probe.place(), "a second call gave other text", fix)


def _check_is_optnone(probe: Probe) -> None:
    if hasattr(probe.host, "is_optnone"):
        probe.call("is_optnone", None)


def _check_calls(probe: Probe, module: Any, members: set[int]) -> None:
    if not hasattr(probe.host, "callees") or probe.entry() is None:
        return
    for method in filter(lambda name: hasattr(probe.host, name), ("callees", "references")):
        for each in call(probe.host, method, probe.place(), module, probe.function, as_list=True):
            if id(each) not in members:
                fix = "Give the objects that functions(module) has, not names or copies"
                raise FaultError(method, probe.place(), f"{each!r} is not in the module", fix)


def _check_names(probe: Probe, edges: Edges) -> None:
    if not hasattr(probe.host, "block_name"):
        return
    for block in edges:
        kind = type(probe.call("block_name", block, block))
        probe.require("block_name", block, "the answer's type", kind, str, "Return a string")


def _check_code(probe: Probe, edges: Edges) -> None:
    if not probe.has_instructions:
        return
    if hasattr(probe.host, "inputs"):
        probe.items("inputs", None, probe.function)
    for block in edges:
        first, second = probe.code(block), probe.code(block)
        fix = "Give the same instructions on every call, with equal operands and results"
        probe.require("instructions", block, "a second answer", second, first, fix)
        if hasattr(probe.host, "block_arguments"):
            probe.items("block_arguments", block, probe.function, block)
        for instruction in probe.instructions(block):
            probe.is_pure(block, instruction)


def _check_terminators(probe: Probe, edges: Edges) -> None:
    """A last instruction that assigns nothing is there for its effect, or ends the block."""
    for block in edges:
        for last in probe.instructions(block)[-1:]:
            for method in ("is_pure", "is_removable"):
                if hasattr(probe.host, method) and not probe.items("results", block, last):
                    answer = bool(call(probe.host, method, probe.place(block), last))
                    fix = "Say False for a jump, branch or return, or dce will remove it"
                    probe.require(method, block, f"the answer for {last!r}", answer, False, fix)


def _check_ssa(probe: Probe) -> None:
    if not shows_ssa(probe.host):
        return
    fix = "Leave is_ssa out unless each value is assigned once, before all its uses"
    for block, what in HostValues(probe.host, probe.function).violations():
        raise FaultError("is_ssa", probe.place(block), what, fix)


def _check_loop_questions(probe: Probe) -> None:
    """The questions that the loop tools ask have answers of the right kind."""
    host = probe.host
    for loop in LoopForest(DominatorTree(host, probe.function)):
        if hasattr(host, "can_reroute"):
            answer = probe.call("can_reroute", loop.header, loop.latches, loop.header)
            fix = "Return True or False"
            probe.require("can_reroute", loop.header, "the answer's type", type(answer), bool, fix)
        if hasattr(host, "obstacle_to_copying"):
            answer = probe.call("obstacle_to_copying", loop.header, list(loop.blocks))
            _require_reason(probe, "obstacle_to_copying", loop.header, answer)
        if hasattr(host, "obstacle_to_bypassing") and loop.preheader is not None:
            for exit in loop.exit_blocks:
                answer = call(host, "obstacle_to_bypassing", probe.place(exit), loop, exit)
                _require_reason(probe, "obstacle_to_bypassing", exit, answer)


def _require_reason(probe: Probe, method: str, block: Any, answer: Any) -> None:
    if answer and not isinstance(answer, str):
        fix = "Return the reason as a string, or None if there is none"
        raise FaultError(method, probe.place(block), f"expected a reason, got {answer!r}", fix)


# Where to try the edits


def _sites(probe: Probe, edges: Edges) -> Iterator[_Site]:
    host = probe.host
    if not missing_methods(host, protocols.EdgeSplitting):
        yield from _edge_sites(probe, edges)
    if not missing_methods(host, protocols.BlockCopying):
        yield from _copying_sites(probe, edges)
    if hasattr(host, "close_loops"):
        loops = list(LoopForest(DominatorTree(host, probe.function)))
        yield from [_Site(Trial.try_close_loops, len(loops), [])] if loops else []
    jumping = [block for block in edges if len(edges[block]) == 1]
    # The more code a target has, the more wrong places there are in it.
    jumping.sort(key=lambda block: -len(probe.instructions(block)))
    needed = probe.needed_values(edges)
    for block, targets in edges.items():
        has_pure = probe.first_pure(block) is not None
        shape = len(targets), block in targets, has_pure
        is_free = not hasattr(host, "can_split_block") or probe.call(
            "can_split_block", block, block
        )
        if hasattr(host, "split_block") and is_free:
            yield _Site(Trial.try_split_block, shape, [block])
        if probe.first_pure(block, needed) is not None:
            yield _Site(Trial.try_remove_instruction, shape, [block])
        target = next((each for each in jumping if each != block), None)
        if has_pure and target is not None:
            yield _Site(Trial.try_move_instruction, shape, [block, target])


def _edge_sites(probe: Probe, edges: Edges) -> Iterator[_Site]:
    host = probe.host
    movable: Edges = {}
    for source, targets in edges.items():
        has_pure = probe.first_pure(source) is not None
        for target, count in Counter(targets).items():
            if hasattr(host, "can_redirect_edge") and not probe.call(
                "can_redirect_edge", source, source, target
            ):
                continue
            movable.setdefault(target, []).append(source)
            shape = len(targets) > 1, target == targets[0], count > 1, source == target
            yield _Site(Trial.try_insert_block, shape, [target, source])
            if has_pure:
                yield _Site(Trial.try_move_to_new_block, (), [target, source])
            if not missing_methods(host, protocols.EdgeEditing):
                yield _Site(Trial.try_redirect_edge, shape, [target, source])
                yield _Site(Trial.try_add_edge, (), [target, source])
    for target, sources in movable.items():
        if len(sources) > 1:
            yield _Site(Trial.try_insert_block, "several sources", [target, *sources])
    if hasattr(host, "set_entry"):
        yield _Site(Trial.try_set_entry, (), [])


def _copying_sites(probe: Probe, edges: Edges) -> Iterator[_Site]:
    """Each block with its successors. The entry is never copied, since it has no preheader."""
    entry = probe.entry()
    for block, targets in edges.items():
        region = [each for each in dict.fromkeys([block, *targets]) if each != entry]
        if block == entry or (
            hasattr(probe.host, "obstacle_to_copying")
            and probe.call("obstacle_to_copying", block, region)
        ):
            continue
        has_cycle = any(block in edges[each] for each in region)
        yield _Site(Trial.try_copy_blocks, (min(len(region), 3), has_cycle), region)
