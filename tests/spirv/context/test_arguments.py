"""An id in the place of an object, or the reverse, works or is refused. It is never ignored."""

import pytest

from looppm import ContractError, InputError, spirv
from support.shaders import PREAMBLE, parse

TEXT = """
%1 = OpTypeInt 32 1
%2 = OpConstant %1 3
%3 = OpTypeFunction %1 %1
%4 = OpFunction %1 None %3
%5 = OpFunctionParameter %1
%6 = OpLabel
%7 = OpIMul %1 %5 %2
OpReturnValue %7
OpFunctionEnd
"""


@pytest.fixture
def context():
    return spirv.IRContext(parse(PREAMBLE + TEXT))


def test_an_id_will_do_for_a_function(context):
    function, seen = context.functions[4], []
    assert context.dominators(4) is context.dominators(function)
    context.process_call_tree_from_roots(seen.append, [4])
    assert seen == [function]
    with pytest.raises(ContractError, match="7 is not a function"):
        context.process_call_tree_from_roots(seen.append, [7])


def test_asking_for_the_id_of_an_id_declares_nothing(context):
    assert (context.id_of(7), context.id_bound) == (7, 8)


MISTAKES = {
    "definition": lambda context, product: context.definition(product),
    "users": lambda context, product: context.def_use.users(product),
    "names": lambda context, product: context.names.get(product),
    "kill": lambda context, product: context.kill_definition(product),
    "kill-names": lambda context, product: context.kill_names_and_decorations(product),
    "replace-old": lambda context, product: context.replace_all_uses_with(product, 2),
    "replace-new": lambda context, product: context.replace_all_uses_with(5, product),
    "declarations": lambda context, product: context.debug_info.declarations(product),
    "scope": lambda context, product: context.debug_info.scope(7),
    "construct": lambda context, product: context.structured_cfg(4).containing_loop(6),
    "number": lambda context, product: context.value_numbers(4).number_of(7),
    "id-of": lambda context, product: context.id_of(None),
    "id-map": lambda context, product: context.fold_to_constant(7, [5, 2]),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_wrong_kind_of_argument_is_refused(context, name):
    before = str(context.module)
    with pytest.raises(TypeError, match=r"; (get|give) "):
        MISTAKES[name](context, context.definition(7))
    assert str(context.module) == before


def test_an_instruction_of_another_module_is_not_folded(context):
    stranger = spirv.IRContext(parse(PREAMBLE + TEXT)).definition(7)
    with pytest.raises(ContractError, match="not in this module"):
        context.fold(stranger)


def test_an_operand_stays_if_the_map_has_no_answer(context):
    assert context.fold_to_constant(7, {5: 2}.get).values == (9,)


@pytest.mark.parametrize("name", [3, "", "SPV_KHR\0"])
def test_an_extension_needs_a_name_that_can_be_written(context, name):
    with pytest.raises(InputError, match="cannot name an extension"):
        context.add_extension(name)


def test_an_unknown_section_is_told_the_known_ones(context):
    with pytest.raises(KeyError, match="use one of capabilities, extensions"):
        context.module.dialect.sections["types"]
