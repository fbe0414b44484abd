"""Random short loops with one word changed. What sampling finds wrong must never be proved."""

import os
from collections import Counter
from random import Random

import pytest

pytest.importorskip("bitwuzla")

import looppm
from looppm.checks import Judgment, Verdict, check_refinement
from looppm.checks.refinement.inputs import Versions
from looppm.checks.refinement.solver.proving import improved
from looppm.interpreter.program import Program

COUNT = int(os.environ.get("LOOPPM_MUTANTS", "25"))
OPERATIONS = ["add", "add nsw", "sub nuw", "mul", "and", "or", "xor", "or disjoint", "sub", "lshr"]
NUMBERS = ["%a", "%b", "%s", "%i", "%v", "0", "1", "3", "127"]
PREDICATES = ["eq", "ne", "slt", "ult", "sle", "samesign ugt"]
POINTERS = ["%p", "%q", "%at", "@g"]
SHAPE = [
    "@g = global i16 0\ndefine i8 @f(i8 ",
    ["", "noundef"],
    " %a, i8 %b, ptr ",
    ["", "nonnull", "dereferenceable(2)"],
    " %p, ptr %q) {\nentry:\n%n = and i8 %a, ",
    ["0", "1", "2"],
    "\nbr label %head\nhead:\n%i = phi i8 [0, %entry], [%next, %latch]\n%s = phi i8 [",
    ["0", "%b", "poison"],
    ", %entry], [%t, %latch]\n%at = getelementptr ",
    ["", "inbounds", "nuw"],
    " i8, ptr %p, i8 %i\n%v = load i8, ptr ",
    POINTERS,
    *("\n%w = ", OPERATIONS, " i8 ", NUMBERS, ", ", NUMBERS, "\n%x = "),
    ["freeze i8 %w", "add i8 %w, 0", "udiv i8 %w, %b", "sdiv i8 %w, -1"],
    *("\n%c = icmp ", PREDICATES, " i8 ", ["%x", "%i"], ", ", NUMBERS),
    "\nbr i1 %c, label %then, label ",
    ["%latch", "%exit"],
    *("\nthen:\nstore i8 ", [*NUMBERS, "%x"], ", ptr ", POINTERS),
    "\nbr label %latch\nlatch:\n%t = ",
    *(OPERATIONS, " i8 %s, ", [*NUMBERS, "%x"]),
    "\n%next = add i8 %i, 1\n%more = icmp ",
    ["ult", "ule", "slt"],
    " i8 %i, %n\nbr i1 %more, label %head, label %exit\nexit:\nret i8 ",
    ["%s", "%x", "0"],
    "\n}",
]


def mutant(seed):
    random = Random(seed)
    words = [each if isinstance(each, str) else random.choice(each) for each in SHAPE]
    place = random.choice([n for n, each in enumerate(SHAPE) if isinstance(each, list)])
    other = random.choice([each for each in SHAPE[place] if each != words[place]])
    versions = (words, [*words[:place], other, *words[place + 1 :]])
    return [looppm.llvm.parse("".join(each)) for each in versions]


def test_no_mutant_is_both_wrong_and_proved():
    verdicts = Counter()
    for seed in range(COUNT):
        before, after = mutant(seed)
        versions = Versions(Program(before), Program(after), "f")
        unsampled = Judgment("f", Verdict.NO_DIFFERENCE_FOUND)
        solved = improved(unsampled, before.functions["f"], after.functions["f"], versions, 1)
        sampled = check_refinement(before, after).judgments[0]
        assert not (solved.verdict is Verdict.PROVED and sampled.counterexample), seed
        verdicts[sampled.verdict.value, solved.verdict.value, solved.reason] += 1
    print(*verdicts.most_common(), sep="\n")
    assert verdicts["wrong", "wrong", ""]
    assert verdicts["no-difference-found", "proved", ""]
