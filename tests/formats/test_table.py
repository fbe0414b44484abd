import pytest

from support.commands import NEST, opt, run

DOT = "digraph f { a -> a; a -> x }"
SIMPLIFIED = {
    "a a\na x\nalone\n": "a.preheader a\na a\na x\nalone\n",
    "a -> a, x\n": "a.preheader -> a\na -> a, x\nx\n",
    "\udcff x\n": "\udcff x\n",
    DOT: """\
digraph "f" {
  entry="a.preheader";
  node [shape=box, label="\\N"];
  "a.preheader";
  "a";
  "x";
  "a.preheader" -> "a";
  "a" -> "a";
  "a" -> "x";
}
""",
}


@pytest.mark.parametrize("text", SIMPLIFIED, ids=ascii)
def test_a_graph_is_written_back_as_it_came_with_its_entry_first(text):
    output = opt("-passes=loop-simplify", stdin=text).stdout
    assert output == SIMPLIFIED[text]
    assert opt("-passes=loop-simplify", stdin=output).stdout == output


@pytest.mark.parametrize(("name", "text"), [("f.edges", "a a"), ("f.GV", DOT), ("f", DOT)])
def test_loop_passes_run_on_a_graph_file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    trace = opt("-passes=no-op-loop", "-debug-pass-manager", tmp_path / name).stderr
    assert "NoOpLoopPass on loop %a in function f" in trace


def test_a_graph_has_no_verify_pass():
    assert opt("-passes=no-op-module", "-print-pipeline-passes", "f.dot").stdout == "no-op-module\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.ll", DOT, "looks like DOT, not LLVM IR; end its name in .dot"),
        ("f.dot", NEST, "looks like LLVM IR, not DOT; end its name in .ll"),
        ("f.txt", NEST, "looks like LLVM IR, not an edge list"),
        ("f.edges", DOT, "looks like DOT, not an edge list"),
        ("f.dot", "a -> b", "looks like an edge list, not DOT"),
        ("f.ll", "#include <stdio.h>\nint x;", "looks like C or C++, not LLVM IR"),
        ("f", "#include <stdio.h>\nint x;", "looks like C or C++; put it in a file"),
        ("f", "<!DOCTYPE html>\n<html>", "looks like HTML or XML"),
        ("f.json", '{"format": "looppm-run"}', "looks like JSON; `looppm explain` takes"),
        ("f.py", "import looppm\n", "looks like a plugin; name it in -load-pass-plugin"),
        ("f.ll", "module {\n}", "looks like MLIR"),
        ("f.s", '\t.text\n\t.file "a.c"\n', "looks like machine assembly"),
        ("f.dot", "d\0i\0g\0", "looks like a binary file, or text that is not UTF-8"),
        ("f.spv", NEST, "looks like LLVM IR, not a SPIR-V binary"),
        ("f.C", "int x;", "ends in .c or .cc or .cpp or .cxx or .h, in lower case"),
        ("f.log", "Running pass: LICMPass on f\n" + NEST, "looks like a log of opt"),
        ("f.txt", f"; *** IR Dump After X on f ***\n{NEST}" * 2, "looks like a log of opt"),
        ("f.ll", f"; *** IR Dump After X on f ***\n{NEST}" * 2, "looks like a log of opt"),
        ("f.ll", "define void @f() {\n call void @g()\n ret void\n}", "looks like a function dump"),
        ("f", "loop:  ; preds = %loop\n  br label %loop\n", "looks like a dump of some blocks"),
        ("f", "a b\nb c d", "f:2:5: this is not an edge"),
    ],
)
def test_a_file_of_the_wrong_kind_is_named_as_such(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    outcome = run("opt", tmp_path / name)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert message in outcome.stderr


def test_one_dump_of_a_whole_module_is_a_module():
    assert "@nest" in opt(stdin=f"; *** IR Dump After X on [module] ***\n{NEST}").stdout
