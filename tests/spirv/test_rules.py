"""What a pass makes, merges or moves obeys the rules of SPIR-V and Vulkan.

spirv-val checks only some of them, so most tests also look at the result.
"""

import re

import pytest

import looppm
from looppm import ir, spirv
from looppm.ir import edges
from looppm.observe import Checker
from looppm.spirv.folding import fold
from support.shaders import PREAMBLE, buffers_after, compiled, from_source, parse, validate


def optimized(module, pipeline="default", target_env="vulkan1.2"):
    """The module after `pipeline`. It must be valid, and ask no more of the device than before."""
    module = spirv.read(module) if isinstance(module, bytes) else module
    before = re.findall("OpCapability .*", str(module))
    looppm.run(pipeline, module, listeners=[Checker(quiet=True)])
    validate(spirv.write(module), target_env)
    assert re.findall("OpCapability .*", str(module)) == before
    return module


def opcodes(code):
    return [each.opcode for each in code]


def before_branching(module):
    """The instructions of `main` that run before anything is decided."""
    block, code = module.functions["main"].entry, []
    while len(block.predecessors) < 2:
        code += block
        if len(block.successors) != 1:
            break
        (block,) = block.successors
    return code


# Capabilities

NARROW = """
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer B { uint n; %s v[]; } b;
void main() { %s }
"""


@pytest.mark.parametrize("type", ["uint16_t", "int8_t", "float16_t", "u16vec2"])
@pytest.mark.parametrize(
    "body",
    [
        "for (uint i = 0u; i < 4u; i++) b.v[i] = NARROW(WIDE(i));",
        "WIDE unset; b.v[0] = NARROW(unset);",
        "for (uint i = 0u; i < 999u; i++) b.v[0] = NARROW(WIDE(i * i));",
    ],
)
def test_a_type_for_storage_gets_no_constant_and_no_phi(type, body):
    wide = {"uint16_t": "uint", "int8_t": "int", "float16_t": "float", "u16vec2": "uvec2"}[type]
    optimized(from_source(NARROW % (type, body.replace("NARROW", type).replace("WIDE", wide))))


def test_a_constant_that_a_user_makes_brings_its_capability():
    module = spirv.read(from_source(NARROW % ("uint16_t", "b.v[0] = uint16_t(b.n);")))
    store = next(each for each in module.functions["main"].entry if each.opcode == "store")
    store.set_operand(0, ir.IntegerConstant(store.operands[0].type, 7))
    validate(spirv.write(module), "vulkan1.2")


KERNEL = """
OpCapability Kernel
OpCapability Addresses
OpCapability Linkage
OpMemoryModel Physical32 OpenCL
%1 = OpTypeInt 32 0
%2 = OpTypeFunction %1 %1 %1
%3 = OpFunction %1 None %2
%4 = OpFunctionParameter %1
%5 = OpFunctionParameter %1
%6 = OpLabel
OpReturnValue %4
OpFunctionEnd
"""


def test_a_maximum_in_a_kernel_does_not_import_glsl():
    module = parse(KERNEL, "spv1.2")
    (function,) = module.functions.values()
    end = function.entry.terminator
    end.set_operand(0, ir.Builder(end).binary("umax", *function.arguments))
    validate(spirv.write(module), "opencl2.2")
    assert re.search(r"(%\d+) = OpUGreaterThan %\d+ %4 %5\n.*OpSelect %1 \1 %4 %5", str(module))


# Memory that may not be read

FLOAT = ir.FloatType("float", 32)
STORES = "float x = 1.0; for (int i = 0; i < 1000; i++) { x = x * 1.5 + 1.0; %s = x; }"
MESH = """
#extension GL_EXT_mesh_shader : require
layout(points, max_vertices = 1, max_primitives = 1) out;
layout(location = 0) out float o[];
"""
REFERENCE = """
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) writeonly buffer R { float last; };
layout(push_constant) uniform P { R r; };
"""


@pytest.mark.parametrize(
    ("stage", "declarations", "start", "target"),
    [
        ("comp", "layout(binding = 0) writeonly buffer B { float last; };", "", "last"),
        ("comp", "layout(binding = 0) buffer B { uint n; writeonly float last; };", "", "last"),
        ("comp", REFERENCE, "R own = r;", "own.last"),
        ("mesh", MESH, "SetMeshOutputsEXT(1, 1);", "o[0]"),
    ],
)
def test_what_is_only_stored_is_promoted_without_a_load(stage, declarations, start, target):
    source = f"{declarations}\nvoid main() {{ {start} {STORES % target} }}"
    function = optimized(from_source(source, stage)).functions["main"]
    code = list(function.instructions())
    assert not [each for each in code if each.opcode == "load" and each.type.scalar == FLOAT]
    assert [each.block.terminator.opcode for each in code if each.opcode == "store"] == ["ret"]


