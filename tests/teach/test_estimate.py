import networkx
import pytest

import looppm
from looppm.hosts import GraphHost, SsaHost
from looppm.teach import explore
from looppm.teach.costs import weighted_and_size
from support.ordering import GUARDED

SUM = """
define i32 @sum(i32 %n, ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %at = getelementptr inbounds [STRIDE x i8], ptr %p, i32 %i
  store volatile i8 0, ptr %at
  %next = add nsw i32 %i, 1
  br label %test
exit:
  ret i32 %i
}
"""
MAIN = "define i32 @main() {\n  %r = call i32 @sum(i32 TRIPS, ptr null)\n  ret i32 %r\n}"


def weighted(trips=None, stride=1, pipeline=None):
    text = SUM.replace("STRIDE", str(stride)) + (MAIN.replace("TRIPS", str(trips)) if trips else "")
    module = looppm.llvm.parse(text)
    if pipeline:
        looppm.run(pipeline, module)
    return weighted_and_size(module, SsaHost())[0]


def test_a_loop_costs_its_trip_count_which_callers_may_tell():
    assert weighted() == 100 * 5 + 3
    assert weighted(1000) - weighted(10) == 990 * 5


@pytest.mark.parametrize("pipeline", ["loop-rotate", "loop(loop-rotate),loop-unroll<runtime>"])
@pytest.mark.parametrize("trips", [None, 5000])
def test_reshaping_a_loop_neither_multiplies_nor_halves_its_work(pipeline, trips):
    assert 0.6 < weighted(trips, pipeline=pipeline) / weighted(trips) <= 1


def test_only_long_strides_through_much_memory_miss_the_cache():
    assert weighted(1000, stride=4096) - weighted(1000, stride=16) == 1000 * 40
    assert weighted(4, stride=4096) == weighted(4, stride=16)
    assert weighted(100_000, stride=8) == weighted(100_000)


def test_a_host_has_the_odds_of_branches_and_leaves_out_dead_blocks():
    graph = networkx.DiGraph(["ea", "aa", "ax", "ux"], entry="e")
    assert weighted_and_size(graph, GraphHost()) == (1 + 32 + 1, 3)


def test_time_comes_with_its_spread():
    pytest.importorskip("llvmlite")
    exploration = explore("dce", looppm.llvm.parse(GUARDED), cost="time", progress=False)
    assert list(exploration.best.costs)[:3] == ["time", "spread", "weighted"]
    assert 0 < exploration.best.cost < float("inf")
    assert "Times are in milliseconds." in str(exploration)
