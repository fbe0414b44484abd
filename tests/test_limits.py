"""What is within a limit of docs/limits.md works, and what is far beyond one is refused cheaply."""

import os
import resource
import subprocess
import sys

import pytest

import looppm
from looppm import files
from support.commands import NEST, run


def nested(opening, middle, closing, depth):
    return opening * depth + middle + closing * depth


def program(type, value="zeroinitializer", definitions=""):
    """A loop that passes `value` through memory, so that passes ask about it and its type."""
    return f"""{definitions}
@g = global {type} {value}
define {type} @f({type} %x, i1 %c) {{
  %slot = alloca {type}
  store {type} {value}, ptr %slot
  br label %loop
loop:
  %old = load {type}, ptr @g
  %new = select i1 %c, {type} %old, {type} {value}
  %next = getelementptr {type}, ptr @g, i64 1
  store {type} %new, ptr %next
  br i1 %c, label %loop, label %exit
exit:
  %result = load {type}, ptr %slot
  ret {type} %result
}}"""


def aggregate(depth):
    type, value = "i8", "1"
    for _ in range(depth):
        type, value = f"{{ {type} }}", f"{{ {type} {value} }}"
    return program(type, value)


def named(depth):
    chain = "".join(f"%t{n} = type {{ %t{n + 1} }}\n" for n in range(1, depth))
    return program("%t1", definitions=f"{chain}%t{depth} = type {{ i8 }}")


NESTINGS = {
    "arrays": lambda depth: program(nested("[1 x ", "i8", "]", depth)),
    "aggregates": aggregate,
    "named structures": named,
    "pointers": lambda depth: "define void @f(i8" + "*" * depth + " %x) { ret void }",
    "addresses": lambda depth: program(
        "ptr", nested("getelementptr (i8, ptr ", "@g", ", i64 1)", depth)
    ),
    "metadata": lambda depth: "!name = !{!0} !0 = " + nested("!{", "", "}", depth),
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_ir_may_nest_200_deep_and_no_deeper(kind):
    module = looppm.llvm.parse(NESTINGS[kind](200))
    assert str(looppm.llvm.parse(str(module))) == str(module)
    explanation = looppm.teach.explain("default,verify", module)
    assert explanation.error is None
    assert str(looppm.llvm.parse(str(explanation.module))) == str(explanation.module)
    with pytest.raises(looppm.InputError, match=r":\d+:\d+: .* at most 200 deep"):
        looppm.llvm.parse(NESTINGS[kind](201))


@pytest.mark.parametrize("opening", ["loop(", "function(", "repeat<1>(", "repeat<1>(dce,"])
def test_a_pipeline_may_nest_200_deep_and_no_deeper(opening):
    passes = "-passes=" + nested(opening, "licm", ")", 200)
    assert "hoisted out of the loop" in run("explain", passes, stdin=NEST).stdout
    assert "licm" in run("opt", passes, "-print-pipeline-passes").stdout
    with pytest.raises(looppm.PipelineError, match="at most 200 deep"):
        looppm.parse_pipeline(nested(opening, "licm", ")", 201))


def test_groups_and_clusters_in_dot_may_nest_without_end():
    def drawing(opening, depth):
        label = '"{{{{{{{{{" [label=<<b>{{{{{{{{{"</b>>]'
        return f"digraph {{ entry=b; {label}; {nested(opening, 'b', '}', depth)} }}"

    assert '"a" -> "b"' in run("opt", stdin=drawing("a -> {", 1100)).stdout
    assert '"b"' in run("opt", stdin=drawing("subgraph {", 1100)).stdout


def test_the_size_limit_holds_for_every_way_in(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SIZE_LIMIT", len(NEST))
    assert run("opt", stdin=NEST).status == 0
    assert "the input is over" in run("opt", stdin=NEST + " ").stderr
    path, text = tmp_path / "large", NEST + " "
    path.write_text(text)
    for read, source in [
        (looppm.llvm.read, path),
        (looppm.llvm.parse, text),
        (looppm.graphs.read, path),
        (looppm.spirv.read, text.encode()),
        (looppm.spirv.parse, text),
    ]:
        with pytest.raises(looppm.InputError, match="the input is over"):
            read(source)


COUNTED = """
declare void @work()
define void @f() {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  call void @work()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2000000000
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2000000000}
"""
FAR = 20_000
EXCESSES = [
    ("opt", None, "over 256 MB"),
    ("scenario", None, "over 256 MB"),
    ("opt /dev/zero", "", "over 256 MB"),
    *(("opt", NESTINGS[kind](FAR), "200 deep") for kind in NESTINGS if kind != "aggregates"),
    ("opt", program("%t", definitions="%t = type { %t }"), "200 deep"),
    ("opt", "digraph {" + nested("{", "a", "}", FAR), "never ends"),
    ("opt", "digraph {" + "/* " * FAR, "cannot read this"),
    ("scenario", "[" * FAR, "too deeply"),
    ("opt -passes=" + nested("loop(", "licm", ")", 5000), "", "200 deep"),
    ("opt -passes=" + nested("repeat<1000>(", "dce", ")", 3), "", "at most 100000 times"),
    ("opt -passes=loop-unroll<count=2000000000>", "", "from 1 to 50000"),
    ("opt -passes=loop-unroll -pass-remarks-missed", COUNTED, "the limit is 50000"),
]
CHILD = """
import sys
from looppm.cli import main
for line in sys.stdin.read().splitlines():
    main(line.split())
    print("\\f", file=sys.stderr)
"""


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the address space")
def test_what_is_far_beyond_a_limit_is_refused_within_a_cap(tmp_path):
    lines = []
    for number, (command, text, _) in enumerate(EXCESSES):
        (tmp_path / str(number)).write_text(text or "")
        if text is None:
            os.truncate(tmp_path / str(number), 4 << 30)  # A hole, which takes no room.
        lines.append(command if text == "" else f"{command} {number}")
    process = subprocess.run(
        [sys.executable, "-c", CHILD],
        input="\n".join(lines),
        cwd=tmp_path,
        preexec_fn=cap_memory_and_time,
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr[-2000:]
    for (*_, cause), message in zip(EXCESSES, process.stderr.split("\f")[:-1], strict=True):
        assert cause in message


def test_a_limited_option_refuses_what_is_no_integer():
    with pytest.raises(looppm.PipelineError, match=r"an integer from 1 to \d+, not '8'"):
        looppm.passes.loop_tile.with_options(size="8")