def test_a_promoted_store_leaves_the_last_value_or_the_old_one():
    original = from_source("""
        layout(binding = 0) buffer B { uint v[256]; };
        void main() {
            uint local[2] = uint[](5u, 6u);
            for (uint i = 0u; i < 1000u; i++) {
                v[128] = i * i;
                if (i > 2000u + v[0] % 2u) local[1] = i;
            }
            v[129] = local[1];
        }""")
    expected, buffer = buffers_after([original, spirv.write(optimized(original))])
    assert buffer[128:130] == expected[128:130] == [999 * 999, 6]


# Descriptors and indexes

GUARDED = """
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer B { uint n; uint which; uint r; } b;
layout(binding = 1) buffer D { uint first; uint v[]; } any[];
layout(binding = 2) buffer E { uint first; uint v[]; } four[4];
layout(binding = 3) buffer F { uint first; uint v[]; } one;
layout(binding = 4) uniform usampler2D pictures[];
layout(binding = 5, r32ui) uniform uimage2D images[4];
shared uint table[4];
void main() {
    uint sum = 0u, n = b.n, w = b.which;
    for (uint i = 0u; i < n; i++) if (w != ~0u) sum = sum * 3u + uint(%s);
    b.r = sum;
}
"""


@pytest.mark.parametrize(
    "value",
    [
        "any[w].v.length()",
        "any[nonuniformEXT(w)].first",
        "four[w & 3u].first",  # Only the invocations that get there need agree on it.
        "four[1].v.length()",
        "textureSize(pictures[w], 0).x",
        "imageSize(images[w & 3u]).x",
        "table[w]",
    ],
)
def test_an_index_stays_behind_its_test(value):
    early = before_branching(optimized(from_source(GUARDED % value), "mem2reg,licm"))
    chains = [each for each in early if each.opcode == "OpAccessChain"]
    assert all(isinstance(index, ir.Constant) for each in chains for index in each.operands[1:])
    assert opcodes(early).count("load") == 2
    assert "OpArrayLength" not in opcodes(early)


@pytest.mark.parametrize(
    ("value", "opcode"), [("one.v.length()", "OpArrayLength"), ("table[w & 3u]", "load")]
)
def test_what_is_certain_to_exist_is_still_hoisted(value, opcode):
    module = optimized(from_source(GUARDED % value), "mem2reg,licm")
    assert opcode in opcodes(before_branching(module)[4:])


@pytest.mark.parametrize(
    ("qualifier", "source", "is_hoisted"),
    [("", "two[1].b", False), ("restrict", "two[1].a", True), ("", "two[0].b", True)],
)
def test_one_buffer_may_be_bound_twice_in_an_array(qualifier, source, is_hoisted):
    text = f"""
        layout(binding = 0) {qualifier} buffer B {{ uint a; uint b; }} two[2];
        void main() {{ uint i = 0u; do two[0].a = {source} + i; while (++i < 999u); }}"""
    module = optimized(from_source(text), "mem2reg,licm")
    assert ("load" in opcodes(before_branching(module))) == is_hoisted


def test_unrolling_writes_no_negative_index():
    source = """
        layout(binding = 0) buffer B { int n; int v[8]; };
        void main() { for (int i = 0; i < 4; i++) if (i > n) v[i] = v[i - 1]; }"""
    written = spirv.read(spirv.write(optimized(from_source(source))))
    chains = (each for each in written.functions["main"].instructions() if "Chain" in each.opcode)
    assert {index.signed for each in chains for index in each.operands[1:]} == {0, 1, 2, 3}


# Images and samplers

SAMPLING = """
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler filtering;
layout(binding = 2) uniform sampler2D both;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec4 sum = texture(sampler2D(picture, filtering), uv) + texelFetch(both, ivec2(0), 0);
    while (sum.x < 9.0) sum += texture(both, sum.xy) + texture(sampler2D(picture, filtering), uv);
    color = sum;
}
"""


def assert_handles_are_local(function):
    handles = [each for each in function.instructions() if isinstance(each.type, ir.OpaqueType)]
    assert handles
    assert all(user.block is each.block for each in handles for user in each.users)


def test_a_handle_is_used_in_the_block_that_loads_it():
    assert_handles_are_local(optimized(from_source(SAMPLING, "frag")).functions["main"])


