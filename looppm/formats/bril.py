"""Bril's JSON: telling it from other JSON, and from Bril's text form; reading and writing it."""

import json
import re
from typing import Any

from looppm.core.errors import InputError
from looppm.formats.documents import Document, Source

# Scenarios and saved records have "functions" too.
_OTHER_KEY = re.compile(r'"(blocks|passes|pipeline|format)"\s*:')
_TEXT_FORM = re.compile(r'@[\w.%]+\s*[({:]|from\s+"[^"]*"\s+import\s')


def recognizes(text: str) -> bool:
    """Whether `text` is meant as a Bril program, be it well formed or not."""
    if not text.lstrip().startswith("{"):
        return _is_text_form(text)
    return '"instrs"' in text or ('"functions"' in text and not _OTHER_KEY.search(text))


def read(source: Source) -> Document:
    """The program in `source`, which the bridge is known to accept."""
    # Only Bril pays for loading these.
    from looppm.bridges import BrilBridge, lift
    from looppm.formats.bril_syntax import check_program

    if _is_text_form(source.text):
        raise InputError(
            f"{source.name}: this is Bril's text form, and looppm reads its JSON; "
            "write bril2json < program.bril | looppm ..."
        )
    try:
        program = json.loads(source.text, parse_int=_integer)
        check_program(program)
        lift(program, BrilBridge())
    except json.JSONDecodeError as error:
        place = f"{source.name}:{error.lineno}:{error.colno}"
        raise InputError(f"{place}: this is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{source.name}: the JSON is nested too deeply") from None
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    return Document(program, _write)


def _is_text_form(text: str) -> bool:
    lines = (line.strip() for line in text[:100_000].splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    return _TEXT_FORM.match(first) is not None


def _integer(digits: str) -> int | float:
    """As a float, -0 is not 0; and hundreds of digits fit no integer type."""
    return float(digits) if digits == "-0" or len(digits) > 300 else int(digits)


def _write(program: Any) -> str:
    # The input may have had 1e999, which Python would write as a word that JSON lacks.
    text = json.dumps(program, indent=2)
    return re.sub(r'(?m)(^ *"value": -?)Infinity', r"\g<1>1e999", text) + "\n"
