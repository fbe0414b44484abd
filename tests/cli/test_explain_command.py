import json
import re
import shlex
from pathlib import Path

import pytest

from support import tools
from support.commands import NEST, run

ROOT = Path(__file__).parent.parent.parent
SCENARIO = {
    "functions": [{"name": "f", "blocks": [["entry", "a"], ["a", "a", "end"], ["end"]]}],
    "passes": [{"name": "L", "level": "loop"}],
    "pipeline": "loop(L)",
    "script": {"L a 1": {"do": [["revisit"]]}},
}
GRAPH = "digraph { start -> a -> a -> end }"
QUOTED = re.compile(r"looppm explain (.*)\n```\n\n```text\n((?s:.*?))```")
CRASH = """
import looppm

@looppm.loop_pass("crash")
def crash(loop, analyses, standard, updater):
    raise ValueError("out of ideas")
"""


def explain(*arguments, stdin=""):
    outcome = run("explain", *arguments, stdin=stdin)
    assert (outcome.status, outcome.stderr) == (0, "")
    return outcome.stdout


def test_loops_from_c_have_their_lines():
    tools.find("clang-22")
    text = explain(ROOT / "examples/blur.c", "-passes=mem2reg,loop(loop-rotate,licm)", "-v")
    assert "queued for.cond5 (line 8), for.cond1 (line 6), for.cond (line 5):" in text
    assert "!dbg" not in text


def test_a_header_is_compiled_as_c(tmp_path):
    tools.find("clang-22")
    (tmp_path / "one.h").write_text("#ifdef BODY\nvoid f(int n) { while (n) n--; }\n#endif\n")
    text = explain(tmp_path / "one.h", "-cflags=-DBODY")
    assert text.startswith("one.h: default\n")
    assert "visit while.cond (line 2)" in text


def test_a_bare_cfg_shows_its_worklist_unasked():
    text = explain(stdin=GRAPH)
    assert text.startswith("<stdin>: loop(no-op-loop)\n")
    assert "visit a, because it is the only loop\n" in text


def test_the_passes_that_a_host_cannot_run_are_named():
    text = explain("-passes=default", "-verbose", stdin=GRAPH)
    assert "mem2reg: declined, because the host lacks the SSA core; write a bridge" in text
    assert "licm: declined, because the host lacks instructions" in text


def test_a_scenario_is_picked_by_number_and_may_get_another_pipeline():
    two = json.dumps({**SCENARIO, "script": {}}) + "\n" + json.dumps(SCENARIO)
    assert "revisit" not in explain(stdin=two)
    assert "visit a, because a pass asked to revisit it" in explain("-scenario=2", stdin=two)
    assert "L, L: no change" in explain("-passes=loop(L,L)", stdin=two)


def test_a_saved_record_tells_the_same_and_gives_the_same_page(tmp_path):
    for name in ("run.json", "direct.html"):
        assert explain("-passes=licm", "-o", tmp_path / name, stdin=NEST) == ""
    for view in ([], ["-loop=inner", "-verbose"], ["-pass=licm", "-function=nest"]):
        assert explain(tmp_path / "run.json", *view) == explain("-passes=licm", *view, stdin=NEST)
    explain(tmp_path / "run.json", "-o", tmp_path / "later.html")
    assert (tmp_path / "later.html").read_bytes() == (tmp_path / "direct.html").read_bytes()


def test_a_record_that_is_too_large_to_read_is_not_called_damaged(monkeypatch):
    monkeypatch.setattr("looppm.files.SIZE_LIMIT", 100)
    assert "looppm.teach.load" in run("explain", ROOT / "tests/teach/data/version-1.json").stderr


@pytest.mark.parametrize("page", ["README.md", "docs/explain.md"])
def test_the_manual_quotes_what_the_command_prints(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    [(arguments, output)] = QUOTED.findall((ROOT / page).read_text())
    assert explain(*shlex.split(arguments)) == output


def test_a_failing_run_is_told_or_saved_and_then_reported(tmp_path):
    (tmp_path / "crash.py").write_text(CRASH)
    flags = ["-passes=loop(licm,crash)", "-load-pass-plugin", tmp_path / "crash.py"]
    outcome = run("explain", *flags, stdin=NEST)
    assert outcome.status == 1
    assert "crash: the run ended here" in outcome.stdout
    assert 'crash.py", line 6' in outcome.stderr
    assert run("explain", *flags, "-o", tmp_path / "run.json", stdin=NEST).status == 1
    assert explain(tmp_path / "run.json") == outcome.stdout


@pytest.mark.parametrize(
    ("flags", "stdin", "status", "complaint"),
    [
        (["-passes=lcim"], NEST, 1, "did you mean 'licm'"),
        (["-passes=licm", "-loop=iner"], NEST, 1, "did you mean 'inner'"),
        (["-o", "run.txt"], NEST, 1, "end the name in .json"),
        (["-o", "run.json", "-loop=inner"], NEST, 2, "-o saves the whole run"),
        (["-scenario=1"], NEST, 2, "holds no scenarios"),
        (["-scenario=2"], json.dumps(SCENARIO), 1, "there is no scenario 2; it has 1"),
        ([], '{"pipeline": "x"}', 1, "<stdin>:1: "),
        ([], '{"format": "looppm-run", "vers', 1, "not a whole record"),
        (["-passes=licm"], '{"format": "looppm-run"}', 2, "leave out -passes"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named(flags, stdin, status, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = run("explain", *flags, stdin=stdin)
    assert (outcome.status, outcome.stdout) == (status, "")
    assert complaint in outcome.stderr