@pytest.mark.parametrize("opcode", ["OpImageSampleImplicitLod", "OpImageFetch"])
def test_splitting_a_block_keeps_each_handle_with_its_users(opcode):
    module = spirv.read(from_source(SAMPLING, "frag"))
    function = module.functions["main"]
    edges.split_block(next(each for each in function.entry if each.opcode == opcode), "rest")
    validate(spirv.write(module), "vulkan1.2")
    assert_handles_are_local(function)


# Volatile and coherent memory

UNSTEADY = """
#extension GL_EXT_buffer_reference : require
layout(binding = 0) coherent buffer A { uint word; } watched;
layout(binding = 1) buffer B { uint plain; volatile uint flag; } mixed;
layout(binding = 2) uniform U { uint n; } settings;
layout(binding = 3, r32ui) coherent uniform uimage2D image;
layout(buffer_reference) coherent buffer Watched { uint word; };
layout(buffer_reference) buffer Plain { uint word; };
layout(push_constant) uniform P { Watched far; Plain near; };
uint twice(inout uint x) { return x + x; }
void main() { uint x = %s; watched.word = mixed.flag + far.word + twice(x); }
"""


@pytest.mark.parametrize(
    ("value", "is_changing"),
    [
        *((each, True) for each in ("watched.word", "mixed.flag", "far.word")),
        *((each, False) for each in ("mixed.plain", "settings.n", "near.word")),
        ("gl_LocalInvocationIndex", False),
        ("imageLoad(image, ivec2(0)).x", False),
    ],
)
def test_a_decoration_concerns_only_its_own_memory(value, is_changing):
    module = spirv.read(from_source(UNSTEADY % value))
    code = [each for function in module.functions.values() for each in function.instructions()]
    assert len([each for each in code if "atomic" in each.flags]) == 3 + is_changing


def test_a_coherent_buffer_does_not_keep_inputs_in_a_loop():
    module = optimized(compiled("blur.frag"), "mem2reg,licm", "vulkan1.1")
    loads = [each for each in before_branching(module) if each.opcode == "load"]
    assert [each.operands[0].name for each in loads].count("uv") == 2


THROUGH_A_PARAMETER = f"""
OpCapability VariablePointers
{PREAMBLE}
%s
%%1 = OpTypeInt 32 0
%%2 = OpTypeStruct %%1
%%3 = OpTypePointer StorageBuffer %%2
%%4 = OpTypePointer StorageBuffer %%1
%%5 = OpVariable %%3 StorageBuffer
%%6 = OpTypeFunction %%1 %%4
%%7 = OpFunction %%1 None %%6
%%8 = OpFunctionParameter %%4
%%9 = OpLabel
%%10 = OpLoad %%1 %%8
OpReturnValue %%10
OpFunctionEnd
"""


@pytest.mark.parametrize(
    "annotations",
    [
        "OpDecorate %5 Coherent",
        "OpDecorate %8 Volatile",
        "OpMemberDecorate %2 0 Volatile",
        "OpDecorate %20 Coherent\n%20 = OpDecorationGroup\nOpGroupDecorate %20 %5",
        "OpDecorate %20 Coherent\n%20 = OpDecorationGroup\nOpGroupMemberDecorate %20 %2 0",
    ],
)
def test_a_parameter_may_point_to_what_is_decorated(annotations):
    assert parse(THROUGH_A_PARAMETER % annotations).dialect.ids.value(10).flags == {"atomic"}


def test_a_built_in_that_changes_is_read_again():
    source = """
        #extension GL_EXT_ray_tracing : require
        hitAttributeEXT float last;
        void main() {
            for (float t = 9.0; t < gl_RayTmaxEXT; t -= 1.0) reportIntersectionEXT(t, 0u);
        }"""
    assert "load" not in opcodes(before_branching(optimized(from_source(source, "rint"))))


# Decorations

ROUNDING = """
OpCapability Shader
OpCapability Float16
OpCapability StorageBuffer16BitAccess
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %b
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %B Block
OpMemberDecorate %B 0 Offset 0
OpMemberDecorate %B 1 Offset 4
OpDecorate %b DescriptorSet 0
OpDecorate %b Binding 0
OpDecorate %rounded FPRoundingMode RTZ
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%half = OpTypeFloat 16
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%zero = OpConstant %int 0
%one = OpConstant %int 1
%limit = OpConstant %float 1000
%B = OpTypeStruct %float %half
%to_B = OpTypePointer StorageBuffer %B
%to_float = OpTypePointer StorageBuffer %float
%to_half = OpTypePointer StorageBuffer %half
%b = OpVariable %to_B StorageBuffer
%main = OpFunction %void None %signature
%entry = OpLabel
%wide = OpAccessChain %to_float %b %zero
%narrow = OpAccessChain %to_half %b %one
%start = OpLoad %float %wide
OpBranch %loop
%loop = OpLabel
%x = OpPhi %float %start %entry %next %loop
%rounded = OpFConvert %half %x
{inside}
%next = OpFAdd %float %x %x
%more = OpFOrdLessThan %bool %next %limit
OpLoopMerge %exit %loop None
OpBranchConditional %more %loop %exit
%exit = OpLabel
{after}
OpReturn
OpFunctionEnd
"""
STORE = "OpStore %narrow %rounded\n"
USE = "%y = OpLoad %half %narrow\n%z = OpFAdd %half %y %y\nOpStore %narrow %z"


