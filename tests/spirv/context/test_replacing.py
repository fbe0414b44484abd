"""Replacing the uses of an id. Tests up to the last heading are SPIRV-Tools' by name."""

import pytest

import looppm
from looppm import ContractError, ir, spirv
from looppm.spirv import Analyses
from looppm.spirv.constructs import headers_naming
from looppm.spirv.context import def_use
from support.contexts import SHADER, assert_sound, context_of, lines_of
from support.shaders import PREAMBLE, compiled

UNIT, F, G, A, B = 21, 23, 24, 28, 29


def with_debug_info(code):
    """A function with the variables %42 and %43, then the phi %45, then `code`."""
    return context_of(f"""
             OpCapability Shader
             OpCapability Linkage
        %1 = OpExtInstImport "OpenCL.DebugInfo.100"
             OpMemoryModel Logical GLSL450
        %2 = OpString "name"
        %3 = OpTypeVoid
        %4 = OpTypeFunction %3
        %5 = OpTypeInt 32 0
        %6 = OpConstant %5 32
        %7 = OpConstant %5 7
        %8 = OpTypePointer Function %5
       %20 = OpExtInst %3 %1 DebugSource %2
       %21 = OpExtInst %3 %1 DebugCompilationUnit 1 4 %20 GLSL
       %22 = OpExtInst %3 %1 DebugTypeFunction FlagIsPublic %3
       %23 = OpExtInst %3 %1 DebugFunction %2 %22 %20 1 1 %21 %2 FlagIsPublic 1 %40
       %24 = OpExtInst %3 %1 DebugFunction %2 %22 %20 9 1 %21 %2 FlagIsPublic 9 %40
       %25 = OpExtInst %3 %1 DebugTypeBasic %2 %6 Unsigned
       %26 = OpExtInst %3 %1 DebugLocalVariable %2 %25 %20 2 1 %23 FlagIsLocal
       %27 = OpExtInst %3 %1 DebugExpression
       %28 = OpExtInst %3 %1 DebugInlinedAt 3 %23
       %29 = OpExtInst %3 %1 DebugInlinedAt 4 %23
       %40 = OpFunction %3 None %4
       %41 = OpLabel
       %42 = OpVariable %8 Function
       %43 = OpVariable %8 Function
             OpBranch %44
       %44 = OpLabel
       %45 = OpPhi %5 %6 %41
             {code}
             OpReturn
             OpFunctionEnd""")


def notes(value, declaration):
    return f"""
        %{value} = OpExtInst %3 %1 DebugValue %26 %45 %27
        %{declaration} = OpExtInst %3 %1 DebugDeclare %26 %42 %27"""


def subjects(context, *ids):
    """The value or variable operand of each of these debug instructions."""
    return [context.record(id).ids[2] for id in ids]


SCOPED = """
    %50 = OpExtInst %3 %1 DebugScope %23
    %51 = OpIAdd %5 %45 %6
    %52 = OpExtInst %3 %1 DebugScope %24
    %53 = OpIAdd %5 %45 %6
    %54 = OpExtInst %3 %1 DebugScope %24 %28
    %55 = OpIAdd %5 %45 %6
    %56 = OpIAdd %5 %45 %6"""


def test_debug_instruction_replace_single_use():
    context = with_debug_info(notes(50, 51))
    assert context.replace_all_uses_with(45, 7)
    assert context.replace_all_uses_with(42, 43)
    assert subjects(context, 50, 51) == [7, 43]
    assert_sound(context)


def test_debug_instruction_replace_all_uses():
    context = with_debug_info(notes(50, 51) + notes(52, 53))
    assert context.replace_all_uses_with(45, 7)
    assert context.replace_all_uses_with(42, 43)
    assert subjects(context, 50, 51, 52, 53) == [7, 43, 7, 43]
    assert_sound(context)


def test_debug_instruction_replace_debug_scope_and_debug_inlined_at():
    context = with_debug_info(SCOPED)
    for old, new in ((F, UNIT), (G, F), (A, B)):
        assert context.replace_all_uses_with(old, new)
    instructions = [context.definition(id) for id in (51, 53, 55)]
    assert [context.debug_info.scope(each) for each in instructions] == [UNIT, F, F]
    assert [context.debug_info.inlined_at(each) for each in instructions] == [0, 0, B]
    assert [line.partition("DebugScope ")[2] for line in lines_of(context, "DebugScope")] == [
        *("%21", "%23", "%23 %29")
    ]
    assert_sound(context)


