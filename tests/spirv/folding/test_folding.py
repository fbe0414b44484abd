"""The folder on SPIR-V. Each case is a line of assembly, and what its last instruction becomes.

`%int_3`, `%float_n2` and `%vec2_1_0` are declared when mentioned. Any other name that a case does
not define is a parameter, listed in `PARAMETERS`.
"""

import re

import pytest

import looppm
from looppm import spirv
from looppm.spirv.folding import fold, fold_to_constant
from support import shaders

TYPES = """
%void = OpTypeVoid; %bool = OpTypeBool; %int = OpTypeInt 32 1; %uint = OpTypeInt 32 0
%short = OpTypeInt 16 1; %long = OpTypeInt 64 1; %float = OpTypeFloat 32
%bvec2 = OpTypeVector %bool 2; %ivec2 = OpTypeVector %int 2; %vec2 = OpTypeVector %float 2
%vec4 = OpTypeVector %float 4; %mat2 = OpTypeMatrix %vec2 2; %pair = OpTypeStruct %int %vec2
%twin = OpTypeStruct %int %vec2; %image = OpTypeImage %float 2D 0 0 0 1 Unknown
%to_pair = OpTypePointer Workgroup %pair; %shared = OpVariable %to_pair Workgroup
%true = OpConstantTrue %bool; %false = OpConstantFalse %bool; %spec = OpSpecConstant %int 5
%mixed = OpConstantComposite %bvec2 %true %false; %undef = OpUndef %pair
%null_int = OpConstantNull %int; %null_pair = OpConstantNull %pair
"""
PARAMETERS = {
    **dict.fromkeys("ijk", "int"),
    **dict.fromkeys("xyz", "float"),
    **dict.fromkeys("vw", "vec2"),
    "u": "uint",
    "l": "long",
    "p": "bool",
    "n": "ivec2",
    "s": "pair",
    "t": "image",
}
LANES = {"vec2": "float", "vec4": "float", "ivec2": "int"}
CONSTANT = re.compile(r"%(int|uint|short|long|float|vec2|vec4|ivec2)_([\w]+)")


def declarations(text):
    for name, (type, numbers) in {m[0]: m.groups() for m in CONSTANT.finditer(text)}.items():
        if type in LANES:
            lanes = " ".join(f"%{LANES[type]}_{each}" for each in numbers.split("_"))
            yield from declarations(lanes)
            yield f"{name} = OpConstantComposite %{type} {lanes}"
        else:
            yield f"{name} = OpConstant %{type} {numbers.replace('n', '-').replace('p', '.')}"


def module_of(body, *, constants="", notes="", features="OpCapability Shader", env="spv1.4"):
    mentions = f"{body} {constants} %vec2_11_12 %vec2_13_11"
    text = f"""
        {features}; OpCapability Linkage; OpCapability Int16; OpCapability Int64
        %glsl = OpExtInstImport "GLSL.std.450"; OpMemoryModel Logical GLSL450
        {notes}; {TYPES}; {";".join(dict.fromkeys(declarations(mentions)))}
        %matrix = OpConstantComposite %mat2 %vec2_11_12 %vec2_13_11
        %signature = OpTypeFunction %void {" ".join(f"%{each}" for each in PARAMETERS.values())}
        %main = OpFunction %void None %signature
        {";".join(f"%{name} = OpFunctionParameter %{type}" for name, type in PARAMETERS.items())}
        %entry = OpLabel; {body}; OpReturn; OpFunctionEnd
    """
    numbers = {name: id for id, name in enumerate(dict.fromkeys(re.findall(r"%\w+", text)), 1)}
    numbered = re.sub(r"%\w+", lambda name: f"%{numbers[name[0]]}", text)
    return shaders.parse(numbered.replace(";", "\n"), env), numbers


def last(module):
    return list(next(iter(module.functions.values())).blocks[-1])[-2]


def folded(body, expected="", **options):
    """What the last instruction became, after any that are new; or "" if nothing changed."""
    module, numbers = module_of(body, constants=expected, **options)
    before = str(module)
    if not fold(last(module), module):
        assert str(module) == before
        return ""
    if "features" not in options:
        shaders.validate(spirv.write(module), options.get("env", "spv1.4"))
    old, names = before.splitlines(), {f"%{id}": name for name, id in numbers.items()}
    code = str(module).partition("OpLabel")[2].splitlines()[1:]
    new = "; ".join(" ".join(line.split()) for line in code if line not in old)
    return re.sub(r"%\d+", lambda id: names.get(id[0], "%new"), new).replace("%r = ", "")


