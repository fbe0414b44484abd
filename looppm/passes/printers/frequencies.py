"""print<branch-prob> and print<block-freq>: show the two analyses in the format of opt.

    edge %latch -> %loop probability is 0x60000000 / 0x80000000 = 75.00%
    - loop: float = 4.0, int = 18014398509481984

LLVM computes in fixed point, which the fraction and the `int` show.
"""

import sys
from decimal import Decimal
from typing import Any

from looppm.analyses import BlockFrequencyAnalysis, BranchProbabilityAnalysis, known_blocks
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import function_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.passes.printers.control_flow import block_namer

_CERTAIN = 1 << 31
_HOT = 0.8
_HOTTEST = 1 << 54


@function_pass("print<branch-prob>", required=True, class_name="BranchProbabilityPrinterPass")
def print_branch_prob(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print the probability of each edge."""
    host, name = analyses.host, analyses.context.function_name(function)
    _say(f"Printing analysis 'Branch Probability Analysis' for function '{name}':")
    probabilities = analyses.get_result(BranchProbabilityAnalysis, function)
    name_of = block_namer(host, function)
    _say("---- Branch Probabilities ----")
    for source in known_blocks(host, function):
        for target in host.successors(function, source):
            chance = probabilities.of(source, target)
            _say(
                f"  edge {name_of(source)} -> {name_of(target)} probability is "
                f"{round(chance * _CERTAIN):#010x} / {_CERTAIN:#010x} = {chance:.2%}"
                f"{' [HOT edge]' if chance > _HOT else ''}"
            )
    return PreservedAnalyses.all()


@function_pass("print<block-freq>", required=True, class_name="BlockFrequencyPrinterPass")
def print_block_freq(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Print how often each block runs per call."""
    name = analyses.context.function_name(function)
    _say(f"Printing analysis results of BFI for function '{name}':")
    frequencies = analyses.get_result(BlockFrequencyAnalysis, function)
    name_of, highest = block_namer(analyses.host, function), max(frequencies.values())
    _say(f"block-frequency-info: {name}")
    for block, frequency in frequencies.items():
        label, scaled = name_of(block).removeprefix("%"), round(frequency / highest * _HOTTEST)
        _say(f" - {label}: float = {_five_digits(frequency)}, int = {scaled}")
    _say("")
    return PreservedAnalyses.all()


def _five_digits(number: float) -> str:
    if number >= 10_000:
        return f"{number:.1f}"
    text = f"{Decimal(f'{number:.5g}'):f}"
    return text if "." in text else f"{text}.0"


def _say(line: str) -> None:
    print(line, file=sys.stderr)