def test_add_debug_value_after_replace_use():
    context = with_debug_info("%49 = OpExtInst %3 %1 DebugScope %23" + notes(50, 51))
    context.build_invalid_analyses(Analyses.DEBUG_INFO)
    claim = (Analyses.TYPES | Analyses.DEBUG_INFO).preserved()
    keeping = looppm.module_pass("keeping")(lambda module, analyses: claim)
    looppm.run(keeping, context.module, managers=context.managers)
    assert context.are_analyses_valid(Analyses.DEBUG_INFO)
    assert context.replace_all_uses_with(42, 43)
    assert subjects(context, 51) == [43]
    (declaration,) = context.debug_info.declarations(43)
    assert (context.id_of(declaration), context.debug_info.scope(declaration)) == (51, F)


# Beyond those


@pytest.fixture
def shader():
    return context_of(SHADER)


def function(declarations, code):
    """A function of the int %21, where %1 is int and %2 is uint."""
    return context_of(f"""{PREAMBLE}
        %1 = OpTypeInt 32 1
        %2 = OpTypeInt 32 0
        %3 = OpTypeFunction %1 %1
             {declarations}
       %20 = OpFunction %1 None %3
       %21 = OpFunctionParameter %1
       %22 = OpLabel
             {code}
             OpReturnValue %21
             OpFunctionEnd""")


def test_only_an_id_for_itself_gives_false(shader):
    assert not shader.replace_all_uses_with(24, 24)
    assert shader.replace_all_uses_with(37, 24)


def test_names_and_decorations_move_unless_they_are_killed(shader):
    shader.replace_all_uses_with(42, 24)
    assert (shader.names[24], len(shader.decorations[24])) == ("next", 1)
    shader.kill_names_and_decorations(24)
    shader.replace_all_uses_with(24, 21)
    assert (21 in shader.names, 21 in shader.decorations) == (False, False)


def test_a_predicate_splits_what_one_scope_covered():
    context = with_debug_info(SCOPED)
    kept, moved = context.definition(55), context.definition(56)
    context.replace_all_uses_with(A, B, lambda user: user is moved)
    assert [context.debug_info.inlined_at(each) for each in (kept, moved)] == [A, B]
    assert_sound(context)


def test_debug_records_go_alone_or_with_their_variable():
    context = with_debug_info(notes(50, 51) + notes(52, 53))
    assert context.kill_definition(50)
    assert context.kill_definition(42)
    assert [id for id in (50, 51, 52, 53) if context.definition(id)] == [52]
    assert context.def_use.users(26) == [context.definition(52)]
    assert lines_of(context, "%26 %") == ["%52 = OpExtInst %3 %1 DebugValue %26 %45 %27"]
    assert_sound(context)


def test_equal_constants_and_literals_are_told_apart():
    context = function(
        "%10 = OpConstant %1 0\n%11 = OpConstant %1 0\n%12 = OpConstant %1 5",
        """%30 = OpISub %1 %10 %11
           %31 = OpSNegate %1 %21
                 OpSelectionMerge %32 None
                 OpSwitch %10 %32 0 %32
           %32 = OpLabel""",
    )
    context.replace_all_uses_with(10, 12)
    context.replace_all_uses_with(21, 11)
    assert lines_of(context)[-8:-1] == [
        "%22 = OpLabel",
        "%30 = OpISub %1 %12 %11",
        "%31 = OpSNegate %1 %11",
        "OpSelectionMerge %32 None",
        "OpSwitch %12 %32 0 %32",
        "%32 = OpLabel",
        "OpReturnValue %11",
    ]
    assert_sound(context)


def test_a_composite_gets_its_new_value_in_the_code_too():
    context = function(
        """%4 = OpTypeVector %1 2
           %5 = OpTypeStruct %4
          %10 = OpConstant %1 3
          %11 = OpConstantComposite %4 %10 %10
          %12 = OpConstantComposite %5 %11
          %13 = OpConstant %1 4""",
        "%30 = OpCompositeExtract %1 %12 0 1",
    )
    context.replace_all_uses_with(10, 13)
    assert context.fold_to_constant(30) is context.definition(13)
    assert context.fold(30)
    assert lines_of(context, "%30") == ["%30 = OpCopyObject %1 %13"]
    assert not context.fold(context.definition(22))
    assert_sound(context)


