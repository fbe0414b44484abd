"""LLVM's own run as events: they equal opt's trace, and the record tells what follows from it."""

import io
import re
import shutil
from pathlib import Path

import pytest

import looppm
from looppm import events
from looppm.llvm import LLVMPass, OptError
from looppm.llvm.opt.listing import definitions, read_listing
from looppm.llvm.opt.names import name_of_class
from looppm.llvm.opt.numbering import Numbering
from looppm.teach import compare, explain, explore
from looppm.teach.recording.record import Record
from support import commands, tools

ROOT = Path(__file__).parents[3]
AT_O2 = ["-O2", "-Xclang", "-disable-llvm-passes", "-gline-tables-only"]
LOOPS = """\
void scale(int *a, int n, int negate) {
  for (int i = 0; i < n; i++)
    if (negate) a[i] = -a[i]; else a[i] *= 3;
}
void rows(int *a, int n) {
  for (int r = 0; r < 2; r++)
    for (int i = 0; i < n; i++)
      a[i] += r;
}
"""
TEMPLATES = """\
void report(int);
struct Guard { ~Guard() { report(0); } };
template <class F> static void times(int n, F f) { for (int i = 0; i < n; i++) f(i); }
static int odd(int n);
static int even(int n) { return n ? odd(n - 1) : 1; }
static int odd(int n) { return n ? even(n - 1) : 0; }
void run(int n) {
  Guard guard;
  times(n, [](int i) { switch (even(i)) { case 0: report(i); break; case 1: report(-i); } });
}
"""


def compiled(folder, text, name="input.c", flags=()):
    tools.find("clang-22")
    (folder / name).write_text(text)
    return looppm.llvm.read(folder / name, clang_flags=[*AT_O2, *flags])


def explained(pipeline, module, opt="opt-22", listeners=()):
    return explain(pipeline, module, passes=[LLVMPass(opt=tools.find(opt))], listeners=listeners)


def steady_lines(trace):
    """How many stale loops LLVM clears depends on its allocator, and differs from run to run."""
    return [line for line in trace.splitlines() if "<possibly invalidated loop>" not in line]


def own_trace(pipeline, module, opt="opt-22"):
    flags = [f"-passes={pipeline}", "-debug-pass-manager", "-disable-output", "-disable-verify"]
    printed = tools.run(opt, *flags, input=str(module)).stderr
    return re.sub(r"(?m)^(warning|remark): .*\n", "", printed)


def steps_of(record):
    """Each pass that ran, with its unit as a trace calls that at the time."""
    before = {record.snapshots[at].function: record.snapshots[at] for at in record.initial}
    for step, state in zip(record.steps, record.states(), strict=True):
        node, unit = record.nodes[step.node], record.units[step.unit]
        name = "[module]" if unit.level == "module" else unit.name
        if unit.level == "loop":
            (header,) = (e.header for e in before[unit.function].loops if e.unit == step.unit)
            name = f"loop %{header} in function {record.units[unit.function].name}"
        if not node.is_container:
            yield node.name, name
        before = dict(state)


@pytest.mark.parametrize(
    ("name", "text"), [("input.c", LOOPS), ("input.cpp", TEMPLATES)], ids=["c", "c++"]
)
def test_the_steps_of_o2_are_those_of_opts_own_trace(tmp_path, name, text):
    check_steps(compiled(tmp_path, text, name))


def check_steps(module):
    stream, trace = io.StringIO(), own_trace("default<O2>", module)
    listeners = [looppm.observe.DebugPassManager(stream=stream)]
    record = explained("llvm(default<O2>)", module, listeners=listeners)._record
    assert steady_lines(stream.getvalue()) == [
        "Running pass: llvm on [module]",
        *steady_lines(trace),
    ]
    passes = re.findall(r"(?m)^Running pass: (.*?) on (.*?)(?: \(\d+ \w+\))?$", trace)
    wrappers = ("DevirtSCCRepeatedPass", "ModuleInlinerWrapperPass")
    expected = [(name_of_class(each, ""), unit) for each, unit in passes if each not in wrappers]
    assert list(steps_of(Record.from_json(record.to_json().decode()))) == expected
    assert len(expected) > 200


