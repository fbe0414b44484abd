"""Probabilities follow their rules, and frequencies conserve the flow."""

import math
from random import Random

import networkx
import pytest

import looppm
from looppm import llvm, spirv
from looppm.analyses import BlockFrequencyAnalysis, BranchProbabilityAnalysis, frequencies_in
from looppm.hosts import GraphHost
from support.graphs import random_graph, reachable


def results(module, host=None):
    found = []

    @looppm.function_pass("ask")
    def ask(function, analyses):
        for analysis in (BranchProbabilityAnalysis, BlockFrequencyAnalysis):
            found.append(analyses.get_result(analysis, function))
        return looppm.PreservedAnalyses.all()

    looppm.run(ask, module, host=host)
    return found


@pytest.mark.parametrize(
    ("condition", "arm", "profile", "expected"),
    [
        ("icmp eq ptr %p, null", "ret void", "", 3 / 8),
        ("icmp sgt i32 %n, 0", "ret void", "", 5 / 8),
        ("icmp sgt i32 %n, 7", "ret void", "", 1 / 2),
        ("icmp sgt i32 %n, 0", "unreachable", "", 0),
        ("icmp sgt i32 %n, 0", "call void @cold()\nret void", "", 1 / 17),
        ("icmp sgt i32 %n, 0", "ret void", "i32 1, i32 3", 1 / 4),
        ("icmp sgt i32 %n, 0", "ret void", '!"expected", i32 -2147483648, i32 0', 1),
        ("icmp sgt i32 %n, 0", "ret void", "i32 0, i32 0", 5 / 8),
    ],
)
def test_the_rules(condition, arm, profile, expected):
    module = llvm.parse(f"""
        declare void @cold() cold
        define void @f(ptr %p, i32 %n) {{
        entry:
          %c = {condition}
          br i1 %c, label %arm, label %other {profile and ", !prof !0"}
        arm:
          {arm}
        other:
          ret void
        }}
        !0 = !{{!"branch_weights", {profile or "i32 1"}}}""")
    entry, arm, _ = module.functions["f"].blocks
    probabilities, frequencies = results(module)
    assert probabilities.of(entry, arm) == pytest.approx(expected, abs=1e-4)
    assert frequencies[arm] == pytest.approx(expected, abs=1e-4)


def test_a_block_runs_as_often_as_it_is_entered_on_any_graph():
    random, balanced = Random(0), 0
    for _ in range(300):
        graph = random_graph(random)
        graph.remove_nodes_from(set(graph) - set(reachable(graph)))
        probabilities, runs = results({"f": graph}, GraphHost())
        assert all(math.isfinite(each) and each >= 0 for each in runs.values())
        exits = [block for block in graph if not graph[block]]
        if set(exits).union(*(networkx.ancestors(graph, each) for each in exits)) == set(graph):
            balanced += 1
            assert sum(runs[each] for each in exits) == pytest.approx(1)
            for block in graph:
                entries = sum(runs[p] * probabilities.of(p, block) for p in graph.pred[block])
                assert runs[block] == pytest.approx(entries + (block == 0), rel=0.02)
    assert balanced > 50


def test_an_endless_loop_and_a_very_deep_nest_are_finite():
    assert results({"f": networkx.DiGraph([(0, 1), (1, 1)], entry=0)}, GraphHost())[1][1] == 4096
    nest = networkx.path_graph(3001, networkx.DiGraph(entry=0))
    nest.graph["entry"] = 0
    nest.add_edges_from((2999 - level, level) for level in range(1500))
    _, runs = results({"f": nest}, GraphHost())
    assert all(map(math.isfinite, runs.values()))
    assert (runs[0], runs[3000]) == pytest.approx((32, 1), rel=1e-4)


class WeighingHost(GraphHost):
    def branch_weights(self, graph, block):
        return graph.nodes[block].get("weights")


def test_a_loop_pass_sees_the_weights_as_they_are_now():
    graph = networkx.DiGraph([(0, 1), (1, 2), (2, 2), (2, 3), (3, 1), (3, 4)], entry=0)
    seen = []

    @looppm.loop_pass("look")
    def look(loop, analyses, standard, updater):
        seen.append(frequencies_in(loop, standard.domtree)[2])
        graph.nodes[2]["weights"] = [4, 1]
        return looppm.PreservedAnalyses.all()

    looppm.run(look, {"f": graph}, host=WeighingHost())
    assert seen == pytest.approx([32, 5 * 32], rel=1e-4)


def test_weights_that_do_not_fit_the_successors_are_refused():
    graph = networkx.DiGraph([(0, 1), (0, 2)], entry=0)
    graph.nodes[0]["weights"] = [1]
    with pytest.raises(looppm.HostError, match=r"gave \[1\] for block 0, which has 2 successors"):
        results({"f": graph}, WeighingHost())


def test_the_branch_weights_of_a_shader():
    module = spirv.parse("""
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %bool = OpTypeBool
        %signature = OpTypeFunction %void
        %flag = OpSpecConstantTrue %bool
        %main = OpFunction %void None %signature
        %entry = OpLabel
        OpSelectionMerge %join None
        OpBranchConditional %flag %arm %join 1 9
        %arm = OpLabel
        OpBranch %join
        %join = OpLabel
        OpReturn
        OpFunctionEnd""")
    assert list(results(module)[1].values()) == pytest.approx([1, 0.1, 1])
