"""`check_bridge`: testing a bridge, on a module and against the user's interpreter.

There are three stages. The first tries the five methods on every function. The second holds each
row of the tables against the interpreter. The third runs the module's functions before and after
some pipelines. A stage is skipped if an earlier one found a fault, so one mistake gives one fault.
"""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

from looppm import ir
from looppm.analyses.verifier import verify_function
from looppm.bridges.bridge import Bridge, blaming
from looppm.bridges.lifting import functions_of, lift
from looppm.bridges.lowering import lower
from looppm.bridges.view import BridgeView
from looppm.checks.bridges.rows import Rows
from looppm.checks.bridges.running import Interpreter, Outcome, call, is_number
from looppm.core.errors import HostError, InputError, VerificationError, did_you_mean, plural
from looppm.pipeline.running import run

_PIPELINES = ("dce", "early-cse", "loop(loop-rotate,licm)", "default")
# Small and positive, since a function may take for ever on anything else.
_ARGUMENTS = ((1, 1, 1), (2, 3, 5), (7, 4, 2))

_Calls = Mapping[str, Iterable[Sequence[Any]]]


def check_bridge(
    bridge: Bridge,
    module: Any,
    interpret: Interpreter | None = None,
    *,
    calls: _Calls | None = None,
) -> dict[str, str]:
    """Test `bridge` on `module`, and return for each row and function how far it was checked.

    `interpret(module, name, arguments)` runs a function and returns its result. It prints to
    standard output, and raises on a trap. `calls` gives lists of arguments by function name; by
    default, each function of numbers gets a few small ones. If anything is wrong, raise a
    `HostError` that lists it all. `module` is left as it is.
    """
    if not isinstance(bridge, Bridge):
        is_class = isinstance(bridge, type)
        advice = f"write {bridge.__name__}()" if is_class else "for a host, use check_host"
        raise HostError(f"check_bridge takes an object of a subclass of Bridge; {advice}")
    examination = _Examination(bridge, module)
    examination.attempt("the methods", examination.methods)
    if interpret is not None and not examination.faults:
        examination.rows(interpret)
    if interpret is not None and not examination.faults:
        examination.programs(interpret, calls)
    if faults := examination.faults:
        listing = "".join(f"\n- {place}: {fault}" for place, fault in faults.items())
        count, name = plural(len(faults), "fault"), type(bridge).__name__
        raise HostError(f"{name} has {count}:{listing}") from next(iter(faults.values())).__cause__
    if interpret is None:
        examination.findings["the tables"] = "not checked, since no interpreter was given"
    return examination.findings


