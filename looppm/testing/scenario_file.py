"""Files of scenarios: JSON objects one after another, each on one line or spread over several."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from looppm.core.errors import InputError
from looppm.core.events import Listener
from looppm.formats.json_stream import json_values
from looppm.testing.scenario import run_scenario, watch_scenario


def replay(text: str, filename: str) -> Iterator[dict[str, list[str]]]:
    """Yield `{"trace": [...]}` for each scenario in `text`, as soon as it has run."""
    for line, scenario in _scenarios(text.removeprefix("\ufeff"), filename):
        with _located(filename, line):
            trace = run_scenario(scenario)
        yield {"trace": trace}


def watch(text: str, filename: str, number: int, listener: Listener, pipeline: str | None) -> None:
    """Replay one scenario, counting from 1, for `listener`. A `pipeline` replaces its own."""
    scenarios = list(_scenarios(text, filename))
    if not 1 <= number <= len(scenarios):
        raise InputError(f"{filename}: there is no scenario {number}; it has {len(scenarios)}")
    line, scenario = scenarios[number - 1]
    if pipeline is not None and isinstance(scenario, dict):
        scenario["pipeline"] = pipeline
    with _located(filename, line):
        watch_scenario(scenario, listener)


@contextmanager
def _located(filename: str, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{filename}:{line}: {error}") from error


def _scenarios(text: str, filename: str) -> Iterator[tuple[int, Any]]:
    # No field is a number, and `int` would raise on one with thousands of digits.
    return json_values(text, filename, "scenario", parse_int=float)
