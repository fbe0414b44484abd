"""Edits to the CFG keep merge instructions right, or are declined."""

import pytest

import looppm
from looppm import ContractError, events, loops, spirv
from looppm.observe import Checker
from support.shaders import PREAMBLE, compiled, parse, validate

HEADING = f"""{PREAMBLE}
OpName %f "f"
OpDecorate %next RelaxedPrecision
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%signature = OpTypeFunction %int %bool %int
%false = OpConstantFalse %bool
%zero = OpConstant %int 0
%three = OpConstant %int 3
%one = OpConstant %int 1
%f = OpFunction %int None %signature
%c = OpFunctionParameter %bool
%x = OpFunctionParameter %int
%entry = OpLabel
"""


def loop_with(body, before="OpBranch %head; %head = OpLabel", control="None"):
    """A loop of three trips, whose `body` must go on to %step."""
    return f"""{before}
        %i = OpPhi %int %zero %entry %up %step; %y = OpPhi %int %x %entry %next %step
        OpLoopMerge %end %step {control}; OpBranch %test
        %test = OpLabel; %more = OpSLessThan %bool %i %three; OpBranchConditional %more %body %end
        %body = OpLabel; {body}
        %step = OpLabel; %up = OpIAdd %int %i %one; %next = OpIMul %int %y %y; OpBranch %head
        %end = OpLabel; OpReturnValue %y"""


def guarded(target, condition="%c"):
    return f"""OpSelectionMerge %rest None; OpBranchConditional {condition} %then %rest
        %then = OpLabel; OpBranch {target}; %rest = OpLabel; OpBranch %step"""


def module_of(body):
    module = parse(f"{HEADING}{body.replace(';', chr(10))}\nOpFunctionEnd")
    validate(spirv.write(module), "spv1.3")
    return module


def run(pipeline, module, **options):
    """The text of the valid result, and the reasons for declining."""
    seen = []
    looppm.run(pipeline, module, listeners=[Checker(quiet=True), seen.append], **options)
    validate(spirv.write(module), "spv1.3")
    remarks = (each for each in seen if isinstance(each, events.Remark) and each.is_declined)
    return str(module), " ".join(each.message for each in remarks)


def shapes(module):
    found = []

    @looppm.loop_pass("look")
    def look(loop, analyses, standard, updater):
        found.append(loop.is_simplified)
        return looppm.PreservedAnalyses.all()

    run("look", module, passes=[look])
    return found


def test_an_exit_test_gets_a_merge_block_when_its_exit_is_dedicated():
    module = module_of(loop_with(guarded("%end")))
    assert shapes(module) == [True]
    assert str(module).count("OpSelectionMerge") == 2
    assert "OpSelectionMerge" not in run("simplifycfg", module)[0]


def test_a_back_edge_block_keeps_its_shared_exit():
    assert shapes(spirv.read(compiled("do_while.comp"))) == [True, False]


def test_a_header_that_tests_keeps_its_shared_exit():
    body = guarded("%end").replace("%then = OpLabel;", "%then = OpLabel; %z = OpIMul %int %x %x;")
    module = module_of(loop_with(body))
    run("simplifycfg", module)
    assert shapes(module) == [False]


def test_a_preheader_takes_over_as_the_merge_block_of_a_selection():
    before = """OpSelectionMerge %head None; OpBranchConditional %c %in %out
        %out = OpLabel; OpReturnValue %x; %in = OpLabel; OpBranch %head; %head = OpLabel"""
    module = module_of(loop_with("OpBranch %step", before).replace("%entry", "%in"))
    assert "OpLoopMerge" not in run("loop-unroll-full", module)[0]


def test_unrolling_drops_the_loop_merge_and_copies_decorations():
    text, _ = run("loop-unroll-full", module_of(loop_with("OpBranch %step")))
    assert "OpLoopMerge" not in text
    assert text.count("OpIMul") == text.count("RelaxedPrecision") == 3


@pytest.mark.parametrize(
    ("body", "control", "reason"),
    [
        (guarded("%end"), "Unroll", "a break or return in it would lose its construct"),
        (guarded("%step"), "Unroll", "a continue in it would lose its construct"),
        ("OpBranch %step", "DontUnroll", "it is not to be unrolled"),
    ],
)
def test_a_loop_that_is_not_unrolled_says_why(body, control, reason):
    text, reasons = run("loop-unroll-full", module_of(loop_with(body, control=control)))
    assert "OpLoopMerge" in text
    assert reason in reasons


