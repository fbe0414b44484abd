"""What is read is written back, as words and as text."""

import pickle
import random
import struct
from copy import deepcopy
from itertools import pairwise

import pytest

from looppm import InputError, ir, spirv
from looppm.analyses.verifier import verify_function
from looppm.spirv.assembly import float_text
from looppm.spirv.environments import environment
from support.shaders import PREAMBLE, SHADERS, compiled, parse, through, validate

BUILDS = [(name, f"vulkan1.{minor}") for name in SHADERS for minor in (0, 1, 3)]
BUILDS.remove(("teamwork.comp", "vulkan1.0"))  # Subgroup operations came with Vulkan 1.1.


@pytest.mark.parametrize(("name", "target_env"), BUILDS)
def test_a_shader_comes_back_word_for_word(name, target_env):
    data = compiled(name, target_env)
    module = spirv.read(data)
    for function in module.functions.values():
        verify_function(function)
    assert spirv.write(module) == data


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
@pytest.mark.parametrize("name", ["debug_info.comp", "calls.comp", "blur.frag"])
def test_debug_information_comes_back_word_for_word(name, flag):
    data = compiled(name, "vulkan1.1", flag)
    module = spirv.read(data)
    assert spirv.write(module) == data
    assert spirv.write(parse(str(module), None)) == data


@pytest.mark.parametrize("name", SHADERS)
def test_a_shader_with_phis_comes_back_as_words_and_as_text(name):
    data = through("spirv-opt", compiled(name), "-O", "-o", "-")
    module = spirv.read(data)
    assert spirv.write(module) == data
    flags = ("--preserve-numeric-ids", "--target-env", "vulkan1.1", "-o", "-")
    assert through("spirv-as", str(module).encode(), *flags)[20:] == data[20:]


def located(data):
    """Each instruction in a block with the markers in force there, according to spirv-dis."""
    result, markers = [], {}
    for line in through("spirv-dis", data, "--raw-id", "--no-header").decode().splitlines():
        words = line.split()
        name = words[5] if words[2:3] == ["OpExtInst"] else "".join(words[:1])
        if name.removeprefix("Op").removeprefix("Debug") in ("Line", "NoLine", "Scope", "NoScope"):
            markers[name.replace("No", "")] = "No" not in name and line.partition(name)[2]
        elif "OpLabel" in words or name == "OpFunctionEnd":
            markers = {}
        elif "Merge" not in name:
            result.append((words, {key: value for key, value in markers.items() if value}))
    return result


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
@pytest.mark.parametrize(
    ("name", "passes"), [("debug_info.comp", ["--ssa-rewrite"]), ("skinning.vert", [])]
)
def test_lines_and_scopes_are_kept_where_markers_are_rewritten(name, passes, flag):
    data = compiled(name, "vulkan1.1", flag)
    data = through("spirv-opt", data, *passes, "-o", "-") if passes else data
    written = spirv.write(spirv.read(data))
    if (name, flag) != ("skinning.vert", "-gVS"):  # glslang misdescribes its specialized array.
        validate(written)
    assert located(written) == located(data)


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_an_instruction_knows_its_source_line(flag):
    module = spirv.read(compiled("debug_info.comp", "vulkan1.1", flag))
    (shift,) = (each for each in module.functions["rotate"].entry if each.opcode == "shl")
    assert module.dialect.source_line(shift) == 10


def test_a_byte_swapped_binary_is_read():
    data = compiled("blur.frag")
    count = len(data) // 4
    swapped = struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data))
    assert spirv.write(spirv.read(swapped)) == data


@pytest.mark.parametrize("copy", [deepcopy, lambda module: pickle.loads(pickle.dumps(module))])
def test_a_copy_has_the_same_words_and_environment(copy):
    data = compiled("nested.comp")
    module = copy(spirv.read(data, target_env="vulkan1.1"))
    assert spirv.write(module) == data
    assert module.dialect.target_env.name == "vulkan1.1"


ODD_MODULE = r"""
OpName %99 "never \"defined\" \\ é"
OpDecorate %7 ArrayStride 4
OpTypeForwardPointer %21 PhysicalStorageBuffer
%1 = OpTypeInt 32 1
%2 = OpTypeInt 32 0
%3 = OpConstant %1 2
%4 = OpConstant %1 2
%5 = OpConstantNull %1
%6 = OpTypeArray %1 %3
%7 = OpTypeArray %1 %3
%8 = OpTypeArray %1 %4
%9 = OpTypeInt 16 1
%10 = OpConstant %9 -3
%11 = OpTypeInt 64 1
%12 = OpConstant %11 -5000000000
%13 = OpSpecConstant %2 7
%14 = OpSpecConstantOp %2 IAdd %13 %13
%15 = OpConstant %9 !0x12345678
%16 = OpConstant %1 0
%20 = OpTypeStruct %1 %21
%21 = OpTypePointer PhysicalStorageBuffer %20
%22 = OpTypePointer Function %1
%30 = OpTypeFunction %1 %2 %1
%31 = OpFunction %1 None %30
%32 = OpFunctionParameter %2
%33 = OpFunctionParameter %1
%34 = OpLabel
%35 = OpVariable %22 Function
%36 = OpVariable %22 Function %4
%40 = OpIAdd %2 %32 %4
%41 = OpIAdd %2 %32 %33
%42 = OpISub %1 %5 %33
%43 = OpSNegate %1 %33
%44 = OpLoad %1 %35 Volatile|Aligned|Nontemporal 4
%45 = OpIMul %1 %98 %44
OpStore %35 %4 None
OpSelectionMerge %50 DontFlatten
OpSwitch %12 %50 -5000000000 %50
%50 = OpLabel
%4294967294 = OpPhi %1 %4 %34
OpReturnValue %4294967294
OpFunctionEnd
"""


