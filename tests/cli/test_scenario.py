"""`looppm scenario` prints one line for each scenario."""

import json

import pytest

from support.commands import run

SCENARIO = {
    "functions": [{"name": "f", "blocks": [["entry", "a"], ["a", "a", "end"], ["end"]]}],
    "passes": [{"name": "L", "level": "loop"}],
    "pipeline": "function(loop(L))",
}
TWO = f"{json.dumps(SCENARIO)}\n" * 2


def test_scenarios_come_from_a_file_or_standard_input(tmp_path):
    (tmp_path / "two.jsonl").write_text(TWO)
    outcome = run("scenario", tmp_path / "two.jsonl")
    assert outcome == (0, '{"trace": ["run L a", "end"]}\n' * 2, "")
    assert run("scenario", "-", stdin=TWO) == outcome


def test_a_missing_file_is_bad_input(tmp_path):
    status, stdout, stderr = run("scenario", tmp_path / "absent.jsonl")
    assert (status, stdout) == (1, "")
    assert "absent.jsonl: cannot read it" in stderr


def test_a_bad_line_is_named():
    status, _, stderr = run("scenario", stdin=TWO + "{nonsense\n")
    assert status == 1
    assert stderr.startswith("looppm: error: <stdin>:3")


@pytest.mark.parametrize(
    ("text", "kind"), [("declare void @f()", "LLVM IR"), ('{"format": "looppm-run"}', "a saved")]
)
def test_another_kind_of_file_is_named(text, kind):
    assert f"<stdin>: this looks like {kind}" in run("scenario", stdin=text).stderr
