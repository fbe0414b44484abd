"""The textbook cases of dependence analysis, as clang writes them."""

import functools

import pytest

import looppm
from looppm.analyses import LoopAnalysis
from looppm.analyses.dependence import Assumptions, DependenceAnalysis
from support import tools
from support.affine_nests import FORMS

I = "for (int i = 0; i < n; i++)"  # noqa: E741
J = "for (int j = 0; j < n; j++)"
CASES = {
    "fixed_elements": ("int *a", f"{I} a[i + 2] = a[0] + a[1];", set()),
    "strong_siv": ("int *a", f"{I} a[i + 3] = a[i];", {"flow [3]"}),
    "anti": ("int *a", f"{I} a[i] = a[i + 1];", {"anti [1]"}),
    "beyond_the_count": ("int *a", f"{I} a[i + n] = a[i];", set()),
    "weak_zero_siv": ("int *a", f"{I} a[i + 1] = a[i + 1] ? a[0] : 0;", {"anti [0]"}),
    "gcd": ("int *a", f"{I} a[2 * i] = a[4 * i + 1];", set()),
    "banerjee": (
        "int *a",
        "for (int i = 0; i < 9; i++) for (int j = 0; j < 9; j++) a[i + j] = a[i + j + 17];",
        {"output [< >]"},
    ),
    "diagonal": (
        "int a[][100]",
        "for (int i = 1; i < n; i++) for (int j = 0; j < 99; j++) a[i][j] = a[i - 1][j + 1];",
        {"flow [1 -1]"},
    ),
    "flat": (
        "int *a",
        f"{I} for (int j = 0; j < n - 1; j++) a[(i + 1) * n + j] = a[i * n + j + 1];",
        {"flow [1 -1]"},
    ),
    "by_columns": ("int a[n][n]", f"{J} {I} a[i][j]++;", {"anti [0 0]"}),
    "triangle": ("int a[n][n]", f"{I} for (int j = 0; j <= i; j++) a[i][j] = j;", set()),
    "cube": (
        "int m, int l, int a[n][m][l]",
        f"{I} for (int j = 0; j < m; j++) for (int k = 0; k < l; k++) a[i][j][k] = k;",
        set(),
    ),
    "indirect": ("int *restrict a, int *b", f"{I} a[b[i]] = i;", {"output [<]"}),
    "two_pointers": (
        "int *a, int *b",
        f"{I} a[i] = b[i];",
        {"unknown anti [0]", "unknown anti [<]", "unknown flow [<]"},
    ),
    "strided": (
        "int k, int *a, int *b",
        f"{I} a[i * k] = b[i];",
        {"output [<]", "unknown anti [0]", "unknown anti [<]", "unknown flow [<]"},
    ),
    "rows_too_short": ("int a[][100]", f"{I} {J} a[i][j] = j;", {"output [< >]"}),
    "may_wrap": (
        "unsigned m, int *a",
        "for (unsigned i = 0; i < m; i++) for (unsigned j = 0; j < m; j++) a[i * m + j] = j;",
        {"output [< *]", "output [0 <]"},
    ),
}
ASSUMED = {
    "two_pointers": ([], 1),
    "strided": (["(4 * %k)", "(-4 + (4 * %k))"], 1),
    "rows_too_short": (["(100 + (-1 * %n))"], 0),
    "may_wrap": (["(4294967296 + (-1 * unsigned(%m) * unsigned(%m)))"], 0),
}


@functools.cache
def analyzed(form):
    source = "\n".join(
        f"void {name}(int n, {parameters}) {{ {body} }}"
        for name, (parameters, body, _) in CASES.items()
    )
    flags = "-xc -O0 -Xclang -disable-O0-optnone -fno-discard-value-names -S -emit-llvm - -o -"
    module = looppm.llvm.parse(tools.run("clang-22", *flags.split(), input=source).stdout)
    found = {}

    @looppm.function_pass("collect")
    def collect(function, analyses):
        nests = analyses.get_result(LoopAnalysis, function).top_level
        if len(nests) == 1:  # Tiling gives some of them a fallback.
            found[function.name] = *nests, analyses.get_result(DependenceAnalysis, function)
        return looppm.PreservedAnalyses.all()

    pipeline = FORMS.get(form, "mem2reg,loop(loop-tile)")
    looppm.run(f"{pipeline},collect", module, passes=[collect])
    return found


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", CASES)
def test_vectors(name, form):
    nest, dependences = analyzed(form)[name]
    found = {
        f"{'unknown ' * each.is_unknown}{each.kind} {each.vector}"
        for each in dependences.in_loop(nest)
    }
    assert found == CASES[name][2]


@pytest.mark.parametrize("name", ["by_columns", "cube"])
def test_tiling_hides_nothing(name):
    nest, dependences = analyzed("tiled")[name]
    assert len(nest.preorder()) >= 4
    assert not any(each.carrier for each in dependences.in_loop(nest))


@pytest.mark.parametrize("name", ASSUMED)
def test_a_test_at_run_time_frees_the_outer_loop(name):
    nest, dependences = analyzed("plain")[name]
    found = list(dependences.in_loop(nest, assumptions := Assumptions(nest)))
    assert not any(each.is_carried_by(nest) for each in found)
    assert (list(map(str, assumptions.not_negative)), len(assumptions.disjoint)) == ASSUMED[name]


def test_the_graph_has_memory_and_def_use_edges():
    nest, dependences = analyzed("plain")["strong_siv"]
    edges = dependences.to_networkx(nest).edges(data=True)
    between_accesses = {
        (source.opcode, destination.opcode, data["kind"], data.get("vector"))
        for source, destination, data in edges
        if {source.opcode, destination.opcode} == {"load", "store"}
    }
    assert between_accesses == {
        ("load", "store", "def-use", None),
        ("store", "load", "flow", "[3]"),
    }
