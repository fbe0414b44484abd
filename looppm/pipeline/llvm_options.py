"""What LLVM's pipelines may say that has no counterpart here, so that they can be pasted.

Some options of LLVM's passes allow a rewrite that looppm's pass of that name never makes. Turning
such an option off asks for what happens anyway. Turning it on is accepted with a warning, since
LLVM's result would differ. The same holds for the analyses that LLVM's pipelines `require<>`.
"""

import warnings
from typing import Any

from looppm.core.analysis import Analysis
from looppm.core.errors import IgnoredSettingWarning
from looppm.core.level import Level
from looppm.core.passes import Pass

_MISSING_REWRITES = {
    "GlobalDCEPass": {"vfe-linkage-unit-visibility": "removes virtual functions"},
    "GVNPass": {
        "memoryssa": "uses MemorySSA",
        "pre": "moves anything but a load to an edge",
        "split-backedge-load-pre": "moves a load to a back edge",
    },
    "LoopUnrollPass": {"profile-peeling": "peels because of a profile"},
    "SimplifyCFGPass": {
        "forward-switch-cond": "replaces the constants of a phi by the value of a switch",
        "hoist-common-insts": "hoists what both arms of a branch start with",
        "hoist-loads-stores-with-cond-faulting": "makes masked loads and stores",
        "sink-common-insts": "sinks what both arms of a branch end with",
        "speculate-unpredictables": "speculates more for a branch that is marked unpredictable",
        "switch-range-to-icmp": "turns a range of cases into a comparison",
        "switch-to-arithmetic": "turns a switch into arithmetic",
        "switch-to-lookup": "turns a switch into a table",
    },
}
"""By LLVM's class of each pass, the options that it lacks here, and what it thus never does."""


def without_missing_options(pass_: Pass, text: str) -> str:
    """The options in `text`, less those of LLVM's that `pass_` lacks."""
    missing = _MISSING_REWRITES.get(pass_.class_name, {})
    settings = [setting.strip() for setting in text.split(";")]
    for setting in filter(missing.__contains__, settings):
        warn_ignored(f"{pass_.name}<{setting}>", f"looppm's {pass_.name} never {missing[setting]}")
    return ";".join(each for each in settings if each.removeprefix("no-") not in missing)


def warn_ignored(setting: str, reason: str) -> None:
    """Say that `setting` does nothing here, though it would in LLVM."""
    warnings.warn(f"{setting} has no effect: {reason}", IgnoredSettingWarning, stacklevel=1)


class _Placeholder(Analysis[None]):
    """An analysis of LLVM's that no pass here reads. It holds nothing, so it is never stale."""

    is_checked = False

    def __init__(self, name: str, class_name: str, level: Level = Level.FUNCTION) -> None:
        self.name, self.class_name, self.level = name, class_name, level

    def run(self, *_: Any) -> None:
        return None


_PLACEHOLDERS = [
    _Placeholder("assumptions", "AssumptionAnalysis"),
    _Placeholder("globals-aa", "GlobalsAA", Level.MODULE),
    _Placeholder("memoryssa", "MemorySSAAnalysis"),
    _Placeholder("opt-remark-emit", "OptimizationRemarkEmitterAnalysis"),
    _Placeholder("profile-summary", "ProfileSummaryAnalysis", Level.MODULE),
    _Placeholder("target-ir", "TargetIRAnalysis"),
    _Placeholder("target-lib-info", "TargetLibraryAnalysis"),
]
PLACEHOLDERS = {each.name: each for each in _PLACEHOLDERS}

_USED_IF_CACHED = {
    "globals-aa": "alias analysis does not follow globals through calls",
    "profile-summary": "no pass asks how hot a function is",
}
"""LLVM's passes decide otherwise if one of these is cached. The others they compute at need."""


def warn_if_missed(analysis: str) -> None:
    """Warn if requiring the placeholder `analysis` would have changed what LLVM's passes do."""
    if reason := _USED_IF_CACHED.get(analysis):
        warn_ignored(f"require<{analysis}>", reason)