def cases(table):
    rows = [row.partition(" => ") for row in re.sub(r"\n {8}", " ", table).strip().splitlines()]
    pairs = [(body.strip(), expected.replace("stays", "")) for body, _, expected in rows]
    return pytest.mark.parametrize(("body", "expected"), pairs, ids=[body for body, _ in pairs])


@cases("""
    %r = OpIAdd %short %short_32767 %short_1 => OpCopyObject %short %short_n32768
    %r = OpSMod %int %int_6 %int_n3 => OpCopyObject %int %int_0
    %r = OpSMod %int %int_n7 %int_3 => OpCopyObject %int %int_2
    %r = OpSDiv %long %long_n9223372036854775808 %long_n1 => stays
    %r = OpSDiv %ivec2 %ivec2_8_9 %ivec2_2_0 => OpCopyObject %ivec2 %ivec2_4_0
    %r = OpUDiv %uint %u %uint_0 => OpCopyObject %uint %uint_0
    %r = OpShiftRightArithmetic %int %int_n8 %uint_32 => OpCopyObject %int %int_n1
    %r = OpShiftLeftLogical %long %long_1 %short_40 => OpCopyObject %long %long_1099511627776
    %r = OpShiftLeftLogical %short %short_1 %int_65536 => OpCopyObject %short %short_0
    %r = OpConvertFToS %int %float_1e20 => stays
    %r = OpBitcast %long %ivec2_1_2 => OpCopyObject %long %long_8589934593
    %r = OpBitReverse %uint %uint_2 => OpCopyObject %uint %uint_1073741824
    %r = OpExtInst %int %glsl SClamp %int_n5 %int_1 %i => OpCopyObject %int %int_1
    %r = OpExtInst %int %glsl UClamp %int_n5 %int_1 %i => stays
    %r = OpExtInst %float %glsl FMin %float_0 %float_n0 => OpCopyObject %float %float_n0
    %r = OpExtInst %float %glsl Sqrt %float_n1 => stays
    %r = OpExtInst %float %glsl FMix %float_2 %float_6 %float_0p25 => OpCopyObject %float %float_3
    %r = OpQuantizeToF16 %float %float_n0p00001 => OpCopyObject %float %float_n0
    %r = OpQuantizeToF16 %vec2 %vec2_n4099_65535 => OpCopyObject %vec2 %vec2_n4096_65504
    %r = OpMatrixTimesVector %vec2 %matrix %vec2_1_2 => OpCopyObject %vec2 %vec2_37_34
    %r = OpVectorTimesMatrix %vec2 %vec2_1_2 %matrix => OpCopyObject %vec2 %vec2_35_35
    %r = OpIAdd %int %spec %int_6 => stays
    %r = OpIMul %int %spec %null_int => OpCopyObject %int %int_0
    %r = OpISub %int %i %i => OpCopyObject %int %null_int
    %r = OpSMod %int %i %int_1 => OpCopyObject %int %null_int
""")
def test_constant_results(body, expected):
    assert folded(body, expected) == expected


