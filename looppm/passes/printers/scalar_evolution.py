"""print<scalar-evolution>: show each value's expression, and how long each loop runs.

    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    -->  {0,+,1}<%loop>  S: [0,100)  Exits: 99
    Loop %loop: backedge-taken count is 99

The sentences are opt's. The expressions are simpler than LLVM's: they carry no flags, and a trip
count is an exact integer, so it needs no extensions.
"""

import sys
from collections.abc import Iterator

from looppm.analyses import Loop
from looppm.analyses.scalar_evolution import ScalarEvolution, ScalarEvolutionAnalysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Block, Function, Instruction
from looppm.ir.dialect import SsaCore
from looppm.loops import in_visit_order


@function_pass(
    "print<scalar-evolution>",
    required=True,
    needs=[SsaCore],
    class_name="ScalarEvolutionPrinterPass",
)
def print_scalar_evolution(
    function: Function, analyses: AnalysisManager, *, classify: bool | None = None
) -> PreservedAnalyses:
    """Print how each integer and address evolves, and the trip counts of the loops.

    With `classify` turned off, it prints only the trip counts.
    """
    evolution = analyses.get_result(ScalarEvolutionAnalysis, function)
    lines = [] if classify is False else list(_classification(function, evolution))
    lines.append(f"Determining loop execution counts for: {function!r}")
    for loop in in_visit_order(evolution.forest, evolution.forest.top_level):
        name = loop.name.removeprefix("%")
        lines += [f"Loop %{name}: {line}" for line in _count_lines(loop, evolution)]
    print(*map(analyses.context.spelled, lines), sep="\n", file=sys.stderr)
    return PreservedAnalyses.all()


def _classification(function: Function, evolution: ScalarEvolution) -> Iterator[str]:
    yield f"Classifying expressions for: {function!r}"
    exits = {loop: list(evolution.backedge_count(loop).exits) for loop in evolution.forest}
    for instruction in function.instructions():
        if instruction.opcode not in ("icmp", "fcmp"):
            yield from _value_lines(instruction, evolution, exits)


def _value_lines(
    value: Instruction, evolution: ScalarEvolution, exits: dict[Loop, list[Block]]
) -> Iterator[str]:
    bits = evolution.of(value)
    if bits is None:
        return
    low, high = evolution.algebra.bounds(evolution.algebra.extend(bits, True))
    details = [f"-->  {bits}", f"S: [{low},{high + 1})"]
    loop = evolution.forest.loop_of(value.block)
    if loop is not None and len(exiting := exits[loop]) == 1:
        details.append(f"Exits: {evolution.exit_value(value, loop, *exiting) or '<<Unknown>>'}")
    yield "  " + value.block.function.dialect.instruction_text(value).strip()
    yield "  " + "  ".join(details)


def _count_lines(loop: Loop, evolution: ScalarEvolution) -> Iterator[str]:
    count = evolution.backedge_count(loop)
    for kind, value in (("", count.exact), ("constant max ", count.maximum)):
        what = f"{kind}backedge-taken count"
        yield f"Unpredictable {what}." if value is None else f"{what} is {value}"
    for block, own in count.exits.items() if len(count.exits) > 1 else ():
        yield f"exit count for {block!r}: {'never' if own.is_endless else own.exact or 'unknown'}"
