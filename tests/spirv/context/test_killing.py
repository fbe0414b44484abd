"""Killing instructions. Tests up to the last heading are SPIRV-Tools' by name."""

import pytest

from looppm import ContractError
from looppm.spirv import Analyses
from support.contexts import SHADER, assert_sound, context_of, lines_of
from support.shaders import PREAMBLE


def grouped(decoration=""):
    """The variables %10 and %11, both in the group %1."""
    return context_of(f"""{PREAMBLE}
             {decoration}
        %1 = OpDecorationGroup
             OpGroupDecorate %1 %10 %11
        %2 = OpTypeFloat 32
        %3 = OpTypePointer Private %2
       %10 = OpVariable %3 Private
       %11 = OpVariable %3 Private""")


def described(more=""):
    """The function %40, which %23 describes, and the variable %8, which %25 does."""
    return context_of(f"""
             OpCapability Shader
             OpCapability Linkage
        %1 = OpExtInstImport "OpenCL.DebugInfo.100"
             OpMemoryModel Logical GLSL450
        %2 = OpString "name"
             OpName %40 "f"
             OpName %41 "entry"
        %3 = OpTypeVoid
        %4 = OpTypeFunction %3
        %5 = OpTypeInt 32 0
        %6 = OpConstant %5 32
        %7 = OpTypePointer Private %5
        %8 = OpVariable %7 Private
       %20 = OpExtInst %3 %1 DebugSource %2
       %21 = OpExtInst %3 %1 DebugCompilationUnit 1 4 %20 GLSL
       %22 = OpExtInst %3 %1 DebugTypeFunction FlagIsPublic %3
       %23 = OpExtInst %3 %1 DebugFunction %2 %22 %20 1 1 %21 %2 FlagIsPublic 1 %40
       %24 = OpExtInst %3 %1 DebugTypeBasic %2 %6 Unsigned
       %25 = OpExtInst %3 %1 DebugGlobalVariable %2 %24 %20 1 1 %21 %2 %8 FlagIsPublic
             {more}
       %40 = OpFunction %3 None %4
       %41 = OpLabel
             OpReturn
             OpFunctionEnd""")


@pytest.fixture
def shader():
    context = context_of(SHADER)
    context.build_invalid_analyses(Analyses.ALL)
    context.def_use.users(2)
    return context


def section(context, name):
    return [(record.opcode, *record.values) for record in context.module.dialect.sections[name]]


def test_kill_member_name():
    context = context_of(f"""{PREAMBLE}
             OpName %2 "Buffer"
             OpMemberName %2 0 "size"
             OpDecorate %2 Block
             OpMemberDecorate %2 0 Offset 0
        %1 = OpTypeFloat 32
        %2 = OpTypeStruct %1""")
    assert len(context.decorations[2]) == 2
    assert context.kill_definition(2)
    assert section(context, "names") == section(context, "annotations") == []
    assert context.definition(2) is None


def test_kill_group_decoration():
    context = grouped("OpDecorate %1 Restrict")
    context.kill_definition(11)
    assert section(context, "annotations") == [
        ("OpDecorate", 1, "Restrict"),
        ("OpDecorationGroup",),
        ("OpGroupDecorate", 1, 10),
    ]
    assert_sound(context)


def test_kill_group_decoration_wit_no_decorations():
    context = grouped()
    context.kill_definition(11)
    assert section(context, "annotations") == [("OpDecorationGroup",), ("OpGroupDecorate", 1, 10)]


@pytest.mark.parametrize("decoration", ["", "OpDecorate %1 Restrict"])
def test_kill_decoration_group(decoration):
    context = grouped(decoration)
    context.kill_definition(1)
    assert section(context, "annotations") == []


def test_kill_function_from_debug_function():
    context = described()
    context.kill_definition(40)
    assert context.definition(context.definition(23).ids[-1]).debug_name == "DebugInfoNone"
    assert (context.module.functions, section(context, "names")) == ({}, [])
    assert_sound(context)


