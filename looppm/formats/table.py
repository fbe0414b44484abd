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
from looppm.files import decode
from looppm.formats.cfg import dot, edge_list
from looppm.llvm.clang import DRIVERS, driver_for

_LLVM_START = re.compile(
    r"\s*(;|BC\udcc0|\udcde\udcc0\x17|(define|declare)\b(?!\s*->)|target\s+(triple|datalayout)|module\s+asm"
    r"|attributes\s+#|(source_filename|[@%!$]\S+?)\s*=)"
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]', re.MULTILINE)
_SPIRV_MAGIC = re.compile("\x03\x02#\x07|\x07#\x02\x03")
_SPIRV_ASSEMBLY = re.compile(
    r"^[ \t]*(; SPIR-V\s*$|Op(Capability|MemoryModel) +\w|%\w+ *= *Op[A-Z])", re.MULTILINE
)
_GLSL_VERSION = re.compile(r"^[ \t]*#[ \t]*version[ \t]+\d{3}\b", re.MULTILINE)
_GLSL_STAGES = (
    *(".comp", ".vert", ".frag", ".geom", ".tesc", ".tese", ".mesh", ".task"),
    *(".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall"),
)
_STRANGERS = (
    (r"\0", "a binary file, or text that is not UTF-8", "give its source, saved as UTF-8"),
    (r'\A\s*\{\s*"', "JSON", "`looppm explain` takes a saved record or a scenario"),
    (r"(?i)\A\s*<(!doctype|html|\?xml)", "HTML or XML", "open it in a browser"),
    (r"(?m)^(import looppm|from looppm)\b", "a plugin", "name it in -load-pass-plugin"),
    (r"(?m)^\s*(module \{|func\.func )", "MLIR", "from Python, looppm.hosts.xdsl runs on it"),
    (r"\A\s*\.(text\s*\n|file\s+\"|section\s)", "machine assembly", "add -emit-llvm to -S"),
)


class Source(NamedTuple):
    """An input, not yet understood."""

    name: str
    data: bytes
    clang_flags: Sequence[str] = ()
    glslang_flags: Sequence[str] = ()
    target_env: str | None = None

    @property
    def text(self) -> str:
        return decode(self.data)


class Document(NamedTuple):
    """A module for `looppm.run`, and the way to make text of it in the format it came in."""

    module: Any
    write: Callable[[Any], str]
    write_binary: Callable[[Any], bytes] | None = None
    is_binary: bool = False
    """Whether the input was in the binary form."""

    def output(self, path: str, *, prefers_text: bool) -> str | bytes:
        """What to write to `path`. Its suffix decides the form, and failing that the input's."""
        self._check_name(path)
        suffix = PurePath(path).suffix.lower()
        is_binary = suffix in _SPIRV.suffixes or (self.is_binary and suffix not in _SPVASM.suffixes)
        if self.write_binary and is_binary and not prefers_text:
            return self.write_binary(self.module)
        return self.write(self.module)

    def _check_name(self, path: str) -> None:
        """Refuse a suffix that promises a translation to or from SPIR-V."""
        promised, is_shader = _by_suffix(path), self.write_binary is not None
        if promised is None or promised is _EDGE_LIST:  # Any text may go to a .txt file.
            return
        if is_shader == (promised in (_SPIRV, _SPVASM)):
            return
        advice = "end its name in .spv or .spvasm" if is_shader else "give it another suffix"
        raise InputError(
            f"{path}: this input cannot be written as {promised.description}; {advice}"
        )


class Format(NamedTuple):
    """One kind of input."""

    description: str
    suffixes: Collection[str]
    recognizes: Callable[[str], object]
    read: Callable[[Source], Document]


def read(source: Source) -> Document:
    """Read an input of any kind."""
    format = _by_suffix(source.name)
    # Any two words make an edge, and so would the start of many a stranger.
    if format in (None, _EDGE_LIST):
        _refuse_stranger(source)
    format = format or _by_content(source.text) or _LLVM
    try:
        return format.read(source)
    except InputError as error:
        if format.recognizes(source.text):
            raise
        if format is not _SPIRV:  # Its reader says best what is wrong with a binary.
            _refuse_stranger(source)
        if (actual := _by_content(source.text)) is None:
            raise
        mistake = InputError(
            f"{source.name}: this looks like {actual.description}, not {format.description}; "
            f"end its name in {next(iter(actual.suffixes))}"
        )
        mistake.add_note(f"as {format.description}: {error}")
        raise mistake from error