def test_llvm_19_is_followed_too():
    if not shutil.which("opt-19"):
        pytest.skip("opt-19 is not installed")
    module, stream = looppm.llvm.parse(commands.NEST), io.StringIO()
    trace = own_trace("default<O2>", module, "opt-19")
    explained(
        "llvm(default<O2>)", module, "opt-19", [looppm.observe.DebugPassManager(stream=stream)]
    )
    assert steady_lines(stream.getvalue())[1:] == steady_lines(trace)


@pytest.mark.parametrize("flags", [[], ["-fdiscard-value-names"]], ids=["named", "numbered"])
def test_a_loop_keeps_its_label_and_its_copies_keep_its_line(tmp_path, flags):
    pipeline = "llvm(sroa,simplifycfg,loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>))"
    explanation = explained(pipeline, compiled(tmp_path, LOOPS, flags=flags))
    record = explanation._record
    assert [unit.line for unit in record.units if unit.level == "loop"].count(2) == 2
    visits = re.findall(r"visit (\S+) \(line 2\).*because (.*?)(?:;|$)", str(explanation), re.M)
    original, again, copy = (name for name, _ in visits)
    assert original == again != copy
    assert [why for _, why in visits[1:]] == [
        "a pass asked to revisit it",
        "it is a new sibling loop",
    ]


def test_the_worklist_always_has_the_next_visit_on_top(tmp_path):
    waiting, visits = [], []

    def follow(event):
        if isinstance(event, events.LoopScheduled):
            waiting.append(event.unit.name)
        elif isinstance(event, events.LoopVisited):
            visits.append((waiting.pop(), event.unit.name))

    explained("llvm(default<O3>)", compiled(tmp_path, LOOPS), listeners=[follow])
    assert (waiting, len(visits) > 20) == ([], True)
    assert [pair for pair in visits if pair[0] != pair[1]] == []


def test_loops_keep_their_units_into_llvm_and_out_of_it(tmp_path):
    pipeline = "mem2reg,loop(loop-rotate),llvm(simplifycfg,loop(loop-unroll-full)),licm"
    explanation = explained(pipeline, compiled(tmp_path, LOOPS))
    units = explanation._record.units
    assert [unit.name for unit in units if unit.level == "function"].count("rows") == 1
    assert sorted(unit.line for unit in units if unit.level == "loop") == [2, 6, 7, 7]
    text = explanation.narrate(function="rows", verbose=True)
    assert "removed for.cond (line 6) from the loop forest" in text
    assert "completely unrolled loop with 2 iterations" in text
    assert re.search(r"\| \+for\.body\S*\.1:", text)
    assert re.search(r"llvm is done(.|\n)*computed domtree, loops again \(lost in step", text)


def test_remarks_and_deleted_functions(tmp_path):
    explanation = explained("llvm(default<O2>)", compiled(tmp_path, TEMPLATES, "input.cpp"))
    notes = {(n.kind, n.text) for step in explanation._record.steps for n in step.notes}
    assert {kind for kind, text in notes if "' inlined into '" in text} == {"applied"}
    assert {kind for kind, text in notes if text.startswith("loop not vectorized")} == {"declined"}
    *_, state = explanation._record.states()
    left = {explanation._record.units[unit].name for unit in state}
    assert left == {name for name, f in explanation.module.functions.items() if f.entry}


def test_a_function_pass_can_delete_a_loop(tmp_path):
    explanation = explained("llvm(sroa,loop(loop-rotate),loop-unroll)", compiled(tmp_path, LOOPS))
    assert "removed for.cond (line 6) from the loop forest" in explanation.narrate(
        pass_="loop-unroll"
    )


def test_numbers_stay_with_their_values():
    def steady(*lines):
        body = "\n  ".join(lines)
        ((_, text),) = definitions(f"define i32 @f(i32 %0) #0 {{\n  {body}\n}}\n")
        return [line.code for line in numbering.steady(read_listing(text)).blocks["1"]]

    numbering, asm = Numbering(), 'call void asm "add %2, #1", ""()'
    steady("%2 = add i32 %0, 1", "%3 = mul i32 %0, 2", asm, "ret i32 %3")
    after = steady("%2 = mul i32 %0, 2", "%3 = sub i32 %2, 3, !dbg !7", f"{asm} #2", "ret i32 %2")
    assert after == ["%3 = mul i32 %0, 2", "%4 = sub i32 %3, 3", asm, "ret i32 %3"]


