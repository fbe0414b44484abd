"""The flags with which `opt` sets up its passes, such as `-unroll-count`, and what they mean here.

A flag is a default for an option of some passes: what the pipeline's text says comes first, as in
LLVM. So the passes that it sets up are lent to the parser, where they hide the built-in ones.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from typing import Any, NamedTuple

import looppm
from looppm.cli import flags
from looppm.core.errors import PipelineError, did_you_mean
from looppm.core.passes import DefinedPass
from looppm.formats.documents import Document
from looppm.llvm.opt.delegation import LLVMPass
from looppm.pipeline.llvm_options import warn_ignored


class _Setting(NamedTuple):
    """The option that a flag sets, on the passes with these names in `looppm.passes`."""

    passes: tuple[str, ...]
    option: str
    type: Callable[[str], Any] = flags.truth


_UNROLL, _BOTH_UNROLLERS = ("loop_unroll",), ("loop_unroll", "loop_unroll_full")
_SETTINGS = {
    "-unroll-count": _Setting(_BOTH_UNROLLERS, "count", flags.count),
    "-unroll-threshold": _Setting(_BOTH_UNROLLERS, "threshold", flags.count),
    "-unroll-partial-threshold": _Setting(_UNROLL, "partial_threshold", flags.count),
    "-unroll-full-max-count": _Setting(_BOTH_UNROLLERS, "full_unroll_max", flags.count),
    "-unroll-allow-partial": _Setting(_UNROLL, "partial"),
    "-unroll-allow-peeling": _Setting(_BOTH_UNROLLERS, "peeling"),
    "-unroll-runtime": _Setting(_UNROLL, "runtime"),
    "-enable-nontrivial-unswitch": _Setting(("simple_loop_unswitch",), "nontrivial"),
    "-indvars-widen-indvars": _Setting(("indvars",), "widen"),
    "-inline-threshold": _Setting(("inline",), "threshold", flags.integer),
    "-inlinehint-threshold": _Setting(("inline",), "hint_threshold", flags.integer),
    "-enable-load-pre": _Setting(("gvn",), "load_pre"),
    "-bonus-inst-threshold": _Setting(("simplifycfg",), "bonus_inst_threshold", flags.count),
    "-keep-loops": _Setting(("simplifycfg",), "keep_loops"),
    "-scalar-evolution-classify-expressions": _Setting(("print_scalar_evolution",), "classify"),
}
_ALWAYS_TRUE = {
    "-unroll-runtime-epilog": "a remainder loop always comes after the unrolled one",
    "-enable-loop-distribute": "loop-distribute needs no hint on a loop",
}
_ALIAS_ANALYSES = ("basic-aa", "tbaa", "scoped-noalias-aa")
_MISSING_ALIAS_ANALYSES = ("globals-aa", "scev-aa", "objc-arc-aa")
_PROCESSOR, _FEATURES = '"target-cpu"', '"target-features"'


def add_pass_flags(parser: flags.Parser) -> None:
    """Declare what the other functions find in their options."""
    parser.section("setting up the passes; options in the pipeline come first")
    for name, (passes, option, type) in _SETTINGS.items():
        help = f"the option {option} of {' and '.join(passes)}".replace("_", "-")
        if type is flags.truth:
            parser.boolean(name, help=help, default=None)
        else:
            parser.flag(name, metavar="N", type=type, help=help)
    for name, fact in _ALWAYS_TRUE.items():
        parser.boolean(name, help=f"changes nothing: {fact}", default=True)
    help = f"which of {', '.join(_ALIAS_ANALYSES)} to believe; by default all"
    parser.flag("-aa-pipeline", metavar="NAMES", type=flags.names, help=help)
    parser.flag("-mcpu", metavar="NAME", help="give functions this target-cpu, if they have none")
    parser.several("-mattr", "+A,-B", flags.names, "add these to each function's target-features")


def configured_passes(options: Namespace) -> list[DefinedPass]:
    """The built-in passes that flags have set up."""
    for name, fact in _ALWAYS_TRUE.items():
        if not flags.value_of(options, name):
            raise flags.UsageError(f"{name} cannot be turned off: {fact}")
    configured: dict[str, DefinedPass] = {}
    for name, (passes, option, _) in _SETTINGS.items():
        value = flags.value_of(options, name)
        if value is None or (name, value) == ("-unroll-count", 0):
            continue
        for each in passes:
            pass_ = configured.get(each) or getattr(looppm.passes, each)
            try:
                configured[each] = pass_.with_options(**{option: value})
            except PipelineError as error:
                raise flags.UsageError(f"{name}: {error}") from None
    return list(configured.values())


def warn_if_delegated(options: Namespace, pipeline: looppm.Pass) -> None:
    """The flags set up looppm's passes, and not those that `llvm(...)` runs."""
    if any(isinstance(each, LLVMPass) for each in pipeline.walk()):
        for name in (*_SETTINGS, "-aa-pipeline"):
            if flags.value_of(options, name) is not None:
                warn_ignored(f"inside llvm(...), {name}", "opt is given only the pipeline")


def set_processor(options: Namespace, document: Document) -> None:
    """Put `-mcpu` and `-mattr` on each function, where inlining and LLVM's tools find them."""
    features = list(filter(None, options.mattr))
    if not options.mcpu and not features:
        return
    if not document.is_llvm:
        raise flags.UsageError("-mcpu and -mattr are for LLVM IR, C and C++ only")
    if options.mcpu == "native":
        raise flags.UsageError("-mcpu=native is not supported; name the processor")
    signed = [each if each[0] in "+-" else f"+{each}" for each in features]
    for function in document.module.functions.values():
        attributes = function.attributes
        if options.mcpu and _PROCESSOR not in attributes:
            attributes = attributes.with_(_PROCESSOR, options.mcpu)
        if signed:
            together = filter(None, [attributes.get(_FEATURES), *signed])
            attributes = attributes.with_(_FEATURES, ",".join(together))
        function.attributes = attributes
    if options.passes:
        warn_ignored(
            "for looppm's own passes, -mcpu or -mattr", "they assume the same costs everywhere"
        )


def analysis_managers(options: Namespace) -> looppm.AnalysisManagers | None:
    """Managers whose alias analysis is that of `-aa-pipeline`; None if it is the usual one."""
    if options.aa_pipeline in (None, ["default"]):
        return None
    names = list(filter(None, options.aa_pipeline))
    for name in names:
        if name in _MISSING_ALIAS_ANALYSES:
            warn_ignored(f"-aa-pipeline={name}", "looppm has no such alias analysis")
        elif name not in _ALIAS_ANALYSES:
            hint = (
                did_you_mean(name, _ALIAS_ANALYSES) or f"; there are {', '.join(_ALIAS_ANALYSES)}"
            )
            raise flags.UsageError(f"-aa-pipeline: unknown alias analysis '{name}'{hint}")
    pointers, types, scopes = (name in names for name in _ALIAS_ANALYSES)
    managers = looppm.AnalysisManagers()
    managers.substitute(
        looppm.analyses.AliasAnalysis,
        lambda function, _: looppm.analyses.Aliasing(
            function, pointers=pointers, types=types, scopes=scopes
        ),
    )
    return managers