@cases("""
    %r = OpIMul %uint %i %int_1 => OpBitcast %uint %i
    %r = OpBitcast %uint %i => stays
    %a = OpBitcast %int %u; %r = OpBitcast %uint %a => OpCopyObject %uint %u
    %a = OpBitcast %int %x; %r = OpBitcast %uint %a => OpBitcast %uint %x
    %a = OpIAdd %uint %i %uint_2; %r = OpISub %int %a %int_7 => OpIAdd %int %i %int_n5
    %a = OpSNegate %int %i; %r = OpSDiv %int %a %i => stays
    %a = OpSDiv %int %i %int_n2147483648; %r = OpSNegate %int %a => stays
    %a = OpSMod %int %i %int_1; %r = OpSNegate %int %a => stays
    %a = OpIMul %int %i %j; %b = OpIMul %int %k %i; %r = OpISub %int %a %b
        => %new = OpISub %int %j %k; OpIMul %int %i %new
    %a = OpIMul %int %i %j; %b = OpIMul %int %k %i; %c = OpNot %int %a; %r = OpISub %int %a %b
        => stays
    %a = OpShiftLeftLogical %long %l %uint_8; %r = OpBitwiseAnd %long %a %long_256 => stays
    %a = OpFDiv %float %x %float_2; %r = OpFNegate %float %a => OpFMul %float %x %float_n0p5
    %a = OpFMul %float %x %float_1e30; %r = OpFMul %float %a %float_1e30 => stays
    %a = OpFMul %float %x %float_1en30; %r = OpFMul %float %a %float_1en30 => stays
    %a = OpFDiv %float %x %float_0; %r = OpFDiv %float %float_2 %a => stays
    %r = OpFDiv %vec2 %v %vec2_2_0 => stays
    %r = OpFUnordNotEqual %bool %x %x => stays
    %a = OpFOrdLessThan %bool %x %y; %r = OpLogicalNot %bool %a
        => OpFUnordGreaterThanEqual %bool %x %y
    %a = OpSLessThan %bool %i %u; %r = OpLogicalNot %bool %a => OpSGreaterThanEqual %bool %i %u
    %a = OpExtInst %float %glsl FClamp %x %float_1 %y; %r = OpFOrdLessThan %bool %float_0 %a
        => OpCopyObject %bool %true
    %a = OpExtInst %float %glsl FClamp %x %float_1 %y; %r = OpFOrdLessThan %bool %float_1 %a
        => stays
    %a = OpSelect %int %p %int_5 %int_9; %r = OpSMod %int %a %int_7
        => OpSelect %int %p %int_5 %int_2
    %a = OpSelect %int %p %int_5 %int_9; %r = OpIEqual %bool %a %int_9 => OpLogicalNot %bool %p
    %r = OpSelect %float %p %float_0 %float_n0 => stays
    %r = OpSelect %vec2 %mixed %v %w => OpVectorShuffle %vec2 %v %w 0 3
    %r = OpDot %float %vec2_0_1 %v => OpCompositeExtract %float %v 1
    %r = OpDot %float %vec2_1_1 %v => stays
""")
def test_arithmetic(body, expected):
    assert folded(body, expected) == expected


@cases("""
    %a = OpCompositeConstruct %vec4 %x %v %y; %r = OpCompositeExtract %float %a 2
        => OpCompositeExtract %float %v 1
    %a = OpCompositeInsert %pair %x %s 1 0; %r = OpCompositeExtract %vec2 %a 1 => stays
    %a = OpCompositeInsert %pair %x %s 1 0; %r = OpCompositeExtract %int %a 0
        => OpCompositeExtract %int %s 0
    %r = OpCompositeExtract %int %null_pair 0 => OpCopyObject %int %null_int
    %r = OpCompositeExtract %float %vec2_1_2 2 => stays
    %r = OpCompositeExtract %int %undef 0 => stays
    %r = OpCompositeConstruct %ivec2 %spec %int_1 => stays
    %r = OpCompositeConstruct %vec4 %float_1 %vec2_2_3 %float_4 => OpCopyObject %vec4 %vec4_1_2_3_4
    %r = OpCompositeInsert %ivec2 %int_3 %ivec2_1_2 1 => OpCopyObject %ivec2 %ivec2_1_3
    %a = OpCompositeExtract %int %s 0; %b = OpCompositeExtract %vec2 %s 1;
        %r = OpCompositeConstruct %pair %a %b => OpCopyObject %pair %s
    %a = OpCompositeExtract %int %s 0; %b = OpCompositeExtract %vec2 %s 1;
        %r = OpCompositeConstruct %twin %a %b => stays
    %a = OpCompositeInsert %vec2 %x %v 0; %b = OpCompositeInsert %vec2 %y %a 1;
        %r = OpCompositeInsert %vec2 %z %b 1
        => %new = OpCompositeConstruct %vec2 %x %z; OpCopyObject %vec2 %new
    %a = OpCompositeInsert %pair %v %s 1; %b = OpCompositeInsert %pair %x %a 1 0;
        %r = OpCompositeInsert %pair %i %b 0 => stays
    %a = OpCompositeInsert %pair %y %s 1 1; %b = OpCompositeInsert %pair %v %a 1;
        %r = OpCompositeInsert %pair %x %b 1 0 => stays
    %a = OpExtInst %vec2 %glsl FMix %v %w %vec2_1_2; %r = OpCompositeExtract %float %a 0
        => OpCompositeExtract %float %w 0
    %a = OpCopyLogical %twin %s; %r = OpCompositeExtract %int %a 0
        => %new = OpCompositeExtract %int %s 0; OpCopyObject %int %new
    %a = OpVectorShuffle %vec2 %v %w 3 4294967295; %r = OpCompositeExtract %float %a 1
        => OpUndef %float
    %a = OpVectorShuffle %vec4 %v %w 3 2 1 0; %r = OpVectorShuffle %vec2 %a %v 0 5
        => OpVectorShuffle %vec2 %w %v 1 3
    %a = OpVectorShuffle %vec4 %v %w 3 2 1 0; %r = OpVectorShuffle %vec2 %a %v 0 3 => stays
    %a = OpLoad %pair %shared Volatile; %r = OpCompositeExtract %int %a 0 => stays
    OpStore %shared %undef => OpNop
    OpStore %shared %undef Volatile => stays
    %r = OpImageFetch %vec4 %t %n Lod|Offset %i %ivec2_1_0
        => OpImageFetch %vec4 %t %n Lod|ConstOffset %i %ivec2_1_0
    %r = OpImageFetch %vec4 %t %n Lod|Offset %i %ivec2_0_0 => OpImageFetch %vec4 %t %n Lod %i
    %r = OpImageFetch %vec4 %t %n Lod|Offset %int_0 %n => stays
""")
def test_composites_and_memory(body, expected):
    assert folded(body, expected) == expected


