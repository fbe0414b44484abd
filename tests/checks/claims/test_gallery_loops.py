"""Loop passes that do one half of a job: the edit or the telling, the change or the repair."""

import looppm
from looppm import PreservedAnalyses
from looppm.loops import delete_loop, insert_loop, synchronize


def on(name, decorator=looppm.loop_pass):
    """Make an exhibit that edits the loop of that name, the first time it comes."""

    def define(edit):
        def run(unit, analyses, standard, updater, *, is_right: bool):
            loop = unit.outermost if isinstance(unit, looppm.LoopNest) else unit
            if loop.name != name or "done" in loop.marks:
                return PreservedAnalyses.all()
            loop.marks.add("done")
            edit(loop, standard, updater, is_right)
            return PreservedAnalyses.loop_standard()

        return decorator(edit.__name__.replace("_", "-"))(run)

    return define


def catch_up_without_repairing(standard):
    standard.loops.update(standard.domtree, standard.domtree.resynchronize())


# The forest and the updater disagree


def test_a_child_added_in_secret(graph):
    @on("inner")
    def add_child(loop, standard, updater, is_right):
        child = insert_loop("inner", "inner.latch", standard, name="child")
        if is_right:
            updater.add_child_loops([child])

    graph.contrast(
        "loop(add-child)",
        add_child,
        culprit="add-child on loop %inner in function f",
        cause="added loop child without telling the updater",
        fix="updater.add_child_loops",
    )


def test_a_nest_pass_answers_for_new_children_but_not_for_a_new_nest(graph):
    @on("last", looppm.loop_nest_pass)
    def add_loops(loop, standard, updater, is_right):
        insert_loop("last", "last.latch", standard, name="child")
        sibling = insert_loop("last.exit", "end", standard, name="sibling")
        if is_right:
            updater.add_sibling_loops([sibling])

    graph.contrast(
        "loop(add-loops)",
        add_loops,
        culprit="add-loops on loop %last in function f",
        cause="added loop sibling without telling the updater",
        fix="add_sibling_loops",
    )


def test_a_child_removed_in_secret(graph):
    @on("outer")
    def empty(loop, standard, updater, is_right):
        delete_loop(loop.children[0], standard, updater if is_right else None)

    graph.contrast(
        "loop(empty)",
        empty,
        culprit="empty on loop %outer in function f",
        cause="removed loop inner without telling the updater",
        fix="give the editing tool the updater",
    )


def test_a_nest_removed_but_only_its_root_marked(graph):
    @on("outer")
    def remove(loop, standard, updater, is_right):
        for doomed in reversed(loop.preorder()) if is_right else [loop]:
            updater.mark_loop_as_deleted(doomed)
        delete_loop(loop, standard)

    graph.contrast(
        "loop(remove)",
        remove,
        culprit="remove on loop %outer in function f",
        cause="removed loop inner without telling the updater",
        fix="for it and each loop in it",
    )


def test_a_loop_marked_but_not_removed(graph):
    @on("last")
    def remove(loop, standard, updater, is_right):
        updater.mark_loop_as_deleted(loop)
        if is_right:
            delete_loop(loop, standard)

    graph.contrast(
        "loop(remove)",
        remove,
        culprit="remove on loop %last in function f",
        cause="marked loop last as deleted, but the loop is still there",
        fix="Remove it with delete_loop",
    )


# The canonical form


def test_a_guard_costs_the_preheader(graph):
    @on("last")
    def guard(loop, standard, updater, is_right):
        loop.function.add_edge("last.ph", "end")
        updater.sync() if is_right else catch_up_without_repairing(standard)

    graph.contrast(
        "loop(guard)",
        guard,
        culprit="guard on loop %last in function f",
        cause="left loop last with no preheader",
        fix="updater.sync()",
    )


def test_a_second_back_edge(graph):
    @on("inner")
    def add_continue(loop, standard, updater, is_right):
        loop.function.add_edge("inner", "inner")
        updater.sync() if is_right else catch_up_without_repairing(standard)

    graph.contrast(
        "loop(add-continue)",
        add_continue,
        culprit="add-continue on loop %inner in function f",
        cause="left loop inner with several back edges",
        fix="updater.sync()",
    )


def test_a_break_out_of_two_loops_shares_an_exit(graph):
    @on("inner")
    def add_break(loop, standard, updater, is_right):
        loop.function.add_edge("inner", "outer.exit")
        synchronize(standard) if is_right else catch_up_without_repairing(standard)

    graph.contrast(
        "loop(add-break)",
        add_break,
        culprit="add-break on loop %inner in function f",
        cause="left loop inner with an exit that is also entered from elsewhere",
        fix="updater.sync()",
    )


def test_an_edge_from_the_exit_costs_the_next_nest_its_preheader(graph):
    @on("outer")
    def skip_ahead(loop, standard, updater, is_right):
        loop.function.remove_edge("outer.exit", "last.ph")
        loop.function.add_edges_from([("outer.exit", "last"), ("outer.exit", "end")])
        loop.function.remove_node("last.ph")
        updater.sync() if is_right else catch_up_without_repairing(standard)

    graph.contrast(
        "loop(skip-ahead)",
        skip_ahead,
        culprit="skip-ahead on loop %outer in function f",
        cause="left loop last with no preheader",
        fix="updater.sync()",
    )


def test_a_phi_with_one_entry_is_not_redundant_in_lcssa_form(llvm):
    @on("loop")
    def fold_phis(loop, standard, updater, is_right):
        (phi,) = loop.exit_blocks[0].phis
        phi.replace_with(phi.operands[0])
        if is_right:
            standard.host.close_loops([loop], standard)

    llvm.contrast(
        "loop(fold-phis)",
        fold_phis,
        culprit="fold-phis on loop %loop in function f broke LCSSA form",
        cause="%next leaves the loop %loop without a phi at the exit",
        fix="through a phi in the exit block",
    )
