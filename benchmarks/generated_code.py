"""How much faster restructured programs run. Both sides go through `llc -O2`, and nothing else."""

from collections.abc import Iterator
from pathlib import Path

import looppm
from benchmarks import workloads
from benchmarks.measure import Row, process_seconds, run
from benchmarks.rows import saved

_PRODUCT = """
#include <stdio.h>
enum { N = 1200 };
double a[N][N], b[N][N], c[N][N];
void multiply(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
}
int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = i + j, b[i][j] = i - j;
  multiply(N, c, a, b);
  printf("%f %f\\n", c[1][2], c[N - 1][N - 1]);
}
"""

_BY_COLUMNS = """
#include <stdio.h>
enum { N = 4000 };
int a[N][N];
void add_by_columns(int amount) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) a[i][j] += amount + i;
}
int main(void) {
  for (int round = 0; round < 10; round++) add_by_columns(round);
  printf("%d %d\\n", a[1][2], a[N - 1][N - 1]);
}
"""


def _time_and_output(source: str, pipeline: str) -> tuple[float, str]:
    module = looppm.llvm.parse(workloads.compiled(source))
    looppm.run(pipeline, module)
    with saved(str(module)) as path:
        code, program = path.with_suffix(".o"), Path(path.parent, "program")
        run("llc-22", "-O2", "-filetype=obj", "-relocation-model=pic", path, "-o", code)
        run("clang-22", "-fopenmp", code, "-o", program)
        return process_seconds(program), run(program).stdout


def _row(work: str, source: str, pipeline: str, speedup: float) -> Row:
    ours, output = _time_and_output(source, pipeline)
    theirs, expected = _time_and_output(source, "default")
    if output != expected:
        raise SystemExit(f"{work} printed {output!r} instead of {expected!r}")
    return Row(work, ours, "after `default` alone", theirs, 1 / speedup)


def restructured_programs() -> Iterator[Row]:
    """The targets are speedups of 1.6 and 2."""
    parallel = "function(default),loop-parallelize<teams=2;threads=1>"
    yield _row("a matrix product on two cores", _PRODUCT, parallel, 1.6)
    interchanged = "mem2reg,loop(loop-interchange),default"
    yield _row("a column-major traversal, interchanged", _BY_COLUMNS, interchanged, 2)
