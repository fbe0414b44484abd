"""Which phis a loop should have: the families of its induction variables, and what they cost.

Many induction variables only help to compute others; those that the rest of the program reads are
*uses*. Uses that have the same step and lie a constant apart form a *family*, which one phi can
serve.

A *plan* gives phis to some families. Its cost is that of the induction variables that are then
still needed, and of the new ones, in all iterations, plus the work of setting the new ones up.
Families share computations, so giving one a phi may pay only if the others get theirs. The search
therefore starts with all of them, and takes back each phi that does not earn its keep.
"""

from collections import Counter
from typing import NamedTuple

from looppm.analyses import ExitTest, InductionVariable, Loop, costs, loop_facts
from looppm.analyses.finishing import obstacle_to_finishing
from looppm.analyses.scalar_evolution import Expression, Iteration
from looppm.ir import Instruction, Value, opcodes
from looppm.loops import Expander
from looppm.loops.standard import StandardAnalyses

_USUAL_TRIP_COUNT = 10
_MOST_FAMILIES = 12
"""Each takes a register."""


class Family(NamedTuple):
    """The uses that a phi with this `start` and `step` can serve, and their distances from it."""

    start: Expression
    step: Expression
    offsets: dict[Instruction, int]

    @property
    def leader(self) -> Instruction:
        """A use that equals the phi."""
        return next(use for use, offset in self.offsets.items() if offset == 0)


class Plan(NamedTuple):
    """The families that get a phi, and the one whose phi takes over the exit test."""

    families: list[Family]
    tested: Family | None = None


