"""Files of scenarios: JSON objects one after another, each on one line or spread over several."""

import json
import re
from collections.abc import Iterator
from typing import Any

from looppm.core.errors import InputError
from looppm.testing.scenario import run_scenario

_NOT_BLANK = re.compile(r"\S")


def replay(text: str, filename: str) -> Iterator[dict[str, list[str]]]:
    """Yield `{"trace": [...]}` for each scenario in `text`, as soon as it has run."""
    for line, scenario in _json_values(text.removeprefix("\ufeff"), filename):
        try:
            trace = run_scenario(scenario)
        except InputError as error:
            raise InputError(f"{filename}:{line}: {error}") from error
        yield {"trace": trace}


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
