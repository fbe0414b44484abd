"""Dependence analysis shares work between pairs, and ends in "unknown" when its steps run out."""

import itertools

import pytest

import looppm
from looppm.analyses import LoopAnalysis
from looppm.analyses.dependence import DependenceAnalysis, Exhausted, budget
from looppm.analyses.scalar_evolution import ScalarEvolution
from support import tools

READS = " + ".join(
    f"a[i + {x}][j + {y}][k + {z}]" for x, y, z in itertools.product((-1, 0, 1), repeat=3)
)
STENCIL = f"""
void f(int n, int m, int p, double a[n][m][p]) {{
  for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++) for (int k = 1; k < p - 1; k++)
    a[i][j][k] = {READS};
}}"""
WRAPPING = """
struct { unsigned a; unsigned char b; unsigned long c; } R[64];
unsigned short S[600];
void f(int n, int m, int s, int d) {
  for (unsigned long i = 1; i < m; i++) {
    for (int j = 1; j < 3; j += s)
      for (unsigned k = 0; k < m; k++) {
        if (d > 0) R[k].a = S[k] + i; else S[j * 12 + (int)k] += S[k];
        R[k + 1].a ^= R[k + 2].a;
      }
    R[i - 1].c ^= R[i + 1].a;
  }
}"""
COLUMNS = """
int a[99][99], b[99][99];
void f(void) {
  for (int i = 0; i < 99; i++) for (int j = 0; j < 99; j++) { a[j][i] += 1; b[j][i] += 2; }
  for (int i = 0; i < 99; i++) for (int j = 0; j < 99; j++) a[j][i] *= 3;
}"""


def compiled(source):
    flags = ["-O0", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", "-xc", "-", "-o", "-"]
    module = looppm.llvm.parse(tools.run("clang-22", *flags, input=source).stdout)
    looppm.run("mem2reg,loop(loop-rotate),instsimplify,simplifycfg", module)
    return module


def dependences_in(module):
    found = []

    @looppm.function_pass("collect")
    def collect(function, analyses):
        for nest in analyses.get_result(LoopAnalysis, function).top_level:
            found.extend(analyses.get_result(DependenceAnalysis, function).in_loop(nest))
        return looppm.PreservedAnalyses.all()

    looppm.run(collect, module)
    return found


@pytest.fixture
def proofs(monkeypatch):
    """Each question about a sign that scalar evolution is asked."""
    asked, original = [], ScalarEvolution.is_not_negative

    def counting(self, exact, block):
        asked.append(exact)
        return original(self, exact, block)

    monkeypatch.setattr(ScalarEvolution, "is_not_negative", counting)
    return asked


def test_the_points_of_a_stencil_share_their_proofs(proofs, monkeypatch):
    monkeypatch.setattr(budget, "STEPS_PER_NEST", 80_000)
    found = dependences_in(compiled(STENCIL))
    assert found
    assert not any(each.is_unknown for each in found)
    assert len(proofs) < 1000


def test_an_unrolled_nest_with_wrapping_subscripts_takes_few_proofs(proofs):
    module = compiled(WRAPPING)
    looppm.run("loop-unroll<count=3>,loop-distribute", module)
    assert 0 < len(proofs) < 10_000


@pytest.mark.parametrize("steps", [0, 300, 3000])
def test_whatever_is_cut_short_stands_for_every_dependence(steps, monkeypatch):
    module = compiled(STENCIL)
    exact = dependences_in(module)
    monkeypatch.setattr(budget, "STEPS_PER_PAIR", steps)
    rough = dependences_in(module)
    assert any(each.exhausted is Exhausted.PAIR and each.is_unknown for each in rough)

    def covers(wide, narrow):
        ends = [(each.source.instruction, each.destination.instruction) for each in (wide, narrow)]
        directions = zip(narrow.directions, wide.directions, strict=True)
        return ends[0] == ends[1] and all(one in other for one, other in directions)

    assert all(any(covers(wide, narrow) for wide in rough) for narrow in exact)


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["STEPS_PER_PAIR"], Exhausted.PAIR),
        (["STEPS_PER_NEST", "STEPS_AT_LEAST"], Exhausted.NEST),
    ],
    ids=["pair", "nest"],
)
@pytest.mark.parametrize(
    "pipeline", ["loop-interchange", "loop-tile", "loop-fusion", "loop-parallelize", "print<da>"]
)
def test_each_pass_names_the_budget(pipeline, names, reason, monkeypatch, capsys):
    for name in names:
        monkeypatch.setattr(budget, name, 0)
    looppm.run(pipeline, compiled(COLUMNS), listeners=[looppm.observe.PassRemarks(missed=True)])
    assert reason in capsys.readouterr().err


def test_a_deep_nest_with_symbolic_strides_stays_within_the_stated_steps(monkeypatch, capsys):
    monkeypatch.setattr(budget, "STEPS_PER_NEST", 20_000)
    loops = "".join(f"for (long i{k} = 0; i{k} < n; i{k}++)" for k in range(8))
    index = " + ".join(f"i{k} * (s + {k})" for k in range(8))
    module = compiled(f"void f(long n, long s, int *a) {{ {loops} a[{index}]++, a[i0 + i3]++; }}")
    looppm.run("loop-distribute", module, listeners=[looppm.observe.PassRemarks(missed=True)])
    assert Exhausted.NEST in capsys.readouterr().err
