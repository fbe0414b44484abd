"""The pipeline that a run of opt went through, as a tree of passes that only have names.

A trace names classes, not places. The third InstCombinePass that a manager runs on one unit stands
in the same place as the third that it runs on any other.
"""

import re
from collections import Counter
from difflib import SequenceMatcher

from looppm.core.level import Level
from looppm.core.pass_manager import Container, PassManager
from looppm.core.passes import Pass
from looppm.llvm.opt.log import Execution
from looppm.llvm.opt.names import name_of_class

_GROUPS = {
    "ModuleToFunctionPassAdaptor": "function",
    "CGSCCToFunctionPassAdaptor": "function",
    "ModuleToPostOrderCGSCCPassAdaptor": "cgscc",
    "FunctionToLoopPassAdaptor": "loop",
    "DevirtSCCRepeatedPass": "devirt",
}


class _Named(Pass):
    """One of LLVM's passes."""

    spelling = ""

    def __str__(self) -> str:
        return self.spelling


class Outline:
    """The `pipeline` of a run, and the pass in it that each execution was of."""

    def __init__(self, run: Execution, printed: str) -> None:
        """`printed` is the pipeline as `-print-pipeline-passes` has it."""
        self.pipeline = _pass_for(run)
        self.passes: dict[Execution, Pass] = {run: self.pipeline}
        self._places: dict[tuple[Pass, Level, str, int], Pass] = {}
        for execution in (run, *run.walk()):
            self._place_children(execution)
        self._add_options(printed)

    def _place_children(self, execution: Execution) -> None:
        container, position = self.passes[execution], 0
        is_manager = isinstance(container, PassManager)
        runs: Counter[str] = Counter()
        for child in execution.children:
            runs[child.class_name] += is_manager  # An adaptor runs the same pass again and again.
            place = (container, child.unit.level, child.class_name, runs[child.class_name])
            # As in looppm, a loop adaptor's own passes for canonical form are in no pipeline.
            is_implicit = container.name == "loop" and child.unit.level is Level.FUNCTION
            if place not in self._places:
                pass_, inside = _pass_for(child), list(container.passes)
                self._places[place] = pass_
                if not is_implicit:
                    container.passes = [*inside[:position], pass_, *inside[position:]]
            self.passes[child] = self._places[place]
            if not is_implicit:
                position = container.passes.index(self.passes[child]) + 1

    def _add_options(self, printed: str) -> None:
        """The two lists differ by the passes that never ran, and those that are not printed."""
        spellings = [each for each in re.split(r"[,()\n]", printed) if each]
        passes = [each for each in self.pipeline.walk() if not isinstance(each, PassManager)]
        ours = [_without_options(each.name) for each in passes]
        matcher = SequenceMatcher(None, ours, [*map(_without_options, spellings)], autojunk=False)
        for i, j, size in matcher.get_matching_blocks():
            for pass_, spelling in zip(passes[i : i + size], spellings[j : j + size], strict=True):
                assert isinstance(pass_, Container | _Named)
                pass_.spelling = spelling.removesuffix("<>")


def _pass_for(execution: Execution) -> Pass:
    class_name, level = execution.class_name, execution.unit.level
    pass_: Container | _Named
    if class_name.startswith("PassManager<"):
        pass_ = PassManager(level)
    else:
        pass_ = Container() if execution.is_container else _Named()
        pass_.name = pass_.spelling = _GROUPS.get(class_name) or name_of_class(class_name, level)
    pass_.class_name, pass_.level = class_name, level
    return pass_


def _without_options(spelling: str) -> str:
    return spelling.partition("<")[0].removesuffix("-mssa")
