import json
from pathlib import Path
from random import Random

import pytest

import looppm
from looppm import PreservedAnalyses
from looppm import loops as tools
from looppm.teach.explaining.explanation import Explanation
from looppm.teach.recording.record import Record
from looppm.teach.recording.recorder import Recorder
from looppm.testing import nest
from looppm.testing.scenario import watch_scenario
from support.commands import NEST, OPTNONE
from support.editing import HOSTS, random_nests
from support.records import claiming, notes, record

ROOT = Path(__file__).parents[3]
SCENARIOS = [
    json.loads(line)
    for path in sorted((ROOT / "tests/testing/data").glob("*.jsonl"))
    for line in path.read_text().splitlines()
]


@looppm.loop_analysis("size")
def size(loop, analyses, standard):
    return len(list(loop.blocks))


@looppm.function_analysis("count", may_be_read_stale=True)
def count(function, analyses):
    return 1


@looppm.function_analysis("double")
def double(function, analyses):
    return 2 * analyses.get_result(count, function)


def run(pipeline, *passes, module=None):
    module = nest(["outer", "inner"]) if module is None else module
    return record(pipeline, module, passes=passes, analyses=[size, count, double])


def causes(made, analysis):
    return {
        note.causes for _, note in notes(made, "dropped", "cleared") if note.subject == analysis
    }


def quirks(made):
    return {note.subject: note.text for _, note in notes(made, "quirk")}


# Labels


def test_a_loop_keeps_its_label_through_rotation_and_a_new_forest():
    module = looppm.llvm.read(ROOT / "examples/blur.ll")
    made = run("mem2reg,loop(loop-rotate),simplifycfg,loop(no-op-loop)", module=module)
    visits = [label for label, _ in notes(made, "visited")]
    assert visits == [*["for.cond5", "for.cond1", "for.cond"] * 2, "for.cond", "for.cond"]
    assert sum(unit.level == "loop" for unit in made.units) == 4
    assert not any(loop.header.startswith("for.cond") for loop in made.snapshots[-1].loops)


def test_a_copy_of_a_loop_is_a_new_unit_and_the_original_stays_itself():
    @looppm.loop_pass("copy")
    def copy(loop, analyses, standard, updater):
        if "copied" not in loop.marks:
            loop.marks.add("copied")
            tools.clone_loop(loop, standard, updater)
        return PreservedAnalyses.loop_standard()

    made = run("loop(copy),invalidate<all>,loop(no-op-loop)", copy, module=nest("a"))
    visits = [note.unit for _, note in notes(made, "visited")]
    assert len(set(visits)) == 2
    assert sorted(visits[:2]) == sorted(visits[2:])


def test_one_pass_object_in_two_places_is_two_nodes():
    idle = claiming(looppm.loop_pass, "idle", PreservedAnalyses.all())
    made = record(looppm.LoopPassManager(idle, idle), nest("a", "b"))
    first, second = (index for index, node in enumerate(made.nodes) if node.name == "idle")
    assert [s.node for s in made.steps if s.node in (first, second)] == [first, second] * 2


def test_a_change_is_seen_whatever_the_pass_claims():
    @looppm.function_pass("sly")
    def sly(graph, analyses):
        graph.add_edge("end", "after")
        return PreservedAnalyses.all()

    made = run("sly,no-op-function", sly)
    [change] = [change for step in made.steps for change in step.changes]
    assert set(made.lines(change.after)) - set(made.lines(change.before)) == {
        "after",
        "end -> after",
    }


def test_a_skipped_pass_has_its_veto():
    made = run("licm", module=looppm.llvm.parse(OPTNONE))
    assert {step.vetoes for step in made.steps if step.vetoes} == {("optnone",)}


def test_asking_again_and_again_is_one_hit():
    @looppm.function_pass("ask")
    def ask(function, analyses):
        for _ in range(50):
            analyses.get_result(count, function)
            for _ in range(10):
                analyses.remarks.declined(function, because="it is busy")
        return PreservedAnalyses.all()

    assert [note.subject for _, note in notes(run("require<count>,ask", ask), "hit")] == ["count"]


# Chains of causes


def test_a_chain_leads_through_a_recorded_dependency():
    keep = claiming(looppm.function_pass, "keep", PreservedAnalyses.none().preserve(double))
    assert causes(run("require<double>,keep", keep), "double") == {
        (
            "double depends on count (recorded by looppm; LLVM would need code for that)",
            "keep on f preserved only double",
        )
    }


def test_a_chain_leads_through_the_loop_proxy():
    assert causes(run("loop(require<size>),invalidate<domtree>"), "size") == {
        (
            "the function lost its loop-proxy, and with it all loop results",
            "loop-proxy depends on domtree",
            "invalidate<domtree> on f abandoned domtree",
        )
    }


def test_a_chain_leads_through_the_function_proxy():
    wipe = claiming(looppm.module_pass, "wipe", PreservedAnalyses.none())
    assert causes(run("function(loop(require<size>)),wipe", wipe), "size") == {
        (
            "the module lost its function-proxy, and all below it",
            "wipe on module preserved nothing",
        )
    }