def description_of(text: str) -> str | None:
    """What kind of module `text` seems to be, if any."""
    format = _by_content(text)
    return None if format is None else format.description


def is_named_as_graph(name: str) -> bool:
    """Whether the suffix of `name` promises a bare CFG, with no instructions."""
    return _by_suffix(name) in (_DOT, _EDGE_LIST)


def _refuse_stranger(source: Source) -> None:
    """Name a file of a kind that holds no module."""
    start = decode(source.data[:1024])
    for pattern, description, advice in _STRANGERS:
        if re.search(pattern, start) and _by_content(start) in (None, _EDGE_LIST):
            raise InputError(f"{source.name}: this looks like {description}; {advice}")


def _by_suffix(name: str) -> Format | None:
    suffix = PurePath(name).suffix.lower()
    return next((format for format in _FORMATS if suffix in format.suffixes), None)


def _by_content(text: str) -> Format | None:
    return next((format for format in _FORMATS if format.recognizes(text)), None)


def _read_llvm(source: Source) -> Document:
    return Document(llvm.parse_bytes(source.data, source.name), str)


def _read_c(source: Source) -> Document:
    if driver_for(source.name) is None:
        raise InputError(
            f"{source.name}: this looks like C or C++; put it in a file whose name ends in "
            f"{' or '.join(DRIVERS)}, in lower case, so that clang can compile it"
        )
    return Document(llvm.read(source.name, clang_flags=source.clang_flags), str)


def _read_spirv(source: Source) -> Document:
    from looppm import spirv  # Only a shader pays for loading the grammar.

    module = spirv.read(source.data, target_env=source.target_env, filename=source.name)
    return Document(module, str, spirv.write, is_binary=True)


def _read_spirv_assembly(source: Source) -> Document:
    from looppm import spirv

    module = spirv.parse(source.text, source.target_env, filename=source.name)
    return Document(module, str, spirv.write)


def _read_glsl(source: Source) -> Document:
    from looppm.spirv.environments import environment
    from looppm.spirv.tools import compile_glsl

    name = PurePath(source.name.lower())
    if name.suffix == ".glsl":  # Then the stage is in the suffix before, or in a flag.
        has_stage = "-S" in source.glslang_flags or name.with_suffix("").suffix in _GLSL_STAGES
    else:
        has_stage = name.suffix in _GLSL_STAGES
    if not has_stage:
        raise InputError(
            f"{source.name}: this looks like GLSL; put it in a file whose name ends in its stage, "
            "such as .comp, .vert or .frag, so that glslang can compile it"
        )
    target = None if source.target_env is None else environment(source.target_env)
    data = compile_glsl(source.name, target, source.glslang_flags)
    compiled = source._replace(name=f"<binary of {source.name}>", data=data)
    return _read_spirv(compiled)._replace(is_binary=False)


def _read_dot(source: Source) -> Document:
    return Document(dot.parse(source.text, source.name), dot.write)


def _read_edge_list(source: Source) -> Document:
    text = source.text
    write = edge_list.write_arrows if edge_list.has_arrows(text) else edge_list.write_pairs
    return Document(edge_list.parse(text, source.name), write)


_LLVM = Format("LLVM IR", (".ll", ".bc"), _LLVM_START.match, _read_llvm)
_SPIRV = Format("a SPIR-V binary", (".spv",), _SPIRV_MAGIC.match, _read_spirv)
_SPVASM = Format("SPIR-V assembly", (".spvasm",), _SPIRV_ASSEMBLY.search, _read_spirv_assembly)
_GLSL = Format("GLSL", (*_GLSL_STAGES, ".glsl"), _GLSL_VERSION.search, _read_glsl)
_DOT = Format("DOT", dot.SUFFIXES, dot.recognizes, _read_dot)
_C = Format("C or C++", tuple(DRIVERS), _INCLUDE.search, _read_c)
_EDGE_LIST = Format("an edge list", edge_list.SUFFIXES, edge_list.recognizes, _read_edge_list)

# Any two words make an edge, so the edge list is asked last. Any comment may start LLVM IR.
_FORMATS = (_SPIRV, _SPVASM, _LLVM, _DOT, _GLSL, _C, _EDGE_LIST)
