"""Wrong transformations are found, right ones pass, and what is left open is said."""

import json

import pytest

import looppm
from looppm import ir
from looppm.checks import RefinementError, Verdict, VerifyRefinement, check_refinement, replay
from support import commands
from support.refinement_pairs import RIGHT, WRONG, function, loop, modules, texts

HOISTED_DIVISION = WRONG["a division by -1, speculated"]


def judge(pair):
    return check_refinement(*modules(pair)).judgments[0]


@pytest.mark.parametrize("pair", WRONG.values(), ids=WRONG)
def test_a_wrong_pair_is_found_and_replayed(pair):
    before, after = modules(pair)
    (failure,) = check_refinement(before, after).failures
    saved = json.loads(json.dumps(failure.to_json()))
    assert str(replay(before, after, saved)) == str(failure)
    assert replay(before, before, saved).counterexample is None


@pytest.mark.parametrize("pair", RIGHT.values(), ids=RIGHT)
def test_a_right_pair_passes(pair):
    assert judge(pair).verdict in (Verdict.NO_DIFFERENCE_FOUND, Verdict.PROVED)


def test_a_counterexample_says_where_the_poison_was_born():
    example = judge(WRONG["a false exact"]).counterexample
    assert example.after == "returns poison"
    assert ("poison from", "%t = lshr exact i32 %i, 1") in example.places


def test_a_loop_that_runs_on_may_not_end():
    pair = loop(test="«slt¦ne» i32 %i, 7", step=2)
    assert judge(pair).verdict is Verdict.MAY_NOT_END


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("%v = call i64 @llvm.readcyclecounter(); ret i32 «0¦1»", "llvm.readcyclecounter"),
        ("%v = udiv i32 1, 0; ret i32 «0¦1»", "undefined behavior on every input"),
        ("%v = freeze i32 poison; ret i32 «%v¦42»", "may be due to undef, freeze"),
    ],
)
def test_the_summary_says_why_a_function_was_not_checked(code, reason):
    summary = check_refinement(*modules(function("", code))).summary()
    assert "1 not checked" in summary
    assert reason in summary


@pytest.mark.parametrize(
    ("declared", "old", "new"),
    [
        ("", "call i64 @strspn(ptr @word, ptr @word)", "add i64 2, 0"),
        ("i64 @toupper(i32)", "call i64 @toupper(i32 97)", "add i64 65, 0"),
        ("i32 @strcmp(ptr, ptr)", "call i32 @strcmp(ptr @word, ptr @z)", "add i32 -1, 0"),
        (
            "ptr @memchr(ptr, i32, i64)",
            "call ptr @strchr(ptr @word, i32 %x)",
            "call ptr @memchr(ptr @word, i32 %x, i64 3)",
        ),
        (
            "i32 @fputs(ptr, ptr)",
            "call i32 (ptr, ptr, ...) @fprintf(ptr %p, ptr @word)",
            "call i32 @fputs(ptr @word, ptr %p)",
        ),
    ],
)
def test_a_fold_that_the_interpreter_cannot_follow_is_no_alarm(declared, old, new):
    type = old.split()[1]
    result = "0" if "fputs" in new else "%v"
    pair = function("ptr %p, i32 %x", f"%v = «{old}¦{new}»; ret {type} {result}", type)
    pair += '\n@z = constant [2 x i8] c"z\\00"\n' + (declared and f"declare {declared}")
    assert judge(pair).counterexample is None


def test_a_fold_without_a_model_is_named():
    pair = function(
        "", "%v = «call i64 @strspn(ptr @word, ptr @word)¦add i64 2, 0»; ret i64 %v", "i64"
    )
    judgment = judge(pair)
    assert judgment.verdict is Verdict.NOT_CHECKED
    assert "a folded call of @strspn" in judgment.reason


def test_the_summary_names_changed_blocks_that_no_run_reached():
    never = (
        "%c = icmp sgt i32 %i, %n; br i1 %c, label %odd, label %latch; odd: %t = add i32 «1¦2», 0"
    )
    assert judge(loop(never)).unreached == ("%odd",)
    assert "no run reached, in @f: %odd" in check_refinement(*modules(loop(never))).summary()


def test_an_internal_function_may_be_fitted_to_its_callers():
    pair = """
        define internal i32 @inner(i32 %x) { ret i32 «%x¦5» }
        define i32 @outer() { %r = call i32 @inner(i32 ARGUMENT)  ret i32 %r }"""
    assert not check_refinement(*modules(pair.replace("ARGUMENT", "5"))).failures
    assert check_refinement(*modules(pair.replace("ARGUMENT", "6"))).failures


# During a run


@looppm.loop_pass("add-nsw")
def add_nsw(loop, analyses, results, updater):
    for block in loop.blocks:
        for instruction in block:
            if instruction.opcode == "mul":
                instruction.flags |= {"nsw"}
    return looppm.PreservedAnalyses.all()


