"""Stale reads: every claim is true, but the rules keep a wrong result, and a later pass reads it.

The message names both the reader and the pass that made the result wrong.
"""

import looppm
from looppm import PreservedAnalyses
from support.small import keeping_all

UNRECORDED = "It depends on something that is not recorded"


@looppm.loop_analysis("size")
def size(loop, analyses, standard):
    return sum(len(loop.function[label]["code"]) for label in loop.blocks)


@looppm.function_analysis("length", may_be_read_stale=True)
def length(function, analyses):
    return sum(len(block["code"]) for block in function.values())


@looppm.module_analysis("total", may_be_read_stale=True)
def total(program, analyses):
    return sum(len(block["code"]) for function in program.values() for block in function.values())


def reader(analysis):
    decorator = getattr(looppm, f"{analysis.level}_pass")
    return keeping_all(decorator, "read", lambda unit, am, *_: am.get_result(analysis, unit))


def outer_reader(decorator, analysis):
    return keeping_all(decorator, "read", lambda unit, am, *_: am.outer.get_cached_result(analysis))


def remove_nop(block):
    """Return whether there was one."""
    if has_nop := "nop" in block["code"]:
        block["code"].remove("nop")
    return has_nop


# LLVM's quirks


def test_editing_a_loop_edits_its_parent(toy):
    @looppm.loop_pass("tidy")
    def tidy(loop, analyses, standard, updater, *, is_right: bool):
        if not remove_nop(loop.function[loop.header]):
            return PreservedAnalyses.all()
        if is_right:
            updater.invalidate_loop_and_parents()
        return PreservedAnalyses.loop_standard()

    toy.contrast(
        "function(loop(require<size>),loop(tidy,read))",
        tidy,
        size,
        reader(size),
        culprit="read read size on loop %outer in function main, which is stale: the result is 4, "
        "but should be 3. It was right until tidy on loop %inner",
        cause="invalidates only its own loop, never the loops around it",
        fix="updater.invalidate_loop_and_parents()",
    )


def test_a_nest_pass_edits_a_child(toy):
    @looppm.loop_nest_pass("tidy")
    def tidy(nest, analyses, standard, updater, *, is_right: bool):
        innermost = nest.loops[-1]
        remove_nop(nest.function[innermost.header])
        if is_right:
            updater.invalidate_loop_and_parents(innermost)
        return PreservedAnalyses.loop_standard()

    toy.contrast(
        "function(loop(require<size>,tidy),loop(read))",
        tidy,
        size,
        reader(size),
        culprit="read read size on loop %inner in function main, which is stale: the result is 2, "
        "but should be 1. It was right until tidy on loop %outer",
        cause="never the loops inside it",
        fix="updater.invalidate_loop_and_parents(loop) for each loop it edits",
    )


def test_revisiting_invalidates_nothing(toy):
    @looppm.loop_pass("tidy")
    def tidy(loop, analyses, standard, updater, *, is_right: bool):
        if not remove_nop(loop.function[loop.header]):
            return PreservedAnalyses.all()
        if is_right:
            updater.invalidate_loop_and_parents()
        updater.revisit_current_loop()
        return PreservedAnalyses.none()

    toy.contrast(
        "loop(read,tidy)",
        tidy,
        reader(size),
        culprit="read read size on loop %inner in function main, which is stale: the result is 2, "
        "but should be 1. It was right until tidy on loop %inner",
        cause="a pass that revisits its loop invalidates nothing",
        fix="updater.invalidate_loop_and_parents()",
    )


def test_a_function_result_hears_of_loop_passes_late(toy):
    @looppm.loop_pass("tidy")
    def tidy(loop, analyses, standard, updater, *, is_right: bool):
        # One of the twins only reorders the code, which leaves its length as it was.
        block = loop.function[loop.header]
        block["code"].reverse() if is_right else remove_nop(block)
        return PreservedAnalyses.loop_standard()

    toy.contrast(
        "function(require<length>,loop(tidy,read))",
        tidy,
        length,
        outer_reader(looppm.loop_pass, length),
        culprit="read read length on main, which is stale: the result is 8, but should be 7. "
        "It was right until tidy on loop %inner",
        cause="only when their adaptor returns",
        fix="Put the reader in a later adaptor",
    )


