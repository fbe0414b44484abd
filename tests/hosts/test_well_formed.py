"""What the tools refuse on a host, and what the checker notices there."""

from copy import deepcopy

import pytest

import looppm
from looppm import loops as tools
from looppm.observe import Checker
from looppm.testing import check_host
from support.three_forms import (
    ArgumentHost,
    Block,
    Edge,
    Function,
    Op,
    PhiHost,
    VariableHost,
    execute,
    without,
)

PHI_HOSTS = pytest.mark.parametrize(
    "host",
    [PhiHost(), without(PhiHost(), "phi_inputs"), without(PhiHost(), "phi_inputs", "is_ssa")],
    ids=["told", "untold", "unpromised"],
)


def counting(*after):
    """A loop that counts from 0 to 3, and then runs `after`."""
    body = [
        Op("phi", "i", [0, "next"], ["start", "loop"]),
        Op("show", None, ["i"]),
        Op("add", "next", ["i", 1]),
    ]
    edges = [Edge("end"), Edge("loop"), Edge("loop")]
    start = Block([], [Edge("loop")])
    return Function(
        {"start": start, "loop": Block(body, edges, "next"), "end": Block([*after], [])}
    )


def counting_variable():
    function = counting(Op("show", None, ["i"]))
    function.blocks["start"].code = [Op("add", "i", [0])]
    function.blocks["loop"].code = [Op("show", None, ["i"]), Op("add", "i", ["i", 1])]
    function.blocks["loop"].selector = "i"
    return function


def as_pass(tool):
    @looppm.function_pass("edit")
    def edit(function, analyses):
        standard = looppm.StandardAnalyses.fetch(function, analyses)
        tool(standard.loops.top_level[0], standard)
        return tools.standard_preserved()

    return edit


def run_tool(tool, function, host):
    looppm.run(as_pass(tool), {"f": function}, host=host, listeners=[Checker(quiet=True)])


def run_careless(change, function, host):
    @looppm.function_pass("careless")
    def careless(function, analyses):
        change(function.blocks)
        return looppm.PreservedAnalyses.none()

    looppm.run(careless, {"f": function}, host=host, listeners=[Checker(quiet=True)])


def assert_refused(tool, function, host, reason):
    before = repr(function)
    with pytest.raises(looppm.ContractError, match=reason):
        run_tool(tool, function, host)
    assert repr(function) == before


@PHI_HOSTS
@pytest.mark.parametrize("opcode", ["add", "show"])
def test_a_loop_that_is_not_closed_is_not_peeled(host, opcode):
    function = counting(Op(opcode, "y", ["next"]))
    assert_refused(tools.peel_loop, function, host, "'next' is computed in it and used after it")


@PHI_HOSTS
def test_a_closed_loop_is_peeled(host):
    function = counting(Op("phi", "last", ["next"], ["loop"]), Op("show", None, ["last"]))
    run_tool(tools.peel_loop, function, host)
    assert "loop.peel" in function.blocks
    assert execute(function, 0)[0] == [[0], [1], [2], [3]]


def test_on_llvm_ir_a_function_pass_gets_its_loop_closed():
    module = looppm.llvm.parse("""
        define i32 @f(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %end
        end:
          ret i32 %next
        }""")
    looppm.run(as_pass(tools.peel_loop), module, listeners=[Checker(quiet=True)])
    assert "%next.lcssa = phi" in str(module)


def test_a_clone_runs_twice_with_phis_and_is_refused_with_variables():
    function = counting()
    run_tool(tools.clone_loop, function, PhiHost())
    assert execute(function, 0)[0] == [[0], [1], [2]] * 2
    assert_refused(tools.clone_loop, counting_variable(), VariableHost(), "value that i has before")


def test_a_condition_must_be_computed_before_the_preheader_ends():
    def version(loop, standard):
        tools.version_loop(loop, "next", standard)

    assert_refused(version, counting(), PhiHost(), "before it is computed in loop")


def test_a_block_is_not_split_before_a_phi():
    def split(loop, standard):
        tools.split_block("loop", loop.function.blocks["loop"].code[0], standard)

    assert_refused(split, counting(), PhiHost(), "a phi belongs at the start")


