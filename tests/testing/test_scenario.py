"""Scenarios give LLVM's traces. `scripts/oracle/generate.py` recorded those in data/."""

import copy
import json
from pathlib import Path

import pytest

from looppm import InputError
from looppm.testing import run_scenario
from looppm.testing.scenario_file import replay

RECORDED = [
    json.loads(line)
    for name in ("seed-scenarios.jsonl", "random-scenarios.jsonl")
    for line in (Path(__file__).parent / "data" / name).read_text().splitlines()
]

ONE_LOOP = {
    "functions": [{"name": "f", "blocks": [["entry", "a"], ["a", "a", "end"], ["end"]]}],
    "analyses": [{"name": "FA", "level": "function"}, {"name": "LA", "level": "loop"}],
    "passes": [{"name": "L", "level": "loop"}, {"name": "N", "level": "loop-nest"}],
    "pipeline": "function(loop(L,N))",
}
TRACE = {"trace": ["run L a", "run N a", "end"]}


def doing(*actions, visit="L a 1"):
    return {"script": {visit: {"do": list(actions)}}}


def with_blocks(*blocks):
    return {"functions": [{"name": "f", "blocks": [block.split() for block in blocks]}]}


@pytest.mark.parametrize("scenario", RECORDED, ids=lambda scenario: scenario["name"])
def test_the_trace_is_the_one_llvm_gave(scenario):
    without_trace = {key: value for key, value in scenario.items() if key != "trace"}
    assert run_scenario(without_trace) == scenario["trace"]


def test_replaying_leaves_the_scenario_as_it_was():
    scenario = ONE_LOOP | doing(["add_children", ["b", "c"]])
    before = copy.deepcopy(scenario)
    assert run_scenario(scenario) == run_scenario(scenario)
    assert scenario == before


def test_a_module_may_have_no_functions():
    assert run_scenario({"functions": [], "pipeline": "invalidate<all>"}) == ["end"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pipeline": 3}, "pipeline: expected a string, found a number"),
        ({"pipeline": "function(loop(K))"}, "pipeline: unknown loop pass 'K'"),
        ({"pipeline": "function(dce)"}, "pipeline: dce needs instructions"),
        ({"scirpt": {}}, "found \"scirpt\"; did you mean 'script'?"),
        ({"functions": [{"name": "f"}]}, 'functions[0]: the field "blocks" is missing'),
        ({"functions": [{"name": "f g", "blocks": []}]}, "name: expected a name without spaces"),
        (with_blocks("entry ned", "end"), "functions[0].blocks[0][1]: expected a block of this"),
        (with_blocks("entry end end", "end"), "end is a successor of entry twice"),
        (with_blocks("entry", "entry"), "two blocks are called entry"),
        (with_blocks("entry entry"), "nothing may branch to the entry"),
        (with_blocks("entry a end", "a a end", "end"), "loop a is not in canonical form"),
        (with_blocks("entry f", "f f"), "two units are called f"),
        ({"analyses": [{"name": "cfg", "level": "loop"}]}, "cfg has a meaning already"),
        ({"analyses": [{"name": "A", "level": "loop", "deps": ["A"]}]}, "listed earlier"),
        ({"analyses": [{"name": f"A{n}", "level": "loop"} for n in range(99)]}, "at most 50"),
        ({"passes": [{"name": "L", "level": "lop"}]}, "passes[0].level: expected a level"),
        ({"passes": [{"name": "L", "level": "loop", "requierd": True}]}, "mean 'required'?"),
        ({"script": {"L a": {}}}, 'script["L a"]: expected a key of the form "PASS UNIT N"'),
        ({"script": {"K a 1": {}}}, 'expected a listed pass, found "K"; write one of L, N'),
        ({"script": {"L a 1": {"preserve": ["LA", "all"]}}}, "preserve[1]: expected a set or"),
        ({"answers": {"LA a 1": "yes"}}, "write one of keep, drop"),
        (doing(["get"]), 'write ["get", ANALYSIS]'),
        (doing(["get", "FA"]), 'do[0][1]: expected a loop analysis, found "FA"'),
        (doing(["get", "LA", "end"]), "do[0]: end is not a loop within a"),
        (doing(["revisit", "a"]), "revisit does not take this many arguments"),
        (doing(["add_children", "b"], visit="N a 1"), "an action of a loop-nest pass"),
        (doing(["add_siblings", "a"]), "two units are called a"),
        (doing(["add_siblings", "end"]), "loop end needs a block end, which exists"),
        (doing(["delete"], ["revisit"]), "do[1]: a has been deleted"),
        (doing(["revisit"], ["delete"]), "do[1]: L marked a as deleted while it is on the work"),
    ],
)
def test_a_malformed_scenario_is_refused_with_its_field(change, message):
    with pytest.raises(InputError) as raised:
        run_scenario(ONE_LOOP | change)
    assert message in str(raised.value)


def test_a_pass_that_always_revisits_is_stopped():
    endless = {"name": "L", "level": "loop", "default": {"do": [["revisit"]]}}
    with pytest.raises(InputError, match=r"passes\[0\].default.do\[0\]: loop a was revisited"):
        run_scenario(ONE_LOOP | {"passes": [endless], "pipeline": "L"})


# Files


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\n\n  \n"])
def test_a_file_gives_one_trace_for_each_line(ending):
    text = "\ufeff" + (json.dumps(ONE_LOOP) + ending) * 2
    assert list(replay(text, "two.jsonl")) == [TRACE, TRACE]


def test_a_scenario_may_be_spread_over_lines():
    assert list(replay(json.dumps(ONE_LOOP, indent=2), "one.json")) == [TRACE]


def test_a_blank_file_has_no_scenarios():
    assert list(replay(" \n", "blank.jsonl")) == []


@pytest.mark.parametrize(
    ("third_line", "message"),
    [
        ('{"functions": 1}', "bad.jsonl:3: functions: expected a list, found a number"),
        ("[]", "bad.jsonl:3: scenario: expected an object, found an empty list"),
        ("9" * 5000, "bad.jsonl:3: scenario: expected an object, found a number"),
        ("{functions}", "bad.jsonl:3:2: Expecting property name"),
        ("[" * 100_000, "bad.jsonl:3:1: this scenario is nested too deeply"),
    ],
    ids=["field", "not an object", "long number", "not JSON", "deep"],
)
def test_an_error_names_its_line_and_comes_after_the_earlier_traces(third_line, message):
    traces = replay(f"{json.dumps(ONE_LOOP)}\r\n\r\n{third_line}\r\n", "bad.jsonl")
    assert next(traces) == TRACE
    with pytest.raises(InputError) as raised:
        next(traces)
    assert str(raised.value).startswith(message)


# Fuzzing
