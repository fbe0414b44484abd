import pytest

pytest.importorskip("bitwuzla")

from looppm.checks import Judgment, Verdict, check_refinement, replay
from looppm.checks.refinement.inputs import Versions
from looppm.checks.refinement.solver.proving import improved
from looppm.cli import main
from looppm.interpreter.program import Program
from support.refinement_pairs import RIGHT, WRONG, function, loop, modules, texts

_RARE = "%m = mul i32 %x, %x; %rare = icmp eq i32 %m, 1540483473"
_SHORT = {"first": "%m = and i32 %n, 7", "test": "ult i32 %i, %m"}
_X = "i32 noundef %x"

FOUND = {
    "one value": function(_X, f"{_RARE}; ret i1 «false¦%rare»", "i1"),
    "one value in memory": function(
        "ptr %p",
        f"%x = load i32, ptr %p, !noundef !{{}}; {_RARE}; "
        "%z = zext i1 %rare to i32; store i32 «0¦%z», ptr @g; ret i32 0",
    ),
    "one value in a late iteration": loop(
        f"{_RARE}; %d = icmp eq i32 %i, 6; %e = and i1 %rare, %d; %z = zext i1 %e to i32",
        term="«0¦%z»",
    ).replace("i32 %x", _X, 1),
    "one value and an overlap": function(
        f"ptr %p, ptr %q, {_X}",
        f"%old = load i8, ptr %q; store i8 7, ptr %p; %new = load i8, ptr %q; {_RARE}; "
        "%r = select i1 %rare, i8 «%new¦%old», i8 0; ret i8 %r",
        "i8",
    ),
    "one value and a small object": function(
        f"ptr %p, {_X}",
        f"%v = load i8, ptr %p; {_RARE}; %a = getelementptr i8, ptr %p, i1 %rare; "
        "«¦%w = load i8, ptr %a»; ret i32 0",
    ),
    "a function that is rarely defined": function(
        _X, f"{_RARE}; call void @llvm.assume(i1 %rare); ret i32 «0¦1»"
    ),
    "a rare endless loop": function(
        _X, f"{_RARE}; br label %l; l: br i1 «false¦%rare», label %l, label %e; e: ret i32 0"
    ),
}
PROVED = {
    "a shift": function("i32 %x", "%r = «mul nsw i32 %x, 4¦shl i32 %x, 2»; ret i32 %r"),
    "a short loop": loop(term="1", result="«%s¦%m»", **_SHORT),
    "a loop of constant length": loop(term="2", test="ult i32 %i, 100", result="«%s¦200»"),
    "a new freeze": function("i32 %x", "%f = freeze i32 %x; ret i32 «%x¦%f»"),
    "a freeze that stays": function(
        "i32 %x", "%f = freeze i32 %x; %r = «sub i32 %f, 1¦add i32 %f, -1»; ret i32 %r"
    ),
    "a forwarded store": function(
        "ptr %p, i32 %x", "store i32 %x, ptr %p; «%v = load i32, ptr %p¦»; ret i32 «%v¦%x»"
    ),
    "a promoted slot": function(
        "i32 %x", "«%s = alloca i32; store i32 %x, ptr %s; %v = load i32, ptr %s¦»; ret i32 «%v¦%x»"
    ),
    "a safe load": function(
        "ptr dereferenceable(4) align 4 %p", "«¦%v = load i32, ptr %p»; ret i32 0"
    ),
    "a switch": function(
        "i32 %x",
        "«switch i32 %x, label %b [ i32 3, label %a i32 4, label %a ]"
        "¦%d = sub i32 %x, 3; %c = icmp ult i32 %d, 2; br i1 %c, label %a, label %b»; "
        "a: ret i32 1; b: ret i32 2",
    ),
}
UNPROVED = {
    "may run longer": loop(term="«%i¦%t»", body="%t = and i32 %i, 16777215"),
    "no model of calls": function(
        "i32 %x", "«¦%y = add i32 %x, 1»; call void @effect(i32 0); ret i32 0"
    ),
    "no model of undef": function(
        "i1 %c", "%r = select i1 %c, i32 «undef¦poison», i32 0; ret i32 %r"
    ),
    "no model of noalias": function(
        "ptr «¦noalias» %p, ptr %q", "store i8 0, ptr %p; store i8 0, ptr %q; ret i32 0"
    ),
    "no model of !invariant.load": function(
        "ptr %p", "%v = load i32, ptr %p«¦, !invariant.load !{}»; ret i32 %v"
    ),
    "no model of signext": function("i8 «¦signext» %x", "ret i32 0"),
    "no model of load volatile": function("ptr %p", "«%v = load volatile i32, ptr %p¦»; ret i32 0"),
    "no model of speculatable": function(
        "i32 %x", "%r = udiv i32 1, %x; ret i32 %r", attributes="«¦speculatable»"
    ),
    "no model of the type float": function("float «¦noundef» %x", "ret i32 0"),
}


def solved(pair, effort=1):
    """The verdict of the solver alone."""
    before, after = modules(pair)
    versions = Versions(Program(before), Program(after), "f")
    sampled = Judgment("f", Verdict.NO_DIFFERENCE_FOUND)
    return improved(sampled, before.functions["f"], after.functions["f"], versions, effort)


@pytest.mark.parametrize("name", FOUND)
def test_it_finds_what_sampling_misses(name):
    before, after = modules(FOUND[name])
    assert not check_refinement(before, after).failures
    (failure,) = check_refinement(before, after, prove=True).failures
    assert replay(before, after, failure.to_json()).verdict is failure.verdict


@pytest.mark.parametrize("name", PROVED)
def test_it_proves(name):
    assert check_refinement(*modules(PROVED[name]), prove=True).judgments[0].verdict == "proved"


@pytest.mark.parametrize("reason", UNPROVED)
def test_it_says_why_it_has_no_proof(reason):
    judgment = solved(UNPROVED[reason])
    assert judgment.verdict is Verdict.NO_DIFFERENCE_FOUND
    assert reason in judgment.reason


def test_it_never_proves_a_wrong_pair():
    assert [
        name for name, pair in WRONG.items() if solved(pair, 0.1).verdict is Verdict.PROVED
    ] == []


def test_it_never_accuses_a_right_pair():
    assert [name for name, pair in RIGHT.items() if solved(pair, 0.1).counterexample] == []


def test_what_is_always_undefined_is_not_called_proved():
    pair = function("i32 %x", "%r = udiv i32 «%x¦1», 0; ret i32 %r")
    assert check_refinement(*modules(pair), prove=True).judgments[0].verdict == "not-checked"


def test_an_internal_function_may_be_fitted_to_its_callers():
    pair = FOUND["one value"].replace("define", "define internal")
    pair += "define i1 @caller() { %r = call i1 @f(i32 3) ret i1 %r }"
    judgment = check_refinement(*modules(pair), prove=True).judgments[0]
    assert (judgment.verdict, "internal" in judgment.reason) == ("no-difference-found", True)


def test_the_command_says_whether_it_used_the_solver(tmp_path, capsys):
    paths = [tmp_path / "before.ll", tmp_path / "after.ll"]
    for path, text in zip(paths, texts(PROVED["a shift"]), strict=True):
        path.write_text(text)
    main(["refines", *map(str, paths)])
    assert "1 proved, 0 not checked\n  the solver was used\n" in capsys.readouterr().out
    main(["refines", "-no-solver", *map(str, paths)])
    assert "found, 0 not checked\n  the solver was not used\n" in capsys.readouterr().out
