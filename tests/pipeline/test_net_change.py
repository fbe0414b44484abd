"""`default` says that it changed a function only if the function ends up different."""

from pathlib import Path

import pytest

import looppm
from looppm import PreservedAnalyses
from looppm.pipeline.net_change import NetChangeManager
from looppm.teach import explain
from support.commands import NEST

BLUR = Path(__file__).parents[2] / "examples/blur.ll"


def test_default_preserves_everything_exactly_on_its_fixed_point():
    module, claims = looppm.llvm.read(BLUR), []
    for _ in range(4):
        before = str(module)
        claims.append(looppm.run("default", module).are_all_preserved)
        assert claims[-1] == (str(module) == before)
    assert (claims[0], claims[-1]) == (False, True)


def test_explain_says_when_the_changes_cancel_out():
    module = looppm.llvm.read(BLUR)
    assert "cancel out" not in str(explain("default", module))
    looppm.run("repeat<3>(default)", module)
    assert "cancel out" in str(explain("default", module))


def rename(instruction):
    instruction.name = "renamed"


def replace_by_a_twin(instruction):
    twin = instruction.copy()
    twin.name = instruction.name
    instruction.block.insert(twin, instruction)
    instruction.replace_with(twin)


@pytest.mark.parametrize(
    ("edit", "is_same"), [(id, True), (rename, False), (replace_by_a_twin, False)]
)
def test_both_the_text_and_the_objects_must_be_the_same(edit, is_same):
    @looppm.function_pass("edit")
    def editing(function, analyses):
        edit(next(each for each in function.instructions() if each.opcode == "add"))
        return PreservedAnalyses.none()

    preserved = looppm.run(NetChangeManager(editing), looppm.llvm.parse(NEST))
    assert preserved.are_all_preserved == is_same
