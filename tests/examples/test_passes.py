"""The example passes: what each decides, and that programs behave as before."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import looppm
from examples.passes.frequent_path_licm import frequent_path_licm
from examples.passes.prefetch import prefetch
from examples.passes.reverse import reverse
from examples.passes.split_bounds import split_bounds
from examples.passes.trip_counts import trip_counts
from looppm.observe import Checker, Statistics, VerifyEach
from support import programs, shaders, tools

ROOT = Path(__file__).parents[2]
CORNERS = Path(__file__).with_name("corners.c")
PASSES = [frequent_path_licm, prefetch, reverse, split_bounds, trip_counts]
FORMS = {"unrotated": "function(mem2reg)", "rotated": "function(mem2reg,loop(loop-rotate))"}


def loop_with(body, *, header="", rare="", result="0", type="i64", attributes=""):
    """`for (i = 0; i < n; i++) { body; if (i >= m) rare; }`, with `sum` if `body` adds to it."""
    phi = "%sum = phi i32 [ 0, %entry ], [ %sum.next, %latch ]" if "%sum.next" in body else ""
    return looppm.llvm.parse(f"""
        @g = global i32 0
        declare void @unknown()
        declare void @log(i32) nosync nounwind willreturn memory(inaccessiblemem: readwrite)
        define i32 @f(ptr %a, {type} %n, {type} %m) {attributes} {{
        entry:
          br label %loop
        loop:
          %i = phi {type} [ 0, %entry ], [ %next, %latch ]
          {phi}
          {header}
          %more = icmp slt {type} %i, %n
          br i1 %more, label %body, label %exit
        body:
          %p = getelementptr inbounds i32, ptr %a, {type} %i
          {body}
          %is.low = icmp slt {type} %i, %m
          br i1 %is.low, label %latch, label %rare, !prof !{{!"branch_weights", i32 99, i32 1}}
        rare:
          {rare}
          br label %latch
        latch:
          %next = add nsw {type} %i, 1
          br label %loop
        exit:
          ret i32 {result}
        }}""")


def run(pass_, module):
    statistics = Statistics(quiet=True)
    looppm.run(pass_, module, listeners=[statistics, VerifyEach(), Checker(quiet=True)])
    return {kind: count for (name, kind), count in statistics.counts.items() if name == pass_.name}


@pytest.fixture
def declined(mocker):
    spy = mocker.spy(looppm.Remarks, "declined")
    return lambda: " ".join(call.kwargs["because"] for call in spy.call_args_list)


def test_trip_counts_reports_at_exit_and_drops_the_promise_not_to_write(mocker):
    at_exit = mocker.spy(looppm.ir.Module, "call_at_exit")
    module = loop_with("", attributes="memory(none)")
    run(trip_counts, module)
    at_exit.assert_called_once_with(module, module.functions["report.trips"])
    assert "memory" not in module.functions["f"].attributes
    main = "define i32 @main() { call i32 @f(ptr null, i64 4, i64 0) "
    main += "%r = call i32 @f(ptr null, i64 0, i64 0) ret i32 %r }"
    report = tools.run("lli-22", "-", input=f"{module}\n{main}").stderr
    assert report == "f, loop loop: 2 entries, 6 trips\n"


def test_prefetch_looks_ahead_of_strided_loads_only(mocker, declined):
    advance = mocker.spy(sys.modules["examples.passes.prefetch"], "advance")
    module = loop_with("load i32, ptr %p  load i32, ptr %a  load volatile i32, ptr %p")
    assert run(prefetch.with_options(distance=8), module) == {"prefetched": 1}
    assert advance.call_args.args[2].value == 32
    assert not advance.spy_return.flags
    assert declined() == "its address has no constant stride it is volatile or atomic"


@pytest.mark.parametrize("type", ["i64", "i128"])
def test_reverse_counts_in_a_wide_enough_type_and_lets_sums_overflow(mocker, type):
    set_trip_count = mocker.spy(sys.modules["examples.passes.reverse"], "set_trip_count")
    module = loop_with(
        f"%x = trunc {type} %i to i32  %y = sdiv i32 7, %x  %sum.next = add nsw i32 %sum, %y",
        result="%sum",
        type=type,
    )
    assert run(reverse, module) == {"reversed": 1}
    assert str(set_trip_count.call_args.args[1].type) == type
    assert "%sum.next = add i32 %sum, %y" in str(module)


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"body": "%x = trunc i64 %i to i32  store i32 %x, ptr @g"}, "output dependence"),
        ({"body": "%x = trunc i64 %i to i32  call void @log(i32 %x)"}, "dependence"),
        ({"body": "call void @unknown()"}, "may not return"),
        ({"body": "%x = load i32, ptr %p  %sum.next = sub i32 %x, %sum"}, "nor a reduction"),
        ({"body": "", "header": "%x = trunc i64 %i to i32", "result": "%x"}, "after the loop"),
        ({"body": "", "header": "%x = sdiv i64 %m, %i"}, "once more"),
        ({"body": "%slot = alloca i32"}, "on the stack"),
    ],
)
def test_reverse_declines(declined, parts, reason):
    assert run(reverse, loop_with(**parts)) == {}
    assert reason in declined()


def test_reverse_declines_a_loop_that_a_switch_ends(declined):
    module = looppm.llvm.parse("""
        define void @f() {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          switch i32 %next, label %loop [ i32 9, label %exit ]
        exit:
          ret void
        }""")
    assert run(reverse, module) == {}
    assert "two-way branch" in declined()


def test_split_bounds_tells_the_updater_of_the_first_part_and_splits_once(mocker):
    added = mocker.spy(looppm.LoopUpdater, "add_sibling_loops")
    module = loop_with("store i32 1, ptr %p")
    assert run(split_bounds, module) == {"split": 1}
    assert [[loop.name for loop in call.args[1]] for call in added.call_args_list] == [
        ["loop.first"]
    ]
    assert set(re.findall(r"br i1 (true|false), label %(\S+),", str(module))) == {
        ("true", "latch.first"),
        ("false", "latch"),
    }


def test_split_bounds_does_not_repeat_a_header_with_an_effect(declined):
    assert run(split_bounds, loop_with("", header="call void @log(i32 0)")) == {}
    assert "once more" in declined()


@pytest.mark.parametrize(("rare_runs", "blocks"), [(1, ["entry", "rare"]), (90, ["body"])])
def test_frequent_path_licm_follows_the_frequencies(mocker, rare_runs, blocks):
    mocker.patch.object(
        sys.modules["examples.passes.frequent_path_licm"],
        "frequencies_in",
        lambda loop, _: {each: rare_runs if each.name == "rare" else 100 for each in loop.blocks},
    )
    module = loop_with("%x = load i32, ptr @g", rare="call void @unknown()")
    run(frequent_path_licm, module)
    loads = [each for each in module.functions["f"].instructions() if each.opcode == "load"]
    assert [each.block.name for each in loads] == blocks


@pytest.mark.parametrize(
    "parts",
    [
        {"body": "load i32, ptr %a"},
        {"body": "", "header": "load i32, ptr %a", "rare": "call void @unknown()"},
    ],
    ids=["the body may not run", "the call may free"],
)
def test_frequent_path_licm_adds_no_load_that_may_trap(declined, parts):
    assert run(frequent_path_licm, loop_with(**parts)) == {}
    assert "may trap" in declined()


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("pass_", PASSES, ids=lambda each: each.name)
def test_a_program_of_corner_cases_prints_the_same(pass_, form):
    before = programs.ir_of(CORNERS)
    module = looppm.llvm.parse(programs.transformed(before, form))
    assert run(pass_, module)
    assert programs.output_of(str(module)) == programs.output_of(before)
    assert programs.output_of(programs.optimized_by_llvm(str(module))) == programs.output_of(before)


SHADER = """
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { uint v[]; } data;
void main() {
    uint id = gl_GlobalInvocationID.x, sum = 0u, hash = 1u;
    int n = int(data.v[id] % 16u), m = int(data.v[64u + id] % 16u);
    for (int i = 0; i < n; i++) sum += uint(i) ^ id;
    for (int i = 0; i < n; i++) if (i < m) hash *= 3u; else data.v[id] += hash + uint(i);
    data.v[128u + id] = sum;
    data.v[192u + id] = hash;
}"""


def test_loops_of_a_shader_are_counted_and_reversed_but_not_split(declined):
    before = shaders.from_source(SHADER, "comp", "vulkan1.1")
    module = looppm.spirv.read(before)
    looppm.run("mem2reg,simplifycfg", module)
    assert run(reverse, module) == {"reversed": 1}
    assert run(split_bounds, module) == {}
    assert "structured control flow" in declined()
    after = looppm.spirv.write(module)
    shaders.validate(after)
    expected, actual = shaders.buffers_after([before, after])
    assert actual == expected


def test_each_file_is_a_plugin():
    plugins = [f"-load-pass-plugin={file}" for file in (ROOT / "examples/passes").glob("*.py")]
    pipeline = "function(loop(prefetch,split-bounds,reverse,frequent-path-licm)),trip-counts"
    command = [sys.executable, "-m", "looppm", "opt", *plugins, f"-passes={pipeline}", "-S"]
    done = subprocess.run([*command, ROOT / "examples/blur.ll"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "@report.trips" in done.stdout