class _Examination:
    def __init__(self, bridge: Bridge, module: Any) -> None:
        self._bridge, self._module = bridge, module
        self.findings: dict[str, str] = {}
        self.faults: dict[str, Exception] = {}

    def attempt(self, place: str, check: Callable[[], str]) -> None:
        try:
            self.findings[place] = check()
        except (HostError, InputError, VerificationError) as fault:
            self.faults[place] = fault

    # The methods

    def methods(self) -> str:
        with blaming(self._bridge, "copy", "the module"):
            module = self._bridge.copy(self._module)
        if self._text(module) != self._text(self._module):
            raise HostError("a copy of the module reads differently; define `copy`")
        lifted = self._lifted = lift(module, self._bridge)
        defined = [each for each in lifted.functions.values() if each.entry is not None]
        if not defined:
            raise HostError("`functions` and `read` show no function with a body to test on")
        for function in defined:
            verify_function(function)
            self._round_trip(module, function)
        return f"{plural(len(defined), 'function')} lifted, lowered, replaced and put back"

    def _round_trip(self, module: Any, function: ir.Function) -> None:
        bridge, name = self._bridge, function.name
        before, old = self._text(module), functions_of(module, bridge)[name]
        if functions_of(module, bridge)[name] is not old:
            raise HostError(f"`functions` made a new object for {name}; return the same each time")
        body = lower(function)
        with blaming(bridge, "lower", f"function {name}"):
            new = bridge.lower(old, body)
        if new is None or new is old or self._text(module) != before:
            raise HostError(f"`lower` must return a new function, and leave {name} as it is")
        self._replace(module, name, old, new)
        with blaming(bridge, "lower", f"function {name}, whose result cannot be lifted again"):
            verify_function(lift(module, bridge).functions[name])
        self._replace(module, name, new, old)
        if self._text(module) != before:
            raise HostError(f"after `replace` has put {name} back, the module is not as it was")

    def _replace(self, module: Any, name: str, old: Any, new: Any) -> None:
        with blaming(self._bridge, "replace", f"function {name}"):
            self._bridge.replace(module, old, new)
        if functions_of(module, self._bridge).get(name) is not new:
            raise HostError(f"after `replace`, `functions` does not give the new {name}")

    def _text(self, module: Any) -> dict[str, str]:
        view = BridgeView(self._bridge)
        return {name: view.nameless_text(each) for name, each in view.functions(module).items()}

    # The tables

    def rows(self, interpret: Interpreter) -> None:
        rows = Rows(self._module, self._lifted, interpret)
        for type, table in self._bridge.operations.items():
            for opcode, meaning in table.items():
                check = partial(rows.operation, type, opcode, meaning)
                self.attempt(f"operations[{type!r}][{opcode!r}]", check)
                if meaning == "return" and self._is_faulty(type, opcode):
                    return  # Every other probe returns too.
        for opcode, effect in self._bridge.effects.items():
            self.attempt(f"effects[{opcode!r}]", partial(rows.effect, opcode, effect))

    def _is_faulty(self, type: Any, opcode: Any) -> bool:
        return f"operations[{type!r}][{opcode!r}]" in self.faults

    # Whole functions

    def programs(self, interpret: Interpreter, calls: _Calls | None) -> None:
        functions = self._lifted.functions
        for name in calls or ():
            if name not in functions:
                raise ValueError(
                    f"calls= names no function '{name}'{did_you_mean(name, functions)}"
                )
        results = {each: self._optimized(self._bridge, each) for each in _PIPELINES}
        for name, function in functions.items():
            if function.entry is not None:
                given = _usual_arguments(function) if calls is None else calls.get(name, ())
                check = partial(self._function, interpret, results, name, list(given))
                self.attempt(f"function {name}", check)

    def _optimized(self, bridge: Bridge, pipeline: str) -> Any:
        module = bridge.copy(self._module)
        run(pipeline, module, host=bridge)
        return module

    def _function(
        self, interpret: Interpreter, results: dict[str, Any], name: str, calls: list[Sequence[Any]]
    ) -> str:
        def outcome(module: Any, arguments: Sequence[Any]) -> Outcome:
            return call(interpret, self._bridge.copy(module), name, arguments)

        befores = [(each, outcome(self._module, each)) for each in calls]
        if self._bridge.traps_are_undefined:
            befores = [(each, before) for each, before in befores if before.trap is None]
        for arguments, before in befores:
            for pipeline, module in results.items():
                if not (after := outcome(module, arguments)).is_like(before):
                    rows = (
                        f"; without effects[{opcode!r}] it does not change"
                        for opcode, cautious in self._cautious_bridges()
                        if outcome(self._optimized(cautious, pipeline), arguments).is_like(before)
                    )
                    raise HostError(
                        f"on {tuple(arguments)} it {before}, but after {pipeline} it {after}"
                        + "".join(rows)
                    )
        if not befores:
            return "not checked; give arguments on which it does not trap in calls="
        if all(before.trap is not None for _, before in befores):
            return f"hardly checked, since on each call it {befores[0][1]}"
        return f"the same after {len(results)} pipelines, in {plural(len(befores), 'call')}"

    def _cautious_bridges(self) -> Iterator[tuple[Any, Bridge]]:
        """For each row of `effects`, the bridge without it."""
        for opcode in self._bridge.effects:
            cautious = copy.copy(self._bridge)
            cautious.effects = {key: e for key, e in self._bridge.effects.items() if key != opcode}
            yield opcode, cautious


def _usual_arguments(function: ir.Function) -> list[tuple[Any, ...]]:
    types = [each.type for each in function.arguments]
    if not all(map(is_number, types)):
        return []
    return list(dict.fromkeys(tuple(map(_as, types, cycle(each))) for each in _ARGUMENTS))


def _as(type: ir.Type, number: int) -> int | float | bool:
    if isinstance(type, ir.FloatType):
        return float(number)
    return number % 2 == 1 if type == ir.BOOLEAN else number
