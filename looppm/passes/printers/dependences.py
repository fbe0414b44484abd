"""print<da>: show the dependences of each loop nest.

    Nest %rows in @shift:
      the flow dependence [1 -1] from the store to %a in %body to the load of %a in %body
        source:      store i32 %old, ptr %here, align 4
        destination: %old = load i32, ptr %above, align 4

opt lists every pair of instructions in program order. Here the source is the one that runs first,
each loop that carries a dependence has a line of its own, and independent pairs have none.
"""

import sys
from collections.abc import Iterator

from looppm.analyses import Loop, LoopAnalysis
from looppm.analyses.dependence import DependenceAnalysis, Dependences, Exhausted
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Function
from looppm.ir.dialect import SsaCore


@function_pass(
    "print<da>", required=True, needs=[SsaCore], class_name="DependenceAnalysisPrinterPass"
)
def print_da(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print the dependences through memory in each loop nest, with their vectors."""
    dependences = analyses.get_result(DependenceAnalysis, function)
    positions = {block: position for position, block in enumerate(function.blocks)}
    nests = analyses.get_result(LoopAnalysis, function).top_level
    for nest in sorted(nests, key=lambda loop: positions[loop.header]):
        lines = list(_lines(nest, dependences)) or ["  no dependences"]
        text = "\n".join([f"Nest {nest.header!r} in {function!r}:", *lines])
        print(analyses.context.spelled(text), file=sys.stderr)
    return PreservedAnalyses.all()


def _lines(nest: Loop, dependences: Dependences) -> Iterator[str]:
    text_of = nest.function.dialect.instruction_text
    for dependence in dependences.in_loop(nest):
        if dependence.exhausted is Exhausted.NEST:
            yield f"  all further pairs of accesses are unknown, since {dependence.exhausted}"
            return
        yield f"  {dependence}"
        yield f"    source:      {text_of(dependence.source.instruction).strip()}"
        yield f"    destination: {text_of(dependence.destination.instruction).strip()}"