CALLS = """
    define internal i32 @twice(i32 %x) { %r = add i32 %x, %x  ret i32 %r }
    define i32 @f(i32 %x) { %r = call i32 @twice(i32 %x)  ret i32 %r }"""


def run(pipeline, text, *passes):
    listener = VerifyRefinement(quiet=True)
    looppm.run(pipeline, modules(text)[0], passes=passes, listeners=[listener])
    return listener.report


def test_the_pass_and_the_loop_are_named():
    with pytest.raises(
        RefinementError, match="wrong after pass add-nsw on loop %head in function f"
    ):
        run("loop(add-nsw),default", loop("%t = mul i32 %i, %x", term="%t"), add_nsw)


def test_built_in_passes_are_judged_together_and_then_one_by_one(mocker):
    text = loop("%t = mul i32 %i, %x", term="%t")
    (judgment,) = run("loop(loop-rotate),simplifycfg", text).judgments
    assert judgment.moment == "after 3 passes"  # One is lcssa.
    mocker.patch("looppm.checks.refinement.listener._is_built_in", return_value=True)
    with pytest.raises(RefinementError, match="after pass add-nsw"):
        run("loop(loop-rotate,add-nsw),simplifycfg", text, add_nsw)


def test_passes_that_cross_calls_are_judged():
    report = run("cgscc(function-attrs,inline),globaldce", CALLS)
    judged = {(e.function, e.moment.split()[2][:6]) for e in report.judgments if not e.reason}
    assert {("twice", "functi"), ("f", "inline")} <= judged
    assert "@twice: it was removed" in report.summary()


def test_a_module_pass_of_the_users_is_judged():
    @looppm.module_pass("forget-calls")
    def forget_calls(module, analyses):
        call = next(module.functions["f"].instructions())
        call.replace_with(ir.IntegerConstant(call.type, 0))
        return looppm.PreservedAnalyses.none()

    with pytest.raises(RefinementError, match="@f: wrong after pass forget-calls"):
        run("forget-calls", CALLS, forget_calls)


# The commands


def bril(opcode):
    code = [
        {"op": opcode, "dest": "r", "type": "int", "args": ["n", "n"]},
        {"op": "const", "dest": "unused", "type": "int", "value": 1},
        {"op": "add", "dest": "dead", "type": "int", "args": ["n", "unused"]},
        {"op": "print", "args": ["r"]},
    ]
    main = {"name": "main", "args": [{"name": "n", "type": "int"}], "instrs": code}
    return json.dumps({"functions": [main]})


@pytest.fixture
def write(tmp_path):
    def write(*contents):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, text in zip(paths, contents, strict=True):
            path.write_text(text, encoding="utf-8")
        return paths

    return write


def test_refines_writes_json_that_it_can_replay(write):
    before, after = write(*texts(HOISTED_DIVISION))
    status, rows, summary = commands.run("refines", "-json", before, after)
    assert (status, json.loads(rows)["function"], json.loads(rows)["verdict"]) == (1, "f", "wrong")
    assert "1 wrong, 0 not checked" in summary
    status, text, _ = commands.run("refines", "-replay=-", before, after, stdin=rows)
    assert (status, "a division that overflows" in text) == (1, True)
    assert commands.run("refines", "-replay=-", before, before, stdin=rows).status == 0
    indented = "\n".join(json.dumps(json.loads(row), indent=2) for row in rows.splitlines())
    assert commands.run("refines", "-replay=-", before, after, stdin=indented).stdout == text
    status, text, _ = commands.run("refines", before, before)
    assert (status, "nothing was checked" in text) == (0, True)


def test_bril_is_checked(write):
    status, text, _ = commands.run("refines", *write(bril("add"), bril("mul")))
    assert (status, "print" in text) == (1, True)
    summary = commands.opt("-passes=dce", "-verify-refinement", stdin=bril("add")).stderr
    assert summary.startswith("looppm: refinement: 1 ")
    assert "0 not checked" in summary


@pytest.mark.parametrize(
    ("flags", "second", "message"),
    [
        ([], bril("add"), "different IRs"),
        ([], "a -> b", "no instructions to run"),
        (["-function=g"], None, "defines no function @g"),
        (["-replay=-"], None, "no counterexample to replay"),
    ],
)
def test_bad_input_is_refused(write, flags, second, message):
    before, after = texts(HOISTED_DIVISION)
    status, _, errors = commands.run("refines", *flags, *write(before, second or after))
    assert (status, message in errors) == (1, True)


@pytest.mark.parametrize(
    "damage",
    [
        {"arguments": [1]},
        {"arguments": ["x", [1], None, 2.5, {}]},
        {"objects": [3]},
        {"step_limit": "many"},
        {"memory": {"arg3": 1}},
        {"colour": 1},
    ],
)
def test_a_damaged_counterexample_is_refused(damage):
    saved = judge(HOISTED_DIVISION).to_json()
    saved["input"] |= damage
    with pytest.raises(looppm.InputError, match="counterexample"):
        replay(*modules(HOISTED_DIVISION), saved)