def test_a_module_result_hears_of_function_passes_late(toy):
    @looppm.function_pass("tidy")
    def tidy(function, analyses, *, is_right: bool):
        remove_nop(function["start"])
        function["start"]["code"] += ["yield"] * is_right
        return PreservedAnalyses.none()

    toy.contrast(
        "require<total>,function(read,tidy)",
        tidy,
        total,
        outer_reader(looppm.function_pass, total),
        culprit="read read total on [module], which is stale: the result is 10, but should be 9. "
        "It was right until tidy on main",
        cause="only when their adaptor returns",
        fix="Put the reader in a later adaptor",
    )


def test_a_result_computed_from_a_stale_one_is_stale_too(toy):
    @looppm.function_analysis("bytes", may_be_read_stale=True)
    def in_bytes(function, analyses):
        return 4 * analyses.get_result(length, function)

    @looppm.loop_pass("pad")
    def pad(loop, analyses, standard, updater, *, is_right: bool):
        loop.function[loop.header]["code"][-1:] = ["nop"] * (1 if is_right else 2)
        return PreservedAnalyses.loop_standard()

    toy.contrast(
        "function(require<bytes>,loop(pad,read))",
        pad,
        in_bytes,
        outer_reader(looppm.loop_pass, in_bytes),
        culprit="read read bytes on main, which is stale: the result is 32, but should be 36. "
        "It was right until pad on loop %inner",
        cause="only when their adaptor returns",
        fix="Put the reader in a later adaptor",
    )


# Dependencies that are not recorded. An abandoned analysis is dropped for every function.


def tidy_helper(dependent):
    @looppm.function_pass("tidy")
    def tidy(function, analyses, *, is_right: bool):
        if len(function) > 1:
            return PreservedAnalyses.all()
        remove_nop(function["start"])
        preserved = PreservedAnalyses.none()
        return preserved.abandon(dependent) if is_right else preserved

    return tidy


def test_a_result_of_another_function(toy):
    @looppm.function_analysis("callee-length")
    def callee_length(function, analyses):
        return analyses.get_result(length, analyses.context.module["helper"])

    toy.contrast(
        "function(require<callee-length>,tidy),function(read)",
        tidy_helper(callee_length),
        callee_length,
        reader(callee_length),
        culprit="read read callee-length on main, which is stale: the result is 2, "
        "but should be 1. It was right until tidy on helper",
        cause=f"{UNRECORDED}: another unit",
        fix="override its invalidate",
    )


def test_a_result_fetched_lazily(toy):
    class Share:
        def __init__(self, analyses):
            self._analyses, self._total = analyses, None

        def total(self):
            self._total = self._total or self._analyses.outer.get_cached_result(total)
            return self._total

        def __eq__(self, other):
            return self.total() == other.total()

    share = looppm.function_analysis("share")(lambda function, analyses: Share(analyses))
    read = keeping_all(looppm.function_pass, "read", lambda f, am: am.get_result(share, f).total())
    toy.contrast(
        "require<total>,function(read,tidy),require<total>,function(read)",
        tidy_helper(share),
        total,
        read,
        culprit="tidy on helper",
        cause="read read share on main, which is stale",
        fix="one fetched after it ran",
    )


def test_a_result_that_was_missing(toy):
    @looppm.function_analysis("budget")
    def budget(function, analyses):
        return 100 - (analyses.outer.get_cached_result(total) or 0)

    @looppm.module_pass("survey")
    def survey(program, analyses, *, is_right: bool):
        analyses.get_result(total, program)
        preserved = PreservedAnalyses.all()
        return preserved.abandon(budget) if is_right else preserved

    toy.contrast(
        "function(require<budget>),survey,function(read)",
        survey,
        budget,
        reader(budget),
        culprit="read read budget on main, which is stale: the result is 100, but should be 90. "
        "It was right until survey computed total",
        cause="a result that was missing",
        fix="Fetch those while it runs",
    )