class Planner:
    """The induction variables of a loop that has a preheader and one latch."""

    def __init__(self, loop: Loop, standard: StandardAnalyses) -> None:
        self._loop = loop
        self._aliasing = standard.aliasing
        self._evolution = standard.scalar_evolution
        self._induction = standard.induction
        self._count = self._evolution.backedge_count(loop)
        self.expander = Expander(self._evolution, loop.preheader.terminator, self._count.tested)
        """For the preheader. It has approved all that any plan needs."""
        self._always_run = {
            block for block in loop.own_blocks if standard.domtree.dominates(block, loop.latch)
        }
        self._variables = self._find_variables()
        self.exit_test = self._find_exit_test()
        self._uses = [each for each in self._variables if self._is_use(each)]
        self.families = self._find_families()[:_MOST_FAMILIES]

    # What the loop has

    def _find_variables(self) -> dict[Instruction, InductionVariable]:
        code = (each for block in self._loop.own_blocks for each in block)
        candidates = (each for each in code if each.is_phi or each.opcode in opcodes.COMPUTATIONS)
        variables = (self._induction.variable(each, self._loop) for each in candidates)
        return {each.value: each for each in variables if each and each.step.constant != 0}

    def _find_exit_test(self) -> ExitTest | None:
        """The last test whose count is known, and whose comparison does nothing else."""
        for test in reversed(self._induction.exit_tests(self._loop)):
            is_own = test.comparison.block is test.branch.block and test.comparison.has_one_use
            if is_own and test.backedge_count and not self.expander.obstacle(test.backedge_count):
                return test
        return None

    def _is_use(self, variable: Instruction) -> bool:
        test = self.exit_test and self.exit_test.comparison
        return any(user not in self._variables and user is not test for user in variable.users)

    def _find_families(self) -> list[Family]:
        groups: dict[tuple[Expression, Expression], dict[Instruction, int]] = {}
        for use in self._uses:
            start, step = self._variables[use].start, self._variables[use].step
            constant = start.constant_term
            groups.setdefault((start - constant, step), {})[use] = constant
        families = []
        for (shared, step), constants in groups.items():
            # The phi follows the most common constant, since those uses then cost nothing.
            votes = Counter(n for use, n in constants.items() if use.block in self._always_run)
            if not votes:
                continue
            ((own, _),) = votes.most_common(1)
            if not any(map(self.expander.obstacle, (shared + own, step))):
                offsets = {use: n - own for use, n in constants.items()}
                families.append(Family(shared + own, step, offsets))
        return families

    def _can_count_trips(self, family: Family) -> bool:
        """Whether the phi of `family` has its final value in no earlier iteration."""
        step, test = family.step.constant, self.exit_test
        if step is None or test is None:
            return False
        if not costs.is_native(self._loop.function.dialect, "icmp.equality", family.leader.type):
            return False
        period = (1 << (family.step.width or 0)) // (step & -step)
        maximum = self._count.exits[test.branch.block].maximum
        if maximum is not None and maximum < period:
            return True
        # An address that is used in every iteration stays in one object, and so cannot come full
        # circle. But that limits the count only if nothing else can end the loop.
        return (
            any(self._is_always_accessed(use) for use in family.offsets)
            and len(self._count.exits) == 1
            and obstacle_to_finishing(self._loop, self._evolution) is None
        )

    def _is_always_accessed(self, address: Instruction) -> bool:
        users = (user for user in address.users if user.block in self._always_run)
        locations = filter(None, map(self._aliasing.location_of, users))
        return any(location.pointer is address and location.size for location in locations)

    # What it should have

    def best_plan(self) -> Plan | None:
        """The cheapest plan found, or None if the loop is no dearer as it is."""
        candidates = [family for family in self.families if self._can_count_trips(family)]

        def plan_for(families: list[Family]) -> tuple[int, Plan]:
            tested = next((each for each in candidates if each in families), None)
            plans = [Plan(families), *([Plan(families, tested)] if tested else [])]
            return min(((self._cost(plan), plan) for plan in plans), key=lambda pair: pair[0])

        least, best = plan_for(self.families)
        for family in self.families:
            cost, plan = plan_for([each for each in best.families if each is not family])
            if cost <= least:
                least, best = cost, plan
        return best if least < self._cost(Plan([])) else None

    def _cost(self, plan: Plan) -> int:
        """What may be skipped in an iteration counts for nothing: no plan makes it dearer."""
        served = {use: n for family in plan.families for use, n in family.offsets.items()}
        kept = [each for each in self._needed(plan, served) if each.block in self._always_run]
        offsets = [
            use for use, offset in served.items() if offset and use.block in self._always_run
        ]
        iteration = sum(map(costs.running_time, kept)) + len(offsets) + len(plan.families)
        return self._trip_count * iteration + self._setup_cost(plan)

    def _needed(self, plan: Plan, served: dict[Instruction, int]) -> set[Instruction]:
        """The induction variables that stay alive under `plan`."""
        pending: list[Value] = list(self._uses)
        if self.exit_test and plan.tested is None:
            pending += self.exit_test.comparison.operands
        needed: set[Instruction] = set()
        for value in pending:
            if not isinstance(value, Instruction) or value in served or value in needed:
                continue
            if value in self._variables:
                needed.add(value)
                pending += value.operands
        return needed

    def _setup_cost(self, plan: Plan) -> int:
        parts = [part for each in plan.families for part in (each.start, each.step)]
        if plan.tested and self.exit_test and (count := self.exit_test.backedge_count):
            step = plan.tested.step
            parts.append(step * (count + 1).truncated(step.width or 0))
        # A part that depends on an outer loop gives that loop one more phi.
        outer = sum(isinstance(atom, Iteration) for part in parts for atom in part.atoms)
        test = 1 if plan.tested else 0
        return sum(max(0, self.expander.cost(part)) for part in parts) + outer + test

    @property
    def _trip_count(self) -> int:
        if self._count.constant is not None:
            return self._count.constant + 1
        estimate: int = loop_facts.hints_of(self._loop).get(
            "estimated_trip_count", _USUAL_TRIP_COUNT
        )
        maximum = self._count.maximum
        return estimate if maximum is None else min(maximum + 1, estimate)
