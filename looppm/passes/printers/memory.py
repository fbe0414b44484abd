"""print<aa> and print<must-execute>: show what licm knows, on standard error.

Alias results for function 'f':
  NoAlias: %p (4 bytes), %q (4 bytes)
  Ref: %p (4 bytes), call void @show(ptr %p)

Must-execute for function 'f':
  Loop %loop:
    %x = load i32, ptr %p
"""

import sys
from collections.abc import Iterator
from itertools import combinations

from looppm.analyses import AliasAnalysis, Aliasing, Location, LoopAnalysis, MustExecute
from looppm.analyses.loop_facts import instructions_in
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Function
from looppm.ir.dialect import SsaCore

_BY_WRITE_AND_READ = {
    (False, False): "NoModRef",
    (False, True): "Ref",
    (True, False): "Mod",
    (True, True): "ModRef",
}


@function_pass("print<aa>", required=True, needs=[SsaCore], class_name="AAEvaluator")
def print_aa(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print whether each two accessed locations overlap, and which of them each call may touch."""
    lines = _alias_lines(function, analyses.get_result(AliasAnalysis, function))
    text = "\n".join([f"Alias results for function '{function.name}':", *lines])
    print(analyses.context.spelled(text), file=sys.stderr)
    return PreservedAnalyses.all()


@function_pass(
    "print<must-execute>", required=True, needs=[SsaCore], class_name="MustExecutePrinterPass"
)
def print_must_execute(function: Function, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print, for each loop, the instructions that are certain to run once it is entered."""
    dialect = function.dialect
    names = dialect.local_names(function)
    lines = [f"Must-execute for function '{function.name}':"]
    for root in analyses.get_result(LoopAnalysis, function).top_level:
        for loop in root.preorder():
            certain = filter(MustExecute(loop).__contains__, instructions_in(loop))
            lines.append(f"  Loop {names[loop.header]}:")
            lines += [f"    {dialect.instruction_text(each)}" for each in certain]
    print(*map(analyses.context.spelled, lines), sep="\n", file=sys.stderr)
    return PreservedAnalyses.all()


def _alias_lines(function: Function, aliasing: Aliasing) -> Iterator[str]:
    accesses = [each for each in function.instructions() if each.effects.touches_memory]
    locations = dict.fromkeys(filter(None, map(aliasing.location_of, accesses)))
    for first, second in combinations(locations, 2):
        yield f"  {aliasing.alias(first, second).value}: {_text(first)}, {_text(second)}"
    for access in accesses:
        is_plain = access.opcode in ("load", "store") and not access.effects.is_ordered
        for location in () if is_plain else locations:
            answers = aliasing.may_write(access, location), aliasing.may_read(access, location)
            text = function.dialect.instruction_text(access)
            yield f"  {_BY_WRITE_AND_READ[answers]}: {_text(location)}, {text}"


def _text(location: Location) -> str:
    size = "size unknown" if location.size is None else f"{location.size} bytes"
    return f"{location.pointer!r} ({size})"
