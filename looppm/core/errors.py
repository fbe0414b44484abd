"""The errors looppm raises. Each message names the culprit, the cause and the fix."""

import re
from collections.abc import Iterable, Sequence


class LooppmError(Exception):
    """The base of every error that looppm raises on purpose."""


class InputError(LooppmError):
    """A file or text cannot be read."""

    @classmethod
    def at(cls, filename: str, text: str, offset: int, cause: str) -> "InputError":
        """Build an error that shows the line of `text` holding `offset`, with a caret."""
        text = re.sub(r"\r(?!\n)", "\n", text)
        start = text.rfind("\n", 0, offset) + 1
        line = text[start:].partition("\n")[0].rstrip("\r")
        number, column = text.count("\n", 0, offset) + 1, offset - start
        return cls(f"{filename}:{number}:{column + 1}: {cause}\n{point_at(line, column)}")


class PipelineError(LooppmError):
    """A pipeline is misspelled, or puts a pass where it cannot run."""


class IgnoredSettingWarning(UserWarning):
    """A setting of LLVM's does nothing here, so the result may differ from opt's."""


class HostError(LooppmError):
    """A host lacks a method that was needed, or breaks a rule of its protocol."""


class ContractError(LooppmError):
    """A pass or analysis broke a rule of the managers. LLVM would assert, crash or spin."""


class VerificationError(LooppmError):
    """The IR is malformed, or a cached result disagrees with it."""


def require_extra(
    extra: str, module: str, purpose: str, kind: type[Exception] = LooppmError
) -> None:
    """Raise an error of `kind` with the command to install `extra`, if its `module` is missing."""
    from importlib.util import find_spec

    if find_spec(module) is None:
        raise kind(f"{purpose} needs {module}; {how_to_install(extra)}")


def how_to_install(extra: str) -> str:
    """The advice for a missing `extra`. It gives a path, since looppm is not on PyPI."""
    return f"in looppm's folder, run: pip install '.[{extra}]'"


def point_at(line: str, column: int, reach: int = 100) -> str:
    """Show `line` over a caret at `column`, cut to `reach` characters on either side."""
    before, after = line[:column], line[column:]
    if len(before) > reach:
        before = "..." + before[-reach:]
    if len(after) > reach:
        after = after[:reach] + "..."
    return f"{(before + after).expandtabs()}\n{' ' * len(before.expandtabs())}^"


def plural(count: int, noun: str) -> str:
    """As in "1 step", "2 steps" and "2 passes"."""
    ending = "es" if noun.endswith("s") else "s"
    return f"1 {noun}" if count == 1 else f"{count} {noun}{ending}"


def first_few(names: Sequence[str], count: int) -> str:
    """As in "a, b and 3 more"."""
    listing, rest = ", ".join(names[:count]), len(names) - count
    return f"{listing} and {rest} more" if rest > 0 else listing


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Suggest the nearest of the `known` words, as a clause to append, or nothing."""
    import difflib  # Only a run that has already failed pays for this import.

    matches = difflib.get_close_matches(word, sorted(known), n=1, cutoff=cutoff)
    return f"; did you mean '{matches[0]}'?" if matches else ""