def test_a_narrow_load_stands_where_the_wide_one_did():
    body = "%a = OpLoad %pair %shared Aligned 32; OpStore %shared %s"
    notes = "OpMemberDecorate %pair 0 Offset 0; OpMemberDecorate %pair 1 Offset 8"
    module, _ = module_of(f"{body}; %r = OpCompositeExtract %float %a 1 1", notes=notes)
    assert fold(last(module), module)
    chain, narrow, wide, store, copy, _ = last(module).block
    assert [index.value for index in chain.operands[1:]] == [1, 1]
    assert (narrow.alignment, wide.alignment, store.opcode) == (4, 32, "store")
    assert copy.operands == (narrow,)


@pytest.mark.parametrize(
    "options",
    [
        {"features": "OpCapability Kernel"},
        {"features": "OpCapability Shader; OpCapability RoundingModeRTZ"},
        {"features": "OpCapability Shader; OpCapability DenormFlushToZero"},
        {"notes": "OpDecorate %r NoContraction"},
    ],
)
def test_floats_stay_without_permission_in_the_pass_too(options):
    body = "%r = OpFAdd %float %float_1 %float_0p1"
    assert folded(body, **options) == ""
    assert after_instsimplify(body, **options) == "%r"


def test_permission_comes_from_implied_capabilities_and_from_each_operand():
    body = "%a = OpFAdd %float %x %float_1; %r = OpFAdd %float %a %float_1"
    expected = "OpFAdd %float %x %float_2"
    assert folded(body, expected, features="OpCapability Geometry") == expected
    assert folded(body, notes="OpDecorate %a NoContraction") == ""


def test_a_promise_is_believed_of_an_operand_and_dropped_from_the_result():
    body, notes = "%a = OpSNegate %int %i; %r = OpSDiv %int %a %i", "OpDecorate %a NoSignedWrap"
    assert folded(body, "%int_n1", notes=notes) == "OpCopyObject %int %int_n1"
    body = "%a = OpIAdd %int %i %int_1; %r = OpIAdd %int %a %int_2"
    module, _ = module_of(body, notes="OpDecorate %r NoSignedWrap")
    assert fold(last(module), module)
    assert "NoSignedWrap" not in str(module)


def test_a_vector_select_with_one_condition_needs_version_1_4():
    body = "%a = OpSelect %float %p %float_8 %float_3; %r = OpVectorTimesScalar %vec2 %vec2_1_2 %a"
    expected = "OpSelect %vec2 %p %vec2_8_16 %vec2_3_6"
    assert folded(body, env="spv1.3") == ""
    assert folded(body, expected) == expected


def test_a_phi_becomes_a_copy_after_the_other_phis():
    module, numbers = module_of("""
        OpBranch %head; %head = OpLabel
        %r = OpPhi %int %i %entry %r %head; %other = OpPhi %int %j %entry %r %head
        OpLoopMerge %exit %head None; OpBranchConditional %p %head %exit; %exit = OpLabel
    """)
    phi, other = (module.dialect.ids.value(numbers[name]) for name in ("%r", "%other"))
    assert fold(phi, module)
    assert (phi.opcode, phi.previous, list(phi.users)) == ("OpCopyObject", other, [other])
    shaders.validate(spirv.write(module), "spv1.4")


