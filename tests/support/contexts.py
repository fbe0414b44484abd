"""IR contexts on small modules, and ways to look at what they hold."""

from looppm import spirv
from support.shaders import PREAMBLE, parse, validate

SHADER = f"""{PREAMBLE}
OpName %20 "f"
OpName %42 "next"
OpDecorate %42 RelaxedPrecision
 %1 = OpTypeVoid
 %2 = OpTypeInt 32 1
 %3 = OpTypeBool
 %4 = OpTypeFunction %2 %2 %3
%10 = OpConstant %2 0
%11 = OpConstant %2 1
%12 = OpConstant %2 8
%20 = OpFunction %2 None %4
%21 = OpFunctionParameter %2
%22 = OpFunctionParameter %3
%23 = OpLabel
%24 = OpIAdd %2 %21 %12
      OpBranch %30
%30 = OpLabel
%31 = OpPhi %2 %10 %23 %42 %41
%32 = OpSLessThan %3 %31 %12
      OpLoopMerge %50 %41 None
      OpBranchConditional %32 %35 %50
%35 = OpLabel
      OpSelectionMerge %38 None
      OpBranchConditional %22 %36 %38
%36 = OpLabel
%37 = OpIAdd %2 %12 %21
      OpBranch %38
%38 = OpLabel
      OpBranch %41
%41 = OpLabel
%42 = OpIAdd %2 %31 %11
      OpBranch %30
%50 = OpLabel
      OpReturnValue %24
      OpFunctionEnd
"""
"""One function, %20, with a loop at %30 that holds a selection at %35."""


def context_of(text=PREAMBLE, target_env="spv1.3", **options):
    return spirv.IRContext(parse(text, target_env), **options)


def lines_of(context, word=""):
    """The instructions that would be written, or those of them that contain `word`."""
    lines = (" ".join(line.split()) for line in str(context.module).splitlines())
    return [line for line in lines if word in line and not line.startswith(";")]


def assert_sound(context):
    """The module is valid, and every cached result agrees with it."""
    validate(spirv.write(context.module), context.target_env.name)
    assert context.is_consistent()
