import enum
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest

import looppm
from looppm import PipelineError, PreservedAnalyses
from support.small import two_deep


class Speed(enum.Enum):
    SLOW = 1
    VERY_FAST = 2


def make_tunable(seen):
    @looppm.function_pass("tune")
    def tune(
        function,
        analyses,
        *,
        max_size: "int | None" = None,
        eager=True,
        ratio: float = 0.5,
        mode: Literal["a", "b"] = "a",
        speed: Speed = Speed.SLOW,
    ):
        seen.append((max_size, eager, ratio, mode, speed))
        return PreservedAnalyses.all()

    return tune


def test_keyword_only_arguments_are_options():
    seen = []
    text = "tune,tune<max-size=3; no-eager;ratio=2;mode=b;speed=very-fast>"
    looppm.run(text, two_deep(), passes=[make_tunable(seen)])
    assert seen == [(None, True, 0.5, "a", Speed.SLOW), (3, False, 2.0, "b", Speed.VERY_FAST)]


def test_an_option_may_have_a_range():
    @looppm.function_pass("cut")
    def cut(function, analyses, *, size: Annotated[int, range(1, 65)] = 8):
        return PreservedAnalyses.all()

    assert str(looppm.parse_pipeline("cut<size=64>", passes=[cut])) == "function(cut<size=64>)"
    with pytest.raises(PipelineError, match="'size' is an integer from 1 to 64, not 0"):
        looppm.parse_pipeline("cut<size=0>", passes=[cut])
    with pytest.raises(PipelineError, match="not 65"):
        cut.with_options(size=65)


def test_options_print_back_with_their_defaults():
    pipeline = looppm.parse_pipeline("tune<max-size=3;no-eager>", passes=[make_tunable([])])
    assert str(pipeline) == "function(tune<max-size=3;no-eager;ratio=0.5;mode=a;speed=slow>)"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("max-sise=3", "no option 'max-sise'; did you mean 'max-size'"),
        ("max-size=big", "takes an integer, not 'big'"),
        ("max-size", "needs a value"),
        ("mode=c", "is one of a, b, not 'c'"),
    ],
)
def test_a_wrong_option_is_explained(options, message):
    with pytest.raises(PipelineError, match=message):
        looppm.parse_pipeline(f"tune<{options}>", passes=[make_tunable([])])


def test_dataclass_fields_are_options():
    seen = []

    @looppm.loop_pass("count")
    @dataclass(frozen=True)
    class Count:
        step: int

        def run(self, loop, analyses, standard, updater):
            seen.append(self.step)
            return PreservedAnalyses.all()

    looppm.run("count<step=2>", two_deep(), passes=[Count])
    looppm.run("count,count<step=4>", two_deep(), passes=[Count(3)])
    assert seen == [2, 2, 3, 4, 3, 4]
    with pytest.raises(PipelineError, match="count<step=VALUE>"):
        looppm.parse_pipeline("count", passes=[Count])


def test_any_object_with_run_is_a_pass():
    class Collect:
        def __init__(self):
            self.names = []

        def run(self, loop, analyses, standard, updater):
            self.names.append(loop.name)
            return PreservedAnalyses.all()

    collect = Collect()
    adaptor = looppm.FunctionToLoopPassAdaptor(looppm.LoopPassManager().add_pass(collect))
    looppm.run(looppm.ModulePassManager(looppm.ModuleToFunctionPassAdaptor(adaptor)), two_deep())
    looppm.run("Collect", two_deep(), passes=[collect])
    assert collect.names == ["i", "o", "i", "o"]


def test_a_pass_of_the_wrong_level_is_refused_with_the_adaptor_to_use():
    with pytest.raises(PipelineError, match="wrap it in a FunctionToLoopPassAdaptor"):
        looppm.FunctionPassManager(looppm.passes.licm)


def test_a_decorator_without_a_name_says_so():
    with pytest.raises(TypeError, match=r'@loop_pass\("name"\)'):
        looppm.loop_pass(lambda *_: None)


def test_a_pass_that_returns_nothing_is_blamed():
    silent = looppm.loop_pass("silent")(lambda *_: None)
    with pytest.raises(looppm.ContractError, match="silent returned None on loop %i"):
        looppm.run(silent, two_deep())


def test_each_preserved_set_is_the_callers_own():
    PreservedAnalyses.all().abandon(looppm.LoopProxy)
    PreservedAnalyses.loop_standard().abandon(looppm.LoopProxy)
    assert PreservedAnalyses.all().are_all_preserved
    assert PreservedAnalyses.loop_standard().is_preserved(looppm.LoopProxy)
