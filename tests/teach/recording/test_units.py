"""A loop and all its copies are labeled with the line on which it is written."""

import re

import pytest

import looppm
from support.programs import ir_of
from support.records import record

SOURCE = """\
void twice(int n, int *restrict a, int *restrict b, int flag) {
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < n; j++) {
      a[j] += i;
      if (flag)
        b[j] = j;
    }
}
"""


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("units") / "twice.c"
    path.write_text(SOURCE, encoding="utf-8")
    return ir_of(path, "-g")


@pytest.mark.parametrize("has_identifiers", [True, False])
@pytest.mark.parametrize(
    "copying",
    [
        "loop(loop-unroll-full)",
        "loop(licm,simple-loop-unswitch<nontrivial>)",
        "loop-unroll<count=2>",
        "loop-distribute",
        "loop(loop-strip-mine)",
    ],
)
def test_a_copy_has_the_line_of_its_original(text, copying, has_identifiers):
    module = looppm.llvm.parse(text if has_identifiers else re.sub(r", !llvm.loop !\d+", "", text))
    units = record(f"mem2reg,loop(loop-rotate),{copying}", module).units
    lines = [unit.line for unit in units if unit.level == "loop"]
    assert len(lines) > 2
    assert set(lines) == {2, 3}