@pytest.mark.parametrize(("passed", "is_deleted"), [("p", True), ("i", False)])
def test_a_loop_is_deleted_only_if_it_passes_none_of_its_values_to_its_exit(passed, is_deleted):
    loop = Block([], [Edge("end", [passed]), Edge("loop", [0])], "i", ["i"])
    end = Block([Op("show", None, ["last"])], [], 0, ["last"])
    function = Function({"start": Block([], [Edge("loop", [1])]), "loop": loop, "end": end})
    if is_deleted:
        run_tool(tools.delete_loop, function, ArgumentHost())
        assert (list(function.blocks), execute(function, 5)[0]) == (["start", "end"], [[5]])
    else:
        assert_refused(tools.delete_loop, function, ArgumentHost(), "'i' is computed in it")


@pytest.mark.parametrize(
    ("lacking", "left"),
    [
        (["predecessors"], {"start", "end"}),
        (["blocks", "predecessors"], {"start", "loop", "dead", "end"}),
    ],
)
def test_no_branch_is_left_to_a_deleted_block(lacking, left):
    function = counting_variable()
    function.blocks["dead"] = Block([], [Edge("loop")])
    run_tool(tools.delete_loop, function, without(VariableHost(), *lacking))
    assert set(function.blocks) == left
    assert execute(function, 0)[0] == [[0]]


def test_an_unreachable_block_is_no_preheader():
    loop = Block([Op("add", "x", ["p", 1]), Op("show", None, ["x"])], [Edge("start")])
    function = Function({"start": loop, "dead": Block([], [Edge("start")])})
    looppm.run("loop(licm)", {"f": function}, host=VariableHost())
    assert function.blocks["dead"].code == []


@pytest.mark.parametrize("lacking", [[], ["blocks"]])
def test_the_checker_notices_a_branch_to_a_deleted_block(lacking):
    host = without(VariableHost(), "predecessors", *lacking)
    with pytest.raises(looppm.VerificationError, match=r"careless.*loop: it branches to 'end'"):
        run_careless(lambda blocks: blocks.pop("end"), counting_variable(), host)


def bypass_the_loop(blocks):
    blocks["start"].edges.append(Edge("end"))


def read_too_early(blocks):
    blocks["loop"].code[1].operands = ["next"]


def swap_the_entries(blocks):
    blocks["loop"].code[0].sources.reverse()


def delete_the_increment(blocks):
    blocks["loop"].code.pop()


@pytest.mark.parametrize(
    ("host", "change"),
    [
        (PhiHost(), swap_the_entries),
        *[
            (host, change)
            for host in (PhiHost(), without(PhiHost(), "phi_inputs"))
            for change in (bypass_the_loop, read_too_early, delete_the_increment)
        ],
    ],
)
def test_the_checker_notices_a_use_that_is_not_dominated(host, change):
    with pytest.raises(looppm.VerificationError, match=r"careless on f left.*'next'"):
        run_careless(change, counting(Op("add", "y", ["next"])), host)


@pytest.mark.parametrize("lacking", [[], ["blocks"], ["blocks", "predecessors"]])
def test_a_phi_may_keep_its_entry_for_a_block_that_has_become_unreachable(lacking):
    function = Function(
        {
            "start": Block([], [Edge("side"), Edge("end")], "p"),
            "side": Block([Op("add", "x", ["p"])], [Edge("end")]),
            "end": Block([Op("phi", "y", ["x", 0], ["side", "start"])], []),
        }
    )
    host = without(PhiHost(), "phi_inputs", *lacking)
    for _ in range(2):
        run_careless(
            lambda blocks: setattr(blocks["start"], "edges", [Edge("end")]), function, host
        )


def test_check_host_notices_a_copy_that_adds_no_entries_to_phis():
    class Forgetful(PhiHost):
        def copy_blocks(self, function, labels, suffix):
            end = deepcopy(function.blocks["end"])
            copies = super().copy_blocks(function, labels, suffix)
            function.blocks["end"] = end
            return copies

    function = counting(Op("phi", "last", ["next"], ["loop"]))
    function.blocks["first"], function.entry = Block([], [Edge("start")]), "first"
    with pytest.raises(looppm.HostError, match=r"copy_blocks.*a phi has no value for the edge"):
        check_host(Forgetful(), {"f": function})


def test_check_host_wants_a_reason_for_an_obstacle():
    host = without(PhiHost())
    host.obstacle_to_bypassing = lambda loop, exit: True
    with pytest.raises(looppm.HostError, match=r"obstacle_to_bypassing.*expected a reason"):
        check_host(host, {"f": counting()})


def test_default_leaves_a_loop_with_nothing_to_hoist_as_it_is():
    function = counting_variable()
    function.blocks["start"].edges.append(Edge("end"))
    before = repr(function)
    looppm.run("default", {"f": function}, host=VariableHost())
    assert repr(function) == before
