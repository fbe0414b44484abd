"""Which results survive a claim, between modules, components and functions.

The facts are those that LLVM's CGSCCPassManagerTest establishes.
"""

import pytest

import looppm
from looppm import CGSCCProxy, FunctionProxy, PreservedAnalyses
from looppm.analyses import CallGraphAnalysis
from looppm.testing import call_graph

COMPONENTS = ["(leaf)", "(b, c, a)", "(side)", "(main)"]
FUNCTIONS = ["leaf", "b", "c", "a", "side", "main"]
STRUCTURE = (CallGraphAnalysis, CGSCCProxy, FunctionProxy)


@pytest.fixture
def module():
    return call_graph("main -> b, side; a -> b -> c -> a, leaf; side -> leaf")


def keeping(*analyses):
    return lambda *_: PreservedAnalyses.none().preserve(*analyses)


def spoiling(name):
    def run(unit, analyses, *_):
        is_spoiled = analyses.name_of(unit) == name
        return PreservedAnalyses.none() if is_spoiled else PreservedAnalyses.all()

    return run


def test_each_unit_is_visited_and_analyzed_once(mocks, module):
    outer, inner = mocks.cgscc_analysis("C"), mocks.function_analysis("F")
    first = mocks.cgscc_pass("first", default=outer.fetch)
    second = mocks.function_pass("second", default=inner.fetch)
    for name in COMPONENTS:
        mocks.expect_in_order(first.runs(name), outer.runs(name))
        for function in name.strip("()").split(", "):
            mocks.expect_in_order(second.runs(function), inner.runs(function))
    mocks.run("cgscc(first,function(second),require<C>,function(require<F>))", module)


@pytest.mark.parametrize(("kind", "unit"), [("cgscc", "(side)"), ("function", "c")])
def test_the_module_hears_a_claim_when_the_walk_ends(mocks, module, kind, unit):
    analysis, found = mocks.module_analysis("M"), []

    def look(component, analyses, *_):
        found.append(analyses.outer.get_cached_result(analysis) is not None)
        return PreservedAnalyses.all()

    mocks.cgscc_pass("look", default=look)
    getattr(mocks, f"{kind}_pass")("spoil", default=spoiling(unit))
    mocks.run("require<M>,cgscc(look),cgscc(look,spoil),cgscc(look)", module)
    assert found == [True] * 8 + [False] * 4


@pytest.mark.parametrize("kind", ["cgscc", "function"])
@pytest.mark.parametrize(
    ("structure", "is_claimed", "rounds"),
    [(STRUCTURE, True, 1), (STRUCTURE, False, 2), ((), True, 2), (STRUCTURE[:2], True, 2)],
)
def test_a_module_pass_keeps_a_result_only_with_the_proxies(
    mocks, module, kind, structure, is_claimed, rounds
):
    analysis = getattr(mocks, f"{kind}_analysis")("A")
    mocks.module_pass("edit", default=keeping(*structure, *[analysis] * is_claimed))
    walk = "cgscc(require<A>)" if kind == "cgscc" else "cgscc(function(require<A>))"
    mocks.run(f"{walk},edit,{walk}", module)
    assert analysis.run.call_count == rounds * len(COMPONENTS if kind == "cgscc" else FUNCTIONS)


def test_losing_the_call_graph_clears_components_but_not_functions(mocks, module):
    outer, inner = mocks.cgscc_analysis("C"), mocks.function_analysis("F")
    mocks.module_pass("edit", default=keeping(CGSCCProxy, FunctionProxy, outer, inner))
    walk = "cgscc(require<C>,function(require<F>))"
    mocks.run(f"{walk},edit,{walk}", module)
    assert (outer.run.call_count, inner.run.call_count) == (2 * len(COMPONENTS), len(FUNCTIONS))


@pytest.mark.parametrize("is_claimed", [False, True])
def test_a_components_claim_reaches_its_functions(mocks, module, is_claimed):
    analysis = mocks.function_analysis("F")
    mocks.cgscc_pass("edit", default=keeping(*[analysis] * is_claimed))
    mocks.run("cgscc(function(require<F>),edit,function(require<F>))", module)
    assert analysis.run.call_count == len(FUNCTIONS) * (1 if is_claimed else 2)


