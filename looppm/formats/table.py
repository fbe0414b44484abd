"""The table of formats, and the choice of a row for a file.

A file's suffix decides its kind. If that says nothing, as for standard input, the first row that
recognizes the content does, and what none recognizes goes to the LLVM reader, to be told what is
wrong with it. A new format is a function in `readers.py` and a row here.
"""

import os
import re
from collections.abc import Callable, Iterator
from io import StringIO
from pathlib import PurePath
from typing import Any

from looppm.core.errors import InputError
from looppm.files import decode, read_file
from looppm.formats import bril, readers
from looppm.formats.cfg import dot, edge_list
from looppm.formats.documents import Document, Format, Source
from looppm.llvm import bitcode, dumps
from looppm.llvm.clang import DRIVERS


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, StringIO(text, newline=None)))


def _starts(*prefixes: str) -> Callable[[str], bool]:
    return lambda text: text.lstrip().startswith(prefixes)


def _has_line(*prefixes: str) -> Callable[[str], bool]:
    return lambda text: any(line.startswith(prefixes) for line in _lines(text))


def _is_spvasm(text: str) -> bool:
    starts = re.compile(r"; SPIR-V|OpCapability |OpMemoryModel |%\w+ += Op[A-Z]")
    return any(map(starts.match, _lines(text)))


def _is_llvm(text: str) -> bool:
    line = next(_lines(text), "")
    if line.startswith(("define ", "declare ")):
        return not edge_list.has_arrows(line)
    if line.startswith(("source_filename", "target ", "attributes #", "@", "%", "!", "$")):
        return "=" in line
    return line.startswith((";", "module asm", "BC\udcc0", "\udcde\udcc0\x17"))


_is_spirv = _starts("\x03\x02#\x07", "\x07#\x02\x03")
_is_glsl = _has_line("#version 1", "#version 3", "#version 4")
_is_c = _has_line("#include <", '#include "', "#include<", '#include"')

_SPIRV = Format("a SPIR-V binary", [".spv"], _is_spirv, readers.read_spirv)
_SPVASM = Format("SPIR-V assembly", [".spvasm"], _is_spvasm, readers.read_spirv_assembly)
_LLVM = Format("LLVM IR", [".ll", ".bc"], _is_llvm, readers.read_llvm)
_DOT = Format("DOT", dot.SUFFIXES, dot.recognizes, readers.read_dot)
_GLSL = Format("GLSL", [*readers.GLSL_STAGES, ".glsl"], _is_glsl, readers.read_glsl)
_C = Format("C or C++", [*DRIVERS], _is_c, readers.read_c)
_BRIL = Format("Bril's JSON", [".json", ".bril"], bril.recognizes, bril.read)
_EDGES = Format("an edge list", edge_list.SUFFIXES, edge_list.recognizes, readers.read_edge_list)

# Any two words make an edge, so the edge list is asked last. Any comment may start LLVM IR.
_FORMATS = (_SPIRV, _SPVASM, _BRIL, _LLVM, _DOT, _GLSL, _C, _EDGES)

# What people give by mistake: how it is known, what it is, and what to do instead.
_UNSUPPORTED: tuple[tuple[Callable[[str], bool], str, str], ...] = (
    (
        lambda text: "\0" in text,
        "a binary file, or text that is not UTF-8",
        "give its source, saved as UTF-8",
    ),
    (
        _starts("{"),
        "JSON",
        "`looppm explain` takes a saved record or a scenario, and a Bril "
        'program has a list of "functions"',
    ),
    (_starts("<!DOCTYPE", "<!doctype", "<html", "<?xml"), "HTML or XML", "open it in a browser"),
    (_has_line("import looppm", "from looppm"), "a plugin", "name it in -load-pass-plugin"),
    (_has_line("module {", "func.func "), "MLIR", "from Python, looppm.hosts.xdsl runs on it"),
    (
        _starts(".text\n", ".file\t", ".file ", ".section"),
        "machine assembly",
        "add -emit-llvm to -S",
    ),
)


