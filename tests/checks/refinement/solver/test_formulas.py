"""Each formula, on constants, must give what the interpreter gives."""

from itertools import product
from random import Random

import pytest

pytest.importorskip("bitwuzla")

import looppm
from looppm.checks.refinement.inputs import Input, Versions
from looppm.checks.refinement.oracle import Run
from looppm.checks.refinement.sampling import Sampler
from looppm.checks.refinement.solver.execution import Execution
from looppm.checks.refinement.solver.terms import Solver
from looppm.checks.refinement.solver.unknowns import Unknowns
from looppm.checks.refinement.solver.values import Extent, Scalar
from looppm.interpreter import Ending, Pointer, Stop, Unknown
from looppm.interpreter.program import Program

WRAPPING = ["", "nsw", "nuw", "nuw nsw"]
PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
BINARY = [
    *(f"{opcode} {flags}" for opcode in ("add", "sub", "mul", "shl") for flags in WRAPPING),
    *(f"{opcode} {flag}" for opcode in ("lshr", "ashr", "udiv", "sdiv") for flag in ("", "exact")),
    *("urem", "srem", "and", "or", "or disjoint", "xor"),
]
CALLED = ["smin", "smax", "umin", "umax", "sadd.sat", "ssub.sat", "uadd.sat", "usub.sat"]
CHECKED = [f"{sign}{name}.with.overflow" for sign in "su" for name in ("add", "sub", "mul")]
OF_INTEGERS = [
    *(("T", f"{each} T %a, %b") for each in BINARY),
    *(("i1", f"icmp {flag} {each} T %a, %b") for each in PREDICATES for flag in ("", "samesign")),
    *(("T", f"call T @llvm.{each}.T(T %a, T %b)") for each in CALLED),
    *(
        (type, f"extractvalue {{T, i1}} %t, {n}", f"call {{T, i1}} @llvm.{each}.T(T %a, T %b)")
        for each in CHECKED
        for n, type in enumerate(("T", "i1"))
    ),
    *(
        ("T", f"call T @llvm.{each}.T(T %a, i1 {flag})")
        for each in ("abs", "ctlz", "cttz")
        for flag in ("true", "false")
    ),
    *(("T", f"call T @llvm.{each}.T(T %a)") for each in ("ctpop", "bitreverse")),
    *(
        ("T", f"call T @llvm.{each}.T(T %a, T %t, T %b)", "xor T %a, 5")
        for each in ("fshl", "fshr")
    ),
    *(("i8", f"call i8 @llvm.{each}.i8.T(T %a, T %b)") for each in ("scmp", "ucmp")),
    *(("i2", f"trunc {flags} T %a to i2") for flags in WRAPPING),
    *(("i80", f"{each} T %a to i80") for each in ("zext", "zext nneg", "sext")),
    ("i80", "call i80 @llvm.bswap.i80(i80 %t)", "sext T %a to i80"),
    ("T", "select i1 %t, T %b, T 1", "trunc T %a to i1"),
    ("T", "call T @llvm.expect.T(T %a, T 1)"),
    ("T", "call range(T 1, 3) T @llvm.ctpop.T(T noundef %a)"),
    ("T", "call noundef range(T -2, 2) T @llvm.ctpop.T(T range(T 3, 1) %a)"),
]
OF_POINTERS = [
    *(
        ("ptr", f"getelementptr {flags} {rest}")
        for flags in ("", "inbounds", "nusw", "nuw", "inbounds nuw")
        for rest in (
            "i8, ptr %a, i64 %b",
            "[3 x i32], ptr %a, i64 %b",
            "{i8, i32}, ptr %a, i64 %b, i32 1",
        )
    ),
    ("ptr", "getelementptr inbounds i16, ptr %a, i8 %t", "trunc i64 %b to i8"),
    ("i32", "ptrtoint ptr %a to i32"),
    ("i1", "icmp ult ptr %a, %t", "getelementptr i8, ptr %a, i64 %b"),
    ("i16", "load i16, ptr %t, align 2", "getelementptr i8, ptr %a, i64 %b"),
    ("i32", "load i32, ptr %t, align 1", "getelementptr i8, ptr %a, i64 %b"),
]
SIZE = 16


