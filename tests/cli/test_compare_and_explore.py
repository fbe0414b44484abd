import pytest

import looppm
from support import tools
from support.commands import opt, run
from support.ordering import GUARDED, ROOT

PLUGIN = "from support.ordering import miscompile\n"


def test_compare_prints_the_report(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    outcome = run("compare", "-passes=licm", "--passes", "loop-rotate,licm", stdin=GUARDED)
    expected = looppm.teach.compare("licm", "loop-rotate,licm", looppm.llvm.parse(GUARDED))
    assert outcome == (0, f"{expected}\n", "")


def test_explore_prints_the_report_and_logs_its_progress():
    flags = ["--over", "licm,loop-rotate", "-over=dce", "-limit=2", "-seed=3", "-cost=size"]
    flags += ["-before=instsimplify", "-after=simplifycfg"]
    outcome = run("explore", *flags, stdin=GUARDED)
    settings = {"before": "instsimplify", "after": "simplifycfg", "limit": 2, "seed": 3}
    module = looppm.llvm.parse(GUARDED)
    expected = looppm.teach.explore("licm,loop-rotate,dce", module, cost="size", **settings)
    assert (outcome.status, outcome.stdout) == (0, f"{expected}\n")
    assert outcome.stderr.count("runs done\n") == 4
    assert run("explore", *flags, "-quiet", stdin=GUARDED).stderr == ""


def test_a_bare_cfg():
    outcome = run("explore", "-over=no-op-loop,loop-simplify", "-quiet", stdin="e -> a\na -> a\n")
    assert outcome.stdout.startswith("Tried 2 orders as 2 pipelines, and got 1 result.")


def test_c_without_mem2reg_gets_a_note():
    tools.find("clang-22")
    outcome = run("explore", ROOT / "examples/blur.c", "-over=dce", "-quiet")
    assert outcome.stderr.endswith("try -before=mem2reg\n")


def test_verify_behavior(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    flags = ["-verify-behavior", "-time-limit=60", "-load-pass-plugin", tmp_path / "plugin.py"]
    assert "define i32 @sum" in opt(*flags, "-passes=loop-rotate", stdin=GUARDED).stdout
    outcome = run("opt", *flags, "-passes=miscompile", stdin=GUARDED)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert "changed after pass miscompile on loop %test in function sum" in outcome.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("compare -p=dce", 2, "two pipelines are needed, not 1"),
        ("compare -p=dce -p=lcim", 1, "did you mean 'licm'"),
        ("compare -p=dce -p=licm -function=sun", 1, "did you mean 'sum'"),
        ("explore", 2, "name the passes"),
        ("explore -over=dce,", 1, "a name is missing"),
        ("explore -over=dce -limit=0", 2, "1 or more"),
        ("explore -over=dce -cost=speed", 2, "weighted"),
        ("opt -verify-behavior -time-limit=nan", 2, "not a time limit"),
    ],
)
def test_slips(arguments, status, message):
    outcome = run(*arguments.split(), stdin=GUARDED)
    assert (outcome.status, outcome.stdout) == (status, "")
    assert message in outcome.stderr
