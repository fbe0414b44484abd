"""What inner passes may read of the levels around them."""

import pytest

import looppm
from looppm import ContractError, PreservedAnalyses
from looppm.testing import cfg, nest


@looppm.module_analysis("census")
def census(module, analyses):
    return object()


@looppm.function_analysis("homes")
def homes(function, analyses):
    return object()


@looppm.function_analysis("derived")
def derived(function, analyses):
    return analyses.get_result(homes, function)


@looppm.function_analysis("profile", may_be_read_stale=True)
def profile(function, analyses):
    return object()


class Manual(looppm.Analysis):
    def run(self, function, analyses):
        return object()

    def invalidate(self, *_):
        return True


def reads(text, analysis, claim):
    """What `read` finds each time, in a pipeline where `edit` returns `claim`."""
    found = []

    def read(unit, analyses, *_):
        found.append(analyses.outer.get_cached_result(analysis))
        return PreservedAnalyses.all()

    passes = [
        kind(name)(run)
        for kind in (looppm.function_pass, looppm.loop_pass)
        for name, run in [("read", read), ("edit", lambda *_: claim.copy())]
    ]
    analyses = [census, homes, derived, profile, Manual]
    looppm.run(text, nest(["outer", "inner"]), passes=passes, analyses=analyses)
    return found


@pytest.mark.parametrize(
    ("text", "analysis", "culprit"),
    [
        ("require<homes>,loop(edit,read)", homes, "edit on loop %inner"),
        ("require<homes>,loop(read,edit)", homes, "edit on loop %inner"),
        ("require<census>,function(edit,read)", census, "edit on "),
        ("require<census>,function(loop(edit),read)", census, "edit on loop %inner"),
        ("require<census>,function(edit,loop(read))", census, "edit on "),
    ],
)
def test_a_result_that_was_not_preserved_is_refused(text, analysis, culprit):
    with pytest.raises(ContractError, match=f"read read {analysis.name} .*: {culprit}"):
        reads(text, analysis, PreservedAnalyses.loop_standard())


def test_so_is_one_that_was_computed_from_it():
    with pytest.raises(ContractError, match="edit on loop %inner"):
        reads(
            "require<derived>,loop(edit,read)", derived, PreservedAnalyses.none().preserve(derived)
        )


def test_the_advice_holds_if_making_loops_canonical_is_to_blame():
    @looppm.loop_pass("read")
    def read(loop, analyses, standard, updater):
        assert analyses.outer.get_cached_result(census) is not None
        return PreservedAnalyses.all()

    def run(text):
        looppm.run(text, cfg("entry -> a, end; a -> a, end"), passes=[read], analyses=[census])

    with pytest.raises(ContractError, match=r"loop-simplify on f .* Run that pass in an earlier"):
        run("require<census>,function(loop(read))")
    run("function(loop-simplify),require<census>,function(loop(read))")


@pytest.mark.parametrize(
    ("text", "analysis"),
    [
        ("require<profile>,loop(edit,read)", profile),
        ("require<Manual>,loop(edit,read)", Manual),
        ("loop(edit,read)", looppm.analyses.DominatorTreeAnalysis),
        ("require<derived>,loop(edit),require<derived>,loop(read)", derived),
        ("require<homes>,loop(edit,read)", homes),
        ("require<census>,function(loop(read))", census),
    ],
)
def test_other_results_are_handed_over(text, analysis):
    found = reads(text, analysis, PreservedAnalyses.none().preserve(homes))
    assert len(found) == 2
    assert None not in found


def test_a_loop_result_goes_with_the_module_result_that_it_read(mocks):
    user = mocks.loop_analysis("user", default=lambda _, a, s: a.outer.get_cached_result(census))
    text = "require<census>,function(loop(require<user>)),{},function(loop(require<user>))"
    for between, computations in [("no-op-module", 2), ("invalidate<census>", 4)]:
        user.run.reset_mock()
        mocks.run(text.format(between), nest(["outer", "inner"]), analyses=[census])
        assert user.run.call_count == computations
