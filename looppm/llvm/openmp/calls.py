"""What loop-parallelize must know about a whole module: who calls whom, and on which thread.

A function is *portable* if it does the same on any thread. That takes more than having no effects,
since `pthread_self` has none: all the code it runs must be in sight, and name no thread-local
variable. Functions are found portable from the leaves of the call graph up, so a recursive one
never is. Neither is one that calls the runtime, and so a new region never has an old one inside.

A function is *enclosed* if it may run inside a region. It must get no region of its own, because
the runtime aborts when teams start within teams. Callers are decided before their portable callees,
so a function is known to be enclosed before its turn comes.
"""

from collections.abc import Iterable, Iterator

from looppm.analyses import CallGraph
from looppm.ir import (
    Function,
    Instruction,
    Module,
    PointerType,
    Value,
    globals_in,
)
from looppm.llvm import intrinsics, syntax
from looppm.llvm.effects import known_callee

_RUNTIME = ("__kmpc_", "__tgt_", "GOMP_", "omp_get_")
_PORTABLE_INTRINSICS = (
    (intrinsics.PURE | intrinsics.MARKERS) - {"sideeffect"}
    | {"asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "sincos", "frexp", "modf"}
    | {"lround", "llround", "lrint", "llrint", "minimumnum", "maximumnum", "canonicalize"}
)


class Calls:
    """What the calls of one module mean for threads, as they were before the pass began."""

    def __init__(self, module: Module, graph: CallGraph[Function]) -> None:
        self._module = module
        defined = [function for function in module.functions.values() if function.entry]
        self._calls = {function: _calls_among(function.instructions()) for function in defined}
        self.sites: dict[Function, list[Instruction]] = {function: [] for function in defined}
        """The direct calls of each function."""
        for call in (call for calls in self._calls.values() for call in calls):
            if isinstance(callee := call.operands[0], Function) and callee in self.sites:
                self.sites[callee].append(call)
        self._portable: dict[Function, None] = {}
        self._find_portable(graph)
        self.enclosed: set[Function] = set()
        self._has_enclosed_exposed = False
        for call in (call for calls in self._calls.values() for call in calls):
            self._enclose(self._handed_to_runtime(call))

    def callers_first(self) -> list[Function]:
        """Every function, each portable one after all that call it."""
        others = [function for function in self._calls if function not in self._portable]
        return [*others, *reversed(self._portable)]

    def obstacle_to_changing_threads(self, instruction: Instruction) -> str | None:
        """Say why `instruction` might do something else on another thread, or return None."""
        if instruction.opcode in syntax.CALLS:
            callee = known_callee(instruction)
            is_intrinsic = callee and intrinsics.base_name(callee) in _PORTABLE_INTRINSICS
            if not is_intrinsic and callee not in self._portable:
                return f"its call of {instruction.operands[0]!r} may depend on the thread"
        return _obstacle_among_operands(instruction)

    def enclose_callees(self, instructions: Iterable[Instruction]) -> None:
        """Count what `instructions` call as enclosed, since they are about to run in a region."""
        calls = _calls_among(instructions)
        self._enclose([callee for call in calls for callee in self._callees(call)])

    def _find_portable(self, graph: CallGraph[Function]) -> None:
        for component in graph.bottom_up():
            for function in component:
                obstacles = map(self.obstacle_to_changing_threads, function.instructions())
                if not function.may_be_replaced and not any(obstacles):
                    self._portable[function] = None

    def _enclose(self, functions: list[Function]) -> None:
        for function in functions:
            if function not in self.enclosed:
                self.enclosed.add(function)
                for call in self._calls.get(function, ()):
                    functions += self._callees(call)

    def _callees(self, call: Instruction) -> list[Function]:
        """What `call` may run next, if it is enclosed itself."""
        callee = call.operands[0]
        if not isinstance(callee, Function):
            return self._newly_exposed()
        is_harmless = callee.name.startswith(("llvm.", *_RUNTIME))
        is_in_sight = callee.entry is not None and not callee.may_be_replaced
        return [callee] if is_harmless or is_in_sight else [callee, *self._newly_exposed()]

    def _handed_to_runtime(self, call: Instruction) -> list[Function]:
        """The bodies of the regions or tasks that `call` starts."""
        callee = next(globals_in(call.operands[:1], self._module.dialect), None)
        if callee is None or not callee.name.startswith(_RUNTIME):
            return []
        passed = globals_in(call.operands[1:], self._module.dialect)
        bodies = [each for each in passed if isinstance(each, Function)]
        return bodies or (self._newly_exposed() if "_fork_" in callee.name else [])

    def _newly_exposed(self) -> list[Function]:
        """The functions that unseen code or a pointer may lead to; nothing the second time."""
        if self._has_enclosed_exposed:
            return []
        self._has_enclosed_exposed = True
        taken = set(globals_in(self._values_besides_callees(), self._module.dialect))
        return [
            function
            for function in self._calls
            if function in taken or (function.name != "main" and not function.linkage.is_local)
        ]

    def _values_besides_callees(self) -> Iterator[Value]:
        for variable in self._module.globals.values():
            yield from variable.references()
        for function in self._calls:
            for each in function.instructions():
                is_direct = each.opcode in syntax.CALLS and isinstance(each.operands[0], Function)
                yield from each.operands[1:] if is_direct else each.operands


def _calls_among(instructions: Iterable[Instruction]) -> list[Instruction]:
    return [each for each in instructions if each.opcode in syntax.CALLS]


def _obstacle_among_operands(instruction: Instruction) -> str | None:
    for named in globals_in(instruction.operands, instruction.block.function.dialect):
        if named.is_thread_local:
            return f"it uses {named!r}, of which each thread has its own"
    for operand in instruction.operands:
        if isinstance(type := operand.type.scalar, PointerType) and type.address_space:
            return f"it uses address space {type.address_space}, which threads may not share"
    return None
