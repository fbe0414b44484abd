import pytest

import looppm
from looppm import PipelineError, parse_pipeline
from support.small import two_deep, visits

SHORT = {"mp": "no-op-module", "fp": "no-op-function", "lp": "no-op-loop", "np": "no-op-loopnest"}


def spelled(text):
    for short, name in SHORT.items():
        text = text.replace(short, name)
    return text


@pytest.mark.parametrize(
    ("text", "explicit"),
    [
        ("lp,lp", "function(loop(lp,lp))"),
        ("np,lp", "function(loop(np,lp))"),
        ("fp,lp,lp", "function(fp,loop(lp),loop(lp))"),
        ("mp,fp,fp,lp", "mp,function(fp),function(fp),function(loop(lp))"),
        ("module(mp),function(function(fp))", "mp,function(fp)"),
        ("function<eager-inv>(fp),function<>(fp)", "function<eager-inv>(fp),function(fp)"),
        ("loop-mssa(lp)", "function(loop-mssa(lp))"),
        ("require<domtree>,invalidate<all>", "function(require<domtree>,invalidate<all>)"),
        ("invalidate<all>,fp", "invalidate<all>,function(fp)"),
        # LLVM rejects the rest.
        (" function ( fp ,\n loop( lp ) ) ", "function(fp,loop(lp))"),
        ("lp,lp,fp,lp", "function(loop(lp,lp),fp,loop(lp))"),
        ("repeat<2>(lp),lp", "function(loop(repeat<2>(lp),lp))"),
        ("fp,repeat<3>(fp,lp)", "function(fp,repeat<3>(fp,loop(lp)))"),
    ],
)
def test_nesting_is_made_explicit(text, explicit):
    assert str(parse_pipeline(spelled(text))) == spelled(explicit)
    assert str(parse_pipeline(spelled(explicit))) == spelled(explicit)


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("function^(dce", "invalid pipeline 'function(dce': this parenthesis is never closed"),
        ("dce^)", "nothing is open here"),
        ("function(dce)^dce", "expected a comma"),
        ("^lcim", "unknown pass name 'lcim'; did you mean 'licm'?"),
        ("^lop(licm)", "unknown pipeline name 'lop'; did you mean 'loop'?"),
        ("function(^)", "unknown function pass ''; a name is missing here"),
        ("dce,^", "a name is missing here"),
        ("loop(^dce)", "it is a function pass, so put it outside the loop pipeline"),
        ("no-op-module,^loop(licm)", "invalid use of 'loop' pass as module pipeline"),
        ("no-op-module,^require<loops>", "put it inside function(...)"),
        ("^require<domtre>", "did you mean 'require<domtree>'?"),
        ("^function<no-rerun>(dce)", "has no option 'no-rerun'"),
        ("^dce<fast>", "there is no option 'fast'"),
        ("^repeat<0>(dce)", "repeat needs a positive count"),
        ("repeat<1000>(^repeat<1000>(dce))", "at most 100000 times"),
    ],
)
def test_a_mistake_gets_a_caret(marked, message):
    with pytest.raises(PipelineError) as caught:
        parse_pipeline(marked.replace("^", ""))
    first, text, caret = str(caught.value).splitlines()
    assert message in first
    assert (text, caret) == (marked.replace("^", ""), " " * marked.index("^") + "^")


def test_repeat_is_like_writing_the_passes_out():
    log = []
    looppm.run("loop(repeat<2>(log)),repeat<2>(loop(log))", two_deep(), passes=[visits(log)])
    assert "".join(log) == "iiooioio"


def test_your_pass_hides_a_built_in_one_but_not_another_of_yours():
    mine = looppm.function_pass("licm")(lambda *_: looppm.PreservedAnalyses.all())
    assert str(parse_pipeline("licm", passes=[mine])) == "function(licm)"
    with pytest.raises(PipelineError, match="two loop passes are called 'log'"):
        parse_pipeline("log", passes=[visits([]), visits([])])
