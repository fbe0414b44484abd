"""loop-parallelize on whole programs: which loops it takes, and that they print the same."""

import functools
import re
import subprocess
import sys
from pathlib import Path

import pytest

import looppm
from support import openmp, programs, tools

TEXTBOOK = programs.FOLDER / "parallel" / "textbook.c"
SHAPES = programs.FOLDER / "parallel" / "shapes.c"
WITH_LIFETIMES = ("-O1", "-Xclang", "-disable-llvm-passes")
PREPARATIONS = ["mem2reg", "default"]
ALWAYS = "loop-parallelize<teams=3;min-trips=1>"


@functools.cache
def parallelized(ir, pipeline):
    """The output, and the depths of the loops that were taken in each function."""
    module, depths = looppm.llvm.parse(ir), {}

    def note(event):
        is_ours = isinstance(event, looppm.events.Remark) and event.pass_.name == "loop-parallelize"
        if is_ours and not event.is_declined:
            depths.setdefault(event.subject.function.name, []).append(event.subject.depth)

    looppm.run(f"{pipeline},verify", module, listeners=[note])
    return str(module), depths


def from_c(source, *flags):
    arguments = ("-Xclang", "-disable-O0-optnone", "-w", "-S", "-emit-llvm", "-xc", "-", "-o-")
    return tools.run("clang-22", *arguments, *flags, input=source).stdout


@pytest.fixture(scope="module")
def backward(tmp_path_factory):
    """Runs a program with the iterations of its parallel loops in reverse."""
    runtime = tmp_path_factory.mktemp("runtime") / "runtime.ll"
    runtime.write_text(programs.ir_of(Path(__file__).with_name("backward_runtime.c")))
    lli = (tools.find("lli-22"), "-O0", f"-extra-module={runtime}", "-")
    return lambda ir, *settings: tools.run("env", *settings, "timeout", 30, *lli, input=ir).stdout


@pytest.mark.parametrize("before", ["mem2reg", "default"])
def test_textbook_kernels_are_taken_at_their_outermost_independent_loop(before, backward):
    ir = programs.ir_of(TEXTBOOK, "-g")
    after, depths = parallelized(ir, f"function({before}),loop-parallelize<teams=2;min-trips=8>")
    kernels = [name for name in looppm.llvm.parse(ir).functions if name.startswith("k_")]
    expected = {name: {1} for name in kernels} | {"k_jacobi": {2}}
    assert {name: set(found) for name, found in depths.items()} == expected
    assert openmp.output_of(after) == backward(after) == programs.output_of(ir)
    # A guard that never passes would print the same too.
    assert set(re.findall(r";(k_\w+);", backward(after, "SHOW_FORKS=1"))) == set(kernels)


@pytest.mark.parametrize(
    ("flags", "before"), [(("-g",), "mem2reg"), (("-g", *WITH_LIFETIMES), "default")], ids=str
)
def test_unusual_loops_print_the_same(flags, before, backward):
    ir = programs.ir_of(SHAPES, *flags)
    after, depths = parallelized(ir, f"function({before}),{ALWAYS}")
    openmp.verify(after)
    if before == "mem2reg":
        kernels = {name for name in looppm.llvm.parse(ir).functions if name.startswith("k_")}
        assert {name for name in depths if name.startswith(("k_", "s_"))} == kernels
    assert "squares" not in depths
    assert openmp.output_of(after) == backward(after) == programs.output_of(ir)


def test_a_few_rows_of_tiles_are_worth_sharing():
    loops = " ".join(f"for (int {i} = 0; {i} < 128; {i}++)" for i in "ikj")
    body = "c[i][j] += a[i][k] * a[k][j];"
    ir = from_c(f"float a[128][128], c[128][128]; void f(void) {{ {loops} {body} }}")
    assert parallelized(ir, "function(mem2reg,loop(loop-tile)),loop-parallelize")[1] == {"f": [1]}


def test_a_variable_declared_in_the_body_is_private_to_each_thread():
    ir = programs.ir_of(SHAPES, *WITH_LIFETIMES)
    after, depths = parallelized(
        ir, "function(mem2reg),loop-parallelize<teams=2;threads=2;min-trips=1>"
    )
    assert depths["scratch"] == [1]
    assert "alloca [50 x i64]" in str(looppm.llvm.parse(after).functions["scratch.parallel"])
    assert openmp.output_of(after) == programs.output_of(ir)


ADD = """
#include <stdio.h>
long fork_count(void);
void add(long n, char *to, const char *from, unsigned stride) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 2; j++) to[i * stride + j] += from[i];
}
char memory[100];
int main(void) { CALLS }
"""


