"""What passes do to the SSA core can be written, and is valid."""

import pytest

import looppm
from looppm import ContractError, ir, spirv
from looppm.ir import cloning, opcodes
from looppm.spirv.declarations import storage_class
from looppm.spirv.details import merge_of
from support.shaders import PREAMBLE, SHADERS, compiled, parse, validate

SIGNED, UNSIGNED = ir.IntegerType(32, is_signed=True), ir.IntegerType(32)

FUNCTION = f"""{PREAMBLE}
OpName %10 "f"
OpName %21 "product"
OpDecorate %21 NoContraction
OpDecorate %22 RelaxedPrecision
%1 = OpTypeVoid
%2 = OpTypeInt 32 1
%3 = OpTypeFloat 32
%4 = OpTypeBool
%5 = OpTypeFunction %1 %2 %3 %4
%10 = OpFunction %1 None %5
%11 = OpFunctionParameter %2
%12 = OpFunctionParameter %3
%13 = OpFunctionParameter %4
%20 = OpLabel
%21 = OpFMul %3 %12 %12
%22 = OpFMul %3 %12 %12
OpBranch %30
%30 = OpLabel
OpSelectionMerge %50 None
OpBranchConditional %13 %40 %50
%40 = OpLabel
OpBranch %50
%50 = OpLabel
OpReturn
OpFunctionEnd
"""


@pytest.fixture
def module():
    return parse(FUNCTION)


def written(module):
    """The text of `module`, which must be valid."""
    validate(spirv.write(module), "spv1.3")
    return str(module)


def test_every_neutral_computation_that_the_builder_makes_is_valid(module):
    function = module.functions["f"]
    number, real, truth = function.arguments
    builder = ir.Builder(function.entry.first)
    for value in (number, truth, builder.cast("bitcast", number, UNSIGNED)):
        for opcode in sorted(opcodes.INTEGER_ARITHMETIC):
            builder.binary(opcode, value, value)
        for predicate in ("eq", "ne", "slt", "uge"):
            builder.icmp(predicate, value, 1)
        for type in (ir.IntegerType(64), ir.IntegerType(64, is_signed=True)):
            for opcode in ("zext", "sext"):
                builder.cast("trunc", builder.cast(opcode, value, type), value.type)
        for there, back in (("sitofp", "fptosi"), ("uitofp", "fptoui")):
            builder.cast(back, builder.cast(there, value, real.type), value.type)
    for predicate in ("oeq", "une", "ord", "uno", "true", "false"):
        builder.fcmp(predicate, real, real)
    vector = ir.NullConstant(ir.VectorType(real.type, 3))
    builder.freeze(builder.select(truth, vector, ir.Poison(vector.type)))
    slot = builder.alloca(ir.ArrayType(SIGNED, 4))
    zero = ir.IntegerConstant(SIGNED, 0)
    address = builder.getelementptr(slot.element_type, slot, [zero, number])
    builder.store(builder.load(SIGNED, address), address)
    builder.cast("fpext", real, ir.FloatType("double", 64))
    assert "OpCapability Int64" in written(module)


def test_a_true_boolean_extends_to_one_or_minus_one(module):
    function = module.functions["f"]
    builder, truth = ir.Builder(function.entry), function.arguments[2]
    texts = [
        module.dialect.instruction_text(builder.cast(opcode, truth, SIGNED, "x"))
        for opcode in ("zext", "sext")
    ]
    assert texts == [
        "%x = OpSelect %int %13 %int_1 %int_0",
        "%x = OpSelect %int %13 %int_n1 %int_0",
    ]


def test_writing_and_printing_change_nothing(module):
    function = module.functions["f"]
    ir.Builder(function.entry).binary("add", function.arguments[0], -7)
    first = spirv.write(module)
    assert "OpIAdd %int %11 %int_n7" in str(function)
    assert "%52 = OpConstant %2 -7" in written(module)
    assert module.dialect.ids.bound == 51
    assert spirv.write(module) == first


