import io

import looppm
from looppm.cli import main
from looppm.observe import Statistics
from support.small import two_deep


@looppm.loop_pass("tally")
def tally(loop, analyses, standard, updater):
    analyses.remarks.count("dozens", 12)
    analyses.remarks.count("nothing", 0)
    analyses.remarks.applied(loop, f"saw {loop.name}", kind="seen")
    analyses.remarks.applied(loop, "admired")
    analyses.remarks.declined(loop, because="it is fine")
    return looppm.PreservedAnalyses.all()


def test_the_report_has_the_format_of_llvm():
    stream = io.StringIO()
    looppm.run(tally, two_deep(), listeners=[Statistics(stream=stream)])
    rule = f"==={'-' * 73}===\n"
    assert stream.getvalue() == (
        f"{rule}                          ... Statistics Collected ...\n{rule}\n"
        " 2 tally - admired\n24 tally - dozens\n 2 tally - seen\n\n"
    )


def test_each_run_counts_afresh(capsys):
    statistics = Statistics(quiet=True)
    for _ in range(2):
        looppm.run(tally, two_deep(), listeners=[statistics])
        assert statistics.counts["tally", "dozens"] == 24
    assert capsys.readouterr().err == ""


def test_nothing_is_printed_if_nothing_was_counted(capsys):
    looppm.run("no-op-loop", two_deep(), listeners=[Statistics()])
    assert capsys.readouterr().err == ""


def test_no_event_is_built_without_a_listener(mocker):
    counted = mocker.patch("looppm.core.events.Counted")
    looppm.run(tally, two_deep())
    counted.assert_not_called()


def test_the_flag_counts_what_built_in_passes_do(tmp_path, capsys):
    path = tmp_path / "dead.ll"
    path.write_text("define void @f(i8 %a) {\n%b = add i8 %a, 1\n%c = add i8 %b, 1\nret void\n}\n")
    assert main(["opt", "-passes=dce", "-stats", "-disable-output", str(path)]) == 0
    assert "\n2 dce - removed, since nothing reads it\n" in capsys.readouterr().err
