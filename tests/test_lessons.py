"""The lessons' commands print what they quote, and what their prose says holds too."""

import re
import shlex
from pathlib import Path

import pytest

import looppm
from looppm.teach import compare, explain
from support import tools
from support.commands import opt, run

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "examples/lessons"
INDEX = ROOT / "docs/lessons/README.md"
LESSONS = sorted(set(INDEX.parent.glob("*.md")) - {INDEX})
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
SESSION = re.compile(r"^```sh\n([^`]*)```\n\n```text\n([^`]*)```$", re.MULTILINE)
LIAR = [INPUTS / "preserved.ll", "-load-pass-plugin", INPUTS / "split_calls.py"]


def each_lesson(test):
    return pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)(test)


def output_of(command):
    program, *arguments = shlex.split(command)
    if any(argument.endswith(".c") for argument in arguments):
        tools.find("clang-22")
    if "-fopenmp" in arguments:
        tools.find_library("omp")
    if program != "looppm":
        process = tools.run(program, *arguments)
        return process.stdout + process.stderr * (program != "clang-22")
    outcome = run(*arguments)
    assert (outcome.status != 0) == ("-verify-analysis-invalidation" in arguments), outcome.stderr
    return outcome.stdout + outcome.stderr


def quotes(quotation, output):
    """Whether the lines are the same, where `...` stands for any number of them."""
    lines = quotation.splitlines(keepends=True)
    pattern = "".join(r"(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, output) is not None


def test_only_dots_leave_lines_out():
    assert quotes("...\nb\n...\n", "a\nb\nc\nd\n")
    assert not quotes("a\nc\n...\n", "a\nb\nc\nd\n")
    assert not quotes("...\nc\n...\nb\n...\n", "a\nb\nc\nd\n")


@each_lesson
def test_commands_print_what_is_quoted(lesson, monkeypatch, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    for script, quotation in SESSION.findall(lesson.read_text()):
        output = "".join(map(output_of, script.replace("\\\n", "").splitlines()))
        assert quotes(quotation, output), f"{script}prints\n{output}"


@each_lesson
def test_every_block_is_a_command_its_output_or_part_of_an_input(lesson):
    text = lesson.read_text()
    blocks = BLOCK.findall(text)
    code = [body for language, body in blocks if language not in ("sh", "text")]
    assert len(blocks) - len(code) == 2 * len(SESSION.findall(text)) > 0
    inputs = [(INPUTS / name).read_text() for name in re.findall(r"lessons/([\w.]+)\)", text)]
    uncommented = re.sub(r"(?m)^; ", "", "".join(inputs))
    assert [body for body in code if body not in uncommented] == []
    assert f"({lesson.name})" in INDEX.read_text()


# What the prose says


def traces(name, pipeline):
    """What looppm and LLVM print while they run a pipeline."""
    flags = [INPUTS / name, f"-passes={pipeline}", "-debug-pass-manager", "-disable-output"]
    return opt(*flags).stderr, tools.run("opt-22", *flags).stderr


@pytest.mark.parametrize(
    ("name", "pipeline"),
    [
        ("nest.ll", "loop-mssa(licm)"),
        ("adaptors.ll", "loop-mssa(licm,loop-deletion)"),
        ("adaptors.ll", "loop-mssa(licm),loop(loop-deletion)"),
        ("worklist.ll", "loop(loop-deletion,simple-loop-unswitch<nontrivial>,no-op-loop)"),
    ],
)
def test_llvm_runs_the_same_passes_on_the_same_loops(name, pipeline):
    ours, theirs = (re.findall(r"pass: (\w+) on loop %(\S+)", t) for t in traces(name, pipeline))
    assert ours == theirs
    assert len(ours) >= 4


@pytest.mark.parametrize(
    ("name", "pipeline", "trees"),
    [
        ("preserved.ll", "mem2reg,early-cse", 1),
        ("preserved.ll", "mem2reg,invalidate<all>,early-cse", 2),
        ("levels.ll", "function(loop(require<no-op-loop>),dce,loop(require<no-op-loop>))", 1),
        (
            "levels.ll",
            "function(loop(require<no-op-loop>,invalidate<all>),loop(require<no-op-loop>))",
            1,
        ),
    ],
)
def test_llvm_computes_the_same_results_at_the_same_points(name, pipeline, trees):
    kinds = "DominatorTree|Loop|ScalarEvolution|NoOpLoop"
    event = re.compile(rf"Running (?:pass: (\w+)|analysis: ({kinds})Analysis)")
    ours, theirs = map(event.findall, traces(name, pipeline))
    assert ours == theirs
    assert ours.count(("", "DominatorTree")) == trees


def test_a_multiplication_is_hoisted_in_either_order():
    module = looppm.llvm.parse((INPUTS / "rotate.ll").read_text().replace("sdiv", "mul"))
    for pipeline in ("loop(licm,loop-rotate)", "loop(loop-rotate,licm)"):
        assert "%share = mul i32 %total, %parts: hoisted" in str(explain(pipeline, module))


def test_running_the_program_blames_the_innocent_pass():
    outcome = run("opt", *LIAR, "-p=require<domtree>,split-calls<lie>,mem2reg", "-verify-behavior")
    assert "behavior changed after pass mem2reg" in outcome.stderr


@pytest.mark.parametrize("start", ["split-calls<lie>", "require<domtree>,split-calls"])
def test_the_fault_needs_both_the_lie_and_a_cached_tree(start):
    assert "ret i32 42" in opt(*LIAR, f"-passes={start},mem2reg").stdout


def test_explain_takes_the_checker():
    outcome = run("explain", *LIAR, "-p=split-calls<lie>", "-verify-analysis-invalidation", "-v")
    assert outcome.status == 1
    assert "+call:" in outcome.stdout.partition("split-calls: the run ended here")[2]


def test_a_module_pass_clears_the_results_of_functions():
    module = looppm.llvm.read(INPUTS / "levels.ll")
    assert "cleared domtree" in str(explain("function(require<domtree>),invalidate<all>", module))


def test_interchange_is_too_late_in_one_pipeline_with_licm():
    tools.find("clang-22")
    together = "mem2reg,loop(loop-interchange,loop-rotate,licm)"
    apart = "mem2reg,loop(loop-interchange),loop(loop-rotate,licm)"
    runs = compare(together, apart, looppm.llvm.read(INPUTS / "product.c")).explanations
    late, early = (each.narrate(function="product") for each in runs)
    assert re.search(r"promoted the loads and stores.*the nest is not perfect", late, re.DOTALL)
    assert ("interchanged" in late, "interchanged" in early) == (False, True)
