"""`-passes=default`: a good order of the built-in passes, with the reason for each position.

A pass that needs what the host lacks is left out, so this runs on any IR. Where that leaves
only licm in a walk over the loops, it runs without the canonical form, which nothing would undo.

`loop-unroll` and `loop-reduce` are not part of it. They disguise subscripts, after which a nest can
no longer be restructured or parallelized, so they belong at the end of `default<O2>`.
"""

from looppm.core.passes import Pass
from looppm.loops.manager import FunctionToLoopPassAdaptor
from looppm.pipeline.stages import Group, Stage, Step

DEFAULT: tuple[Stage, ...] = (
    Step("mem2reg", "Every later pass reasons about SSA values, not about stack slots."),
    Step("instsimplify", "Constants that were hidden in variables now decide branches."),
    Step("simplifycfg", "Folding those branches leaves loops with simple exit tests."),
    Step("early-cse", "One value per address lets licm see that two accesses are the same."),
    Step("dce", "Dead code is not worth hoisting, least of all into a block made for it."),
    Group(
        "loop",
        "What leaves an inner loop lands in the outer one just before that is visited.",
        (
            Step("licm<no-allowspeculation>", "A smaller header is cheaper for rotation to copy."),
            Step("loop-rotate", "A rotated body is certain to run, which licm needs to know."),
            Step("licm", "Loads and divisions can leave now, and so can branch conditions."),
            Step("simple-loop-unswitch<nontrivial>", "It finds only conditions that have left."),
        ),
    ),
    Step("instsimplify", "Unswitching made conditions constant."),
    Step("simplifycfg", "Rotation and unswitching leave empty blocks behind."),
    Step("early-cse", "Code hoisted from neighboring loops is often the same."),
    Group(
        "loop",
        "An outer loop can be deleted or unrolled only once its inner loops are.",
        (
            Step("loop-idiom", "It needs the stores that indvars and unrolling would disguise."),
            Step("indvars", "Computing results outside the loop can leave it without a purpose."),
            Step("loop-deletion", "A loop that is deleted first is not unrolled in vain."),
            Step("loop-unroll-full", "It is last, because it ends the loop's pipeline."),
        ),
    ),
    Step("instsimplify", "Each unrolled copy has constants for the induction variable."),
    Step("simplifycfg", "Straight lines become single blocks, where early-cse sees furthest."),
    Step("early-cse", "Neighboring iterations compute and load the same things."),
    Step("adce", "Dead code would count toward the size limits of the passes that follow."),
    Group(
        "loop",
        "The loops that remain have new bodies.",
        (
            Step("licm", "Code from an unrolled inner loop may be invariant in the outer one."),
            Step("simple-loop-unswitch<nontrivial>", "So may the conditions of its branches."),
        ),
    ),
    Step("instsimplify", "It folds those conditions, and the phis that only closed the loops."),
    Step("early-cse", "What licm has just hoisted may have been computed there already."),
    Step("adce", "Unlike dce it removes cycles, such as unused induction variables."),
    Step("simplifycfg", "The canonical form's empty blocks are of no more use."),
    Step("dce", "It takes what is left, and is the only cleanup that runs on your own IR."),
)


def without_canonical_form(stage: Pass) -> Pass:
    """What to run for a `stage` of this pipeline, once the passes that a host lacks are out."""
    # The built-in passes are most of the package, so `from looppm import run` leaves them out.
    from looppm.passes import licm
    from looppm.passes.loop.licm.in_place import licm_in_place

    passes = [each for each in stage.walk() if not each.is_container]
    is_all_licm = all(getattr(each, "definition", None) is licm.definition for each in passes)
    is_walk = isinstance(stage, FunctionToLoopPassAdaptor)
    return licm_in_place if is_walk and passes and is_all_licm else stage
