"""False claims: the pass preserves a result that its edit has made wrong."""

from dataclasses import dataclass

import looppm
from looppm import AnalysisSet, FunctionProxy, LoopProxy, PreservedAnalyses
from looppm.analyses import DominatorTreeAnalysis, LoopAnalysis
from looppm.loops import synchronize

LEAVE_IT_OUT = "leave it out of the preserved set"


def remove_nops(function, labels):
    for label in labels:
        function[label]["code"] = [word for word in function[label]["code"] if word != "nop"]


def count_words(function):
    return sum(len(block["code"]) for block in function.values())


@looppm.function_analysis("length")
def length(function, analyses):
    return count_words(function)


@looppm.module_analysis("vocabulary")
def vocabulary(program, analyses):
    blocks = [block for function in program.values() for block in function.values()]
    return {word for block in blocks for word in block["code"]}


# Dominators, loops and the CFG


def test_a_new_edge_changes_dominators(graph):
    @looppm.function_pass("shortcut")
    def shortcut(function, analyses, *, is_right: bool):
        domtree = analyses.get_result(DominatorTreeAnalysis, function)
        function.add_edge("entry", "end")
        if is_right:
            domtree.update(["entry"])
        return PreservedAnalyses.none().preserve(DominatorTreeAnalysis)

    graph.contrast(
        "function(shortcut)",
        shortcut,
        culprit="shortcut on f claims to preserve domtree on f",
        cause="the immediate dominator of end should be entry",
        fix="update domtree as the pass edits the IR",
    )


def test_removing_a_back_edge_removes_a_loop(graph):
    @looppm.function_pass("straighten")
    def straighten(function, analyses, *, is_right: bool):
        standard = looppm.StandardAnalyses.fetch(function, analyses)
        function.remove_edge("last.latch", "last")
        if is_right:
            synchronize(standard)
        return PreservedAnalyses.none().preserve(LoopAnalysis)

    graph.contrast(
        "function(straighten)",
        straighten,
        culprit="straighten on f claims to preserve loops on f",
        cause="it still has a loop that is gone from the CFG",
        fix=LEAVE_IT_OUT,
    )


def test_splitting_an_edge_changes_the_cfg_even_if_nothing_is_cached(llvm):
    @looppm.function_pass("pad")
    def pad(function, analyses, *, is_right: bool):
        for target in function.entry.successors:
            analyses.host.insert_block(function, "pad", [function.entry], target)
        preserved = PreservedAnalyses.none()
        return preserved if is_right else preserved.preserve_set(AnalysisSet.CFG)

    llvm.contrast(
        "function(pad)",
        pad,
        culprit="pad on f",
        cause="changed the edges of function f, but claims to preserve the CFG",
        fix="Leave AnalysisSet.CFG out",
    )


def test_a_loop_pass_must_keep_dominators_right_whatever_it_returns(graph):
    @looppm.loop_pass("early-exit")
    def early_exit(loop, analyses, standard, updater, *, is_right: bool):
        loop.function.add_edge(loop.header, loop.exit_blocks[0])
        if is_right:
            updater.sync()
        return PreservedAnalyses.none()

    graph.contrast(
        "loop(early-exit)",
        early_exit,
        culprit="early-exit on loop %inner in function f must keep domtree up to date",
        cause="the immediate dominator of inner.exit should be inner",
        fix="call updater.sync()",
    )


def test_updating_dominators_is_not_enough_for_the_forest(graph):
    @looppm.loop_pass("grow")
    def grow(loop, analyses, standard, updater, *, is_right: bool):
        latch = loop.latch
        block = analyses.host.insert_block(loop.function, "extra", [latch], loop.header)
        standard.domtree.update([latch])
        if is_right:
            standard.loops.add_block(block, loop)
        return PreservedAnalyses.loop_standard()

    graph.contrast(
        "loop(grow)",
        grow,
        culprit="grow on loop %inner in function f must keep loops up to date",
        cause="has other blocks",
        fix="the tools of looppm.loops",
    )


# Your own analyses


def test_a_function_result_that_is_a_dict(toy):
    @looppm.function_analysis("sizes")
    def sizes(function, analyses):
        return {label: len(block["code"]) for label, block in function.items()}

    @looppm.function_pass("tidy")
    def tidy(function, analyses, *, is_right: bool):
        result = analyses.get_result(sizes, function)
        remove_nops(function, ["start"])
        if is_right:
            result["start"] = len(function["start"]["code"])
        return PreservedAnalyses.none().preserve(sizes)

    toy.contrast(
        "function(tidy)",
        tidy,
        culprit="tidy on main claims to preserve sizes on main",
        cause="the result['start'] is 2, but should be 1",
        fix="update sizes as the pass edits the IR",
    )