@pytest.mark.parametrize("pipeline", ["early-cse", "licm", "lcssa", "default"])
@pytest.mark.parametrize(("inside", "after"), [(STORE + USE, ""), (STORE, USE), ("", STORE)])
def test_a_rounded_value_goes_only_to_stores(inside, after, pipeline):
    module = optimized(parse(ROUNDING.format(inside=inside, after=after), "vulkan1.2"), pipeline)
    code = module.functions["main"].instructions()
    users = [user for each in code if each.opcode == "OpFConvert" for user in each.users]
    assert set(opcodes(users)) <= {"store"}


def test_a_rounded_constant_is_not_folded():
    text = ROUNDING.format(inside=STORE, after="").replace("%half %x", "%half %limit")
    module = parse(text, "vulkan1.2")
    code = module.functions["main"].instructions()
    assert not fold(next(each for each in code if each.opcode == "OpFConvert"), module)


TWINS = """
OpCapability Shader
OpCapability Kernel
OpCapability Linkage
OpMemoryModel Logical GLSL450
{}
%1 = OpTypeFloat 32
%2 = OpTypeFunction %1 %1
%3 = OpFunction %1 None %2
%4 = OpFunctionParameter %1
%5 = OpLabel
%6 = OpFMul %1 %4 %4
%7 = OpFMul %1 %4 %4
%8 = OpFAdd %1 %6 %7
OpReturnValue %8
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("annotations", "left"),
    [
        ("OpDecorate %6 FPFastMathMode None", ["FPFastMathMode None"]),
        ("OpDecorate %7 FPFastMathMode NotNaN", ["FPFastMathMode None"]),
        ("OpDecorate %6 FPFastMathMode Fast\nOpDecorate %7 NoContraction", ["NoContraction"]),
        ("OpDecorate %6 RelaxedPrecision", []),
    ],
)
def test_merged_arithmetic_is_as_strict_as_either_was(annotations, left):
    module = optimized(parse(TWINS.format(annotations)), "early-cse", "spv1.3")
    assert re.findall("OpDecorate %6 (.*)", str(module)) == left


DIVERGING_INDEX = """
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer B { uint v; } b[];
void main() { nonuniformEXT uint which = gl_LocalInvocationIndex + 1; b[which].v = 1; }
"""


def test_a_value_that_replaces_a_nonuniform_load_is_nonuniform():
    module = optimized(from_source(DIVERGING_INDEX), "mem2reg")
    index = re.search(r"(%\d+) = OpIAdd", str(module))[1]
    assert re.search(f"OpAccessChain .* {index} ", str(module))
    assert str(module).count(f"OpDecorate {index} NonUniform") == 1


COUNTERS = f"""{PREAMBLE}
OpDecorate %31 RelaxedPrecision
OpDecorate %51 Uniform
%1 = OpTypeInt 32 1
%2 = OpTypeBool
%3 = OpTypeFunction %1 %1
%4 = OpConstant %1 1
%10 = OpFunction %1 None %3
%11 = OpFunctionParameter %1
%20 = OpLabel
OpBranch %30
%30 = OpLabel
%31 = OpPhi %1 %4 %20 %52 %50
%32 = OpPhi %1 %4 %20 %53 %50
%33 = OpBitCount %1 %32
%34 = OpSLessThan %2 %33 %11
OpLoopMerge %40 %50 None
OpBranchConditional %34 %50 %40
%50 = OpLabel
%51 = OpIMul %1 %11 %11
%52 = OpIAdd %1 %31 %51
%53 = OpIAdd %1 %32 %51
OpBranch %30
%40 = OpLabel
%41 = OpBitCount %1 %31
OpReturnValue %41
OpFunctionEnd
"""


@pytest.mark.parametrize(("pipeline", "lost"), [("licm", "Uniform"), ("indvars", "Relaxed")])
def test_a_promise_goes_when_its_instruction_does_more(pipeline, lost):
    assert lost not in str(optimized(parse(COUNTERS), pipeline, "spv1.3"))
