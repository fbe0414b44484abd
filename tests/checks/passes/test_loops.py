"""The loops that `looppm check` brings along."""

import looppm
from looppm.checks.passes.loops.generator import generate
from looppm.checks.passes.reduction import is_well_formed


def test_a_function_depends_only_on_the_seed_and_its_number():
    assert generate(3, 7) == generate(3, 7)
    assert len({generate(seed, number) for seed in range(5) for number in range(5)}) == 25


def test_generated_functions_are_valid_and_need_no_mem2reg():
    for number in range(100):
        text = generate(0, number)
        assert ".slot = alloca" not in text
        assert is_well_formed(looppm.llvm.parse(text)), text


def test_variables_can_be_left_on_the_stack():
    text = generate(0, 0, is_promoted=False)
    assert "alloca" in text
    assert " phi " not in text
