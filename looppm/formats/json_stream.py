"""JSON values one after another, each on one line or spread over several."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from looppm.core.errors import InputError

_NOT_BLANK = re.compile(r"\S")


def json_values(
    text: str, filename: str, kind: str, parse_int: Callable[[str], Any] = int
) -> Iterator[tuple[int, Any]]:
    """Each value in `text`, with the line on which it starts. Errors call a value a `kind`."""
    decoder = json.JSONDecoder(parse_int=parse_int)
    line, start, end = 1, 0, 0
    while found := _NOT_BLANK.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')}; the {kind} from line {line} must be JSON"
            raise InputError.at(filename, text, error.pos, cause) from None
        except RecursionError:
            cause = f"this {kind} is nested too deeply to read; flatten it"
            raise InputError.at(filename, text, start, cause) from None
        except ValueError:
            cause = f"a number in this {kind} has too many digits to read"
            raise InputError.at(filename, text, start, cause) from None
        yield line, value
