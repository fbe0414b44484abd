"""Every built-in pass leaves every shader valid, and computing what it did before."""

import pytest

import looppm
from looppm import passes, spirv
from looppm.observe import Checker
from support.shaders import PREAMBLE, SHADERS, buffers_after, compiled, parse, validate

SHARED = (
    "instsimplify",
    "early-cse",
    "dce",
    "adce",
    "loop-simplify",
    "lcssa",
    "licm",
    "loop-deletion",
    "loop-unroll-full",
)
NAMES = (getattr(passes, name).name for name in passes.__all__)
OTHERS = [name for name in NAMES if not name.startswith(("print", "verify", "mem2reg", *SHARED))]


def after(pipeline, data):
    module = spirv.read(data)
    looppm.run(pipeline, module, listeners=[Checker(quiet=True)])
    return spirv.write(module)


def check(name, original, results):
    """`results` maps each pipeline to its output. Many are the same, and are judged once."""
    pipelines = {data: pipeline for pipeline, data in results.items() if data != original}
    for data, pipeline in pipelines.items():
        try:
            validate(data)
        except AssertionError as error:
            pytest.fail(f"after {pipeline}: {error}")
    if name.endswith(".comp"):
        expected, *buffers = buffers_after([original, *pipelines])
        assert any(expected[128:])
        pairs = zip(pipelines.values(), buffers, strict=True)
        assert [pipeline for pipeline, buffer in pairs if buffer != expected] == []


def after_each_pass(original):
    results = {each: after(each, original) for each in ("mem2reg", "default", *SHARED)}
    promoted = results["mem2reg"]
    return results | {f"mem2reg,{each}": after(each, promoted) for each in (*SHARED, *OTHERS)}


@pytest.mark.parametrize("name", SHADERS)
def test_each_pass_alone_and_after_mem2reg(name):
    check(name, compiled(name), after_each_pass(compiled(name)))


# glslang 12 itself describes an array whose length is specialized in a way that is not valid.
DEBUG_BUILDS = [(name, flag) for name in SHADERS for flag in ("-g", "-gVS")]
DEBUG_BUILDS.remove(("skinning.vert", "-gVS"))


@pytest.mark.parametrize(("name", "flag"), DEBUG_BUILDS)
def test_with_debug_information(name, flag):
    original = compiled(name, "vulkan1.1", flag)
    if name in ("debug_info.comp", "do_while.comp", "lights.frag"):  # All would take too long.
        check(name, original, after_each_pass(original))
    else:
        check(name, original, {"default": after("default", original)})


PRECISE_PRODUCT_USED_AFTER_ITS_LOOP = f"""{PREAMBLE}
OpDecorate %32 NoContraction
%1 = OpTypeFloat 32
%2 = OpTypeBool
%3 = OpTypeFunction %1 %1
%10 = OpFunction %1 None %3
%11 = OpFunctionParameter %1
%20 = OpLabel
OpBranch %30
%30 = OpLabel
%31 = OpPhi %1 %11 %20 %33 %30
%32 = OpFMul %1 %31 %31
%33 = OpFAdd %1 %31 %11
%34 = OpFOrdLessThan %2 %33 %11
OpLoopMerge %40 %30 None
OpBranchConditional %34 %30 %40
%40 = OpLabel
OpReturnValue %32
OpFunctionEnd
"""


def test_an_instruction_that_licm_sinks_keeps_its_decorations():
    module = parse(PRECISE_PRODUCT_USED_AFTER_ITS_LOOP)
    looppm.run("licm", module)
    validate(spirv.write(module), "spv1.3")
    (function,) = module.functions.values()
    exit = function.blocks[-1]
    (product,) = exit.terminator.operands
    assert (product.opcode, product.block) == ("fmul", exit)
    assert f"OpDecorate %{product.number} NoContraction" in str(module)