def test_the_tests_at_run_time_are_exact_at_their_borders(backward):
    cases = {
        "10, memory, memory + 50, 2": 1,
        "9, memory, memory + 50, 2": 0,
        "-1, memory, memory + 50, 2": 0,
        "10, memory, memory + 20, 2": 1,
        "10, memory, memory + 19, 2": 0,
        "10, memory + 10, memory, 2": 1,
        "10, memory + 9, memory, 2": 0,
        "10, memory, memory + 50, 1": 0,
    }
    calls = "".join(
        f'{{ long old = fork_count(); add({each}); printf("%ld ", fork_count() - old); }}'
        for each in cases
    )
    ir = from_c(ADD.replace("CALLS", calls))
    after, _ = parallelized(ir, "function(mem2reg),loop-parallelize<teams=2;min-trips=10>")
    assert dict(zip(cases, map(int, backward(after).split()), strict=True)) == cases


def test_an_extent_too_large_for_64_bits_does_not_look_small(backward):
    # Only row 0 is touched. Modulo 2^64, the 16 strides after it would add up to nothing.
    source = """
    #include <stdio.h>
    long fork_count(void);
    void f(long n, unsigned stride, const char *wanted, char *to, char from[][1l << 32]) {
      for (long i = 0; i < n; i++) to[i] = wanted[i] ? from[i * stride][0] : 0;
    }
    char memory[100] = {1};
    int main(void) {
      f(17, 0, memory, memory + 50, (void *)(memory + 20));
      printf("%ld ", fork_count());
      f(17, 1 << 28, memory, memory + 50, (void *)(memory + 20));
      printf("%ld", fork_count());
    }
    """
    after, _ = parallelized(from_c(source), f"function(mem2reg),{ALWAYS}")
    assert backward(after) == "1 1"


FILL = """
#include <stdio.h>
int rows[8][100];
void fill(int *row, int n) { for (int i = 0; i < n; i++) row[i] += i; }
"""
CHECK = 'printf("%d %d", rows[0][1], rows[0][99]);'


@pytest.mark.parametrize(
    ("options", "settings", "teams"),
    [
        ("", ["OMP_NUM_THREADS=3"], 3),
        ("", ["OMP_NUM_TEAMS=5"], 5),
        ("threads=2", ["OMP_NUM_THREADS=4"], 2),
        ("teams=2;threads=0", [], 2),
        ("teams=7", ["OMP_NUM_TEAMS=5"], 7),
    ],
)
def test_each_iteration_runs_once_however_many_teams_there_are(options, settings, teams):
    ir = from_c(f"{FILL} int main(void) {{ fill(rows[0], 100); fill(rows[0], 2); {CHECK} }}")
    after, _ = parallelized(ir, f"function(mem2reg),loop-parallelize<min-trips=1;{options}>")
    parameters = "ptr %ident, i32 %thread, i32 %lower, i32 %upper, i32 %limit"
    spy = f"""
    @format = constant [4 x i8] c"%d \\00"
    define void @spy({parameters}) {{
      call i32 (ptr, ...) @printf(ptr @format, i32 %upper)
      call void @__kmpc_push_num_teams_51({parameters})
      ret void
    }}"""
    spied = after.replace("call void @__kmpc_push_num_teams_51", "call void @spy") + spy
    assert openmp.output_of(spied, *settings) == f"{teams} {teams} 2 99"


@pytest.mark.parametrize(
    "region", ["teams num_teams(2)", "teams num_teams(1)", "teams thread_limit(1)", "parallel"]
)
def test_a_region_in_another_module_is_noticed_at_run_time(region, tmp_path):
    library, depths = parallelized(from_c(FILL), f"function(mem2reg),{ALWAYS}")
    assert depths == {"fill": [1]}
    caller = f"""
    #include <stdio.h>
    extern int rows[8][100];
    void fill(int *, int);
    int omp_get_team_num(void), omp_get_thread_num(void);
    int main(void) {{
      #pragma omp {region}
      fill(rows[omp_get_team_num() + omp_get_thread_num()], 100);
      {CHECK}
    }}"""
    (tmp_path / "caller.ll").write_text(from_c(caller, "-fopenmp"))
    linked = tools.run("llvm-link-22", "-S", "-", tmp_path / "caller.ll", input=library).stdout
    assert openmp.output_of(linked) == "1 99"


def test_a_second_run_changes_no_loop():
    once, _ = parallelized(programs.ir_of(SHAPES, "-g"), f"function(mem2reg),{ALWAYS}")
    assert parallelized(once, ALWAYS)[1] == {}


@pytest.mark.parametrize("option", ["teams=-1", "threads=-2", "min-trips=4294967296"])
def test_a_number_that_the_runtime_cannot_take_is_refused(option):
    with pytest.raises(looppm.PipelineError, match="from 0 to 2147483647"):
        looppm.run(f"loop-parallelize<{option}>", looppm.llvm.parse(""))


def test_a_sample_of_programs_prints_the_same_on_one_two_and_three_teams():
    tools.find("clang-22"), tools.find_library("omp")
    names = ("kernels/matmul.c", "kernels/stencil.c", "traps/idiom_overlap_copy.c")
    script = programs.FOLDER.parents[1] / "scripts" / "check_parallel.py"
    command = [sys.executable, script, *(programs.FOLDER / n for n in names)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "3 of 3 hold; 3 have parallel loops" in done.stdout
