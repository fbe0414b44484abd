"""Mock handles, their expectations, and the fixture."""

import subprocess
import sys
from unittest.mock import Mock

import pytest

import looppm
from looppm import PreservedAnalyses
from looppm.testing import nest


def test_losing_everything_costs_that_loop_only(mocks):
    graph = looppm.testing.nest(["outer", "inner"])
    analysis = mocks.loop_analysis("LA")
    handle = mocks.loop_pass("L", default=analysis.fetch)
    mocks.expect_in_order(
        handle.runs("inner"),
        analysis.runs("inner"),
        handle.runs("inner", times=2),
        handle.runs("outer"),
        analysis.runs("outer"),
        handle.runs("outer", does=lambda *_: PreservedAnalyses.none()),
        handle.runs("outer"),
        analysis.runs("outer"),
    )
    looppm.run("loop(L,L,L)", graph, passes=[handle])


def test_there_are_handles_for_every_level(mocks):
    analyses = [mocks.module_analysis("MA"), mocks.function_analysis("FA")]
    analyses += [mocks.loop_analysis("LA"), mocks.loop_analysis("NA")]
    makers = [mocks.module_pass, mocks.function_pass, mocks.loop_pass, mocks.loop_nest_pass]
    for make, analysis, unit in zip(makers, analyses, ["module", "f", "a", "a"], strict=True):
        handle = make(analysis.name[0], default=analysis.fetch)
        mocks.expect_in_order(handle.runs(unit), analysis.runs(unit))
    mocks.run("M,function(F,loop(L,N))", nest("a"))


def test_a_required_handle_runs_despite_optnone(mocks):
    graph = nest("a")
    graph.graph["optnone"] = True
    optional, required = mocks.loop_pass("optional"), mocks.loop_pass("required", required=True)
    mocks.expect_in_order(optional.runs(times=0), required.runs("a"))
    mocks.run("optional,required", graph)


# The methods are mocks


def test_run_records_its_calls(mocks, mocker):
    graph, handle = nest(), mocks.function_pass("F")
    mocks.run("F", graph)
    assert isinstance(handle.run, Mock)
    handle.run.assert_called_once_with(graph, mocker.ANY)
    with pytest.raises(AttributeError):
        _ = handle.run.call_cuont


def test_a_script_beats_side_effect_which_beats_return_value_and_default(mocks, mocker):
    results = []
    analysis = mocks.loop_analysis("LA", default=lambda *_: "default")

    def read(loop, analyses, *_):
        results.append(analyses.get_result(analysis, loop))
        return PreservedAnalyses.all()

    mocks.loop_pass("read", default=read)
    mocks.expect_in_order(analysis.runs(), analysis.runs(returns="script"), analysis.runs(times=2))
    mocks.run("read", nest("a"))
    analysis.run.side_effect = ["side effect", mocker.DEFAULT]
    analysis.run.return_value = "return value"
    mocks.run("read", nest("a", "b", "c"))
    assert results == ["default", "script", "side effect", "return value"]
    assert analysis.run.call_count == 4


def test_a_script_that_calls_its_own_handle_is_not_repeated(mocks):
    analysis = mocks.loop_analysis("LA")
    handle = mocks.loop_nest_pass("N", default=analysis.fetch)
    mocks.expect_in_order(
        analysis.runs("outer", does=lambda loop, *rest: analysis.fetch(loop.children[0], *rest)),
        analysis.runs("inner"),
    )
    looppm.run(handle, nest(["outer", "inner"]))


def test_a_plain_mock_works_under_the_decorator(mocker):
    """Every attribute of a mock is truthy, yet it is neither required nor a loop-nest pass."""
    mock = mocker.Mock(return_value=PreservedAnalyses.all())
    graphs = {"f": nest(["outer", "inner"]), "lazy": nest("skipped")}
    graphs["lazy"].graph["optnone"] = True
    looppm.run("loop(name)", graphs, passes=[looppm.loop_pass("name")(mock)])
    assert [call.args[0].name for call in mock.call_args_list] == ["inner", "outer"]


def test_a_plain_mock_works_as_an_analysis(mocker):
    mock = mocker.Mock(return_value=7)
    analysis = looppm.loop_analysis("size")(mock)
    looppm.run("loop(require<size>,require<size>)", nest("a"), analyses=[analysis])
    mock.assert_called_once()


