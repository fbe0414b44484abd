"""Passes ask the dialect before they make an operation."""

import pytest

import looppm
from looppm import llvm

CHOICE = """
define i32 @f(i32 %a, i1 %c) {
entry:
  br i1 %c, label %arm, label %join WEIGHTS
arm:
  %b = add i32 %a, 3
  br label %join
join:
  %r = phi i32 [%b, %arm], [%a, %entry]
  ret i32 %r
}
!0 = !{!"branch_weights", i32 1, i32 1000}
!1 = !{!"branch_weights", i32 1000, i32 1}
"""

STRIDE = """
define i32 @f(i16 %short) {
entry:
  %n = zext i16 %short to i32
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add nsw i32 %i, 4
  %more = icmp slt i32 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %i
}
"""


def opcodes_after(passes, text, prices):
    module = llvm.parse(text)
    usual = module.dialect.cost
    module.dialect.cost = lambda opcode, type: prices.get(opcode, usual(opcode, type))
    looppm.run(passes, module)
    return {each.opcode for each in module.functions["f"].instructions()}


@pytest.mark.parametrize(
    ("prices", "weights", "selects"),
    [
        ({}, "", True),
        ({"select": None}, "", False),
        ({"select": 3}, "", False),
        ({"add": 5}, "", False),
        ({}, ", !prof !0", False),
        ({}, ", !prof !1", True),
    ],
)
def test_speculation_heeds_costs_and_weights(prices, weights, selects):
    made = opcodes_after("simplifycfg", CHOICE.replace("WEIGHTS", weights), prices)
    assert ("select" in made) == selects


@pytest.mark.parametrize(
    ("lacking", "expected"),
    [("", "lshr"), ("lshr", "udiv"), ("lshr udiv", "sdiv"), ("lshr udiv sdiv", "")],
)
def test_the_expander_divides_with_what_the_ir_has(lacking, expected):
    made = opcodes_after("indvars", STRIDE, dict.fromkeys(lacking.split()))
    assert made & {"lshr", "udiv", "sdiv"} == set(expected.split())