def read(source: Source) -> Document:
    """Read an input of any kind."""
    return _read_as(_by_suffix(source.name) or _by_content(source.text) or _LLVM, source)


def read_graphs(path: str | os.PathLike[str]) -> Any:
    """Read a file as DOT if its name or content says so, and otherwise as an edge list."""
    source = Source(os.fspath(path), read_file(path))
    is_dot = _by_suffix(source.name) is _DOT or _DOT.recognizes(source.text)
    return _read_as(_DOT if is_dot else _EDGES, source).module


def output(
    document: Document, path: str, *, prefers_text: bool, prefers_binary: bool = False
) -> str | bytes:
    """What to write to `path`. Without a preference its suffix decides, or else the input."""
    promised, is_shader = _by_suffix(path), document.write_binary is not None
    if PurePath(path).suffix.lower() == ".bril":
        raise InputError(f"{path}: looppm does not write Bril's text form; use another suffix")
    # Any text may go to a .txt file.
    if promised and promised is not _EDGES and is_shader != (promised in (_SPIRV, _SPVASM)):
        advice = "end its name in .spv or .spvasm" if is_shader else "give it another suffix"
        raise InputError(
            f"{path}: this input cannot be written as {promised.description}; {advice}"
        )
    is_binary = promised is _SPIRV or (document.is_binary and promised is not _SPVASM)
    is_bitcode = PurePath(path).suffix.lower() == ".bc"
    if document.is_llvm and (is_bitcode or prefers_binary) and not prefers_text:
        return bitcode.assemble(document.module)
    if document.write_binary and (is_binary or prefers_binary) and not prefers_text:
        return document.write_binary(document.module)
    return document.write(document.module)


def description_of(text: str) -> str | None:
    """What kind of module `text` seems to be, if any."""
    format = _by_content(text)
    return None if format is None else format.description


def is_named_as_graph(name: str) -> bool:
    """Whether the suffix of `name` promises a bare CFG, with no instructions."""
    return _by_suffix(name) in (_DOT, _EDGES)


def is_named_as_source(name: str) -> bool:
    """Whether the suffix of `name` promises a language that people write and looppm does not."""
    is_included = PurePath(name).suffix.lower() in (".py", ".hh", ".hpp", ".hxx", ".inc")
    return is_included or _by_suffix(name) in (_C, _GLSL)


def _read_as(format: Format, source: Source) -> Document:
    # The start of many other formats would pass for edges.
    if format is _EDGES and (complaint := _unsupported(source)):
        raise InputError(f"{source.name}: {complaint}")
    try:
        return format.read(source)
    except InputError as error:
        if (cause := _mistaken_kind(source, format)) is None or cause in str(error):
            raise
        mistake = InputError(f"{source.name}: {cause}")
        mistake.add_note(f"as {format.description}: {error}")
        raise mistake from error


def _mistaken_kind(source: Source, format: Format) -> str | None:
    """What a source that cannot be read as `format` is instead, if that can be told."""
    text = source.text
    if diagnosis := dumps.diagnosis(text):
        return diagnosis
    if format.recognizes(text):
        return None
    # The reader of SPIR-V says best what is wrong with a binary.
    if format is not _SPIRV and (complaint := _unsupported(source)):
        return complaint
    if (actual := _by_content(text)) is None:
        return None
    return (
        f"this looks like {actual.description}, not {format.description}; "
        f"end its name in {actual.suffixes[0]}"
    )


def _unsupported(source: Source) -> str | None:
    """What `source` is, if it is of a kind that holds no module."""
    start = decode(source.data[:1024])
    for recognizes, description, advice in _UNSUPPORTED:
        if recognizes(start) and _by_content(start) in (None, _EDGES):
            return f"this looks like {description}; {advice}"
    return None


def _by_suffix(name: str) -> Format | None:
    suffix = PurePath(name).suffix.lower()
    return next((format for format in _FORMATS if suffix in format.suffixes), None)


def _by_content(text: str) -> Format | None:
    return next((format for format in _FORMATS if format.recognizes(text)), None)