def test_a_type_is_replaced_in_results_declarations_and_signatures():
    context = function(
        """%4 = OpTypePointer Private %1
           %5 = OpVariable %4 Private
          %10 = OpConstant %1 3""",
        """%30 = OpLoad %1 %5
           %31 = OpIAdd %1 %30 %10
                 OpStore %5 %31""",
    )
    context.replace_all_uses_with(1, 2)
    assert lines_of(context, "%1 ") == ["%1 = OpTypeInt 32 1"]
    unsigned, code = context.types[2], context.functions[20]
    assert code.signature == context.types[3] == ir.FunctionType(unsigned, (unsigned,))
    assert [each.opcode for each in code.instructions()] == ["load", "add", "store", "ret"]
    assert {each.type for each in context.definition(31).operands} == {unsigned}
    assert_sound(context)


def test_an_instruction_that_a_pass_made_is_rewritten_as_it_is_written():
    context = function("%10 = OpConstant %1 3\n%11 = OpConstant %1 4", "")
    builder = ir.Builder(context.blocks[22].terminator)
    builder.binary("udiv", context.definition(21), context.constants[10])
    context.replace_all_uses_with(10, 11)
    assert [context.record(each).opcode for each in context.def_use.users(11)] == ["OpBitcast"]
    assert_sound(context)


def test_a_constant_that_a_pass_made_gets_the_new_type_too():
    context = function("", "")
    builder = ir.Builder(context.blocks[22].terminator)
    total = builder.binary("add", context.definition(21), ir.IntegerConstant(context.types[1], 6))
    context.replace_all_uses_with(1, 2)
    assert context.def_use.users(1) == []
    assert total.operands[1] == ir.IntegerConstant(context.types[2], 6)
    assert_sound(context)


def test_a_label_is_replaced_in_merge_instructions(shader):
    shader.build_invalid_analyses(Analyses.ALL)
    merge = shader.functions[20].add_block(before=shader.blocks[38])
    shader.replace_all_uses_with(38, shader.id_of(merge))
    assert headers_naming(merge) == [shader.blocks[35]]
    assert (len(merge.predecessors), len(shader.blocks[38].predecessors)) == (2, 0)
    assert shader.are_analyses_valid(Analyses.ALL)
    assert shader.is_consistent()


def test_every_constant_of_a_shader_can_give_way_to_a_twin():
    module = spirv.read(compiled("debug_info.comp", "vulkan1.1", "-gVS"), target_env="vulkan1.1")
    context, dialect = spirv.IRContext(module), module.dialect
    for id in list(context.constants):
        model = context.definition(id)
        twin = type(model)(model.opcode, model.type_id, context.take_next_id(), model.operands)
        dialect.ids.define(dialect.sections.add(twin))
        context.replace_all_uses_with(id, twin.id)
        assert context.def_use.users(id) == []
        context.kill_definition(id)
    assert_sound(context)


def test_edits_do_not_read_the_whole_function_again(mocker):
    size = 100
    context = function(
        "\n".join(f"%{100 + n} = OpConstant %1 {n}" for n in range(size + 1)),
        "\n".join(f"%{300 + n} = OpIAdd %1 %21 %{100 + n}" for n in range(size)),
    )
    reading = mocker.spy(def_use, "ids_used_by")
    for n in range(size):
        context.replace_all_uses_with(100 + n, 100 + size)
        context.kill_definition(300 + n)
    assert size <= reading.call_count < 4 * size


def test_slips_are_explained_and_change_nothing():
    second = "%60 = OpFunction %2 None %4\n%61 = OpFunctionParameter %2\nOpFunctionEnd"
    context = context_of(SHADER + second)
    before = lines_of(context)
    for old, new, cause in (
        (24, 99, "%99 is not defined"),
        (2, 10, "only one is a type"),
        (30, 10, "only one is a label"),
        (24, 61, "belongs to @60"),
    ):
        with pytest.raises(ContractError, match=cause):
            context.replace_all_uses_with(old, new)
    assert lines_of(context) == before