def test_an_entry_point_loses_repeated_ids():
    notes = 'OpEntryPoint GLCompute %main "main" %shared %spec %shared'
    module, numbers = module_of("OpNop", notes=notes)
    (entry_point,) = module.dialect.sections["entry_points"]
    assert [fold(entry_point, module), fold(entry_point, module)] == [True, False]
    assert entry_point.ids[1:] == (numbers["%shared"], numbers["%spec"])


def test_with_too_few_ids_nothing_changes():
    body = "%a = OpIMul %int %i %int_3; %b = OpIMul %int %j %int_5; %r = OpIMul %int %a %b"
    module, _ = module_of(body)
    ids, before = module.dialect.ids, spirv.write(module)
    for spare in (0, 1):
        ids.limit = ids.bound + spare
        assert not fold(last(module), module)
        assert spirv.write(module) == before
    ids.limit = ids.bound + 2
    assert fold(last(module), module)


def test_fold_to_constant_maps_ids_and_leaves_the_instruction():
    module, numbers = module_of("%r = OpIAdd %int %u %spec", constants="%int_2 %uint_40")
    sum, ids = last(module), module.dialect.ids
    id_map = {numbers["%u"]: numbers["%uint_40"], numbers["%spec"]: numbers["%int_2"]}
    assert fold_to_constant(sum, module, {numbers["%u"]: numbers["%int_2"]}) is None
    ids.limit = ids.bound
    assert fold_to_constant(sum, module, id_map) is None
    ids.limit += 1
    declaration = fold_to_constant(sum, module, id_map)
    assert (declaration.type_id, declaration.values) == (numbers["%int"], (42,))
    assert fold_to_constant(sum, module, id_map.get) is declaration
    assert sum.operands == (ids.value(numbers["%u"]), ids.value(numbers["%spec"]))


def after_instsimplify(body, expected="", **options):
    """The name of what a store of `%r` stores after the pass."""
    module, numbers = module_of(f"{body}; OpStore %shared %r", constants=expected, **options)
    looppm.run("instsimplify", module)
    id = module.dialect.ids.find(last(module).operands[1])
    return next((name for name in numbers if numbers[name] == id), "%new")


@cases("""
    %a = OpCompositeConstruct %vec4 %x %y %v; %b = OpVectorShuffle %vec2 %a %a 1 4;
        %r = OpCompositeExtract %float %b 0 => %y
    %r = OpCopyObject %int %i => %i
    %r = OpSMod %int %int_n7 %int_3 => %int_2
    %r = OpIAdd %uint %u %null_int => %u
    %r = OpIAdd %uint %i %uint_0 => %r
    %a = OpIAdd %uint %i %u; %r = OpISub %int %a %u => %i
    %r = OpFAdd %float %x %float_0 => %r
    %r = OpFMul %float %x %float_0 => %r
    %r = OpVectorTimesScalar %vec2 %v %float_0 => %r
    %r = OpExtInst %float %glsl Sin %float_1 => %r
    %r = OpExtInst %float %glsl FMix %x %y %float_0 => %r
    %r = OpShiftLeftLogical %int %i %int_40 => %r
    %r = OpShiftLeftLogical %long %l %int_64 => %r
    %a = OpShiftLeftLogical %int %i %int_40; %r = OpBitwiseOr %int %a %int_n1 => %int_n1
""")
def test_instsimplify_makes_nothing_and_keeps_every_bit(body, expected):
    assert after_instsimplify(body, expected) == expected


def test_instsimplify_keeps_the_copy_that_marks_an_index_as_not_uniform():
    assert after_instsimplify("%r = OpCopyObject %int %i", notes="OpDecorate %r NonUniform") == "%r"


@pytest.mark.parametrize("name", shaders.SHADERS)
def test_a_shader_stays_valid_when_everything_is_folded(name):
    module = spirv.read(shaders.compiled(name))
    looppm.run("mem2reg", module)
    for function in module.functions.values():
        for instruction in list(function.instructions()):
            fold(instruction, module)
    shaders.validate(spirv.write(module))