def test_optnone_is_told():
    explanation = explained("llvm(licm)", looppm.llvm.parse(commands.OPTNONE))
    assert "skipped (optnone)" in str(explanation)


def test_an_old_version_is_refused_by_name_only_if_someone_listens(tmp_path):
    old = tmp_path / "opt-old"
    real = tools.find("opt-22")
    old.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec echo version 14\nexec {real} "$@"\n')
    old.chmod(0o755)
    module, pass_ = looppm.llvm.parse(commands.NEST), LLVMPass("dce", opt=old)
    with pytest.raises(OptError, match=r"cannot follow the run of opt-old \(LLVM 14\)"):
        looppm.run(pass_, module, listeners=[print])
    assert "%unused" in str(module)
    looppm.run(pass_, module, listeners=[looppm.observe.VerifyEach(), looppm.observe.Checker()])
    assert "%unused" not in str(module)


def test_compare_parts_on_deeds_and_not_on_words():
    tools.find("opt-22")
    module = looppm.llvm.read(ROOT / "examples/lessons/rotate.ll")
    assert (
        compare("loop(loop-rotate,licm)", "llvm(loop-mssa(loop-rotate,licm))", module).parting
        is None
    )
    parting = compare("loop(loop-rotate,licm)", "llvm(loop-mssa(licm,loop-rotate))", module).parting
    assert (parting.first.pass_, parting.first.changed, parting.second.changed) == (
        "licm",
        True,
        False,
    )


def test_compare_does_not_part_where_both_change_only_declarations():
    tools.find("opt-22")
    module = looppm.llvm.parse(
        'target triple = "x86_64-unknown-linux-gnu"\n'
        "declare i32 @printf(ptr, ...)\ndefine void @f() {\n  ret void\n}"
    )
    comparison = compare("inferattrs", "llvm(inferattrs)", module)
    assert all("nounwind" in str(each) for each in comparison.modules)
    assert comparison.parting is None


def test_llvms_remarks_keep_their_words_and_places(tmp_path):
    module = compiled(
        tmp_path,
        "void f(float *s, int n) {\n  for (int i = 1; i < n; i++)\n    s[i] += s[i - 1];\n}",
    )
    lines, yaml = io.StringIO(), io.StringIO()
    listeners = [
        looppm.observe.PassRemarks(stream=lines),
        looppm.observe.RemarksAsYaml(passes="loop-vectorize", stream=yaml),
    ]
    pipeline = "llvm(sroa,loop(loop-rotate),loop-vectorize)"
    looppm.run(pipeline, module, passes=[LLVMPass(opt=tools.find("opt-22"))], listeners=listeners)
    assert "f, line 2: loop %for.body: missed: loop not vectorized\n" in lines.getvalue()
    assert "input.c, Line: 2, Column: 3}" in yaml.getvalue()
    assert yaml.getvalue().count("DebugLoc") == yaml.getvalue().count("--- !")


def test_explore_takes_llvm_items():
    tools.find("opt-22")
    module = looppm.llvm.read(ROOT / "examples/lessons/rotate.ll")
    assert "llvm(loop-rotate) enables licm" in str(explore("llvm(loop-rotate),licm", module))


def test_every_flag_that_watches_takes_the_relayed_events(tmp_path):
    tools.find("opt-22")
    flags = ["-print-changed=diff", "-print-after-all", "-pass-remarks", "-stats", "-time-passes"]
    pipeline = "-passes=llvm(cgscc(function-attrs,function(loop-mssa(licm))))"
    printed = commands.opt(pipeline, *flags, "-verify-each", stdin=commands.NEST).stderr
    assert "remark: licm in function nest: loop %inner: hoisting mul" in printed
    assert "\n+  %square = mul i32 %n, %n" in printed
    assert "IR Dump After PostOrderFunctionAttrsPass on (nest)" in printed


@pytest.mark.parametrize(("level", "mark"), [("O2", "!tbaa"), ("Os", "optsize")])
def test_c_is_handed_over_as_clang_does_at_that_level(level, mark):
    tools.find("clang-22"), tools.find("opt-22")
    text = commands.opt(f"-passes=llvm(default<{level}>)", ROOT / "examples/lessons/scale.c").stdout
    assert (mark in text, "noinline" in text) == (True, False)
