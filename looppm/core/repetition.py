"""`repeat<N>(...)`: running a manager again, at any level."""

from typing import Any

from looppm.core.level import Level
from looppm.core.pass_manager import Container
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses


class RepeatedPass(Container):
    """Runs a manager `count` times, as if its passes had been written out that often."""

    name = "RepeatedPass"

    def __init__(self, count: int, manager: Pass) -> None:
        self.count = count
        self.level = manager.level
        self.passes = [manager]
        self.spelling = f"repeat<{count}>"

    def run(self, *arguments: Any) -> PreservedAnalyses:
        preserved = PreservedAnalyses.all()
        for _ in range(self.count):
            preserved.intersect(self.passes[0].run(*arguments))
            if self.level is Level.LOOP and arguments[-1].skip_current_loop:
                break
        return preserved
