"""The csmith campaign passes a right pipeline, and names the guilty pass of a wrong one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import tools

SCRIPT = Path(__file__).parent.parent / "scripts" / "fuzz_csmith.py"
PLUGIN = """
import looppm

@looppm.function_pass("wrong")
def wrong(function, analyses):
    for instruction in function.instructions():
        if function.name == "main" and instruction.opcode == "ret":
            {slip}
    return looppm.PreservedAnalyses.none()
"""


def campaign(folder, *arguments):
    for tool in ("csmith", "clang-22", "opt-22", "lli-22"):
        tools.find(tool)
    tools.find_library("omp")
    command = [sys.executable, SCRIPT, "--count=1", *arguments]
    environment = {**os.environ, "TMPDIR": str(folder)}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_a_random_pipeline_passes_and_leaves_no_files(tmp_path):
    process = campaign(tmp_path)
    assert (process.returncode, process.stdout) == (0, "1 of 1 programs passed\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("slip", "files"),
    [
        (
            "instruction.set_operand(0, looppm.ir.IntegerConstant(looppm.ir.IntegerType(32), 1))",
            {"good.ll", "bad.ll"},
        ),
        ("raise KeyError", {"good.ll"}),
    ],
    ids=["miscompile", "crash"],
)
def test_a_failure_is_bisected_to_its_pass(tmp_path, slip, files):
    plugin = tmp_path / "plugin.py"
    plugin.write_text(PLUGIN.format(slip=slip))
    process = campaign(tmp_path, f"--load-pass-plugin={plugin}", "--passes=function(wrong)")
    assert process.returncode == 1
    assert "guilty pass: wrong on main" in process.stdout
    (kept,) = tmp_path.glob("csmith-1-*")
    assert {each.name for each in kept.iterdir()} & {"good.ll", "bad.ll"} == files
