"""What the files in mem2reg/ cannot show: claims, remarks, other dialects and random programs."""

import ctypes
import random

import llvmlite.binding as llvm
import pytest

import looppm

TWO_SLOTS = """
define i32 @f(i1 %flag, i32 %n) {
entry:
  %merged = alloca i32
  %single = alloca i32
  %shaky = alloca i32
  store i32 %n, ptr %merged
  store i32 %n, ptr %single
  br i1 %flag, label %then, label %join
then:
  store i32 1, ptr %merged
  br label %join
join:
  %a = load i32, ptr %merged
  %b = load i32, ptr %single
  store volatile i32 %b, ptr %shaky
  ret i32 %a
}
"""


def remarks_of_mem2reg(module):
    events = []
    looppm.run("mem2reg,verify", module, listeners=[events.append])
    return {e.subject.name: e.message for e in events if isinstance(e, looppm.events.Remark)}


def test_each_slot_gets_a_remark():
    assert remarks_of_mem2reg(looppm.llvm.parse(TWO_SLOTS)) == {
        "merged": "promoted to a register",
        "single": "promoted to a register",
        "shaky": "a store of it is volatile",
    }


def test_a_type_that_no_phi_can_yield_is_promoted_only_where_it_needs_none(mocker):
    module = looppm.llvm.parse(TWO_SLOTS)
    mocker.patch.object(module.dialect, "can_be_in_phi", return_value=False)
    remarks = remarks_of_mem2reg(module)
    assert remarks["merged"] == "its values may meet, and no phi can yield i32"
    opcodes = [instruction.opcode for instruction in module.functions["f"].instructions()]
    assert (opcodes.count("alloca"), opcodes.count("load"), opcodes.count("phi")) == (2, 1, 0)


def test_it_preserves_the_cfg_and_then_everything():
    module = looppm.llvm.parse(TWO_SLOTS)
    events = []
    looppm.run("mem2reg,mem2reg", module, listeners=[events.append])
    returns = [event for event in events if isinstance(event, looppm.events.PassReturned)]
    assert [str(event.preserved) for event in returns[:2]] == ["cfg", "all"]


def random_function(name, generator):
    """Four variables, copied and added up along a random CFG that may be irreducible.

    Each block burns fuel, so the function ends. It returns a hash of every value that it loads.
    """
    size, variables = generator.randint(1, 9), "abcd"
    lines = [f"define i32 @{name}(i32 %seed) {{", "entry:"]
    for variable in (*variables, "hash", "fuel"):
        start = 40 if variable == "fuel" else generator.choice(["%seed", 0, 1])
        lines += [f"%{variable} = alloca i32", f"store i32 {start}, ptr %{variable}"]
    lines += ["br label %b0", "exit:", "%result = load i32, ptr %hash", "ret i32 %result"]
    for block in range(size):
        lines += [f"b{block}:", f"%h{block}.0 = load i32, ptr %hash"]
        steps = generator.randint(0, 3)
        for step in range(steps):
            here, source, target = f"{block}.{step}", *generator.choices(variables, k=2)
            stored = generator.choice([f"%v{here}", f"%v{here}", f"%m{here}", "%seed", 1])
            lines += [
                f"%v{here} = load i32, ptr %{source}",
                f"%m{here} = mul i32 %h{here}, 31",
                f"%h{block}.{step + 1} = add i32 %m{here}, %v{here}",
                f"store i32 {stored}, ptr %{target}",
            ]
        first, second = (generator.randrange(size) for _ in range(2))
        lines += [
            f"store i32 %h{block}.{steps}, ptr %hash",
            f"%f{block} = load i32, ptr %fuel",
            f"%g{block} = sub i32 %f{block}, 1",
            f"store i32 %g{block}, ptr %fuel",
            f"%x{block} = xor i32 %h{block}.{steps}, %g{block}",
            f"%bit{block} = and i32 %x{block}, 1",
            f"%empty{block} = icmp eq i32 %g{block}, 0",
            f"%way{block} = select i1 %empty{block}, i32 2, i32 %bit{block}",
            f"switch i32 %way{block}, label %exit [i32 0, label %b{first} i32 1, label %b{second}]",
        ]
    return "\n".join([*lines, "}"])


def results_of(text, names):
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(text)
    module.verify()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    with llvm.create_mcjit_compiler(module, machine) as engine:
        engine.finalize_object()
        signature = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int32)
        functions = {name: signature(engine.get_function_address(name)) for name in names}
        return {name: [function(n) for n in range(6)] for name, function in functions.items()}


@pytest.mark.parametrize("seed", range(3))
def test_random_functions_compute_the_same_without_their_slots(seed):
    generator, names = random.Random(seed), [f"f{number}" for number in range(60)]
    text = "\n".join(random_function(name, generator) for name in names)
    module = looppm.llvm.parse(text)
    looppm.run("mem2reg,verify", module)
    assert "alloca" not in str(module)
    assert results_of(str(module), names) == results_of(text, names)