def test_a_loop_result_that_is_a_dataclass(llvm):
    @dataclass
    class Cost:
        blocks: int
        instructions: int

    @looppm.loop_analysis("cost")
    def cost(loop, analyses, standard):
        return Cost(len(loop.blocks), sum(len(list(block)) for block in loop.blocks))

    @looppm.loop_pass("hoist")
    def hoist(loop, analyses, standard, updater, *, is_right: bool):
        step = next(each for each in loop.header if each.name == "step")
        step.move_before(loop.preheader.terminator)
        preserved = PreservedAnalyses.loop_standard()
        return preserved if is_right else preserved.preserve(cost)

    llvm.contrast(
        "loop(require<cost>,hoist)",
        hoist,
        cost,
        culprit="hoist on loop %loop in function f claims to preserve cost",
        cause="the result.instructions is 5, but should be 4",
        fix=LEAVE_IT_OUT,
    )


def test_a_function_result_that_is_a_plain_object(llvm):
    class Unused:
        def __init__(self, function):
            values = [each for each in function.instructions() if each.name]
            self.values = [each for each in values if not each.users]

    unused = looppm.function_analysis("unused")(lambda function, _: Unused(function))

    @looppm.function_pass("sweep")
    def sweep(function, analyses, *, is_right: bool):
        result = analyses.get_result(unused, function)
        for each in result.values:
            each.erase()
        if is_right:
            result.values.clear()
        return PreservedAnalyses.none().preserve(unused)

    llvm.contrast(
        "function(sweep)",
        sweep,
        culprit="sweep on g claims to preserve unused on g",
        cause="the result.values[0] is %unused, but should be missing",
        fix="update unused as the pass edits the IR",
    )


def test_a_module_result_that_is_a_set(toy):
    @looppm.module_pass("instrument")
    def instrument(program, analyses, *, is_right: bool):
        words = analyses.get_result(vocabulary, program)
        program["main"]["start"]["code"].append("trace")
        if is_right:
            words.add("trace")
        return PreservedAnalyses.none().preserve(vocabulary)

    toy.contrast(
        "instrument",
        instrument,
        culprit="instrument claims to preserve vocabulary on [module]",
        cause="the result lacks 'trace'",
        fix="update vocabulary as the pass edits the IR",
    )


def test_a_weaker_result_is_not_a_wrong_one(toy):
    @looppm.function_analysis("bound", is_weaker=lambda cached, fresh: cached >= fresh)
    def bound(function, analyses):
        return count_words(function)

    @looppm.function_pass("resize")
    def resize(function, analyses, *, is_right: bool):
        code = function["start"]["code"]
        code[:] = code[1:] if is_right else [*code, "nop"]
        return PreservedAnalyses.none().preserve(bound)

    toy.contrast(
        "function(require<bound>,resize)",
        resize,
        bound,
        culprit="resize on main claims to preserve bound",
        cause="the result is 8, but should be 9",
        fix=LEAVE_IT_OUT,
    )


# Claims about another level


def test_a_loop_pass_claims_a_function_result(toy):
    @looppm.loop_pass("tidy")
    def tidy(loop, analyses, standard, updater, *, is_right: bool):
        remove_nops(loop.function, loop.blocks)
        preserved = PreservedAnalyses.loop_standard()
        return preserved if is_right else preserved.preserve(length)

    toy.contrast(
        "function(require<length>,loop(tidy))",
        tidy,
        length,
        culprit="tidy on loop %inner in function main claims to preserve length on main",
        cause="the result is 8, but should be 7",
        fix=LEAVE_IT_OUT,
    )


def test_a_function_pass_claims_a_module_result_that_sums_function_results(toy):
    @looppm.module_analysis("total")
    def total(program, analyses):
        return sum(analyses.inner(program).get_result(length, each) for each in program.values())

    @looppm.function_pass("tidy")
    def tidy(function, analyses, *, is_right: bool):
        remove_nops(function, function)
        return PreservedAnalyses.none() if is_right else PreservedAnalyses.none().preserve(total)

    toy.contrast(
        "require<total>,function(tidy)",
        tidy,
        total,
        culprit="tidy on main claims to preserve total on [module]",
        cause="the result is 10, but should be 7",
        fix=LEAVE_IT_OUT,
    )


def test_a_module_pass_claims_a_function_result(toy):
    @looppm.module_pass("tidy")
    def tidy(program, analyses, *, is_right: bool):
        remove_nops(program["helper"], ["start"])
        preserved = PreservedAnalyses.none().preserve(FunctionProxy)
        return preserved if is_right else preserved.preserve(length)

    toy.contrast(
        "function(require<length>),tidy",
        tidy,
        length,
        culprit="tidy claims to preserve length on helper",
        cause="the result is 2, but should be 1",
        fix=LEAVE_IT_OUT,
    )


def test_a_function_pass_claims_all_loop_results(toy):
    @looppm.loop_analysis("header-code")
    def header_code(loop, analyses, standard):
        return tuple(loop.function[loop.header]["code"])

    @looppm.function_pass("tidy")
    def tidy(function, analyses, *, is_right: bool):
        remove_nops(function, function)
        preserved = PreservedAnalyses.none().preserve_set(AnalysisSet.CFG).preserve(LoopProxy)
        return preserved if is_right else preserved.preserve_set(AnalysisSet.ALL_LOOP)

    toy.contrast(
        "function(loop(require<header-code>),tidy)",
        tidy,
        header_code,
        culprit="tidy on main claims to preserve header-code on loop %inner",
        cause="the result[1] is 'nop', but should be missing",
        fix=LEAVE_IT_OUT,
    )
