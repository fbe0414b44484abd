"""How much faster restructured programs run. Both sides go through `llc -O2`, and nothing else."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import looppm
from benchmarks import workloads
from benchmarks.measure import Row, process_seconds, run

_PRODUCT = """
#include <stdio.h>
enum { N = 1000 };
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


def _built(source: str, pipeline: str, program: Path) -> Path:
    module, code = looppm.llvm.parse(workloads.compiled(source)), program.with_suffix(".o")
    looppm.run(pipeline, module)
    run("llc-22", "-O2", "-filetype=obj", "-relocation-model=pic", "-o", code, input=str(module))
    run("clang-22", "-fopenmp", code, "-o", program)
    return program


def _row(work: str, source: str, pipeline: str, speedup: float) -> Row:
    with TemporaryDirectory() as folder:
        ours = _built(source, pipeline, Path(folder, "restructured"))
        theirs = _built(source, "default", Path(folder, "plain"))
        if run(ours).stdout != run(theirs).stdout:
            raise SystemExit(f"{work} prints something else than before")
        after, before = process_seconds([ours], [theirs], clock=time.perf_counter)
    return Row(work, after, "after `default` alone", before, 1 / speedup)


def restructured_programs() -> Iterator[Row]:
    """The targets are speedups of 1.6 and 2."""
    parallel = "function(default),loop-parallelize<teams=2;threads=1>"
    yield _row("a matrix product on two cores", _PRODUCT, parallel, 1.6)
    interchanged = "mem2reg,loop(loop-interchange),default"
    yield _row("a column-major traversal, interchanged", _BY_COLUMNS, interchanged, 2)
