import sys

import pytest

import looppm
from looppm import PipelineError
from looppm.testing import nest


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("loop_pass", "licm"),
        ("function_pass", "licm"),
        ("function_pass", "dce"),
        ("loop_pass", "dce"),
    ],
)
def test_a_given_pass_hides_the_built_in_one(mocks, kind, name):
    handle = getattr(mocks, kind)(name)
    mocks.run("default", nest(["outer", "inner"]))
    assert handle.run.called


def test_a_module_pass_cannot(mocks):
    mocks.module_pass("dce")
    with pytest.raises(PipelineError, match="your pass of that name is a module pass"):
        mocks.run("default", nest(["only"]))


def test_a_module_pass_may_follow():
    text = str(looppm.parse_pipeline("default,no-op-module"))
    assert text == f"{looppm.parse_pipeline('default')},no-op-module"


def test_a_module_pass_after_other_function_passes_is_explained():
    with pytest.raises(PipelineError, match=r"put what comes before it inside function\(\.\.\.\)"):
        looppm.parse_pipeline("dce,no-op-module")


@pytest.mark.parametrize("status", [0, None, 3])
def test_a_pass_cannot_end_the_program(mocks, status):
    mocks.loop_pass("leaves", default=lambda *_: sys.exit(status))
    with pytest.raises(looppm.ContractError, match=r"leaves called sys\.exit.* on loop %only"):
        mocks.run("leaves", nest(["only"]))
