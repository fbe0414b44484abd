"""The shortcuts that keep functions with very many loops linear give right answers."""

import looppm
from looppm.analyses import LoopAnalysis
from looppm.analyses.dominance.tree import Tree
from looppm.analyses.scalar_evolution import ScalarEvolutionAnalysis
from looppm.observe import Checker, VerifyEach


def counting_to_ten(n, following, body=""):
    return f"""
    start{n}:
      br label %loop{n}
    loop{n}:
      %i{n} = phi i64 [ 0, %start{n} ], [ %next{n}, %latch{n} ]
      {body or f"br label %latch{n}"}
    latch{n}:
      %next{n} = add nsw i64 %i{n}, 1
      %more{n} = icmp slt i64 %next{n}, 10
      br i1 %more{n}, label %loop{n}, label %{following}
    """


def function_of(code):
    return looppm.llvm.parse(f"define i64 @f(i1 %c) {{\nentry:\n  br label %start0\n{code}\n}}")


def test_fusion_stops_at_sixteen_loops_and_starts_anew():
    loops = "".join(counting_to_ten(n, f"start{n + 1}") for n in range(20))
    module = function_of(f"{loops}start20:\n  ret i64 0")
    looppm.run("loop-fusion", module, listeners=[VerifyEach()])
    headers = [block for block in module.functions["f"].blocks if block.phis]
    assert [header.name for header in headers] == ["loop0", "loop16"]


def test_each_loop_takes_its_own_value_to_a_shared_exit():
    count = 40
    loops = (
        counting_to_ten(n, f"start{n + 1}", f"br i1 %c, label %exit, label %latch{n}")
        for n in range(count)
    )
    entries = ", ".join(f"[ {n}, %loop{n} ]" for n in range(count))
    ending = f"start{count}:\n  ret i64 -1\nexit:\n  %found = phi i64 {entries}\n  ret i64 %found"
    module = function_of("".join(loops) + ending)
    looppm.run("loop-simplify", module, listeners=[Checker(quiet=True)])
    (phi,) = module.functions["f"].blocks[-1].phis
    origins = {value.value: [b.name for b in source.predecessors] for value, source in phi.incoming}
    assert origins == {n: [f"loop{n}"] for n in range(count)}


def test_a_crowded_loop_still_bounds_its_variable():
    inner = "".join(counting_to_ten(n, f"start{n + 1}") for n in range(1, 40))
    body = f"br label %start1\n{inner}start40:\n  br label %latch0"
    module = function_of(counting_to_ten(0, "exit", body) + "exit:\n  ret i64 0")
    found = []

    @looppm.function_pass("ask")
    def ask(function, analyses):
        evolution = analyses.get_result(ScalarEvolutionAnalysis, function)
        (outer,) = analyses.get_result(LoopAnalysis, function).top_level
        variable = evolution.exact(outer.header.phis[0], is_signed=True)
        found.extend([evolution.algebra.bounds(variable), evolution.backedge_count(outer).constant])
        return looppm.PreservedAnalyses.all()

    looppm.run("ask", module, passes=[ask])
    assert found == [(0, 9), 9]


def test_ranks_stay_ordered_and_far_apart_after_a_long_repair():
    tree = Tree({0: None, **{n: n - 1 for n in range(1, 1000)}, "leaf": 0})
    tree._set_parents({1: "leaf"})
    assert all(tree.ranks[n] > tree.ranks[n - 1] + 1000 for n in range(2, 1000))
    assert tree.is_ancestor("leaf", 999)
