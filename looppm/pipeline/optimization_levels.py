"""`default<O0>` to `default<O3>`: pipelines for whole programs, with the reason for each position.

They have the shape of LLVM's. First each function is brought into SSA form. Then one walk up the
call graph inlines into each function and simplifies it, loops included, before its callers look at
it. Only when all inlining is done come the passes that make code larger or harder to understand.
"""

import re
from collections.abc import Iterable

from looppm.pipeline.stages import Group, Point, Stage, Step

LEVELS = ("O0", "O1", "O2", "O3")
SUMMARIES = (
    "Inline only what must be inlined.",
    "Inline and simplify, without the passes that take longest or that copy loops.",
    "Make the fastest code that looppm can, at a moderate size.",
    "As default<O2>, but inline and unroll more.",
)


def level_named_in(pipelines: Iterable[str]) -> int:
    """The highest N of a `default<ON>` in these texts, or 0."""
    levels = re.findall(r"\bdefault\s*<\s*O([123])\s*>", " ".join(pipelines))
    return max(map(int, levels), default=0)


def stages_at(level: int) -> list[Stage]:
    """The module pipeline `default<O{level}>`."""
    if level == 0:
        return [
            Point("pipeline-start"),
            Step("always-inline", "A program may rely on it."),
            Point("optimizer-last"),
        ]
    return [
        Point("pipeline-start"),
        Step("inferattrs", "What the C library does is known, though its code is not here."),
        Group(
            "function", "The inliner should not count what the front end left.", _early_cleanup()
        ),
        Point("pipeline-early-simplification"),
        Group(
            "cgscc",
            "Callees come first, so that each is as small as it gets when its callers price it.",
            [Group("devirt<4>", "Simplifying may reveal whom a call calls.", _walk(level))],
        ),
        Step("globaldce", "What every caller has inlined is not worth optimizing further."),
        Point("optimizer-early"),
        Group("function", "Done earlier, this would have hindered inlining.", _finish(level)),
        Point("optimizer-last"),
    ]


def _early_cleanup() -> list[Stage]:
    return [
        Step("lower-expect", "simplifycfg needs the weights, and the call would be in its way."),
        Step("sroa", "Every later pass reasons about SSA values, not about stack slots."),
        Step("early-cse", "A front end computes each address anew for each access."),
        Step("simplifycfg", "Constants that were hidden in variables now decide branches."),
    ]


def _walk(level: int) -> list[Stage]:
    inline = "inline<threshold=250>" if level == 3 else "inline"
    return [
        Step(inline, "Loops hide behind accessors and iterators."),
        Point("cgscc-optimizer-late"),
        Group("function", "Caller and callees can now be simplified together.", _simplify(level)),
        Step(
            "function-attrs", "Callers can move code past the calls that stay, if they know more."
        ),
    ]


def _simplify(level: int) -> list[Stage]:
    unswitch = "simple-loop-unswitch<nontrivial>" if level >= 2 else "simple-loop-unswitch"
    unroll = "loop-unroll-full<threshold=300>" if level == 3 else "loop-unroll-full"
    return [
        Step("sroa", "An object whose methods were inlined no longer needs an address."),
        Step("early-cse", "One value per address lets licm see that two accesses are the same."),
        Step("simplifycfg", "Arguments that were constant now decide branches."),
        Step("instcombine", "The loop passes know one form of each test and subscript."),
        Point("peephole"),
        Group(
            "loop",
            "What leaves an inner loop lands in the outer one just before that is visited.",
            [
                Step("licm<no-allowspeculation>", "A smaller header is cheaper to copy."),
                Step("loop-rotate", "A rotated body is certain to run, which licm needs to know."),
                Step("licm", "Loads and divisions can leave now, and so can branch conditions."),
                Step(unswitch, "It finds only conditions that have left."),
            ],
        ),
        Step("simplifycfg", "Rotation and unswitching leave empty blocks behind."),
        Step("instcombine", "The guards that rotation made can often be decided."),
        Point("peephole"),
        Group(
            "loop",
            "An outer loop can be deleted or unrolled only once its inner loops are.",
            [
                Step(
                    "loop-idiom", "It needs the stores that indvars and unrolling would disguise."
                ),
                Step("indvars", "Computing results outside the loop can leave it without purpose."),
                Point("late-loop-optimizations"),
                Step("loop-deletion", "A loop that is deleted first is not unrolled in vain."),
                Step(unroll, "It comes last, because it ends the loop's pipeline."),
                Point("loop-optimizer-end"),
            ],
        ),
        Step("sroa", "After unrolling, the subscripts of a small array are constants."),
        *(_remove_redundancy() if level >= 2 else []),
        Point("scalar-optimizer-late"),
        Step("adce", "Dead cycles would count toward the cost of inlining this function."),
        Step("simplifycfg", "So would the canonical form's empty blocks."),
        Step("instcombine", "Callers get the simplest form."),
        Point("peephole"),
    ]


def _remove_redundancy() -> list[Stage]:
    return [
        Step(
            "gvn", "Loads meet the stores that inlined constructors made, across joins and loops."
        ),
        Step("sccp", "What was loaded may be constant, also round a loop."),
        Step("instcombine", "Those constants fold into their users."),
        Point("peephole"),
        Step("dse", "Stores whose loads were forwarded may have no reader left."),
        Group(
            "loop",
            "With fewer loads and stores, fewer things may alias.",
            [Step("licm", "More can leave the loops, or stay in a register.")],
        ),
    ]


def _finish(level: int) -> list[Stage]:
    return [
        Step("lower-constant-intrinsics", "No more inlining can make their arguments constant."),
        Point("vectorizer-start"),
        Point("vectorizer-end"),
        *(_trade_size_for_speed(level) if level >= 2 else []),
        Step("instsimplify", "It folds the phis that only closed the loops."),
        Step("simplifycfg", "The canonical form's empty blocks are of no more use."),
    ]


def _trade_size_for_speed(level: int) -> list[Stage]:
    # LLVM takes 28 from the loop buffer of a generic x86 processor.
    limits = "O3;partial-threshold=60" if level == 3 else "partial-threshold=28"
    unroll = f"loop-unroll<{limits};sparing>"
    return [
        Step(unroll, "It disguises subscripts, so all that reads them is done."),
        Step("instcombine", "The increments of the copies become constant offsets."),
        Step("simplifycfg", "Straight lines become single blocks, where early-cse sees furthest."),
        Step("early-cse", "Neighboring iterations compute and load the same things."),
        Group(
            "loop",
            "The loops that remain have new bodies.",
            [
                Step("licm", "The setup of an unrolled loop may be invariant in the outer one."),
                Step("loop-reduce", "After unrolling, one phi serves all copies of an address."),
            ],
        ),
        Step("early-cse", "What was hoisted may have been computed there already."),
        Step("adce", "Unlike dce it removes cycles, such as unused induction variables."),
    ]