def test_the_unroll_control_overrides_the_threshold():
    for control, stays in (("Unroll", False), ("None", True)):
        module = module_of(loop_with("OpBranch %step", control=control))
        assert ("OpLoopMerge" in run("loop-unroll-full<threshold=0>", module)[0]) == stays


def test_an_idle_loop_is_deleted_with_its_constructs():
    module = module_of(loop_with(guarded("%step")).replace("OpReturnValue %y", "OpReturnValue %x"))
    assert "Merge" not in run("loop-deletion", module)[0]


def test_an_erased_continue_target_is_written_with_its_back_edge():
    body = """OpSelectionMerge %step2 None; OpBranchConditional %c %a %b
        %a = OpLabel; OpBranch %end; %b = OpLabel; OpBranch %end; %step2 = OpLabel; OpUnreachable"""
    module = module_of(loop_with(body))
    function = module.functions["f"]
    function.erase_blocks(each for each in function.blocks[1:] if not each.predecessors)
    text, _ = run("verify", module)
    assert all(line.count("%") == 6 for line in text.splitlines() if "OpPhi" in line)


def test_a_loop_that_cannot_repeat_stays_only_for_its_breaks():
    always = loop_with(guarded("%end", "%false").replace("%then %rest", "%rest %then"))
    assert "OpLoopMerge" not in run("default", module_of(always))[0]


def test_a_constant_switch_stays_for_a_nested_break():
    body = """OpSelectionMerge %end None; OpSwitch %zero %case
        %case = OpLabel; OpSelectionMerge %rest None; OpBranchConditional %c %end %rest
        %rest = OpLabel; %next = OpIMul %int %x %x; OpBranch %end
        %end = OpLabel; %y = OpPhi %int %x %case %next %rest; OpReturnValue %y"""
    assert "OpSwitch" in run("default", module_of(body))[0]


def test_an_initialized_variable_is_promoted():
    heading = HEADING.replace("%f = OpF", "%pointer = OpTypePointer Function %int\n%f = OpF")
    body = """%slot = OpVariable %pointer Function %three
        OpSelectionMerge %end None; OpBranchConditional %c %then %end
        %then = OpLabel; OpStore %slot %x; OpBranch %end
        %end = OpLabel; %next = OpLoad %int %slot; OpReturnValue %next; OpFunctionEnd"""
    module = parse(heading + body.replace(";", "\n"))
    assert "OpVariable" not in run("mem2reg", module)[0]
    function = module.functions["f"]
    (phi,) = function.blocks[-1].phis
    assert phi.value_from(function.entry).value == 3


@pytest.mark.parametrize(
    "name", ["loop-rotate", "simple-loop-unswitch", "loop-unroll<count=2>", "loop-strip-mine"]
)
def test_a_pass_that_would_reshape_a_loop_declines(name):
    module = module_of(loop_with("OpBranch %step"))
    assert "structured control flow" in run(name, module)[1]


def edited(edit):
    @looppm.loop_pass("edit")
    def pass_(loop, analyses, standard, updater):
        edit(loop, standard, updater)
        return looppm.PreservedAnalyses.loop_standard()

    return run("edit", module_of(loop_with(guarded("%step"))), passes=[pass_])


@pytest.mark.parametrize(
    "edit",
    [
        loops.peel_loop,
        loops.clone_loop,
        lambda loop, *rest: loops.version_loop(loop, loop.function.arguments[0], *rest),
        lambda loop, *rest: loops.insert_loop(loop.preheader, loop.header, *rest),
    ],
)
def test_a_tool_that_would_reshape_a_loop_refuses(edit):
    with pytest.raises(ContractError, match="structured control flow"):
        edited(edit)


def test_every_block_and_movable_edge_of_a_loop_can_be_split():
    def split_all(loop, standard, updater):
        for block in list(loop.blocks):
            for target in block.successors:
                if standard.loops.can_redirect_edge(block, target):
                    loops.split_edge(block, target, standard, updater)
            loops.split_block(block, None, standard, updater)

    assert edited(split_all)[0].count("OpLabel") == 8 + 8 + 6
