"""Given the same flags, `looppm opt` and LLVM's opt write the same lines."""

import re

import pytest

from support import tools
from support.commands import NEST, OPTNONE, opt

MODULE = f"""{NEST}{OPTNONE}
define void @0(i1 %c) {{
  br label %1
1:
  br i1 %c, label %1, label %2
2:
  ret void
}}

define void @"no loops"() {{
  ret void
}}
"""

PIPELINES = [
    "no-op-module,no-op-function,no-op-function,no-op-loop,no-op-loopnest",
    "no-op-function,no-op-loop,no-op-loop",
    "no-op-loop,no-op-loopnest,no-op-loop",
    "no-op-loopnest",
    "module(no-op-module,module(function(function(no-op-function))))",
    "function<eager-inv>(loop(no-op-loop)),function(loop(loop(no-op-loop),no-op-loopnest))",
    "require<loops>,invalidate<domtree>,require<domtree>,invalidate<loops>,require<loops>",
    "require<no-op-loop>,invalidate<no-op-loop>,require<no-op-loop>,invalidate<all>",
    "require<no-op-module>,function(require<no-op-function>),invalidate<no-op-module>",
    "function(loop(require<no-op-loop>),invalidate<all>,loop(no-op-loop)),invalidate<all>",
    "function(loop(require<no-op-loop>),invalidate<no-op-function>,verify,no-op-loop)",
]

# LLVM computes many analyses that looppm has no counterpart for.
SHARED = r"NoOp|DominatorTreeAnalysis|LoopAnalysis |InnerAnalysisManagerProxy"
NOT_COMPARED = re.compile(rf"looppm: warning|(Running|Invalidating) analysis: (?!{SHARED})")


def both(*flags):
    """What each of the two writes, on either stream."""
    flags = [*flags, "-disable-output"]
    runs = opt(*flags, stdin=MODULE), tools.run("opt-22", *flags, input=MODULE)
    return [comparable(each.stdout + each.stderr) for each in runs]


def comparable(text):
    lines = re.sub(r" *; preds = .*", "", text).splitlines()
    return [line for line in lines if not NOT_COMPARED.match(line)]


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize(
    "flags",
    [
        "-print-pipeline-passes",
        "-debug-pass-manager=verbose",
        "-debug-pass-manager=quiet -opt-bisect-limit=5",
        "-opt-bisect-limit=-1",
    ],
)
def test_the_managers_do_the_same(pipeline, flags):
    ours, theirs = both(f"-passes={pipeline}", *flags.split())
    assert ours == theirs


@pytest.mark.parametrize(
    "flag", ["-print-before-all", "-print-after=licm,dce", "-print-changed=quiet"]
)
def test_functions_and_loops_are_printed_alike(flag):
    ours, theirs = both("-passes=dce,loop-mssa(licm),no-op-loopnest", flag)
    assert ours == theirs


def test_print_changed_has_the_same_banners():
    outputs = both("-passes=no-op-module,function(dce,loop-mssa(licm))", "-print-changed")
    ours, theirs = ([line for line in lines if line.startswith("***")] for lines in outputs)
    assert ours == theirs
