"""Liveness: the values that must be held at the start and the end of each block.

A value is live at a point if some path leads from there to a use without passing its definition.
A phi reads its operand at the end of the predecessor, and is itself defined after its block starts.

Algorithm: from each use, walk back along the edges as far as the definition, stopping where the
value is known to be live. The work is proportional to the answer. See Brandner and others,
"Computing Liveness Sets for SSA-Form Programs" (2011). The sets are found on the first question,
and again after the function has changed.
"""

from collections.abc import KeysView

from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.ir import Argument, Block, Function, Instruction, Value

_Sets = dict[Block, dict[Value, None]]


class Liveness:
    """The live instructions and arguments of one function."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._version: int | None = None
        self._live_in: _Sets = {}
        self._live_out: _Sets = {}

    def live_in(self, block: Block) -> KeysView[Value]:
        """What is live before the first instruction of `block`."""
        self._catch_up()
        return self._live_in[block].keys()

    def live_out(self, block: Block) -> KeysView[Value]:
        """What is live after the terminator of `block`."""
        self._catch_up()
        return self._live_out[block].keys()

    def _catch_up(self) -> None:
        if self._version == self._function.version:
            return
        self._version, blocks = self._function.version, self._function.blocks
        self._live_in = {block: {} for block in blocks}
        self._live_out = {block: {} for block in blocks}
        for user in self._function.instructions():
            for index, value in enumerate(user.operands):
                if isinstance(value, Instruction | Argument):
                    block = user.blocks[index] if user.is_phi else user.block
                    if user.is_phi:
                        self._live_out[block][value] = None
                    self._walk_back(value, block)

    def _walk_back(self, value: Instruction | Argument, start: Block) -> None:
        home = value.parent if isinstance(value, Instruction) else None
        pending = [start]
        while pending:
            block = pending.pop()
            if block is not home and value not in self._live_in[block]:
                self._live_in[block][value] = None
                for predecessor in block.predecessors:
                    self._live_out[predecessor][value] = None
                    pending.append(predecessor)


class LivenessAnalysis(Analysis[Liveness]):
    """Which values are still needed at the start and the end of each block."""

    name = "liveness"
    is_checked = False  # It notices edits by itself.

    def run(self, function: Function, analyses: AnalysisManager) -> Liveness:
        return Liveness(function)
