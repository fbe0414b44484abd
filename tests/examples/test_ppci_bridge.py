"""C programs, compiled by ppci and optimized here, satisfy ppci's verifier and interpreter."""

import io
from pathlib import Path
from random import Random

import pytest
from ppci import api, ir, irutils
from ppci.lang.python.ir2py import IrToPythonCompiler
from ppci.opt import Mem2RegPromotor

import looppm
from examples import ppci_bridge
from examples.ppci_bridge import PpciBridge

PROGRAMS = sorted((Path(__file__).parent / "ppci").glob("*.c"))
PASSES = [
    *("licm", "loop-rotate", "indvars", "loop-unroll", "loop-unroll-full", "simple-loop-unswitch"),
    *("loop-deletion", "loop-reduce", "simplifycfg", "instsimplify", "early-cse", "adce"),
]


class Counting(IrToPythonCompiler):
    def generate_block(self, block):
        self.emit(f"executed[0] += {len(block) - len(block.phis)}")
        super().generate_block(block)

    def reset_stack(self):
        """ppci frees the slots that precede a return in the text, even those that were not made."""


def compiled(source, is_promoted=False):
    module = api.c_to_ir(io.StringIO(f"void put(int);\n{source}"), "arm")
    if is_promoted:
        Mem2RegPromotor().run(module)
    return module


def execute(module):
    """What main prints and returns, and how many instructions that takes, phis aside."""
    irutils.verify_module(module)
    text, output, names = io.StringIO(), [], {"executed": [0]}
    compiler = Counting(text, None)
    compiler.header()
    compiler.generate(module)
    exec(text.getvalue(), names)
    names["_irpy_externals"]["put"] = output.append
    output.append(names["main"]())
    return output, names["executed"][0]


def optimized(source, pipeline="default", is_promoted=False):
    module = compiled(source, is_promoted)
    looppm.run(pipeline, module, host=PpciBridge())
    return module


def count(module, kind):
    return sum(len([*each.get_instructions_of_type(kind)]) for each in module.functions)


@pytest.mark.parametrize("is_promoted", [False, True])
@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_default_keeps_the_output_and_saves_instructions(path, is_promoted):
    output, before = execute(compiled(path.read_text(), is_promoted))
    same, after = execute(optimized(path.read_text(), "default", is_promoted))
    assert same == output
    assert after < 0.8 * before


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_random_pipelines_keep_the_output(path):
    random, (output, _) = Random(path.stem), execute(compiled(path.read_text()))
    for _ in range(3):
        pipeline = ",".join(random.choices(PASSES, k=6))
        assert execute(optimized(path.read_text(), pipeline))[0] == output, pipeline


@pytest.mark.parametrize(
    ("code", "slots"),
    [
        ("int x = 1, y; if (x) y = x; x = y; y = x; return y;", 0),
        ("int s = 0; for (int i = 0; i < 2; i++) { int x = i; s += x; } return s;", 0),
        ("int x = 0; int *p = &x; *p = 1; return x;", 1),
        ("int x[2]; x[0] = 3; x[1] = 1; return x[1];", 1),
        ("int x = 257; return *(char *)&x;", 1),
    ],
)
def test_a_slot_becomes_a_variable_unless_it_is_reached_in_another_way(code, slots):
    module = optimized(f"int main() {{ {code} }}", "mem2reg")
    assert (execute(module)[0], count(module, ir.Alloc)) == ([1], slots)


def test_a_phi_that_is_read_after_its_loop_survives_being_assigned_before_the_branch():
    source = "int main() { int i = 1, last; do { last = i; i *= 3; } while (i < 50); return last; }"
    assert execute(optimized(source, "mem2reg"))[0] == [27]


def test_a_volatile_access_keeps_its_slot():
    module = compiled("int main() { int x = 1; return x; }")
    (load,) = module["main"].get_instructions_of_type(ir.Load)
    load.volatile = True
    looppm.run("default", module, host=PpciBridge())
    assert [each.volatile for each in module["main"].get_instructions_of_type(ir.Load)] == [True]


def test_structs_are_copied_and_passed():
    """ppci's interpreter has neither, so only its verifier is asked."""
    module = optimized("""
        struct pair { int a, b; };
        struct pair swap(struct pair p) { struct pair q; q = p; q.a = p.b; q.b = p.a; return q; }
        int main() { struct pair p; p.a = 1; p.b = 2; p = swap(p); return p.a; }""")
    irutils.verify_module(module)
    assert count(module, ir.CopyBlob) > 0


def test_the_bridge_is_short():
    assert len(Path(ppci_bridge.__file__).read_text().splitlines()) <= 120
