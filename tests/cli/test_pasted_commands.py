"""The flags and names of opt's that people paste mean here what they mean there."""

import re
import shutil
import subprocess

import pytest

import looppm
from looppm.core.errors import IgnoredSettingWarning
from support.commands import NEST, opt, run

needs_llvm = pytest.mark.skipif(not shutil.which("llvm-remarkutil-22"), reason="needs LLVM 22")

COUNTED = """\
declare void @work(i32)

define void @counted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %i)
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, LIMIT
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
"""
TAGGED = """\
define i32 @f(ptr %int, ptr %float, ptr noalias %own) {
  %first = load i32, ptr %int, !tbaa !2
  store float 0.0, ptr %float, !tbaa !4
  %by.type = load i32, ptr %int, !tbaa !2
  store i32 %by.type, ptr %own
  %by.pointer = load i32, ptr %int, !tbaa !2
  %sum = add i32 %first, %by.pointer
  ret i32 %sum
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!"float", !0, i64 0}
!4 = !{!3, !3, i64 0}
"""
LIAR = """\
import looppm

@looppm.function_pass("liar")
def liar(function, analyses):
    inner = function.entry.next.next
    inner.terminator.set_blocks([inner.previous, inner.next])
    return looppm.PreservedAnalyses.all()
"""


@pytest.mark.parametrize(
    ("limit", "words", "calls"),
    [
        ("12", "-passes=loop-unroll", 12),
        ("12", "-passes=loop-unroll -unroll-count=3", 3),
        ("12", "-passes=loop-unroll<count=2> -unroll-count 3", 2),
        ("12", "-passes=loop-unroll -unroll-threshold=0", 1),
        ("12", "-passes=loop-unroll -unroll-threshold=0 -unroll-partial-threshold=150", 4),
        ("12", "-passes=loop-unroll<O2;full-unroll-max=11;no-profile-peeling>", 4),
        ("12", "-passes=loop-unroll -unroll-full-max-count=11 -unroll-allow-partial=false", 1),
        ("12", "-passes=loop-unroll-full -unroll-threshold=0", 1),
        ("12", "-passes=loop-unroll-full -unroll-threshold=0 -unroll-count=12", 12),
        ("%n", "-passes=loop-unroll -unroll-runtime -unroll-count=4", 5),
        ("%n", "-passes=loop-unroll -unroll-runtime=0", 1),
    ],
)
def test_flags_are_defaults_for_the_options_of_unrolling(limit, words, calls):
    output = opt(*words.split(), stdin=COUNTED.replace("LIMIT", limit)).stdout
    assert output.count("call void @work") == calls


@pytest.mark.parametrize(
    ("words", "loads"),
    [
        ("-aa-pipeline=default -passes=gvn", []),
        ("-aa-pipeline=tbaa,basic-aa -passes=gvn", []),
        ("-aa-pipeline=basic-aa -passes=gvn", ["by.type"]),
        ("-aa-pipeline=tbaa -passes=gvn", ["by.pointer"]),
        ("-aa-pipeline= -passes=gvn", ["by.type", "by.pointer"]),
        ("-passes=gvn<no-memdep;no-pre>", ["by.type", "by.pointer"]),
    ],
)
def test_only_the_alias_analyses_that_are_named_are_believed(words, loads):
    assert re.findall(r"%(by\S+) = load", opt(*words.split(), stdin=TAGGED).stdout) == loads


def test_a_triple_replaces_that_of_the_module_and_gives_the_layout():
    output = opt("-mtriple=x86_64-linux-gnu", stdin='target triple = "avr"').stdout
    assert re.findall(r'triple = "(.*)"', output) == ["x86_64-unknown-linux-gnu"]
    step = COUNTED.replace("LIMIT", "4").replace(
        "call void @work(i32 %i)", "%p = getelementptr ptr, ptr null, i32 %i"
    )
    for flag, size in (
        ("-mtriple=riscv32", 4),
        ("-mtriple=riscv64", 8),
        ("-data-layout=p:32:32", 4),
    ):
        assert f",+,{size}}}" in opt(flag, "-passes=print<scalar-evolution>", stdin=step).stderr


def test_a_processor_is_noted_on_functions_that_have_none():
    text = 'declare void @f()\ndeclare void @g() "target-cpu"="k8" "target-features"="+sse"\n'
    lines = opt("-mcpu=znver3", "-mattr=avx,-fma", stdin=text).stdout.split("\n\n")
    assert '"target-cpu"="znver3" "target-features"="+avx,-fma"' in lines[0]
    assert '"target-cpu"="k8" "target-features"="+sse,+avx,-fma"' in lines[1]


@pytest.mark.parametrize(
    "words",
    [
        "-passes=require<loops>,liar -verify-loop-info",
        "-passes=require<scalar-evolution>,liar -verify-scev=1",
        "-passes=require<loops>,liar,verify<loops>",
        "-passes=require<loops>,liar,verify<scalar-evolution>",
    ],
)
def test_a_stale_analysis_is_found(words, tmp_path):
    (plugin := tmp_path / "liar.py").write_text(LIAR)
    status, _, stderr = run("opt", f"-load-pass-plugin={plugin}", *words.split(), stdin=NEST)
    assert status == 1
    assert "the cached domtree of nest is wrong" in stderr


def test_right_analyses_pass_and_requiring_what_we_lack_changes_nothing():
    checks = "-verify-dom-info -verify-loop-info -verify-scev -verify-memoryssa -verify-loop-lcssa"
    passes = "require<opt-remark-emit>,require<target-ir>,loop-mssa(licm),verify<memoryssa>"
    pasted = opt(f"-passes={passes},verify<domtree>", *checks.split(), stdin=NEST)
    assert pasted == opt("-passes=licm", stdin=NEST)


