"""What the context's analyses say."""

import pytest

from looppm import ir, spirv
from looppm.spirv.writer.module import module_records
from support.contexts import SHADER, context_of
from support.shaders import PREAMBLE, compiled


@pytest.fixture
def shader():
    return context_of(SHADER)


def numbers(values):
    return {value.number for value in values}


def test_views_give_facts_by_id(shader):
    assert dict(shader.names) == {20: "f", 42: "next"}
    assert dict(shader.functions) == {20: shader.module.functions["f"]}
    assert {id: each.value for id, each in shader.constants.items()} == {10: 0, 11: 1, 12: 8}
    assert (list(shader.types), shader.types[3]) == ([1, 2, 3, 4], ir.BOOLEAN)
    assert [each.values for each in shader.decorations[42]] == [(42, "RelaxedPrecision")]
    assert (shader.blocks[37].number, shader.blocks.get(12)) == (36, None)


def test_views_follow_edits_of_the_ssa_core(shader):
    blocks, constants = shader.blocks, shader.constants
    shader.definition(37).move_before(blocks[23].terminator)
    assert blocks[37] is blocks[23]
    nine = ir.IntegerConstant(shader.types[2], 9)
    assert constants[shader.id_of(nine)] == nine


def test_every_kind_of_definition_has_a_record(shader):
    assert [shader.record(id).opcode for id in (2, 10, 20, 21, 23, 24)] == [
        *("OpTypeInt", "OpConstant", "OpFunction", "OpFunctionParameter", "OpLabel", "OpIAdd")
    ]
    assert [shader.id_of(shader.definition(id)) for id in (2, 20, 21, 23, 24)] == [
        2,
        20,
        21,
        23,
        24,
    ]
    assert [shader.definition(id) for id in (0, 9, 1000)] == [None] * 3


def test_users_include_names_and_merge_instructions(shader):
    def users(id):
        return [shader.record(user).opcode for user in shader.def_use.users(id)]

    assert users(42) == ["OpName", "OpDecorate", "OpPhi"]
    assert users(41) == ["OpPhi", "OpBranchConditional", "OpBranch"]
    assert users(3) == ["OpTypeFunction", "OpFunction", "OpSLessThan"]


def test_users_follow_edits_of_the_ssa_core(shader):
    addition, nine = shader.definition(24), ir.IntegerConstant(shader.types[2], 9)
    assert numbers(shader.def_use.users(12)) == {24, 32, 37}
    addition.set_operand(1, nine)
    assert numbers(shader.def_use.users(12)) == {32, 37}
    assert shader.id_bound == 51
    assert shader.def_use.users(shader.id_of(nine)) == [addition]


@pytest.mark.parametrize("flags", [(), ("-gVS",)])
def test_def_use_agrees_with_the_file(flags):
    context = spirv.IRContext(spirv.read(compiled("debug_info.comp", "vulkan1.1", *flags)))
    _, records = module_records(context.module.dialect)
    markers = ("DebugScope", "DebugNoScope", "DebugLine", "DebugNoLine")
    for record in records:
        if record.id and record.debug_name not in markers:
            written = context.record(record.id)
            assert (written.opcode, written.operands) == (record.opcode, record.operands)
            for id in filter(None, (record.type_id, *record.ids)):
                user = context.definition(record.id)
                user = user.function if isinstance(user, ir.Argument) else user
                assert user in context.def_use.users(id)


def test_control_flow(shader):
    function, blocks = shader.functions[20], shader.blocks
    assert numbers(shader.cfg(function).predecessors[blocks[30]]) == {23, 41}
    assert shader.post_dominators(function).immediate_post_dominator(blocks[35]) is blocks[38]
    (loop,) = shader.loops(function)
    assert shader.scalar_evolution(function).backedge_count(loop).constant == 8


def test_value_numbers(shader):
    table = shader.value_numbers(shader.functions[20])
    first, commuted, other = map(shader.definition, (24, 37, 42))
    assert table.number_of(first) == table.number_of(commuted) != table.number_of(other)
    shader.replace_all_uses_with(12, 11, lambda user: user is first)
    assert table.number_of(first) != table.number_of(commuted)


def test_value_numbers_see_through_equal_operands_but_not_through_memory():
    context = context_of(f"""{PREAMBLE}
        %1 = OpTypeInt 32 1
        %2 = OpTypePointer Function %1
        %3 = OpTypeFunction %1 %1
        %4 = OpFunction %1 None %3
        %5 = OpFunctionParameter %1
        %6 = OpLabel
       %10 = OpVariable %2 Function
       %11 = OpVariable %2 Function
       %12 = OpLoad %1 %10
             OpStore %10 %5
       %13 = OpLoad %1 %10
       %14 = OpBitCount %1 %12
       %15 = OpBitCount %1 %12
       %16 = OpISub %1 %14 %5
       %17 = OpISub %1 %15 %5
       %18 = OpISub %1 %5 %15
             OpReturnValue %18
             OpFunctionEnd""")
    table, classes = context.value_numbers(context.functions[4]), {}
    for id in range(10, 19):
        classes.setdefault(table.number_of(context.definition(id)), []).append(id)
    assert [*classes.values()] == [[10], [11], [12], [13], [14, 15], [16, 17], [18]]


def test_liveness(shader):
    liveness, blocks = shader.liveness(shader.functions[20]), shader.blocks
    assert numbers(liveness.live_in(blocks[23])) == {21, 22}
    assert numbers(liveness.live_in(blocks[30])) == {21, 22, 24}
    assert numbers(liveness.live_in(blocks[41])) == {21, 22, 24, 31}
    assert numbers(liveness.live_out(blocks[41])) == {21, 22, 24, 42}
    assert numbers(liveness.live_out(blocks[50])) == set()
    shader.kill_definition(37)
    assert numbers(liveness.live_in(blocks[30])) == {22, 24}


def test_constructs(shader):
    structure, blocks = shader.structured_cfg(shader.functions[20]), shader.blocks
    depths = {id: structure.nesting_depth(blocks[id]) for id in (23, 30, 35, 36, 38, 41, 50)}
    assert depths == {23: 0, 30: 0, 35: 1, 36: 2, 38: 1, 41: 1, 50: 0}
    assert structure.containing_construct(blocks[36]) is blocks[35]
    assert structure.containing_loop(blocks[36]) is blocks[30]
    assert [id for id in depths if structure.is_in_continue_construct(blocks[id])] == [41]
    assert structure.merges[blocks[30]][:2] == (blocks[50], blocks[41])


def test_a_construct_has_the_way_out_and_unreachable_blocks():
    context = context_of(f"""{PREAMBLE}
        %1 = OpTypeInt 32 1
        %2 = OpTypeFunction %1 %1
        %3 = OpFunction %1 None %2
        %4 = OpFunctionParameter %1
       %10 = OpLabel
             OpSelectionMerge %15 None
             OpSwitch %4 %11
       %11 = OpLabel
             OpLoopMerge %14 %13 None
             OpBranch %12
       %12 = OpLabel
             OpReturnValue %4
       %13 = OpLabel
             OpBranch %11
       %14 = OpLabel
             OpBranch %15
       %15 = OpLabel
             OpUnreachable
             OpFunctionEnd""")
    structure, blocks = context.structured_cfg(context.functions[3]), context.blocks
    assert [id for id in blocks if structure.containing_loop(blocks[id])] == [12, 13]
    assert [id for id in blocks if structure.containing_switch(blocks[id])] == [11, 14]
