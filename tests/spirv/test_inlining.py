"""Calls in shaders are inlined within the rules of structured control flow."""

import pytest

import looppm
from looppm import spirv
from looppm.observe import Checker
from support.shaders import PREAMBLE, buffers_after, compiled, from_source, parse, validate

PIPELINES = (
    "cgscc(inline),globaldce",
    "function(mem2reg),cgscc(inline),globaldce",
    "function(default),cgscc(inline,function(default)),globaldce",
)


def after(pipeline, module, target_env="vulkan1.1"):
    looppm.run(pipeline, module, listeners=[Checker(quiet=True)])
    validate(spirv.write(module), target_env)
    return module


@pytest.mark.parametrize("name", ["calls.comp", "early_returns.comp"])
def test_one_function_is_left_and_it_fills_the_same_buffer(name):
    modules = [after(each, spirv.read(compiled(name))) for each in PIPELINES]
    assert [list(each.functions) for each in modules] == [["main"]] * len(PIPELINES)
    expected, *buffers = buffers_after([compiled(name), *map(spirv.write, modules)])
    assert any(expected[128:])
    assert buffers == [expected] * len(PIPELINES)


@pytest.mark.parametrize("name", ["calls", "early_returns", "helpers", "structures"])
def test_default_o2_leaves_no_call_and_no_local_variable(name):
    original = compiled(f"{name}.comp")
    module = after("default<O2>", spirv.read(original))
    (main,) = module.functions.values()
    assert {"call", "alloca"}.isdisjoint(each.opcode for each in main.instructions())
    expected, buffer = buffers_after([original, spirv.write(module)])
    assert any(expected[128:])
    assert buffer == expected


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_scopes_say_where_they_were_inlined(pipeline):
    text = str(after(pipeline, spirv.read(compiled("early_returns.comp", "vulkan1.1", "-gVS"))))
    assert "DebugInlinedAt" in text
    assert text.count("DebugFunctionDefinition") == 1


def test_a_discard_stays_out_of_a_continue_construct():
    source = """
    layout(location = 0) in float limit;
    layout(location = 0) out float color;
    float checked(float x) { if (x > 9.0) discard; return x + 1.0; }
    void leave() { discard; }
    void main() {
        color = checked(limit);
        for (float x = 0.0; x < limit; x = checked(x)) color += x;
        if (color < 0.0) { leave(); color = 1.0; }
    }
    """
    module = after(PIPELINES[0], spirv.read(from_source(source, "frag")), "vulkan1.2")
    assert list(module.functions) == ["main", "checked"]
    assert str(module).count("OpFunctionCall") == 1


COUNTER = """
OpDecorate %main LinkageAttributes "main" Export
OpDecorate %sum RelaxedPrecision
%uint = OpTypeInt 32 0
%slot = OpTypePointer Function %uint
%one = OpConstant %uint 1
%type = OpTypeFunction %uint
%count = OpFunction %uint {control} %type
%start = OpLabel
%n = OpVariable %slot Function %one
%old = OpLoad %uint %n
%sum = OpIAdd %uint %old %one
OpStore %n %sum
OpReturnValue %sum
OpFunctionEnd
%main = OpFunction %uint None %type
%entry = OpLabel
%first = OpFunctionCall %uint %count
%second = OpFunctionCall %uint %count
OpReturnValue %second
OpFunctionEnd
"""


def test_each_copy_initializes_its_variable_and_has_its_decorations():
    module = after("cgscc(inline)", parse(PREAMBLE + COUNTER.format(control="None")), "spv1.3")
    (main,) = module.functions.values()
    each_call = ["store", "load", "add", "store"]
    assert [each.opcode for each in main.entry] == ["alloca"] * 2 + each_call * 2 + ["ret"]
    assert str(module).count("RelaxedPrecision") == 2


def test_dont_inline_is_obeyed():
    module = parse(PREAMBLE + COUNTER.format(control="DontInline"))
    assert str(after("cgscc(inline),globaldce", module, "spv1.3")).count("OpFunctionCall") == 2
