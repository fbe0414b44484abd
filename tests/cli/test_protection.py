"""No command writes over what it reads, unless the output can stand in for that."""

import os
from pathlib import Path

import pytest

from support import tools
from support.commands import NEST, opt, run, start

SCENARIOS = Path(__file__).parents[1] / "testing/data/seed-scenarios.jsonl"
PLUGIN = "import looppm\n@looppm.function_pass('mine')\ndef mine(function, analyses): pass\n"
SOURCES = {
    "k.c": ("int twice(int x) { return 2 * x; }\n", "clang-22"),
    "k.comp": ("#version 450\nvoid main() {}\n", "glslangValidator"),
}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_refused(victim, *arguments):
    before = Path(victim).read_bytes()
    status, _, stderr = run(*arguments, stdin=NEST)
    assert (status, Path(victim).read_bytes()) == (1, before)
    assert "this would overwrite" in stderr


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_a_compiled_input_is_safe_under_any_name(name, link):
    text, compiler = SOURCES[name]
    tools.find(compiler)
    Path(name).write_text(text)
    if link:
        link(name, "out")
    assert_refused(name, "opt", name, "-o", "out" if link else f"./{name}")


@pytest.mark.parametrize("command", ["opt", "explain"])
def test_a_plugin_is_safe(command):
    Path("mine.py").write_text(PLUGIN)
    os.link("mine.py", "out.json")
    assert_refused("mine.py", command, "-load-pass-plugin=mine.py", "-o", "out.json")


@pytest.mark.parametrize("name", ["k.c", "k.hpp", "helper.py"])
def test_a_source_that_is_not_named_as_an_input_is_safe(name):
    Path(name).write_text("precious")
    assert_refused(name, "opt", "-o", name)


def test_a_record_does_not_replace_its_scenario():
    Path("s.json").write_text(SCENARIOS.read_text().splitlines()[0])
    assert_refused("s.json", "explain", "s.json", "-o", "s.json")


def test_standard_input_is_known_by_its_file():
    Path("k.json").write_text(NEST)
    with open("k.json") as stdin:
        process = start("explain", "-o", "k.json", input=None, stdin=stdin)
    assert "would overwrite the input <stdin>" in process.stderr
    assert Path("k.json").read_text() == NEST


def test_standard_output_is_known_by_its_file():
    Path("k.ll").write_text(NEST)
    with open("k.ll", "a") as stdout:
        process = start("compare", "-passes=dce", "-passes=licm", "k.ll", stdout=stdout)
    assert "would overwrite the input k.ll" in process.stderr
    assert Path("k.ll").read_text() == NEST


def test_ir_may_replace_itself():
    Path("k.ll").write_text(NEST)
    opt("-passes=dce", "k.ll", "-o", "k.ll")
    assert Path("k.ll").read_text() == opt("-passes=dce", stdin=NEST).stdout.replace(
        "<stdin>", "k.ll"
    )