def test_an_odd_and_invalid_module_keeps_its_words():
    flags = ("--preserve-numeric-ids", "--target-env", "spv1.5", "-o", "-")
    data = through("spirv-as", ODD_MODULE.encode(), *flags)
    module = spirv.read(data)
    assert spirv.write(module) == data
    assert spirv.write(parse(str(module), None)) == data


def test_declarations_become_types_and_constants_of_the_core():
    ids = parse(ODD_MODULE, "spv1.5").dialect.ids
    signed = ir.IntegerType(32, is_signed=True)
    assert ids.type(1) == signed != ids.type(2)
    assert len({ids.type(6), ids.type(7), ids.type(8)}) == 3
    assert ids.type(20).body.fields[1].pointee is ids.type(20)
    assert ids.value(3) == ids.value(4) == ir.IntegerConstant(signed, 2)
    assert ids.value(5) == ids.value(16)
    assert [ids.id_of(ids.value(id)) for id in (4, 5, 13)] == [3, 16, 13]
    assert ids.id_of(ir.NullConstant(signed)) == 5
    assert (ids.value(10).signed, ids.value(12).signed) == (-3, -5000000000)
    assert isinstance(ids.value(13), ir.OpaqueConstant)


def test_an_opcode_is_neutral_only_where_the_meaning_is_the_same():
    ids = parse(ODD_MODULE, "spv1.5").dialect.ids
    opcodes = [ids.value(id).opcode for id in (35, 36, 40, 41, 42, 43, 44, 45)]
    assert opcodes == ["alloca", "OpVariable", "add", "OpIAdd", "sub", "sub", "load", "OpIMul"]
    assert ids.value(40).operands[1] == ir.IntegerConstant(ir.IntegerType(32), 2)
    assert (ids.value(44).flags, ids.value(44).alignment) == ({"volatile"}, 4)


@pytest.mark.parametrize(("width", "precision"), [(16, 10), (32, 23), (64, 52)])
def test_every_kind_of_float_is_printed_exactly(width, precision):
    generator, top = random.Random(width), (1 << (width - 1 - precision)) - 1
    patterns = [
        sign << (width - 1) | exponent << precision | fraction
        for sign in (0, 1)
        for exponent in (0, 1, top // 2, top - 1, top, *generator.sample(range(top), 8))
        for fraction in (0, 1, (1 << precision) - 1, generator.getrandbits(precision))
    ]
    lines = [
        f"%{id} = OpConstant %1 {float_text(bits, width)}" for id, bits in enumerate(patterns, 2)
    ]
    ids = parse("\n".join([f"%1 = OpTypeFloat {width}", *lines])).dialect.ids
    assert [ids.value(id + 2).bits for id in range(len(patterns))] == patterns


def test_types_and_constants_may_nest_without_end():
    lines = ["%1 = OpTypeInt 32 0", "%2 = OpConstant %1 2"]
    for id in range(3, 3000, 2):
        lines.append(f"%{id} = OpTypeArray %{id - 2} %2")
        lines.append(f"%{id + 1} = OpConstantComposite %{id} %{id - 1} %{id - 1}")
    assert str(parse(PREAMBLE + "\n".join(lines))).endswith(lines[-1] + "\n")


def test_environments_are_ordered():
    names = "spv1.0 vulkan1.0 spv1.1 spv1.2 spv1.3 vulkan1.1 spv1.4 spv1.5 vulkan1.2 spv1.6"
    names = [*names.split(), "vulkan1.3", "vulkan1.4"]
    assert all(a < b for a, b in pairwise(map(environment, names)))
    with pytest.raises(InputError, match=r"did you mean 'vulkan1\.1'"):
        environment("vulcan1.1")


@pytest.mark.parametrize("width", [16, 32, 64])
def test_a_float_constant_has_a_value(width):
    module = parse(f"{PREAMBLE}%1 = OpTypeFloat {width}\n%2 = OpConstant %1 -1.5")
    assert module.dialect.ids.value(2).value == -1.5
    with pytest.raises(ValueError, match="use the bits of a bfloat"):
        _ = ir.FloatConstant(ir.FloatType("bfloat", 16), 0).value
