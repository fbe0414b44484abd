"""`-debug-pass-manager`: a line for each step of the managers, as LLVM words it.

A run of licm gives lines like these:

    Running pass: LoopSimplifyPass on f (13 instructions)
    Running analysis: LoopAnalysis on f
    Running pass: LICMPass on loop %inner in function f
    Invalidating analysis: LoopAnalysis on f
"""

from typing import TextIO

from looppm.analyses.orders import known_blocks
from looppm.core import events
from looppm.core.errors import plural
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.observe.reporter import Reporter, class_name, loop_name, unit_name


class DebugPassManager(Reporter):
    """Trace a run. `quiet` leaves out analyses, and `verbose` adds managers and adaptors."""

    def __init__(
        self, *, quiet: bool = False, verbose: bool = False, stream: TextIO | None = None
    ) -> None:
        super().__init__(stream)
        self._is_quiet = quiet
        self._is_verbose = verbose

    def __call__(self, event: events.Event) -> None:
        line = self._pass_line(event)
        if line is None and not self._is_quiet:
            line = _analysis_line(event)
        if line is not None:
            self._say(line)

    def _pass_line(self, event: events.Event) -> str | None:
        match event:
            case events.PassProposed(pass_=pass_) if "optnone" in event.vetoes:
                subject = f"{class_name(pass_)} on {unit_name(event)}"
                return f"Skipping pass {subject} due to optnone attribute"
            case events.PassSkipped(pass_=pass_):
                return f"Skipping pass: {class_name(pass_)} on {unit_name(event)}"
            case events.PassStarted(pass_=pass_) if self._is_verbose or not _is_plumbing(pass_):
                return f"Running pass: {class_name(pass_)} on {unit_name(event)}{_size(event)}"
        return None


def _is_plumbing(pass_: Pass) -> bool:
    """LLVM goes by the names of classes here, so it shows some that only run other passes."""
    if pass_.is_container and pass_.class_name:
        return pass_.class_name.partition("<")[0].endswith(("PassManager", "PassAdaptor"))
    return pass_.is_container


def _analysis_line(event: events.Event) -> str | None:
    match event:
        case events.AnalysisStarted():
            return f"Running analysis: {class_name(event.analysis)} on {unit_name(event)}"
        case events.AnalysisInvalidated():
            return f"Invalidating analysis: {class_name(event.analysis)} on {unit_name(event)}"
        # LLVM clears a whole level in silence.
        case events.ResultsCleared() if event.reason is not events.ClearReason.WHOLE_LEVEL:
            return f"Clearing all analysis results for: {_cleared_name(event)}"
    return None


def _cleared_name(event: events.ResultsCleared) -> str:
    if event.reason is events.ClearReason.LOOP_PROXY_LOST:
        return "<possibly invalidated loop>"
    return loop_name(event.unit) if event.level is Level.LOOP else unit_name(event)


def _size(event: events.Event) -> str:
    if event.level is Level.CGSCC:
        return f" ({plural(len(event.unit), 'node')})"
    host, function = event.analyses.host, event.unit
    if event.level is not Level.FUNCTION or not hasattr(host, "instructions"):
        return ""
    blocks = known_blocks(host, function)
    count = sum(1 for block in blocks for _ in host.instructions(function, block))
    return f" ({plural(count, 'instruction')})"
