"""The names that C++ and Rust programmers know their functions by.

A record keeps the symbols as the IR has them. They are demangled only to be shown or looked up.
"""

import re
from functools import lru_cache

import demangle

# Other schemes have no prefix of their own, and would take some C names for theirs.
_SCHEMES = ("itanium", "rust", "msvc")
_LONGEST_BRIEF_NAME = 44

SYMBOL = re.compile(r"\b_[ZR][\w$.]*\w")
"""What may be a mangled name in a sentence or an instruction. The page's run.js has it too."""


@lru_cache(maxsize=4096)
def demangled(text: str) -> str:
    """`text`, with each mangled symbol in it spelled as in its source language."""
    whole = demangle.demangle(text, language=_SCHEMES)
    if whole != text:
        return whole
    return SYMBOL.sub(lambda found: demangle.demangle(found[0], language=_SCHEMES), text)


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
    """The fullest spelling that suits a headline, if need be as in `std::vector<…>::size`."""
    full, *shorter = spellings(symbol)
    qualified = shorter[0] if shorter else full
    names = [full, qualified, _without_template_arguments(qualified), *shorter]
    return next((name for name in names if len(name) <= _LONGEST_BRIEF_NAME), names[-1])


def _without_template_arguments(name: str) -> str:
    kept, depth = [], 0
    for token in re.findall(r"operator[-<=>]+|.", name):
        if depth == 0:
            kept.append("<…>" if token == "<" else token)
        depth += (token == "<") - (token == ">")
    return "".join(kept)
