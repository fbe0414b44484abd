"""The closures that a function is translated into. Nearly all of a run's time is spent here."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from looppm.interpreter.code import MACHINE, RESULT, Call, Frame, Invocation, Segment, Site, Step
from looppm.interpreter.promises import NO_PROMISE, promised_by
from looppm.interpreter.values import Ending, Kind, Meaning, Stop, Unknown, known, undefined


def apply(meaning: Meaning, operands: Sequence[int], result: int) -> Step:
    """Any instruction that does not branch."""
    fetch = itemgetter(MACHINE, *operands) if operands else lambda frame: frame[: MACHINE + 1]

    def step(frame: Frame) -> None:
        frame[result] = meaning(*fetch(frame))

    return step


def compute(
    fast: Callable[..., Any], meaning: Meaning, operands: Sequence[int], site: Site
) -> Step:
    """An operation on integers, which needs its full `meaning` only where poison is involved."""
    left, right, result = operands[0], operands[-1], site.slot

    def unary(frame: Frame) -> None:
        a = frame[left]
        if type(a) is not int or (value := fast(a)) is None:
            value = meaning(frame[MACHINE], a)
        frame[result] = value

    def binary(frame: Frame) -> None:
        a, b = frame[left], frame[right]
        if type(a) is not int or type(b) is not int or (value := fast(a, b)) is None:
            value = meaning(frame[MACHINE], a, b)
        frame[result] = value

    return unary if len(operands) == 1 else binary


def probe(fast: Callable[..., Any], meaning: Meaning, operands: Sequence[int], site: Site) -> Step:
    """A test for equality with a constant, which notes by how much it missed."""
    (left, right), compare, text = operands, compute(fast, meaning, operands, site), site.text

    def step(frame: Frame) -> None:
        a, b = frame[left], frame[right]
        if type(a) is int and type(b) is int:
            frame[MACHINE].gaps[text] = a - b
        compare(frame)

    return step


def trapping(meaning: Meaning) -> Meaning:
    """`meaning`, with a trap in the place of undefined behavior that is not due to poison."""

    def checked(*arguments: Any) -> Any:
        try:
            return meaning(*arguments)
        except Stop as stop:
            if stop.ending is Ending.UNDEFINED and stop.value is None:
                stop.ending = Ending.TRAPPED
            raise

    return checked


def stop(ending: Ending, reason: str) -> Step:
    """An instruction that ends the run."""

    def step(frame: Frame) -> None:
        raise Stop(ending, reason)

    return step


def unreachable(frame: Frame) -> None:
    """The step for `unreachable`."""
    raise undefined("control reaches `unreachable`")


def edge(copies: Sequence[tuple[int, int]], target: Segment) -> Step:
    """Go to `target`, and give its phis their values all at once."""
    if not copies:
        return lambda frame: target
    phis, sources = zip(*copies, strict=True)
    fetch = itemgetter(*sources)

    def one_after_another(frame: Frame) -> Segment:
        for phi, source in copies:
            frame[phi] = frame[source]
        return target

    def in_parallel(frame: Frame) -> Segment:
        for phi, value in zip(phis, fetch(frame), strict=True):
            frame[phi] = value
        return target

    is_order_free = len(copies) == 1 or set(phis).isdisjoint(sources)
    return one_after_another if is_order_free else in_parallel


def branch(condition: int, if_true: Step, if_false: Step) -> Step:
    """A conditional branch."""

    def step(frame: Frame) -> Any:
        value = frame[condition]
        if type(value) is Unknown:
            value = _decision(frame, value, 2)
        return if_true(frame) if value else if_false(frame)

    return step


def switch(selector: int, default: Step, cases: Mapping[int, Step]) -> Step:
    """A `switch`."""
    edges = [default, *cases.values()]

    def step(frame: Frame) -> Any:
        value = frame[selector]
        if type(value) is Unknown:
            return edges[_decision(frame, value, len(edges))](frame)
        return cases.get(value, default)(frame)

    return step


def _decision(frame: Frame, value: Unknown, count: int) -> int:
    if value.kind is not Kind.ARBITRARY:
        known(value, "a branch on")
    return int(frame[MACHINE].decide(value, count))


def leave(operands: Sequence[int]) -> Step:
    """A `ret`. It returns None, since nothing follows."""

    def step(frame: Frame) -> None:
        frame[RESULT] = frame[operands[0]] if operands else None

    return step


def call(site: Call, operands: Sequence[int], segment: Segment) -> Step:
    """A call, which ends `segment`."""
    callee, *slots = operands
    promises = enumerate(map(promised_by, site.argument_attributes))
    promised = [(index, promise) for index, promise in promises if promise is not NO_PROMISE]

    def step(frame: Frame) -> Any:
        machine, arguments = frame[MACHINE], [frame[slot] for slot in slots]
        for index, promise in promised:
            type = site.argument_types[index]
            arguments[index] = promise.apply(machine, arguments[index], type, site.place)
        routine = machine.routine_at(frame[callee], site)
        if machine.runs_body_of(routine):
            return Invocation(routine, arguments)
        arguments = machine.passed(routine, arguments)
        result = machine.call_outside(site, routine, arguments)
        result = routine.result_promise.apply(machine, result, site.type, site.place)
        return segment.resume(frame, result)

    return step