# Invalidation


@pytest.fixture
def dependent(mocks):
    """An analysis that fetches another, which the pipeline `LOSE_BASE` then drops."""
    return mocks.module_analysis("A", default=mocks.module_analysis("base").fetch)


LOSE_BASE = "require<A>,invalidate<base>,require<A>"


def test_dependencies_are_recorded_while_invalidate_is_not_scripted(mocks, dependent):
    mocks.expect_in_order(dependent.runs(), dependent.is_asked("module"), dependent.runs())
    mocks.run(LOSE_BASE, nest())


@pytest.mark.parametrize("way", ["return_value", "side_effect", "expectation"])
def test_a_scripted_invalidate_has_the_last_word(mocks, dependent, way):
    if way == "expectation":
        mocks.expect_in_order(dependent.is_asked(returns=False))
    else:
        setattr(dependent.invalidate, way, False if way == "return_value" else lambda *_: False)
    mocks.run(LOSE_BASE, nest())
    dependent.run.assert_called_once()


# Failures


def failure_of(mocks):
    with pytest.raises(AssertionError) as raised:
        mocks.verify()
    return str(raised.value).splitlines()


def test_a_failure_shows_both_sides_and_marks_the_first_difference(mocks):
    handle = mocks.loop_pass("L")
    mocks.expect_in_order(handle.runs("first"), handle.runs("outer"))
    mocks.run("L", nest("first", ["outer", "inner"]))
    assert failure_of(mocks) == [
        "call 2 is not as expected",
        "       expected          actual",
        "    1  L runs on first   L runs on first",
        ">   2  L runs on outer   L runs on inner   <- first difference",
        "    3  (nothing)         L runs on outer",
    ]


def test_a_missing_call_fails(mocks):
    mocks.expect_in_order(mocks.loop_pass("L").runs("a"))
    assert failure_of(mocks)[-1] == ">   1  L runs on a   (nothing)   <- first difference"


def test_an_unwanted_call_fails(mocks):
    mocks.expect_in_order(mocks.loop_pass("L").runs(times=0))
    mocks.run("L", nest("a"))
    assert failure_of(mocks)[-1] == ">   1  (nothing)   L runs on a   <- first difference"


def test_a_long_failure_is_cut_around_the_difference(mocks):
    handle = mocks.loop_pass("L")
    mocks.expect_in_order(handle.runs("a", times=50), handle.runs("b", times=50))
    mocks.run("loop(repeat<100>(L))", nest("a"))
    lines = failure_of(mocks)
    assert (lines[2].strip(), lines[-1].strip()) == ("... 40 more", "... 30 more")


def test_scripts_stop_after_the_first_difference(mocks, mocker):
    handle, script = mocks.loop_pass("L"), mocker.Mock()
    mocks.expect_in_order(handle.runs("wrong"), handle.runs("b", does=script))
    mocks.run("L", nest("a", "b"))
    assert failure_of(mocks)[0] == "call 1 is not as expected"
    script.assert_not_called()


def test_misuse_is_refused_at_once(mocks):
    handle = mocks.loop_pass("L")
    with pytest.raises(TypeError, match="is not an expectation"):
        mocks.expect_in_order(handle)
    with pytest.raises(TypeError, match="write returns="):
        handle.runs("a", does=PreservedAnalyses.none())
    with pytest.raises(TypeError, match="name the unit with a string"):
        handle.runs(2)
    with pytest.raises(ValueError, match="cannot be -1"):
        handle.runs("a", times=-1)


# The plugin


def test_the_fixture_needs_no_import_and_verifies_at_teardown(tmp_path):
    test = "def test_it(mocks):\n    mocks.expect_in_order(mocks.loop_pass('L').runs('a'))\n"
    (tmp_path / "test_it.py").write_text(test)
    command = [sys.executable, "-m", "pytest", "-q"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 1
    assert "L runs on a   (nothing)   <- first difference" in process.stdout


def test_importing_the_kit_loads_nothing_heavy():
    program = "import sys; from looppm.testing import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "looppm.testing.mocks" in loaded
    assert not {"pytest", "networkx", "unittest.mock", "looppm.llvm"}.intersection(loaded)