def test_kill_variable_from_debug_global_variable():
    context = described()
    context.kill_definition(8)
    assert context.definition(context.definition(25).ids[-1]).debug_name == "DebugInfoNone"
    assert context.module.globals == {}
    assert_sound(context)


# Beyond those


def test_one_debug_info_none_serves_all_even_if_it_came_last():
    context = described("%26 = OpExtInst %3 %1 DebugInfoNone")
    context.kill_definition(8)
    context.kill_definition(40)
    assert [context.definition(id).ids[-1] for id in (23, 25)] == [26, 26]
    assert_sound(context)


def test_running_out_of_ids_leaves_the_module_as_it_was():
    context = described()
    before, context.max_id_bound = lines_of(context), context.id_bound
    with pytest.raises(ContractError, match="run out of ids"):
        context.kill_definition(40)
    assert lines_of(context) == before


def test_a_group_decoration_goes_with_its_last_target():
    context = context_of(f"""{PREAMBLE}
        %1 = OpDecorationGroup
             OpGroupMemberDecorate %1 %3 0 %4 3 %3 1
        %2 = OpTypeFloat 32
        %3 = OpTypeStruct %2 %2
        %4 = OpTypeStruct %2 %2 %2 %2""")
    context.kill_definition(3)
    assert section(context, "annotations")[1:] == [("OpGroupMemberDecorate", 1, 4, 3)]
    context.kill_definition(4)
    assert section(context, "annotations") == [("OpDecorationGroup",)]


def test_ordinary_users_keep_the_id_until_it_is_replaced(shader):
    assert shader.kill_definition(42)
    assert lines_of(shader, "%42") == ["%31 = OpPhi %2 %10 %23 %42 %41"]
    assert not shader.kill_definition(42)
    assert shader.replace_all_uses_with(42, 11)
    assert lines_of(shader, "OpPhi") == ["%31 = OpPhi %2 %10 %23 %11 %41"]
    assert shader.are_analyses_valid(Analyses.ALL)
    assert_sound(shader)


def test_a_killed_variable_is_not_declared_again_for_its_users():
    text = SHADER.replace(
        "%10 = ", "%5 = OpTypePointer Private %2\n%6 = OpVariable %5 Private\n%10 = "
    )
    context = context_of(text.replace("OpIAdd %2 %21 %12", "OpLoad %2 %6"))
    context.kill_definition(6)
    assert lines_of(context, "OpVariable") == []
    assert lines_of(context, "%6") == ["%24 = OpLoad %2 %6"]


def test_killing_a_branch_keeps_the_analyses_of_control_flow_right(shader):
    shader.kill_instruction(shader.blocks[41].terminator)
    assert shader.are_analyses_valid(Analyses.ALL)
    assert len(shader.loops(shader.functions[20])) == 0
    assert shader.is_consistent()


def test_a_block_can_be_killed_once_nothing_leads_to_it(shader):
    with pytest.raises(ContractError, match="while control can come to it"):
        shader.kill_definition(36)
    shader.replace_all_uses_with(36, 38)
    assert shader.kill_definition(36)
    assert shader.definition(37) is None
    assert shader.are_analyses_valid(Analyses.ALL)
    assert_sound(shader)


def test_a_function_takes_its_results_along(shader):
    shader.kill_definition(20)
    assert shader.managers.function.units() == []
    assert (shader.definition(24), shader.def_use.users(12)) == (None, [])


def test_slips_are_explained(shader):
    victim = shader.definition(37)
    shader.kill_instruction(victim)
    with pytest.raises(ContractError, match="%37 is not in this module"):
        shader.kill_instruction(victim)
    with pytest.raises(ContractError, match="cannot kill the parameter %21 alone"):
        shader.kill_definition(21)
    with pytest.raises(TypeError, match="'%24' is no instruction"):
        shader.kill_instruction("%24")
