"""Programs and passes for testing `compare`, `explore` and `-verify-behavior`."""

from pathlib import Path

import looppm
from examples.tiny import parser
from examples.tiny.interpreter import Interpreter
from looppm import PreservedAnalyses, ir
from support.tiny_editing import TinyHost, unswitch

ROOT = Path(__file__).parent.parent.parent
TINY = {"host": TinyHost(), "passes": [unswitch]}

GUARDED = """\
@format = constant [4 x i8] c"%d\\0A\\00"
declare i32 @printf(ptr, ...)

define i32 @sum(i32 %n, i32 %a, i32 %d) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %total = phi i32 [ 0, %entry ], [ %mixed, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %quotient = sdiv i32 %a, %d
  %tripled = mul i32 %total, 3
  %mixed = add i32 %tripled, %quotient
  %next = add i32 %i, 1
  br label %test
exit:
  ret i32 %total
}

define i32 @main() {
  %result = call i32 @sum(i32 4, i32 14, i32 7)
  call i32 (ptr, ...) @printf(ptr @format, i32 %result)
  ret i32 0
}
"""
"""Prints 80. Its division can leave the loop only once that is rotated."""

PROCESS_ID = """
@format = constant [3 x i8] c"%d\\00"
declare i32 @printf(ptr, ...)
declare i32 @getpid()
define i32 @main() {
  %unused = add i32 1, 2
  %id = call i32 @getpid()
  call i32 (ptr, ...) @printf(ptr @format, i32 %id)
  ret i32 0
}
"""
"""Prints something else on each run."""


def shade():
    return parser.parse((ROOT / "examples/tiny/samples/shade.tiny").read_text())


def interpreted(program):
    interpreter = Interpreter(program, write=lambda value: None)
    interpreter.call("main")
    return interpreter.executed


@looppm.loop_pass("miscompile")
def miscompile(loop, analyses, standard, updater):
    """Make `GUARDED` multiply by 5."""
    for instruction in (each for block in loop.blocks for each in block if each.name == "tripled"):
        instruction.set_operand(1, ir.IntegerConstant(instruction.type, 5))
    return PreservedAnalyses.loop_standard()