def test_an_adaptors_claim_is_blamed_on_the_pass_inside_it():
    edit = claiming(looppm.loop_pass, "edit", PreservedAnalyses.loop_standard())
    made = run("require<count>,loop(no-op-loop,edit)", edit)
    assert causes(made, "count") == {("edit on inner preserved only loop-standard",)}


def test_a_deleted_loop_loses_its_results():
    @looppm.loop_pass("delete")
    def delete(loop, analyses, standard, updater):
        tools.delete_loop(loop, standard, updater)
        return PreservedAnalyses.loop_standard()

    made = run("loop(require<size>,delete)", delete, module=nest("a"))
    assert causes(made, "size") == {("the loop was deleted",)}
    assert [label for label, _ in notes(made, "deleted")] == ["a"]


# Quirks


def test_an_ordinary_run_has_no_quirks():
    made = run("loop(require<size>,licm,require<size>),dce", module=looppm.llvm.parse(NEST))
    assert quirks(made) == {}


def test_a_result_outlives_a_revisit():
    pending = [True]

    @looppm.loop_pass("again")
    def again(loop, analyses, standard, updater):
        if pending and pending.pop():
            updater.revisit_current_loop()
        return PreservedAnalyses.loop_standard()

    assert "size stayed cached" in quirks(run("loop(require<size>,again)", again))["revisit"]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (PreservedAnalyses.loop_standard(), {"parent"}),
        (PreservedAnalyses.loop_standard().preserve(size), set()),
        (PreservedAnalyses.none(), {"parent", "trust"}),
    ],
    ids=["standard", "kept", "none"],
)
def test_a_parents_result_outlives_an_edit(claim, expected):
    @looppm.loop_pass("edit")
    def edit(loop, analyses, standard, updater):
        loop.function.nodes[loop.header]["code"] = "edited"
        return claim.copy()

    assert set(quirks(run("loop(require<size>),loop(edit)", edit))) == expected


def test_an_outer_result_is_read_before_it_is_dropped():
    @looppm.loop_pass("read")
    def read(loop, analyses, standard, updater):
        analyses.outer.get_cached_result(count)
        return PreservedAnalyses.loop_standard()

    made = run("require<count>,loop(read)", read)
    assert [label for label, _ in notes(made, "quirk")] == ["outer"]
    assert "read on inner did not preserve it" in quirks(made)["deferred"]


def test_an_abandoned_result_is_dropped_again():
    assert set(quirks(run("loop(invalidate<size>,require<size>)"))) == {"abandon"}


def test_an_intersection_loses_what_every_pass_preserved():
    claim = PreservedAnalyses.loop_standard().preserve(count)
    keep = claiming(looppm.loop_pass, "keep", claim)
    made = run("require<count>,loop(invalidate<size>,keep)", keep)
    assert "every pass preserved count" in quirks(made)["intersection"]


def test_clearing_one_function_clears_the_loops_of_another():
    @looppm.function_pass("forget")
    def forget(function, analyses):
        if function.name == "g":
            analyses.clear(function)
        return PreservedAnalyses.all()

    module = {"f": nest("a"), "g": nest("b", name="g")}
    assert "whole-level" in quirks(run("loop(require<size>),forget", forget, module=module))


# Many runs


def test_the_record_of_a_scenario_agrees_with_llvms_trace():
    words = {"computed": "compute", "dropped": "invalidate", "cleared": "clear"}
    for scenario in SCENARIOS:
        recorder = Recorder()
        watch_scenario(scenario, recorder)
        made = Record.from_json(recorder.record().to_json().decode())
        own = {analysis["name"] for analysis in scenario.get("analyses", ())}
        found = [(label, note) for label, note in notes(made, *words) if note.subject in own]
        trace = scenario["trace"][: scenario["trace"].index("end")]
        expected = [event.split() for event in trace if event.split()[0] in words.values()]
        actual = [[words[note.kind], note.subject, label] for label, note in found]
        assert sorted(actual) == sorted(expected), scenario["name"]
        assert all(note.causes for _, note in notes(made, "dropped", "cleared"))
        assert Explanation(made).narrate(verbose=True).count("\n") >= len(made.steps) // 2


@pytest.mark.parametrize("kit", HOSTS, ids=str)
def test_the_recorded_worklist_predicts_every_visit(kit):
    random = Random(1)
    allowance = []

    @looppm.loop_pass("edit")
    def edit(loop, analyses, standard, updater):
        edits = [lambda: tools.insert_loop(loop.latch, loop.header, standard, updater)]
        if tools.obstacle_to_copying(loop) is None:
            edits.append(lambda: tools.peel_loop(loop, standard, updater))
        if tools.obstacle_to_deleting(loop) is None:
            edits.append(lambda: tools.delete_loop(loop, standard, updater))
        if allowance and allowance.pop():
            random.choice([*edits, updater.revisit_current_loop])()
        return PreservedAnalyses.loop_standard()

    for _ in range(6):
        allowance[:] = [random.random() < 0.6 for _ in range(8)]
        module = kit.build(random_nests(random))
        made = record("loop(edit),invalidate<all>,loop(edit)", module, host=kit.host, passes=[edit])
        before = []
        for step, after in zip(made.steps, made.worklists(), strict=True):
            if [note.kind for note in step.notes] == ["visited"]:
                assert step.notes[0].unit == before[-1]
            before = list(after)
        assert before == []
