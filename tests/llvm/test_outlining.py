"""The outliner: what it refuses, and that LLVM accepts what it makes."""

import pytest

import looppm
from looppm import llvm
from looppm.analyses import DominatorTree, LoopForest
from looppm.hosts.ssa import SsaHost
from looppm.llvm.nodes import Node
from looppm.llvm.outlining import outline
from support import openmp, programs, tools


def outlined(function, entry, exit):
    callee, arguments, builder = outline(entry, exit, "part", leading={})
    builder.call(callee, arguments)
    looppm.run("verify", function.module)
    return callee


def with_region(region, before="", after=""):
    function = llvm.parse(f"""
        define void @f(i1 %c, <vscale x 2 x i32> %lanes) {{
        entry:
          %slot = alloca i32
          {before or "br label %region"}
        region:
          {region}
        exit:
          {after}
          ret void
        }}
        declare ptr @llvm.frameaddress.p0(i32)
        declare void @llvm.lifetime.start.p0(ptr)
        declare void @llvm.lifetime.end.p0(ptr)
    """).functions["f"]
    return function, function.blocks[1], function.blocks[-1]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (["%x = add i1 %c, 1 br label %exit", "", "store i1 %x, ptr %slot"], "used outside"),
        (["br i1 %c, label %exit, label %out\nout: ret void"], "the ret in %out"),
        (["br i1 %c, label %exit, label %region"], "only once"),
        (["br label %side\nside: br label %exit", "br i1 %c, label %region, label %side"], "top"),
        (["call ptr @llvm.frameaddress.p0(i32 0) br label %exit"], "own frame"),
        (["freeze <vscale x 2 x i32> %lanes br label %exit"], "passed through memory"),
    ],
)
def test_a_region_that_cannot_move_is_refused_and_left_alone(parts, message):
    function, entry, exit = with_region(*parts)
    before = str(function.module)
    with pytest.raises(looppm.ContractError, match=message):
        outlined(function, entry, exit)
    assert str(function.module) == before


def test_a_captured_slot_loses_all_its_lifetime_markers():
    function, entry, exit = with_region(
        "call void @llvm.lifetime.start.p0(ptr %slot) store i32 1, ptr %slot br label %exit",
        after="call void @llvm.lifetime.end.p0(ptr %slot)",
    )
    outlined(function, entry, exit)
    assert "call void @llvm.lifetime" not in str(function.module)
    openmp.verify(function.module)


SOURCE = """
#include <stdio.h>
struct pair { int left, right; };
void escape(struct pair *pair) __attribute__((weak));
void escape(struct pair *pair) { pair->right += pair->left; }
static inline __attribute__((always_inline)) int twice(int x) { int y = x + x; return y; }
__attribute__((noinline)) void fill(int n, int scale, int *out) {
  struct pair pair = {0, 0};
  int i = 0;
  while (i < n) {
    { int inner = twice(i); pair.left = inner; }
    if (i & 1) goto skip;
    escape(&pair);
  skip:
    out[i++] = pair.right * scale;
    scale = 3;
  }
}
int main(int count, char **words) {
  int out[40];
  fill(39 + count, 2, out);
  printf("%d\\n", out[39]);
}
"""


def variable_names(module, blocks):
    records = [record for block in blocks for each in block for record in each.debug_records]
    fields = [field for record in records for field in record.details.fields]
    return {Node(f, module).fields.get("name") for f in fields if isinstance(f, str)}


@pytest.mark.parametrize(
    "flags", [("-O0",), ("-O1",), ("-O2", "-gkey-instructions", "-fno-unroll-loops")], ids=" ".join
)
def test_debug_information_moves_with_the_code(flags):
    text = tools.run("clang-22", "-g", *flags, "-S", "-emit-llvm", "-xc", "-", "-o-", input=SOURCE)
    module = llvm.parse(text.stdout.replace("optnone", ""))
    looppm.run("loop-simplify", module)
    fill = module.functions["fill"]
    (loop,) = LoopForest(DominatorTree(SsaHost(), fill))
    lines = {module.dialect.source_line(each) for block in loop.blocks for each in block}
    names = variable_names(module, loop.blocks)
    entry = looppm.ir.edges.insert_block("region", [loop.preheader], loop.header)

    part = outlined(fill, entry, loop.exit_blocks[0])

    openmp.verify(module)
    assert {module.dialect.source_line(each) for each in part.instructions()} == lines | {None}
    assert variable_names(module, part.blocks) == names >= {"inner", "skip"}
    assert programs.output_of(str(module)) == programs.output_of(text.stdout)