class Subject:
    """A function of `%a` and `%b`, which runs in the interpreter and as formulas."""

    def __init__(self, parameters, result, last, first=None, *, width=64):
        code = f"%t = {first}\n" * bool(first) + f"%r = {last}\nret {result} %r"
        text = f"define {result} @f({parameters}) {{\n{code}\n}}".replace("T", f"i{width}")
        module = looppm.llvm.parse(text)
        self.function, program = module.functions["f"], Program(module)
        self.versions = Versions(program, program, "f")
        self.solver = Solver(10**9, 10**9)
        self.unknowns = Unknowns(self.versions, self.solver)
        self.base = self.versions.base_of("arg0", Input())
        for offset in range(SIZE):
            address = self.solver.number(self.base + offset, 64)
            cell = 256 if offset == 9 else 200 + offset
            self.unknowns.memory = self.unknowns.memory.apply(
                "ARRAY_STORE", address, self.solver.number(cell, 9)
            )

    def interpreted(self, arguments):
        memory = {"arg0": {n: "poison" if n == 9 else 200 + n for n in range(SIZE)}}
        input = Input(list(arguments), ["arg0"], memory, bounds={"arg0": [0, SIZE]})
        run = Run(self.versions, self.versions.before, Sampler(self.versions, input, Random(0)), 99)
        routine = self.versions.before.routine
        try:
            types = routine.signature.parameters
            result = run.run(routine, list(map(run.from_plain, arguments, types)))
        except Stop as stop:
            assert stop.ending is Ending.UNDEFINED, stop.reason  # noqa: PT017
            return "undefined"
        if isinstance(result, Pointer):
            return result.address % 2**64
        return "poison" if isinstance(result, Unknown) else result

    def solved(self, arguments):
        solver = self.solver
        for index, plain in enumerate(arguments):
            value = self.unknowns.zero(self.function.arguments[index].type)
            if plain == "poison":
                value = value.or_poison(solver.true)
            elif value.extent and plain:
                ends = (solver.number(self.base + each, 64) for each in (0, SIZE))
                extent = Extent(*ends, solver.true, solver.true)
                value = Scalar(value.bits + plain, solver.false, extent)
            else:
                value = value._replace(bits=value.bits + plain)
            self.unknowns.arguments[index] = value
        run = Execution(self.function, self.unknowns, 0)
        assert not run.gaps
        model = solver.solve(solver.true)
        if model(run.is_undefined):
            return "undefined"
        return "poison" if model(run.result.poison) else model(run.result.bits)

    def check(self, inputs):
        for arguments in inputs:
            assert self.solved(arguments) == self.interpreted(arguments), arguments


@pytest.mark.parametrize("case", OF_INTEGERS, ids=lambda case: case[-1])
def test_integers(case):
    random = Random(case[-1])
    others = range(8) if "%b" in "".join(case) else [0]
    Subject("T %a, T %b", *case, width=3).check(product([*range(8), "poison"], [*others, "poison"]))
    edges = [0, 1, 63, 64, 2**32, 2**63 - 1, 2**63, 2**64 - 1, random.getrandbits(64)]
    Subject("T %a, T %b", *case).check(random.choices(edges, k=2) for _ in range(12))


@pytest.mark.parametrize("case", OF_POINTERS, ids=lambda case: case[1])
def test_pointers(case):
    subject = Subject("ptr %a, i64 %b", *case)
    pointers = ["poison", 0, *(subject.base + each for each in (-1, 0, 4, SIZE, SIZE + 1))]
    indices = [each % 2**64 for each in (0, 1, 2, 4, 12, 14, -1, -4, 2**50, -(2**50), 2**62, 2**63)]
    subject.check(product(pointers, [*indices, "poison"]))


@pytest.mark.parametrize(
    "promise", ["noundef", "nonnull", "align 4", "noundef align 4", "dereferenceable(12)"]
)
def test_promises_about_pointers(promise):
    subject = Subject(f"ptr {promise} %a", "ptr", "getelementptr i8, ptr %a, i64 0")
    subject.check([each] for each in ("poison", 0, *(subject.base + n for n in (-4, 0, 2, 4, 8))))
