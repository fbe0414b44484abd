"""Files as people really save them give the same result as clean ones, whatever their kind."""

import re
from pathlib import Path

import pytest

from support import tools
from support.commands import NEST, run

TESTS = Path(__file__).parents[1]
PLUGIN = """\
import looppm

@looppm.function_pass("mine")
def mine(function, analyses):
  "Do nothing."
"""
ASSEMBLY = """\
; A comment
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  %1 = OpTypeVoid
"""
SCENARIO = (TESTS / "testing/data/seed-scenarios.jsonl").read_text().partition("\n")[0]
RECORD = (TESTS / "teach/data/version-1.json").read_text()

# For each suffix: a clean file, the command that reads it, and the outside program that takes.
KINDS = {
    ".ll": (f"; A comment\n{NEST}", ["opt"], None),
    ".cpp": ("// A comment\nint f(int n) {\n  return n + 1;\n}\n", ["opt"], "clang++-22"),
    ".comp": ("#version 450\n// A comment\nvoid main() {\n  1;\n}\n", ["opt"], "glslangValidator"),
    ".spvasm": (ASSEMBLY, ["opt"], "spirv-as"),
    ".dot": ("digraph f {\n  // A comment\n  a -> a\n  a -> x\n}\n", ["opt"], None),
    ".edges": ("# A comment\n  a a\n  a x\n", ["opt"], None),
    ".jsonl": (SCENARIO.replace('],"', '],\n  "') + "\n", ["scenario"], None),
    ".json": (RECORD.replace('],"', '],\n  "') + "\n", ["explain"], None),
    ".py": (PLUGIN, ["passes", "mine", "-load-pass-plugin"], None),
}


def result_of(command, path, text):
    path.write_bytes(text.encode())
    outcome = run(*command, path)
    assert outcome.status == 0, outcome.stderr
    return re.sub(r"source_filename = .*", "", outcome.stdout)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("suffix", KINDS)
def test_a_mark_tabs_other_line_ends_and_an_odd_name_change_nothing(tmp_path, suffix, newline):
    text, command, tool = KINDS[suffix]
    if tool:
        tools.find(tool)
    odd = "\ufeff" + text.replace("\n  ", "\n\t").rstrip().replace("\n", newline)
    clean = result_of(command, tmp_path / f"a{suffix}", text)
    assert clean
    assert result_of(command, tmp_path / f"my résumé (1){suffix.upper()}", odd) == clean


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_an_error_has_the_same_place_whatever_ends_the_lines(newline):
    text = NEST.replace("mul", "mull")
    assert run("opt", stdin=text.replace("\n", newline)) == run("opt", stdin=text)


def test_assembly_is_not_cut_short_by_a_nul(tmp_path):
    (tmp_path / "a.spvasm").write_text(ASSEMBLY.replace("450", "450\0"))
    assert "a.spvasm:3:32: spirv-as would ignore" in run("opt", tmp_path / "a.spvasm").stderr
