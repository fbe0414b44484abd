"""Files of scenarios: JSON objects one after another, each on one line or spread over several."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from looppm.core.errors import InputError
from looppm.core.events import Listener
from looppm.testing.scenario import run_scenario, watch_scenario

_NOT_BLANK = re.compile(r"\S")


def replay(text: str, filename: str) -> Iterator[dict[str, list[str]]]:
    """Yield `{"trace": [...]}` for each scenario in `text`, as soon as it has run."""
    for line, scenario in _json_values(text.removeprefix("\ufeff"), filename):
        with _located(filename, line):
            trace = run_scenario(scenario)
        yield {"trace": trace}


def watch(text: str, filename: str, number: int, listener: Listener, pipeline: str | None) -> None:
    """Replay one scenario, counting from 1, for `listener`. A `pipeline` replaces its own."""
    scenarios = list(_json_values(text, filename))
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


def _json_values(text: str, filename: str) -> Iterator[tuple[int, Any]]:
    """Each value in `text`, with the line on which it starts."""
    # No field is a number, and `int` would raise on one with thousands of digits.
    decoder = json.JSONDecoder(parse_int=float)
    line, start, end = 1, 0, 0
    while found := _NOT_BLANK.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')}; the scenario from line {line} must be JSON"
            raise InputError.at(filename, text, error.pos, cause) from None
        except RecursionError:
            cause = "this scenario is nested too deeply to read; flatten it"
            raise InputError.at(filename, text, start, cause) from None
        yield line, value
