"""A user's passes on their own IR, in one pipeline with the built-in ones."""

import pytest

import looppm
from looppm import PreservedAnalyses
from support.lists import PROGRAM, ListHost, Lists, interpret, program


class Hosted(Lists):
    host = ListHost()


def code(function):
    return [each for block in function[1].values() for each in block]


def silence(function):
    """Drop one `print`, and return whether there was any."""
    for block in function[1].values():
        for each in block:
            if each[1] == "print":
                block.remove(each)
                return True
    return False


@looppm.function_pass("quiet")
def quiet(function, analyses):
    if not silence(function):
        return PreservedAnalyses.all()
    analyses.remarks.applied(function, "dropped a print")
    return PreservedAnalyses.none()


@looppm.loop_pass("mark")
def mark(loop, analyses, standard, updater):
    loop.function[1][loop.header].insert(0, ("", "print", [99]))
    analyses.remarks.applied(loop, "marked")
    return PreservedAnalyses.loop_standard()


@looppm.module_pass("add-one")
def add_one(module, analyses):
    module["one"] = [[], {"top": [("x", "+", [0, 1]), ("", "return", ["x"])]}]
    return PreservedAnalyses.none()


@looppm.function_pass("fail")
def fail(function, analyses):
    function[1].clear()
    raise RuntimeError("halfway")


@looppm.function_pass("lie")
def lie(function, analyses):
    silence(function)
    return PreservedAnalyses.all()


def run(pipeline, *passes, module=None, **options):
    module = module or program()
    passes = passes or [quiet, mark, add_one, fail, lie]
    options.setdefault("listeners", [looppm.observe.Checker(quiet=True)])
    looppm.run(pipeline, module, host=Hosted(), passes=passes, **options)
    return module


@pytest.mark.parametrize(
    ("pipeline", "printed"),
    [
        ("loop(licm),quiet,default", ""),
        ("loop(licm,mark,loop-rotate)", "99 4 0 99 5 1"),
        ("repeat<2>(loop(mark,licm))", "99 99 4 0 99 99 5 1"),
        ("loop(repeat<2>(mark,licm))", "99 99 4 0 99 99 5 1"),
        ("loop(mark,loop-rotate),fixpoint(quiet,dce)", ""),
        ("cgscc(function(loop(licm),quiet))", ""),
        ("cgscc(no-op-cgscc,function(dce,quiet))", ""),
        ("fixpoint(function(quiet),function(dce))", ""),
    ],
)
def test_both_kinds_take_effect(pipeline, printed, capsys):
    module = run(pipeline)
    assert interpret(module, "f", [2]) == 2
    assert capsys.readouterr().out.split() == printed.split()


def test_a_function_that_an_own_pass_adds_gets_the_later_passes():
    module = run("add-one,function(instsimplify)")
    assert code(module["one"]) == [("", "return", [1])]


def test_own_passes_share_their_analyses():
    seen = []

    @looppm.module_analysis("count")
    def count(module, analyses):
        return sorted(module)

    @looppm.function_pass("look")
    def look(function, analyses):
        seen.append(analyses.outer.get_cached_result(count))
        return PreservedAnalyses.all()

    module = run("require<count>,function(look)", look, analyses=[count])
    assert (seen, module) == (2 * [["f", "g"]], PROGRAM)


def test_an_own_pass_hides_a_built_in_one_in_default():
    seen = []

    @looppm.loop_pass("licm")
    def licm(loop, analyses, standard, updater):
        seen.append(type(loop.function))
        return PreservedAnalyses.all()

    module = run("default", licm)
    assert set(seen) == {list}
    assert interpret(module, "f", [3]) == 3


def test_an_own_pass_on_the_call_graph_gets_the_users_functions():
    class Calling(ListHost):
        def callees(self, module, function):
            return []

    seen = []

    @looppm.cgscc_pass("look")
    def look(component, analyses, *_):
        seen.extend(map(type, component.functions))
        return PreservedAnalyses.all()

    bridge = Lists()
    bridge.host = Calling()
    looppm.run("cgscc(function(dce,quiet),look)", program(), host=bridge, passes=[look, quiet])
    assert seen == [list, list]


def test_a_failure_puts_the_originals_back():
    module = program()
    original = module["f"]
    with pytest.raises(RuntimeError, match="halfway"):
        run("function(default,quiet),function(fail)", module=module)
    assert module["f"] is original
    assert module == PROGRAM


def test_the_checker_sees_own_passes():
    with pytest.raises(looppm.VerificationError, match="lie"):
        run("loop(licm),lie")


def test_explain_tells_of_both_kinds():
    explanation = looppm.teach.explain(
        "loop(licm,mark),quiet", program(), host=Hosted(), passes=[quiet, mark]
    )
    text = explanation.narrate(verbose=True)
    assert explanation.error is None
    assert all(each in text for each in ("hoisted", "marked", "dropped a print"))


def test_mocks_are_own_passes(mocks):
    handle = mocks.loop_pass("mine")
    mocks.expect_in_order(handle.runs("body"))  # The way back has put the test last.
    mocks.run("loop(licm,mine)", program(), host=Hosted())
