"""A loop's hints follow its back edge through the public edits."""

import pytest

from looppm import ir, llvm
from looppm.ir import cleanup, edges, latches
from looppm.ir.latches import header_closed_by

NEST = """
define void @f(i1 %c) {
entry:
  br label %outer
outer:
  br i1 %c, label %inner, label %exit
inner:
  br i1 %c, label %body, label %skip
skip:
  br label %inner, !llvm.loop !0
body:
  br i1 %c, label %outer, label %inner, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
"""


@pytest.fixture
def at():
    return {block.name: block for block in llvm.parse(NEST).functions["f"].blocks}


def hinted(at):
    function = at["entry"].function
    return {block.name for block in function.blocks if function.dialect.loop_hints(block)}


def test_a_block_that_closes_two_loops_belongs_to_the_inner_one(at):
    assert header_closed_by(at["body"]) is at["inner"]
    assert header_closed_by(at["outer"]) is None


@pytest.mark.parametrize(
    ("sources", "target", "expected"),
    [
        (["body"], "inner", {"skip", "new"}),
        (["body", "skip"], "inner", {"new"}),
        (["body"], "outer", {"skip", "body"}),
        (["outer"], "inner", {"skip", "body"}),
        (["skip", "outer"], "inner", {"skip", "body"}),
    ],
)
def test_hints_move_to_an_inserted_block_only_if_it_is_their_latch(at, sources, target, expected):
    edges.insert_block("new", [at[name] for name in sources], at[target])
    assert hinted(at) == expected


def test_many_latches_of_one_loop_take_few_walks(mocker):
    code = "".join(f"b{i}: br i1 %c, label %b0, label %b{i + 1}, !llvm.loop !0 " for i in range(50))
    text = f"define void @f(i1 %c) {{ br label %b0 {code} b50: ret void }} !0 = distinct !{{!0}}"
    _, *sources, _ = llvm.parse(text).functions["f"].blocks
    walk = mocker.spy(latches, "header_closed_by")
    new = edges.insert_block("new", sources, sources[0])
    assert list(filter(latches.properties_at, new.function.blocks)) == [new]
    assert walk.call_count < 5


def test_hints_move_to_a_block_that_was_put_in_by_hand(at):
    new = at["entry"].function.add_block("new")
    ir.Builder(new).jump(at["inner"])
    at["body"].terminator.replace_block(at["inner"], new)
    assert hinted(at) == {"skip", "new"}


def test_a_branch_that_skips_a_latch_gets_its_hints(at):
    edges.redirect_edge(at["inner"], at["skip"], at["inner"])
    assert "inner" in hinted(at)


@pytest.mark.parametrize(("target", "expected"), [("inner", {"skip", "body"}), ("outer", {"skip"})])
def test_the_outer_loop_does_not_inherit_the_hints_of_a_lost_back_edge(at, target, expected):
    cleanup.jump_instead(at["body"], at[target])
    assert hinted(at) == expected


def test_hints_go_when_their_back_edge_is_redirected(at):
    edges.redirect_edge(at["skip"], at["inner"], at["outer"])
    assert hinted(at) == {"body"}
