"""`-passes=default`: a good order of the built-in passes, with the reason for each position.

A pass that needs what the host lacks is left out, so this runs on any IR. Where that leaves
only licm in a walk over the loops, it runs without the canonical form, which nothing would undo.

`loop-unroll` and `loop-reduce` are not part of it. They disguise subscripts, after which a nest can
no longer be restructured or parallelized, so they belong at the very end of a whole pipeline.
"""

from itertools import groupby
from typing import NamedTuple

from looppm.core.errors import PipelineError
from looppm.core.level import Level
from looppm.core.passes import DefinedPass, Pass
from looppm.loops.manager import FunctionToLoopPassAdaptor
from looppm.pipeline.registry import Registry
from looppm.pipeline.syntax import parse_items


class Step(NamedTuple):
    """A pass, as `-passes=` text, and why it stands where it does."""

    text: str
    reason: str


class Walk(NamedTuple):
    """Loop passes that share one walk over the loops, and why they do."""

    steps: tuple[Step, ...]
    reason: str


DEFAULT: tuple[Step | Walk, ...] = (
    Step("mem2reg", "Every later pass reasons about SSA values, not about stack slots."),
    Step("instsimplify", "Constants that were hidden in variables now decide branches."),
    Step("simplifycfg", "Folding those branches leaves loops with simple exit tests."),
    Step("early-cse", "One value per address lets licm see that two accesses are the same."),
    Step("dce", "Dead code is not worth hoisting, least of all into a block made for it."),
    Walk(
        (
            Step("licm<no-allowspeculation>", "A smaller header is cheaper for rotation to copy."),
            Step("loop-rotate", "A rotated body is certain to run, which licm needs to know."),
            Step("licm", "Loads and divisions can leave now, and so can branch conditions."),
            Step("simple-loop-unswitch<nontrivial>", "It finds only conditions that have left."),
        ),
        "What leaves an inner loop lands in the outer one just before that is visited.",
    ),
    Step("instsimplify", "Unswitching made conditions constant."),
    Step("simplifycfg", "Rotation and unswitching leave empty blocks behind."),
    Step("early-cse", "Code hoisted from neighboring loops is often the same."),
    Walk(
        (
            Step("loop-idiom", "It needs the stores that indvars and unrolling would disguise."),
            Step("indvars", "Computing results outside the loop can leave it without a purpose."),
            Step("loop-deletion", "A loop that is deleted first is not unrolled in vain."),
            Step("loop-unroll-full", "It is last, because it ends the loop's pipeline."),
        ),
        "An outer loop can be deleted or unrolled only once its inner loops are.",
    ),
    Step("instsimplify", "Each unrolled copy has constants for the induction variable."),
    Step("simplifycfg", "Straight lines become single blocks, where early-cse sees furthest."),
    Step("early-cse", "Neighboring iterations compute and load the same things."),
    Step("adce", "Dead code would count toward the size limits of the passes that follow."),
    Walk(
        (
            Step("licm", "Code from an unrolled inner loop may be invariant in the outer one."),
            Step("simple-loop-unswitch<nontrivial>", "So may the conditions of its branches."),
        ),
        "The loops that remain have new bodies.",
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


def default_text(registry: Registry | None = None) -> str:
    """The pipeline as function-level text, fitted to passes that hide the built-in ones."""
    registry = registry or Registry()
    parts = []
    for stage in DEFAULT:
        steps = [stage] if isinstance(stage, Step) else stage.steps
        fitted = [_fitted(step, registry) for step in steps]
        for is_loop, neighbors in groupby(fitted, key=lambda each: each[1] is Level.LOOP):
            text = ",".join(text for text, _ in neighbors)
            parts.append(f"loop({text})" if is_loop else text)
    return ",".join(parts)


def _fitted(step: Step, registry: Registry) -> tuple[str, Level]:
    """`step` with only the options that the pass of that name has, and the level of that pass."""
    (item,) = parse_items(step.text)
    candidates = registry.passes[item.name]
    level = next((each for each in candidates if each.is_within(Level.FUNCTION)), None)
    if level is None:
        raise PipelineError(
            f"default runs {item.name} on each function, but your pass of that name is a "
            f"{next(iter(candidates))} pass; rename it"
        )
    pass_ = candidates[level]
    known = [option.name for option in pass_.options] if isinstance(pass_, DefinedPass) else []
    is_known = (item.options or "").removeprefix("no-") in known
    return (step.text if is_known else item.name), level


def default_help() -> str:
    """The pipeline with its reasons."""
    lines = ["Run a good order of the built-in passes, without those that the host cannot run.", ""]
    for stage in DEFAULT:
        if isinstance(stage, Step):
            lines.append(f"{stage.text}: {stage.reason}")
        else:
            lines.append(f"loop(...): {stage.reason}")
            lines += [f"    {step.text}: {step.reason}" for step in stage.steps]
    return "\n".join(lines)
