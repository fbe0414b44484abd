"""The names that C++ and Rust programmers know their functions by.

A record keeps the symbols as the IR has them. They are demangled only to be shown or looked up.
"""

from functools import lru_cache

import demangle

# Other schemes have no prefix of their own, and would take some C names for theirs.
_SCHEMES = ("itanium", "rust", "msvc")
_LONGEST_BRIEF_NAME = 40


@lru_cache(maxsize=4096)
def demangled(text: str) -> str:
    """`text`, with each mangled symbol in it spelled as in its source language."""
    whole = demangle.demangle(text, language=_SCHEMES)
    return whole if whole != text else demangle.demangle_text(text, language=_SCHEMES)


def spellings(symbol: str) -> list[str]:
    """What a user may call a function, from the fullest to the barest.

    For a method, they are `int Grid::at<long>(long) const`, `Grid::at<long>`, `at<long>`,
    `Grid::at` and `at`.
    """
    try:
        parts = demangle.signature(symbol, language=_SCHEMES)
    except demangle.DemanglingError:
        return [demangled(symbol)]
    names = [parts.qualified_name, parts.base_name]
    if not parts.base_name.startswith("operator"):
        bare = parts.base_name.partition("<")[0]
        names += [parts.qualified_name.removesuffix(parts.base_name) + bare, bare]
    return list(dict.fromkeys(filter(None, [parts.demangled, *names])))


def brief(symbol: str) -> str:
    """The fullest spelling that suits a headline."""
    names = spellings(symbol)
    return next((name for name in names if len(name) <= _LONGEST_BRIEF_NAME), names[-1])