def test_a_rewrite_that_we_lack_may_be_turned_off_and_is_not_turned_on_in_silence():
    assert opt("-passes=simplifycfg<no-switch-to-lookup>", stdin=NEST).stderr == ""
    twice = "-passes=simplifycfg<switch-to-lookup>,simplifycfg<switch-to-lookup>"
    assert opt(twice, stdin=NEST).stderr == (
        "looppm: warning: simplifycfg<switch-to-lookup> has no effect: "
        "looppm's simplifycfg never turns a switch into a table\n"
    )
    with pytest.warns(IgnoredSettingWarning, match="require<profile-summary>"):
        looppm.parse_pipeline("require<profile-summary>")


def test_branches_stay_without_simplify_cond_branch():
    text = "define i32 @f(i1 %c) {\na:\nbr i1 %c, label %b, label %j\nb:\nbr label %j\nj:\n"
    text += "%x = phi i32 [1, %a], [2, %b]\nret i32 %x\n}"
    assert "select" in opt("-passes=simplifycfg<simplify-cond-branch>", stdin=text).stdout
    assert "select" not in opt("-passes=simplifycfg<no-simplify-cond-branch>", stdin=text).stdout


def test_no_rerun_skips_a_marked_function_until_it_changes():
    mark, again = "function(require<should-not-run-function-passes>)", "function<no-rerun>(adce)"
    for between, runs in (("no-op-function", 0), ("dce", 1)):
        passes = f"-passes=cgscc({mark},function({between}),{again})"
        assert opt(passes, "-debug-pass-manager", stdin=NEST).stderr.count("ADCEPass") == runs


@needs_llvm
@pytest.mark.filterwarnings("ignore::looppm.core.errors.IgnoredSettingWarning")
def test_our_passes_take_the_options_that_opt_prints_for_them():
    command = ["opt-22", "-passes=default<O3>", "-print-pipeline-passes", "-disable-output"]
    printed = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    ours = {getattr(looppm.passes, name).name for name in looppm.passes.__all__}
    items = {each for each in re.split(r"[(),]", printed) if each.partition("<")[0] in ours}
    assert len(items) > 20
    for item in [*items, "cgscc(devirt<4>(function<eager-inv;no-rerun>(dce)))"]:
        looppm.parse_pipeline(item)


def test_dumps_can_be_limited_to_functions_and_widened_to_the_module():
    text = NEST + COUNTED.replace("LIMIT", "4")
    words = "-passes=dce", "-print-after=dce", "-filter-print-funcs=counted"
    assert re.findall(r"define void @(\w+)", opt(*words, stdin=text).stderr) == ["counted"]
    stderr = opt(*words, "-print-module-scope", stdin=text).stderr
    assert re.findall(r"define void @(\w+)", stderr) == ["nest", "counted"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-unroll-max-percent-threshold-boost=1", "does not take LLVM's private tuning flags"),
        ("-force-vector-width=4", "give -opt a script that runs opt with the flag"),
        ("-unroll-cuont=2", "did you mean '-unroll-count'?"),
        ("-unroll-runtime-epilog=false", "cannot be turned off"),
        ("-unroll-runtime=perhaps", "'perhaps' is not one of true, 1, false, 0"),
        ("-unroll-count=9999999", "-unroll-count: 'count' is an integer from 1"),
        ("-aa-pipeline=basicaa", "did you mean 'basic-aa'?"),
        ("-pass-remarks-format=bitstream", "invalid choice"),
        ("-loop-reduce -passes=dce", "cannot go with -passes"),
    ],
)
def test_what_cannot_be_honored_is_refused(words, message):
    status, _, stderr = run("opt", *words.split(), stdin=NEST)
    assert status == 2
    assert message in stderr


def test_bitcode_is_written_to_a_bc_file_or_on_request(tmp_path):
    pytest.importorskip("llvmlite")
    text = NEST + '@"\udcff" = global i8 0\n'
    opt("-o", path := tmp_path / "out.bc", stdin=text)
    assert path.read_bytes().startswith(b"BC\xc0\xde")
    assert '@"\\FF" = global i8 0' in opt(path).stdout
    assert opt("-f", stdin=NEST).stdout.startswith("BC")
    opt("-S", "-o", path, stdin=NEST)
    assert "define void @nest" in path.read_text()


@needs_llvm
def test_llvm_reads_the_remarks(tmp_path):
    source, remarks = tmp_path / "it's: é.c", tmp_path / "remarks.yaml"
    source.write_text("void f(int *a, int n) {\n  while (*a)\n    *a++ = n * n;\n}\n")
    words = "-passes=mem2reg,loop(licm,loop-deletion)", "-cflags=-g", "-disable-output", source
    opt(*words, f"-pass-remarks-output={remarks}", "-pass-remarks-filter=licm|deletion")
    command = ["llvm-remarkutil-22", "filter", "--parser=yaml", "--serializer=yaml", remarks]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    text = re.sub(r"\s+", " ", text)
    assert re.search(r"!Passed Pass: licm [^!]*é\.c., Line: 3, Column: 14 } Function: f", text)
    assert re.search(r"!Missed Pass: loop-deletion [^!]* Line: 2, Column: 3 }", text)
    assert "mem2reg" not in text
    assert run("opt", *words, f"-pass-remarks-output={source}").status == 1
