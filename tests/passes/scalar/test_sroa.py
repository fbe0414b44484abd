"""sroa on random accesses, judged by a model of memory; on shaders; and on large slots."""

import ctypes
import random

import llvmlite.binding
import pytest

import looppm
from looppm import llvm, spirv
from looppm.observe import Checker
from support.shaders import compiled, parse, validate

SIZE = 24
SIZES = {
    "i8": 1,
    "i16": 2,
    "i24": 3,
    "i32": 4,
    "float": 4,
    "i64": 8,
    "double": 8,
    "ptr": 8,
    "<2 x float>": 8,
    "<4 x i16>": 8,
    "<2 x ptr>": 16,
    "[2 x i16]": 4,
    "{ i64, double }": 16,
}
SLOTS = {"%a": f"[{SIZE} x i8]", "%b": "{ ptr, i32, float, double }", "%c": "[3 x i64]"}
INTRINSICS = """
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
"""


def random_function(name, generator):
    """A function that moves bytes between its slots and `%io`, and what it makes of 0, 1, 2..."""
    memory = {"%io": bytearray(range(SIZE * 4))} | {slot: bytearray(SIZE) for slot in SLOTS}
    lines = [f"{slot} = alloca {type}" for slot, type in SLOTS.items()]

    def address(size, bases):
        base = generator.choice(bases)
        offset = generator.randrange(0, len(memory[base]) - size + 1, generator.choice([1, 4, 8]))
        pointer = f"%p{len(lines)}"
        lines.append(f"{pointer} = getelementptr i8, ptr {base}, i64 {offset}")
        return pointer, memoryview(memory[base])[offset : offset + size]

    def move(size, sources, targets, type=None):
        (source, read), (target, written) = address(size, sources), address(size, targets)
        written[:] = bytes(read)
        if type:
            lines.append(f"{(value := f'%v{len(lines)}')} = load {type}, ptr {source}, align 1")
            lines.append(f"store {type} {value}, ptr {target}, align 1")
        else:
            operands = f"ptr {target}, ptr {source}, i64 {size}, i1 false"
            lines.append(f"call void @llvm.memmove.p0.p0.i64({operands})")

    for slot in SLOTS:
        if generator.random() < 0.5:
            move(SIZE, ["%io"], [slot], generator.choice([None, "[3 x i64]", "[6 x float]"]))
        else:
            memory[slot][:] = [byte := generator.choice([0, 171])] * SIZE
            lines.append(f"call void @llvm.memset.p0.i64(ptr {slot}, i8 {byte}, i64 24, i1 false)")
    for targets in [list(SLOTS)] * 4 + [["%io"]] * 3:
        type = generator.choice([*SIZES, None, None, None])
        move(SIZES.get(type) or generator.randint(1, SIZE), list(SLOTS), targets, type)
    body = "\n".join(lines)
    return f"define void @{name}(ptr %io) {{\n{body}\nret void\n}}\n", bytes(memory["%io"])


@pytest.mark.parametrize("seed", range(3))
def test_random_accesses_move_the_same_bytes(seed):
    generator = random.Random(seed)
    functions = {f"f{number}": random_function(f"f{number}", generator) for number in range(20)}
    llvmlite.binding.initialize_native_target()
    llvmlite.binding.initialize_native_asmprinter()
    machine = llvmlite.binding.Target.from_default_triple().create_target_machine(opt=0)
    heading = f'target datalayout = "{machine.target_data}"\n{INTRINSICS}'
    module = llvm.parse(heading + "".join(text for text, _ in functions.values()))
    looppm.run("sroa", module, listeners=[Checker(quiet=True)])
    assert str(module).count("alloca") < len(functions)

    native = llvmlite.binding.parse_assembly(str(module))
    native.verify()
    with llvmlite.binding.create_mcjit_compiler(native, machine) as engine:
        engine.finalize_object()
        for name, (text, expected) in functions.items():
            io = ctypes.create_string_buffer(bytes(range(SIZE * 4)), SIZE * 4)
            ctypes.CFUNCTYPE(None, ctypes.c_char_p)(engine.get_function_address(name))(io)
            assert io.raw == expected, text


def test_a_second_run_changes_nothing():
    generator = random.Random(0)
    text = "".join(random_function(f"f{number}", generator)[0] for number in range(10))
    module = llvm.parse(f'target datalayout = "e-i64:64"\n{INTRINSICS}{text}')
    looppm.run("sroa", module)
    before = str(module)
    looppm.run("sroa", module)
    assert str(module) == before


def test_many_copies_of_many_fields_are_not_multiplied_out():
    count = 200
    fields = (
        f"%p{i} = getelementptr i32, ptr %slot, i64 {i}\nstore i32 {i}, ptr %p{i}\n"
        f"call void @llvm.memmove.p0.p0.i64(ptr %out, ptr %slot, i64 {4 * count}, i1 false)\n"
        for i in range(count)
    )
    module = llvm.parse(
        f'target datalayout = "e"\n{INTRINSICS}define void @f(ptr %out) {{\n'
        f"%slot = alloca [{count} x i32]\n{''.join(fields)}ret void\n}}"
    )
    before = str(module)
    looppm.run("sroa", module)
    assert str(module) == before


def slots_after_sroa(module):
    looppm.run("sroa", module, listeners=[Checker(quiet=True)])
    code = (each for function in module.functions.values() for each in function.instructions())
    return [str(each.element_type) for each in code if each.opcode in ("alloca", "OpVariable")]


def test_a_shader_keeps_only_the_arrays_that_have_a_varying_index():
    assert slots_after_sroa(spirv.read(compiled("structures.comp"))) == []
    assert slots_after_sroa(spirv.read(compiled("members.comp"))) == ["[4 x i32]"] * 2


def test_the_members_of_a_shader_s_variable_start_with_its_initializer():
    module = parse("""
               OpCapability Shader
               OpCapability Linkage
               OpMemoryModel Logical GLSL450
               OpName %f "f"
        %int = OpTypeInt 32 0
       %pair = OpTypeStruct %int %int
    %to_pair = OpTypePointer Function %pair
     %to_int = OpTypePointer Function %int
        %one = OpConstant %int 1
      %seven = OpConstant %int 7
      %first = OpConstantComposite %pair %one %seven
  %signature = OpTypeFunction %int
          %f = OpFunction %int None %signature
      %entry = OpLabel
       %slot = OpVariable %to_pair Function %first
     %member = OpAccessChain %to_int %slot %one
      %value = OpLoad %int %member
               OpReturnValue %value
               OpFunctionEnd
    """)
    assert slots_after_sroa(module) == []
    (ret,) = module.functions["f"].entry
    assert ret.operands[0].value == 7
    validate(spirv.write(module), "spv1.3")
