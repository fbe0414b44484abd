import networkx
import pytest

import looppm
from looppm import PreservedAnalyses
from looppm.teach import compare, explain
from support.commands import NEST
from support.ordering import GUARDED, TINY, interpreted, miscompile, shade
from support.tiny_editing import unswitch

LATE, EARLY = "loop(licm,loop-rotate)", "loop(loop-rotate,licm)"


def guarded(first=LATE, second=EARLY, **settings):
    return compare(first, second, looppm.llvm.parse(GUARDED), **settings)


def test_the_runs_part_at_a_decision_and_not_at_the_first_step():
    comparison = guarded()
    first, second = comparison.parting
    assert (first.pass_, first.loop, first.changed, second.changed) == ("licm", "test", False, True)
    [refusal], [deed] = first.remarks, second.remarks
    assert refusal.is_declined
    assert str(deed) == "%quotient = sdiv i32 %a, %d: hoisted out of the loop"
    assert (
        "The decisions (*) first part at licm on loop test in function sum.\n"
        f"  A, step {first.step}: no change\n"
        f"      {refusal}\n"
        f"  B, step {second.step}: changed the code\n"
        f"      {deed}\n"
        f"      earlier, in this run only: step {second.step - 1}, loop-rotate on test: rotated\n"
    ) in str(comparison)


def test_the_final_ir_and_costs_are_those_of_plain_runs():
    module = looppm.llvm.parse(GUARDED)
    untouched = str(module)
    comparison = compare(LATE, EARLY, module)
    assert str(module) == untouched
    for pipeline, result, told in zip(
        (LATE, EARLY), comparison.modules, comparison.explanations, strict=True
    ):
        plain = looppm.llvm.parse(GUARDED)
        looppm.run(pipeline, plain)
        assert str(result) == str(plain)
        assert str(told) == str(explain(pipeline, module))
    late, early = comparison.outcomes
    assert late.cost - early.cost == 3 * 4  # The division runs once instead of four times.
    text = str(comparison)
    for sign in "-+":
        assert f"\n{sign}     %quotient = sdiv i32 %a, %d\n" in text
    assert "function main is the same in both" in text
    assert "ret i32 0" in comparison.report(verbose=True)


def test_a_pass_that_only_one_runs_is_followed_by_what_it_caused():
    comparison = guarded("licm", EARLY)
    assert (comparison.parting.first, comparison.parting.second.pass_) == (None, "loop-rotate")
    assert "  A has no such step.\n" in str(comparison)
    assert "Of what both run, they first part at licm on loop test" in str(comparison)


@pytest.mark.parametrize("other", ["licm", "licm,licm", "loop(no-op-loop),loop(licm)"])
def test_steps_that_change_nothing_are_no_parting(other):
    comparison = compare("licm", other, looppm.llvm.parse(NEST))
    assert comparison.parting is None
    assert comparison.is_same_result
    assert "The final IR is the same:\n  function nest\n" in str(comparison)


def test_an_adaptors_own_pass_is_named_if_nothing_else_differs():
    comparison = guarded("no-op-function", "no-op-loop")
    assert comparison.parting.second.pass_ == "lcssa"


def test_one_loop_pipeline_against_two_adaptors():
    @looppm.loop_pass("mark")
    def mark(loop, analyses, standard, updater):
        loop.marks.add("seen")
        return PreservedAnalyses.all()

    @looppm.loop_pass("look")
    def look(loop, analyses, standard, updater):
        if any("seen" in child.marks for child in loop.children):
            analyses.remarks.applied(loop, "its child is done")
        return PreservedAnalyses.all()

    graph = networkx.DiGraph(["eo", "oi", "ii", "il", "lo", "lx"], entry="e")
    comparison = compare(
        "loop(look,mark)", "loop(look),loop(mark)", graph, passes=iter([mark, look])
    )
    assert comparison.parting.first.loop == "o"
    assert list(map(str, comparison.parting.first.remarks)) == ["its child is done"]
    assert len(graph) == 5


def test_the_example_compiler_with_its_own_cost():
    program = shade()
    early = looppm.LoopPassManager(looppm.passes.licm, unswitch)
    comparison = compare("loop(unswitch,licm)", early, program, cost=interpreted, **TINY)
    assert repr(program) == repr(shade())
    assert comparison.parting.first.pass_ == "unswitch"
    costs = [outcome.costs["interpreted"] for outcome in comparison.outcomes]
    assert costs == list(map(interpreted, comparison.modules))
    assert comparison.start.cost == interpreted(program) > costs[0] > costs[1]


def test_a_miscompiled_side_is_pointed_out():
    comparison = guarded("licm", "miscompile", passes=[miscompile], cost="executed")
    assert [outcome.changes_behavior for outcome in comparison.outcomes] == [False, True]
    assert "After B, main behaves differently" in str(comparison)


def test_names_stay_text():
    name = "[bold]<b>\x1b:smile:"
    graph = networkx.DiGraph([("e", name), ("f", name), ("e", "f"), (name, name)], entry="e")
    comparison = compare("no-op-loop", "no-op-function", graph)
    assert "no-op-loop on [bold]<b>\\x1b:smile:" in comparison.report(verbose=True, width=200)
    assert "\x1b" not in str(comparison)
    assert "<b>" not in comparison._repr_html_()


def test_a_report_on_one_function():
    comparison = guarded()
    assert "sum" not in comparison.report(function="main").replace("@sum", "")
    with pytest.raises(looppm.InputError, match="did you mean 'sum'"):
        comparison.report(function="sun")


def test_a_function_is_chosen_by_its_demangled_name():
    symbols = ("_Z4fillPi", "_Z4fillPf", "_Z5clearv")
    text = "\n".join(f"define void @{name}() {{\n  ret void\n}}" for name in symbols)
    comparison = compare("dce", "adce", looppm.llvm.parse(text))
    assert "function clear()" in comparison.report(function="clear")
    assert "fill(int*)" not in comparison.report(function="fill(float*)")
    with pytest.raises(looppm.InputError, match=r"several .* _Z4fillPi is fill\(int\*\)"):
        comparison.report(function="fill")
