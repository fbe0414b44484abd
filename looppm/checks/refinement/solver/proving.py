"""What to ask the solver about one function, and what its answers show.

1. Is there an input on which the first version returns, and the second is undefined or returns
   something else? Or one on which the second goes on for longer? A solution is only a suspect: it
   counts if the interpreter finds the difference too.
2. If there is none: can any run meet a gap? If not, the formulas have covered every run, and that
   is a proof.

Loops are followed for a few iterations first, since most faults show early and are found quickly.
"""

from copy import deepcopy
from dataclasses import replace

from looppm import ir
from looppm.checks.refinement.inputs import Input, Versions
from looppm.checks.refinement.search import judgment_of
from looppm.checks.refinement.solver.annotations import unmodeled
from looppm.checks.refinement.solver.execution import BOUND, Execution
from looppm.checks.refinement.solver.terms import OutOfEffortError, Solver, Term
from looppm.checks.refinement.solver.unknowns import Unknowns
from looppm.checks.refinement.solver.values import read
from looppm.checks.refinement.trials import ALWAYS_UNDEFINED, try_input
from looppm.checks.refinement.verdicts import Judgment, Verdict
from looppm.interpreter import Stop
from looppm.llvm.dialect import LLVMDialect

_BOUNDS = (2, 9)
_SLACK = 2
"""The second version gets more iterations, since rotation and peeling move some in or out."""
_SIZE_LIMIT, _STEP_LIMIT = 20_000, 10_000
_FITTED = "it is internal, and differs on an input that its callers may never give it"
_OUT_OF_EFFORT = "the solver ran out of effort"
_UNCONFIRMED = "the solver suspects an input that the interpreter does not confirm"


def improved(
    sampled: Judgment, before: ir.Function, after: ir.Function, versions: Versions, effort: float
) -> Judgment:
    """A better verdict than `sampled`, or else that one, with the reason why there is no proof."""
    is_compared = sampled.verdict is Verdict.NO_DIFFERENCE_FOUND
    if not is_compared and sampled.reason != ALWAYS_UNDEFINED:
        return sampled
    solved = _solve(sampled, before, after, versions, effort)
    is_called = any(before.name in e.references for e in versions.before.program.routines.values())
    if solved.counterexample and before.linkage.is_local and is_called:
        return replace(sampled, reason=sampled.reason or _FITTED)
    # Of a function that is always undefined, anything could be proved.
    return solved if is_compared or solved.counterexample else sampled


def _solve(
    sampled: Judgment, before: ir.Function, after: ir.Function, versions: Versions, effort: float
) -> Judgment:
    if not (_is_usual(before) and _is_usual(after)):
        return replace(sampled, reason="the solver takes only LLVM IR for a usual target")
    solver, reason = Solver(_SIZE_LIMIT * effort, _STEP_LIMIT * effort), ""
    try:
        for bound in (_BOUNDS[0], round(_BOUNDS[1] * max(effort, 1))):
            question = _Question(before, after, versions, solver, bound)
            suspect = solver.solve(question.possible, question.goes_wrong)
            if found := question.counterexample(is_suspected=suspect is not None):
                return replace(found, runs=sampled.runs + 1)
            reason = _UNCONFIRMED if suspect else question.gap()
            is_bounded = BOUND in question.first.gaps or BOUND in question.second.gaps
            if reason not in (BOUND, _UNCONFIRMED) or not is_bounded:
                break
    except OutOfEffortError:
        reason = reason or _OUT_OF_EFFORT
    except Stop as refusal:
        reason = refusal.reason
    reason = reason or next((f"no model of {each}" for each in unmodeled(before, after)), "")
    if reason:
        return replace(sampled, reason=reason)
    return replace(sampled, verdict=Verdict.PROVED, unreached=())


def _is_usual(function: ir.Function) -> bool:
    layout, pointer = function.dialect.layout, ir.PointerType()
    is_flat = layout.width_of(pointer) == layout.index_width(pointer) == 64
    return isinstance(function.dialect, LLVMDialect) and is_flat and not layout.is_big_endian


class _Question:
    """Both versions on one symbolic input, up to a bound."""

    def __init__(
        self,
        before: ir.Function,
        after: ir.Function,
        versions: Versions,
        solver: Solver,
        bound: int,
    ) -> None:
        self.solver, self._versions = solver, versions
        self._unknowns = unknowns = Unknowns(versions, solver)
        self.first = first = Execution(before, unknowns, bound)
        self.second = second = Execution(after, unknowns, bound + _SLACK)
        self.possible = unknowns.possible
        old, new = (read(each.memory, unknowns.some_address, 1) for each in (first, second))
        is_same = old.is_refined_by(new)
        if first.result and second.result:
            is_same &= first.result.is_refined_by(second.result)
        self._is_binding = first.returns & ~first.is_undefined
        self.goes_wrong = self._is_binding & (second.is_undefined | (second.returns & ~is_same))

    def counterexample(self, *, is_suspected: bool) -> Judgment | None:
        """The verdict on an input that the solver proposes and the interpreter confirms."""
        is_roomy = self._unknowns.is_roomy
        faults = [self.goes_wrong & is_roomy, self.goes_wrong & ~is_roomy] if is_suspected else []
        faults.append(is_roomy & self._is_binding & self.second.gaps.get(BOUND, self.solver.false))
        for fault in faults:
            if model := self.solver.solve(self.possible, self._unknowns.replayable, fault):
                input = self._unknowns.input_of(model)
                if self._replayed(input):
                    return self._replayed(self._simplified(input))
        return None

    def gap(self) -> str:
        """Why some run is not followed to its end; nothing if all are."""
        gaps: list[tuple[str, Term]] = [("no model of undef", self.first.meets_undef)]
        for each in (self.first, self.second):
            gaps += [(why, when & ~self.first.is_undefined) for why, when in each.gaps.items()]
        gaps.sort(key=lambda gap: gap[0] != BOUND)
        return next((why for why, when in gaps if self.solver.solve(self.possible, when)), "")

    def _replayed(self, input: Input) -> Judgment | None:
        trial = try_input(self._versions, deepcopy(input))
        name = self._versions.before.routine.name
        return judgment_of(name, trial) if trial.counterexample else None

    def _simplified(self, input: Input) -> Input:
        """`input` with small numbers for the arguments that do not matter. A solver picks any."""
        for index, value in self._unknowns.arguments.items():
            for number in () if value.extent else (0, 1):
                simpler = deepcopy(input)
                simpler.arguments[index] = number
                if self._replayed(simpler):
                    input = simpler
                    break
        return input
