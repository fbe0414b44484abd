"""Loop nests: a loop together with all the loops inside it."""

from typing import Any, Generic

from looppm.analyses.loop_forest.loop import Loop
from looppm.analyses.type_variables import BlockT, FunctionT
from looppm.core.analysis import Analysis
from looppm.core.level import Level


class LoopNest(Generic[FunctionT, BlockT]):
    """A loop with all those inside it: what a loop-nest pass receives."""

    def __init__(self, outermost: Loop[FunctionT, BlockT]) -> None:
        self.outermost = outermost
        """The loop that contains the others."""
        self.function = outermost.function
        """The function it is in."""
        loops = [outermost]
        for loop in loops:
            loops += loop.children
        self.loops = tuple(loops)
        """A snapshot of all its loops, level by level from the outermost."""

    @property
    def name(self) -> str:
        """The name of the outermost loop."""
        return self.outermost.name

    @property
    def depth(self) -> int:
        """How many levels of loops it has."""
        return self.loops[-1].depth - self.outermost.depth + 1

    def __repr__(self) -> str:
        return f"<loop nest {self.name}>"


class LoopNestAnalysis(Analysis[LoopNest[Any, Any]]):
    """A loop and all those inside it. Preserve this to keep the manager's nest object."""

    name = "loopnest"
    level = Level.LOOP
    class_name = "LoopNestAnalysis"

    def run(self, loop: Loop[Any, Any], *_: Any) -> LoopNest[Any, Any]:
        return LoopNest(loop)