def test_what_spirv_cannot_express_is_printed_but_not_written(module):
    function = module.functions["f"]
    ir.Builder(function.entry).cast("zext", function.arguments[0], ir.IntegerType(33))
    assert "type i33" in str(module)
    with pytest.raises(ContractError, match="cannot write the 'type i33'"):
        spirv.write(module)


def test_running_out_of_ids_is_an_error(module):
    function, ids = module.functions["f"], module.dialect.ids
    ids.limit = ids.bound + 1
    assert (ids.take(), ids.take(), ids.bound) == (51, 0, 52)
    ir.Builder(function.entry).freeze(function.arguments[0])
    with pytest.raises(ContractError, match="run out of ids"):
        spirv.write(module)


def test_names_and_decorations_go_with_their_target(module):
    module.dialect.ids.value(21).erase()
    assert "%21" not in written(module)


def test_copies_get_new_ids_decorations_and_merge_blocks(module):
    blocks = module.functions["f"].blocks
    copies = cloning.copy_blocks(blocks, ".copy", before=None)
    assert merge_of(copies[blocks[1]]).block is copies[blocks[3]]
    assert "OpDecorate %51 NoContraction" in written(module)


def test_merged_instructions_keep_restrictions_and_lose_freedoms(module):
    ids = module.dialect.ids
    module.dialect.note_merged(ids.value(22), ids.value(21))
    assert [each.values for each in module.dialect.sections.decorations(22)] == [
        (22, "NoContraction")
    ]


def test_blocks_are_written_after_their_dominators(module):
    function, before = module.functions["f"], written(module)
    function.place_block(function.blocks[1])
    assert written(module) == before


def test_an_erased_merge_block_is_written_as_unreachable(module):
    function = module.functions["f"]
    _, header, arm, merge = function.blocks
    header.terminator.replace_block(merge, arm)
    arm.terminator.erase()
    ir.Builder(arm).ret()
    function.erase_blocks([merge])
    assert "%50 = OpLabel\n  OpUnreachable" in written(module)


def test_debug_information_on_an_erased_global_becomes_none():
    module = spirv.read(compiled("debug_info.comp", "vulkan1.3", "-gVS"))
    variable = module.globals.pop("salt")
    for instruction in module.functions["main"].instructions():
        if variable in instruction.operands:
            instruction.replace_with(ir.Undef(instruction.type))
    validate(spirv.write(module), "vulkan1.3")
    assert "DebugInfoNone" in str(module)


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_promoted_variables_keep_their_debug_information(flag):
    module = spirv.read(compiled("debug_info.comp", "vulkan1.1", flag))
    looppm.run("mem2reg,dce", module)
    validate(spirv.write(module))
    assert "OpPhi" in str(module)
    assert ("DebugValue" in str(module)) == (flag == "-gVS")


@pytest.mark.parametrize("name", SHADERS)
def test_a_shader_is_valid_after_passes_that_leave_its_edges_alone(name):
    module = spirv.read(compiled(name))
    looppm.run("mem2reg,instsimplify,early-cse,dce", module)
    validate(spirv.write(module))


def test_effects():
    function = spirv.read(compiled("blur.frag")).functions["main"]
    effects = {each.opcode: each.effects for each in function.instructions()}
    for opcode in ("OpAccessChain", "OpCompositeConstruct", "GLSL.std.450.FMix", "smin"):
        assert not any(effects[opcode])
    for opcode in ("OpDPdx", "OpImageSampleImplicitLod"):
        assert effects[opcode].is_convergent
        assert not effects[opcode].is_observable
    assert not effects["OpImageSampleExplicitLod"].is_convergent
    assert all(effects[each].writes for each in ("OpKill", "OpAtomicIAdd", "GLSL.std.450.Modf"))
    stores = [each for each in function.instructions() if each.opcode == "store"]
    is_ordered = {storage_class(s.operands[1].type).value: s.effects.is_ordered for s in stores}
    assert is_ordered["StorageBuffer"]  # It is coherent.
    assert not is_ordered["Function"]
