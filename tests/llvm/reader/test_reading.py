"""What the reader makes of LLVM's instructions in the SSA core."""

from pathlib import Path

import pytest

from looppm import ir, llvm
from looppm.ir import opcodes

SAMPLES = Path(__file__).parents[1] / "samples"


def instructions_of(sample, function):
    """By name, or by opcode for those without one."""
    found = llvm.read(SAMPLES / f"{sample}.ll").functions[function].instructions()
    return {each.name or each.opcode: each for each in reversed(list(found))}


def test_intrinsics_with_a_neutral_meaning_lose_their_callee():
    found = instructions_of("instructions", "memory")
    assert found["lifetime.start"].operands == (found["slot"],)
    assert found["assume"].operands == (found["worked"],)
    assert len(found["memcpy"].operands) == 3
    assert found["memcpy"].flags == {"volatile"}
    assert len(instructions_of("instructions", "integers")["smax"].operands) == 2


def test_an_older_lifetime_marker_has_only_its_pointer_as_operand():
    found = instructions_of("typed_pointers", "f")
    assert found["lifetime.start"].operands == (found["bytes"],)


def test_an_intrinsic_with_bundles_stays_a_call_and_reads_their_operands():
    call = instructions_of("instructions", "memory")["call"]
    assert call.operands[0].name == "llvm.assume"
    assert call in call.block.function.arguments[0].users


@pytest.mark.parametrize("name", ["memcpy.inline.p0.p0.i64", "memcpy.element.p0.p0.i64"])
def test_an_intrinsic_with_a_longer_name_is_another_intrinsic(name):
    body = f"call void @llvm.{name}(ptr %p, ptr %p, i64 1, i1 false) ret void"
    function = llvm.parse(f"define void @f(ptr %p) {{ {body} }}").functions["f"]
    assert function.entry.first.opcode == "call"


def test_a_value_passed_as_metadata_is_an_operand():
    body = "call void @llvm.odd(metadata ptr %p, metadata !{}) ret void"
    function = llvm.parse(f"define void @f(ptr %p, ptr %q) {{ {body} }}").functions["f"]
    function.arguments[0].replace_all_uses_with(function.arguments[1])
    assert "@llvm.odd(metadata ptr %q, metadata !{})" in str(function)


def test_flags_are_spelled_out():
    assert instructions_of("instructions", "floats")["a"].flags == opcodes.FAST_MATH_FLAGS
    assert instructions_of("instructions", "memory")["seen"].flags == {"atomic"}


def test_a_phi_has_one_entry_per_predecessor_and_may_use_a_later_value():
    found = instructions_of("instructions", "control")
    assert [block.name for block in found["y"].blocks] == ["entry", "jump", "a join", ""]
    assert found["y"].value_from(found["y"].block) is found["z"]
    assert set(found["z"].users) == {found["y"], found["ret"]}


def test_constant_expressions_show_their_globals():
    module = llvm.read(SAMPLES / "globals.ll")
    address = module.globals["inside"].details.initializer
    assert isinstance(address, ir.ConstantExpression)
    assert address.operands[0] is module.globals["@0"]
    assert module.globals["@0"].is_constant
    assert not isinstance(module.globals["other"], ir.GlobalVariable)
    assert 'odd "name"' in module.globals


def test_blocks_know_that_their_address_is_taken():
    blocks = llvm.read(SAMPLES / "globals.ll").functions["@1"].blocks
    assert [block.is_address_taken for block in blocks] == [False, True, True]
    assert [block.number for block in blocks] == [1, 7, None]


def test_debug_records_hang_on_the_next_instruction_and_are_not_users():
    found = instructions_of("debug", "f")
    assert [record.kind for record in found["later"].debug_records] == ["value", "label"]
    assert [record.kind for record in found["later"].mentions] == ["assign", "value"]
    assert not found["later"].users
    found = instructions_of("typed_pointers", "f")
    assert found["bytes"].debug_records == found["x"].mentions != ()


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.ll")), ids=lambda path: path.stem)
def test_any_instruction_can_be_replaced_by_its_copy(sample):
    module = llvm.read(sample)
    for function in module.functions.values():
        for instruction in list(function.instructions()):
            assert isinstance(hash((instruction.details, instruction.metadata)), int)
            instruction.replace_with(instruction.block.insert(instruction.copy(), instruction.next))
    assert str(module) == sample.read_text()


def test_a_wide_phi_may_repeat_a_value_that_is_defined_later():
    count = 3000
    cases = "".join(f"i32 {n}, label %b{n} " for n in range(count))
    entries = "".join(f", [%late, %b{n}]" for n in range(count))
    arms = "".join(f"b{n}: br label %join " for n in range(count))
    function = llvm.parse(
        f"define i32 @f(i32 %x) {{ br label %fork join: %p = phi i32 [0, %fork]{entries} "
        "ret i32 %p "
        f"fork: %late = add i32 %x, 1 switch i32 %x, label %join [{cases}] {arms} }}"
    ).functions["f"]
    phi, late = function.blocks[1].first, function.blocks[2].first
    assert phi.operands.count(late) == count
    late.replace_with(function.arguments[0])
    assert str(function).count("[ %x, ") == count


def test_assembly_of_llvm_23_is_written_a_line_at_a_time():
    module = llvm.parse('module asm\n    "nop"\n    "ret"\n')
    assert str(module) == 'module asm "nop"\nmodule asm "ret"\n'


def test_byte_types_of_llvm_23_are_kept():
    text = "@g = global <2 x b32> <b32 1, b32 -1>\n\ndeclare noundef b8 @f(b64)\n"
    assert str(llvm.parse(text)) == text


def test_hints_of_llvm_23_that_22_would_refuse_are_dropped():
    text = """
    define float @f(ptr dead_on_return(4) %p, ptr dead_on_return %q, i32 %n) prefalign(16) {
      %a = sitofp fast i32 %n to float
      %b = uitofp nnan nneg nsz i32 %n to float
      ret float %a
    }"""
    output = str(llvm.parse(text))
    assert "(ptr %p, ptr dead_on_return %q, i32 %n) {" in output
    assert "sitofp i32" in output
    assert "uitofp nneg i32" in output


def test_all_target_memory_is_spelled_as_its_two_parts():
    module = llvm.parse("declare void @f() memory(read, target_mem: none)")
    assert "memory(read, target_mem0: none, target_mem1: none)" in str(module)
