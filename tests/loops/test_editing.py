import pytest

import looppm
from looppm import ContractError
from looppm.analyses.verifier import verify_function
from looppm.loops import delete_loop, insert_loop, obstacle_to_deleting, split_edge
from support.small import graph_of, keeping_all, once, two_deep, visits

COUNTING = """
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ RESULT, %loop ]
  ret i32 %result
}
"""


def order_after(edit, module, pipeline="loop(edit,log)"):
    log = []
    looppm.run(pipeline, module, passes=[edit, visits(log)])
    return log


def test_an_inserted_child_is_visited_before_its_parent_starts_over():
    edit = once("edit", "i", lambda loop, *tools: insert_loop("i", "i", *tools, name="new"))
    assert order_after(edit, two_deep()) == ["new", "i", "o"]


def test_an_inserted_sibling_is_visited_after_the_current_loop():
    edit = once("edit", "i", lambda loop, *tools: insert_loop("p", "i", *tools, name="new"))
    assert order_after(edit, two_deep()) == ["i", "new", "o"]


def test_in_nest_mode_only_a_top_level_insertion_is_visited():
    seen = []

    def insert(nest, analyses, *tools):
        seen.append([loop.name for loop in nest.loops])
        if len(seen) == 1:
            insert_loop("p", "i", *tools, name="inner")
            insert_loop("e", "o", *tools, name="top")

    looppm.run("n,n", two_deep(), passes=[keeping_all(looppm.loop_nest_pass, "n", insert)])
    assert seen == [["o", "i"], ["o", "i", "inner"], ["top"], ["top"]]


def test_a_deleted_loop_ends_its_pipeline_and_may_be_marked_again():
    def delete(loop, standard, updater):
        delete_loop(loop, standard, updater)
        updater.mark_loop_as_deleted(loop)

    graph = two_deep()
    assert order_after(once("edit", "o", delete), graph) == ["i"]
    assert list(graph.edges) == [("e", "x")]


def test_deleting_takes_along_unreachable_blocks_that_lead_into_the_loop():
    graph = graph_of("eh hb bh hx ub")
    order_after(once("edit", "h", delete_loop), graph)
    assert set(graph) == {"e", "x"}


def test_a_loop_with_two_exits_is_deleted_toward_the_chosen_one():
    def delete(loop, standard, updater):
        assert "2 exit blocks" in obstacle_to_deleting(loop)
        delete_loop(loop, standard, updater, exit="y")

    graph = graph_of("eh hb hx bh by")
    order_after(once("edit", "h", delete), graph)
    assert list(graph.edges) == [("e", "y")]


def test_an_invariant_result_survives_the_loop():
    module = looppm.llvm.parse(COUNTING.replace("RESULT", "%n"))
    order_after(once("edit", "loop", delete_loop), module)
    verify_function(module.functions["f"])
    assert "phi i32 [ %n, %entry ]" in str(module)


def test_a_loop_whose_result_is_used_cannot_be_deleted():
    module = looppm.llvm.parse(COUNTING.replace("RESULT", "%next"))
    with pytest.raises(ContractError, match="%next is computed in it and used after it"):
        order_after(once("edit", "loop", delete_loop), module)


@pytest.mark.parametrize("tool", [insert_loop, split_edge])
@pytest.mark.parametrize("edge", [(0, 1), (1, 1), (1, 2)])
def test_every_edge_can_be_edited_without_breaking_ssa(tool, edge):
    module = looppm.llvm.parse(COUNTING.replace("RESULT", "%next"))
    function = module.functions["f"]
    source, target = (function.blocks[index] for index in edge)
    order_after(once("edit", "loop", lambda _, *tools: tool(source, target, *tools)), module)
    verify_function(function, lcssa=True)
    assert target not in source.successors


def test_an_edge_that_does_not_exist_is_named():
    edit = once("edit", "i", lambda loop, *tools: insert_loop("i", "o", *tools))
    with pytest.raises(ContractError, match="there is no edge i -> o"):
        order_after(edit, two_deep())


def test_an_edit_drops_the_results_of_enclosing_loops():
    size = looppm.loop_analysis("size")(lambda loop, *_: len(loop.blocks))
    sizes = []

    def grow(loop, analyses, standard, updater):
        if loop.name == "i":
            sizes.append(analyses.get_result(size, loop.parent))
            split_edge("i", "i", standard, updater)
            sizes.append(analyses.get_result(size, loop.parent))

    looppm.run(keeping_all(looppm.loop_pass, "grow", grow), two_deep())
    assert sizes == [4, 5]
