"""Whether a difference may be due to what a pass knows of the C library, and the check does not.

A function that the interpreter lacks is an oracle, so a right fold of `strspn("ab", "a")` looks
like a dropped call. A difference therefore proves nothing if the first run made such a call and the
second did not. A function that prints can only be respelled, as `fprintf` to `fputs`, which takes
an edit to a call. Those that read input or act on the system are never folded.
"""

import re
from collections import Counter

from looppm.checks.refinement.oracle import Run
from looppm.interpreter.program import Program

FOLDED_CALL = "a folded call of"
_RESPELLED = frozenset({"printf", "fprintf", "fputs", "fwrite", "puts"})
_NEVER_FOLDED = re.compile(
    r"f?(get|put)(c|s|char)|(__iso\w+_)?f?scanf|vf?printf|perror|getenv|gettimeofday"
    r"|f?(open|close|read|flush|seek|eof|error)|write|rewind|remove|rename|unlink|stat|system"
    r"|exit|abort|atexit|__cxa_\w+|_ZSt9terminatev"
)
_NUMBERING = re.compile(r"%[\w.]+| #\d+|, ![\w.]+ !\d+")


def folded_call(first: Run, second: Run) -> str:
    """A call that only the first run made and that a pass may have folded, in words, or ""."""
    lost = [name for name, _ in first.library_calls - second.library_calls]
    if second.library_calls - first.library_calls:  # As when `strchr` becomes `memchr`.
        lost += first.modeled_calls - second.modeled_calls
    for name in lost:
        if _NEVER_FOLDED.fullmatch(name):
            continue
        old, new = (each.version.program for each in (first, second))
        if name not in _RESPELLED or _calls_of(name, old) - _calls_of(name, new):
            return f"{FOLDED_CALL} @{name}"
    return ""


def _calls_of(name: str, program: Program) -> Counter[str]:
    callers = (each for each in program.routines.values() if name in each.references)
    lines = (line for each in callers for block in each.blocks for line in block.lines)
    return Counter(_NUMBERING.sub("", line) for line in lines if f"@{name}(" in line)