def test_a_components_claim_reaches_no_other_function(mocks, module):
    analysis = mocks.function_analysis("F")
    mocks.cgscc_pass("spoil", default=spoiling("(b, c, a)"))
    mocks.expect_in_order(analysis.runs(times=6), *map(analysis.runs, "bca"))
    mocks.run("function(require<F>),cgscc(spoil,function(require<F>))", module)


def test_a_function_pass_costs_its_component_but_not_its_neighbors(mocks, module):
    outer, inner = mocks.cgscc_analysis("C"), mocks.function_analysis("F")
    mocks.function_pass("spoil", default=spoiling("c"))
    fetch = "require<C>,function(require<F>)"
    mocks.run(f"cgscc({fetch},function(spoil),{fetch})", module)
    assert outer.run.call_count == len(COMPONENTS) + 1
    assert inner.run.call_count == len(FUNCTIONS) + 1


def test_callers_lose_what_a_pass_on_a_callee_did_not_preserve(mocks, module):
    analysis = mocks.cgscc_analysis("C")
    mocks.cgscc_pass("spoil", default=spoiling("(side)"))
    mocks.expect_in_order(analysis.runs(times=4), analysis.runs("(side)"), analysis.runs("(main)"))
    mocks.run("cgscc(require<C>),cgscc(spoil,require<C>)", module)


@pytest.mark.parametrize("lost", ["M", "C", "middle", None])
def test_a_result_goes_with_what_it_was_computed_from(mocks, module, lost):
    def reading(analysis):
        return lambda unit, analyses, *_: [analyses.outer.get_cached_result(analysis)]

    top = mocks.module_analysis("M")
    base = mocks.cgscc_analysis("C", default=reading(top))
    middle = mocks.cgscc_analysis("middle", default=base.fetch)
    bottom = mocks.function_analysis("F", default=reading(middle))
    kept = [each for each in (top, base, middle, bottom) if each.name != lost]
    mocks.module_pass("edit", default=keeping(*STRUCTURE, *kept))
    walk = "require<M>,cgscc(require<middle>,function(require<F>))"
    mocks.run(f"{walk},edit,{walk}", module)
    assert base.run.call_count == len(COMPONENTS) * (2 if lost in ("M", "C") else 1)
    assert middle.run.call_count == len(COMPONENTS) * (2 if lost else 1)
    assert bottom.run.call_count == len(FUNCTIONS) * (2 if lost else 1)


def test_the_parts_of_a_split_component_inherit_no_result(mocks, module):
    outer = mocks.cgscc_analysis("C", default=lambda component, *_: component.name)
    inner = mocks.function_analysis("F", default=lambda _, am: am.outer.get_cached_result(outer))
    seen = {}

    def split(component, *_):
        if len(component) == 1:
            return PreservedAnalyses.all()
        module["c"].graph["calls"].remove("a")
        return PreservedAnalyses.none().preserve(outer, inner)

    def look(function, analyses):
        seen[function.name] = analyses.get_result(inner, function)
        return PreservedAnalyses.all()

    mocks.cgscc_pass("split", default=split)
    mocks.function_pass("look", default=look)
    mocks.run("cgscc(require<C>,function(require<F>),split,require<C>,function(look))", module)
    assert seen == {name: f"({name})" for name in FUNCTIONS}


def test_the_decorators_give_options_and_results(module):
    @looppm.cgscc_analysis("fan-out")
    def fan_out(component, analyses, graph):
        return sum(len(graph.callees(each)) for each in component)

    @looppm.cgscc_pass("busy")
    def busy(component, analyses, graph, updater, *, least: int = 1):
        if analyses.get_result(fan_out, component) >= least:
            found.append(component.name)
        return PreservedAnalyses.all()

    found = []
    looppm.run("busy<least=2>", module, passes=[busy])
    assert found == ["(b, c, a)", "(main)"]
