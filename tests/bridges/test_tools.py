"""The tools take a bridge wherever they take a host, and show the user's own names."""

from concurrent.futures import ProcessPoolExecutor

import pytest

import looppm
from looppm import observe, teach
from looppm.analyses import LoopAnalysis
from support.lists import PROGRAM, ListHost, Lists, program

PRINTERS = "print<loops>,print<domtree>,print<scalar-evolution>,print<block-freq>,print<da>"


def test_explain_speaks_in_the_users_names(tmp_path):
    module = program()
    explanation = teach.explain("default", module, host=Lists())
    text = explanation.narrate(verbose=True)
    assert (module, explanation.error) == (PROGRAM, None)
    assert "k: int = * n, n" in text
    assert "%" not in text
    assert "i32" not in text
    explanation.save(tmp_path / "run.html")
    explanation.save(tmp_path / "run.json")
    assert teach.load(tmp_path / "run.json").narrate(verbose=True) == text


def test_listeners_and_printers_add_no_sigil(capsys):
    listeners = [observe.PassRemarks(), observe.PrintChanged(), observe.DebugPassManager()]
    listeners += [observe.PrintIR(after=True), observe.VerifyEach(), observe.Checker()]
    looppm.run(f"{PRINTERS},default", program(), host=Lists(), listeners=listeners)
    text = capsys.readouterr().err
    assert "loop for.test in function f" in text
    assert [line for line in text.splitlines() if "%" in line] == []


def test_remarks_name_the_users_opcodes():
    text = teach.explain(
        "loop(loop-deletion)",
        {
            "f": [
                ["n"],
                {
                    "top": [("", "print", ["n"]), ("", "if", ["n"], "top", "done")],
                    "done": [("", "return", [0])],
                },
            ]
        },
        host=Lists(),
    ).narrate(verbose=True)
    assert "its print may have an effect" in text


def test_compare_counts_the_users_instructions():
    comparison = teach.compare("loop(licm)", "dce", program(), host=Lists())
    assert comparison.start.costs["size"] == 15
    assert comparison.outcomes[0].cost == comparison.outcomes[1].cost - 99 * 2  # One product.
    assert not comparison.is_same_result
    assert "%" not in str(comparison)


def blocks(module):
    return len(module["f"][1])


def test_explore_gives_a_cost_function_the_users_module():
    options = {"host": Lists(), "cost": blocks, "progress": False}
    here = teach.explore("licm,loop-rotate,simplifycfg", program(), **options)
    with ProcessPoolExecutor(1) as executor:
        there = teach.explore(
            "licm,loop-rotate,simplifycfg", program(), executor=executor, **options
        )
    assert here.start.cost == 4
    assert here.outcomes == there.outcomes


def test_graphs_show_the_users_blocks():
    graph = looppm.graphs.to_networkx(program()["f"], host=Lists())
    assert list(graph.successors("for.test")) == ["body", "done"]
    assert "loop for.test" in looppm.graphs.to_dot(program()["f"], host=Lists(), loops=True)


def test_managers_answer_about_the_users_functions_between_runs():
    module, managers = program(), looppm.AnalysisManagers(Lists())
    assert [loop.header for loop in managers.function.get_result(LoopAnalysis, module["f"])] == [
        "for.test"
    ]
    looppm.run("loop(loop-rotate),simplifycfg", module, managers=managers)
    assert [loop.header for loop in managers.function.get_result(LoopAnalysis, module["f"])] == [
        "body"
    ]


def test_a_host_is_told_to_write_a_bridge():
    with pytest.raises(looppm.HostError, match=r"cannot run on ListHost.*write a bridge"):
        looppm.run("loop-rotate", program(), host=ListHost())


def test_a_copy_of_a_module_shares_the_types_and_opcodes_of_the_tables():
    word, plus, other = [type("Token", (), {})() for _ in range(3)]

    class Objects(Lists):
        types = {word: looppm.ir.IntegerType(32)}
        operations = {word: {plus: "add"}}

    copied = Objects().copy([word, plus, other])
    assert copied[:2] == [word, plus]
    assert copied[2] is not other
