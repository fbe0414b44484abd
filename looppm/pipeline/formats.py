"""The kinds of input file: how each is told from the others, read, and written back.

A file's suffix decides its kind. If that says nothing, as for standard input, the content does,
and what nobody recognizes goes to the LLVM reader, to be told what is wrong with it.
"""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from looppm import llvm
from looppm.core.errors import InputError
from looppm.graphs import dot, edge_list, to_dot
from looppm.llvm.clang import DRIVERS
from looppm.llvm.files import SIZE_LIMIT

_LLVM_START = re.compile(
    r"\s*(;|BC\udcc0|(define|declare)\b(?!\s*->)|target\s+(triple|datalayout)|module\s+asm"
    r"|attributes\s+#|(source_filename|[@%!$]\S+?)\s*=)"
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]', re.MULTILINE)


class Source(NamedTuple):
    """An input, not yet understood."""

    name: str
    data: bytes
    clang_flags: Sequence[str] = ()

    @property
    def text(self) -> str:
        return self.data.decode("utf-8-sig", "surrogateescape")


class Document(NamedTuple):
    """A module for `looppm.run`, and the way to make text of it in the format it came in."""

    module: Any
    write: Callable[[Any], str]


class Format(NamedTuple):
    """One kind of input."""

    description: str
    suffixes: Collection[str]
    recognizes: Callable[[str], object]
    read: Callable[[Source], Document]


def read(source: Source) -> Document:
    """Read an input of any kind."""
    format = _by_suffix(source.name) or _by_content(source.text) or _LLVM
    try:
        return format.read(source)
    except InputError as error:
        actual = _by_content(source.text)
        if actual is None or format.recognizes(source.text):
            raise
        mistake = InputError(
            f"{source.name}: this looks like {actual.description}, not {format.description}; "
            f"end its name in {next(iter(actual.suffixes))}"
        )
        mistake.add_note(f"as {format.description}: {error}")
        raise mistake from error


def is_named_as_graph(name: str) -> bool:
    """Whether the suffix of `name` promises a bare CFG, with no instructions."""
    return _by_suffix(name) in (_DOT, _EDGE_LIST)


def _by_suffix(name: str) -> Format | None:
    suffix = PurePath(name).suffix.lower()
    return next((format for format in _FORMATS if suffix in format.suffixes), None)


def _by_content(text: str) -> Format | None:
    return next((format for format in _FORMATS if format.recognizes(text)), None)


def _read_llvm(source: Source) -> Document:
    return Document(llvm.parse_bytes(source.data, source.name), str)


def _read_c(source: Source) -> Document:
    if PurePath(source.name).suffix not in DRIVERS:
        raise InputError(
            f"{source.name}: this looks like C or C++; put it in a file whose name ends in "
            f"{' or '.join(DRIVERS)}, so that clang can compile it"
        )
    return Document(llvm.read(source.name, clang_flags=source.clang_flags), str)


def _read_dot(source: Source) -> Document:
    return Document(dot.parse(_graph_text(source), source.name), to_dot)


def _read_edge_list(source: Source) -> Document:
    text = _graph_text(source)
    write = edge_list.write_arrows if edge_list.has_arrows(text) else edge_list.write_pairs
    return Document(edge_list.parse(text, source.name), write)


def _graph_text(source: Source) -> str:
    if len(source.data) > SIZE_LIMIT:
        raise InputError(f"{source.name}: the input is over {SIZE_LIMIT >> 20} MB; split it up")
    return source.text


_LLVM = Format("LLVM IR", (".ll", ".bc"), _LLVM_START.match, _read_llvm)
_DOT = Format("DOT", dot.SUFFIXES, dot.recognizes, _read_dot)
_C = Format("C or C++", tuple(DRIVERS), _INCLUDE.search, _read_c)
_EDGE_LIST = Format("an edge list", edge_list.SUFFIXES, edge_list.recognizes, _read_edge_list)

# Any two words make an edge, so the edge list is asked last.
_FORMATS = (_LLVM, _DOT, _C, _EDGE_LIST)
