"""`default<O0>` to `<O3>`, their extension points, and how C reaches them."""

import pytest

import looppm
from looppm.cli import main
from looppm.pipeline.catalog import description
from looppm.pipeline.extensions import POINTS
from looppm.pipeline.registry import Registry
from support import tools
from support.small import two_deep

SOURCE = """
define internal i32 @at(ptr %a, i32 %i) {
  %p = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @sum(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %s = phi i32 [0, %entry], [%t, %loop]
  %v = call i32 @at(ptr %a, i32 %i)
  %t = add i32 %s, %v
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %t
}
"""


def watcher(level, seen):
    decorator = getattr(looppm, f"{level}_pass")

    @decorator("watch")
    def watch(unit, *others):
        seen.append(unit)
        return looppm.PreservedAnalyses.all()

    return watch


@pytest.mark.parametrize(("level", "functions"), [(0, 2), (1, 1), (2, 1), (3, 1)])
def test_from_level_one_accessors_are_inlined_and_deleted(level, functions):
    module = looppm.llvm.parse(SOURCE)
    looppm.run(f"default<O{level}>", module, listeners=[looppm.observe.Checker(quiet=True)])
    assert sum(bool(each.blocks) for each in module.functions.values()) == functions


@pytest.mark.parametrize("point", POINTS)
@pytest.mark.parametrize("is_text", [False, True])
def test_a_pass_runs_at_each_point(point, is_text):
    seen = []
    watch = watcher(POINTS[point].level, seen)
    lent = [watch, looppm.Extension(point, "watch" if is_text else watch)]
    looppm.run("default<O1>", looppm.llvm.parse(SOURCE), passes=lent)
    assert seen
    assert f"[{point}]" in description(Registry(), "default<O2>")


def test_extensions_at_one_point_keep_their_order_and_share_the_walk():
    first = looppm.Extension("late-loop-optimizations", "no-op-loop,loop-instsimplify")
    second = looppm.Extension("late-loop-optimizations", looppm.passes.loop_simplifycfg)
    text = str(looppm.parse_pipeline("default<O2>", passes=[first, second]))
    assert ",no-op-loop,loop-instsimplify,loop-simplifycfg,loop-deletion," in text


@pytest.mark.parametrize(
    ("point", "pipeline", "message"),
    [
        ("loop-optimizer-end", "dce", "at the extension point loop-optimizer-end: .*function pass"),
        ("peephole", looppm.passes.globaldce, "function passes stand here, but globaldce is a"),
        ("optimizer-last", "default<O1>", "cannot stand inside itself"),
        ("late-loop", "licm", "no extension point is called 'late-loop'"),
    ],
)
def test_a_wrong_extension_is_refused(point, pipeline, message):
    with pytest.raises(looppm.PipelineError, match=message):
        looppm.parse_pipeline("default<O2>", passes=[looppm.Extension(point, pipeline)])


def test_a_host_may_lack_the_built_in_passes_but_not_the_extension():
    looppm.run("default<O2>", two_deep())
    with pytest.raises(looppm.HostError, match="sroa"):
        looppm.run("default<O2>", two_deep(), passes=[looppm.Extension("peephole", "sroa")])


def test_the_printed_pipeline_is_the_same_pipeline():
    text = str(looppm.parse_pipeline("default<O3>"))
    assert str(looppm.parse_pipeline(text)) == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-O2", "-passes=licm"], "-O2 means -passes=default<O2>, so it cannot go with"),
        (["-O2", "-O3"], "cannot go with -O3"),
        (["-passes=default", "-passes-ep-peephole=dce"], "the pipeline has none of them"),
        (["-passes=default<Os>"], "there is no default<Os>"),
    ],
)
def test_flags_that_would_be_lost_are_refused(arguments, message, capsys):
    assert main(["opt", *arguments, "-print-pipeline-passes"]) != 0
    assert message in capsys.readouterr().err


def test_a_plugin_extends_the_pipeline_by_itself(tmp_path, capfd):
    plugin = tmp_path / "mine.py"
    plugin.write_text('import looppm\nlast = looppm.Extension("optimizer-last", "no-op-module")')
    flags = ["-O1", f"-load-pass-plugin={plugin}", "-passes-ep-optimizer-last=globaldce"]
    main(["opt", *flags, "-print-pipeline-passes"])
    assert capfd.readouterr().out.endswith(",no-op-module,globaldce,verify\n")


def test_a_flag_comes_before_the_settings_of_the_level(capfd):
    main(
        [
            "opt",
            "-O3",
            "-inline-threshold=7",
            "-unroll-partial-threshold=9",
            "-print-pipeline-passes",
        ]
    )
    text = capfd.readouterr().out
    assert "inline<threshold=7;" in text
    assert "loop-unroll<partial-threshold=9;" in text


def test_c_is_handed_over_as_at_that_level(tmp_path, capfd):
    tools.find("clang-22")
    source = tmp_path / "x.c"
    source.write_text("static int at(int *p) { return *p; } int f(int *p) { return at(p); }")
    main(["opt", "-O2", str(source)])
    output = capfd.readouterr().out
    assert "@at" not in output
    assert "!tbaa" in output
    assert "noinline" not in str(looppm.llvm.read(source, optimization_level=2))
    assert "@at" in str(looppm.llvm.read(source, optimization_level=2))
