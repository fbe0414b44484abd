"""The input file of the commands that run passes: its flags, and reading and verifying it."""

import re
import sys
from argparse import Namespace
from functools import partial

from looppm.analyses.verifier import verify_function, verify_parsed
from looppm.cli import flags
from looppm.cli.streams import input_name, read_input
from looppm.core.errors import InputError, VerificationError
from looppm.formats import table
from looppm.formats.documents import Document, Source
from looppm.ir import Module
from looppm.llvm.clang import driver_for, handover_flags
from looppm.llvm.opt.delegation import LLVMPass
from looppm.llvm.targets import OWN_TARGET, Target, normalized
from looppm.pipeline.extensions import POINTS, Extension
from looppm.pipeline.optimization_levels import LEVELS, level_named_in
from looppm.pipeline.plugins import Plugin, load_plugins
from looppm.pipeline.syntax import parse_items

KINDS = "LLVM IR, C, C++, SPIR-V, GLSL, Bril's JSON, or a CFG as DOT or an edge list"


def add_input_flags(parser: flags.Parser, kinds: str = KINDS) -> None:
    """Declare the file, how to compile it, and the plugins."""
    parser.file(kinds)
    parser.plugins()
    parser.flag("-opt", metavar="PROGRAM", help="LLVM's opt, for llvm(...); by default the newest")
    for point, place in POINTS.items():
        parser.flag(
            f"-passes-ep-{point}",
            metavar="PIPELINE",
            dest="extensions",
            action="append",
            default=[],
            type=partial(Extension, point),
            help=f"{place.level} passes for this place in default<O1> to <O3>",
        )
    parser.several(
        "-cflags", "FLAGS", flags.shell_words, "more flags for clang, for a C or C++ file"
    )
    parser.several("-glslang-flags", "FLAGS", flags.shell_words, "more flags for glslang, for GLSL")
    parser.flag("-target-env", metavar="NAME", help="what will run a shader, such as vulkan1.1")
    help = "the machine that LLVM IR, C or C++ is for, in place of the module's own"
    parser.flag("-mtriple", metavar="TRIPLE", type=_triple, help=help)
    parser.flag("-data-layout", metavar="STRING", help="a layout in place of the module's own")


def _triple(text: str) -> str | None:
    return normalized(text) if text else None


def plugin_of(options: Namespace) -> Plugin:
    """The passes and analyses that the flags lend to pipelines."""
    plugin = load_plugins(options.load_pass_plugin)
    if options.opt is not None:
        plugin.passes.append(LLVMPass(opt=options.opt))
    if options.extensions and not level_named_in(map(_outside_llvm, _pipelines(options))):
        raise flags.UsageError(
            f"-passes-ep-{options.extensions[0].point} extends default<O1> to default<O3>, "
            "but the pipeline has none of them; add -O2"
        )
    plugin.passes += options.extensions
    return plugin


def add_level_flags(parser: flags.Parser) -> None:
    """Declare -O2 and its kin, as other spellings of `-passes`."""
    for level in LEVELS:
        parser.shorthand(f"-{level}", f"-passes=default<{level}>")


def _pipelines(options: Namespace) -> list[str]:
    """The text of every flag that holds passes. `compare` has two, and `explore` has three."""
    given = [getattr(options, name, None) or [] for name in ("passes", "before", "over", "after")]
    return [text for each in given for text in ([each] if isinstance(each, str) else each)]


def _outside_llvm(text: str) -> str:
    items = parse_items(text)
    return " ".join(f"{item.spelling} {item.inside}" for item in items if item.name != "llvm")


def _level_for_clang(pipelines: list[str]) -> int | str:
    """Inside `llvm(...)` there are more levels than looppm has, and more pipelines with one."""
    other = re.search(r"\b(?:default|\w*lto[\w-]*)\s*<\s*O([123sz])\s*>", " ".join(pipelines))
    return level_named_in(pipelines) or (other[1] if other else 0)


def read_source(options: Namespace) -> Source:
    """The input, not yet understood."""
    data = read_input(options.file)
    cflags = [*handover_flags(_level_for_clang(_pipelines(options))), *options.cflags]
    name, target = input_name(options.file), Target(options.mtriple, options.data_layout or None)
    return Source(name, data, cflags, options.glslang_flags, options.target_env, target)


def with_lines(source: Source) -> Source:
    """Compile with line tables. They change no instruction, and give each loop its line."""
    return source._replace(
        clang_flags=["-gline-tables-only", *source.clang_flags],
        glslang_flags=["-g", *source.glslang_flags],
    )


def suggest_mem2reg(file: str, pipelines: list[str], fix: str) -> None:
    """Say so if C is run through `pipelines` with its variables still in memory."""
    is_promoted = any(name in each for each in pipelines for name in ("mem2reg", "sroa", "default"))
    if driver_for(file) and not is_promoted:
        note = f"few passes see the variables that clang leaves in memory; {fix}"
        print(f"looppm: note: {note}", file=sys.stderr, flush=True)


def read_document(source: Source, *, verify: bool = True) -> Document:
    """The module in `source`, which must be well formed."""
    document = table.read(source)
    if source.target != OWN_TARGET and not document.is_llvm:
        raise flags.UsageError("-mtriple and -data-layout are for LLVM IR, C and C++ only")
    if verify and isinstance(document.module, Module):
        check = verify_parsed if document.is_llvm else verify_function
        try:
            for function in document.module.functions.values():
                check(function)
        except VerificationError as error:
            raise InputError(f"{source.name}: the input is malformed: {error}") from error
    return document
