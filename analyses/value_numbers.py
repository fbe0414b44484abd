"""Value numbers: two values with the same number are certain to be computed alike.

Invariant: instructions share a number if they do the same pure operation on operands that share
numbers. Their promises, such as `nsw`, may differ, and neither need dominate the other. Any other
value has a number of its own, which includes a phi and whatever reads memory.

Algorithm: hash each instruction in reverse postorder, where its operands have their numbers
already. The table is filled on the first question, and again after the function has changed.
"""

from collections.abc import Hashable

from looppm.analyses.orders import depth_first_search
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.ir import VOID, Effects, Function, Instruction, Value, opcodes, predicates


def is_repeatable(instruction: Instruction, effects: Effects) -> bool:
    """Whether it only yields a value, the same on the same operands and memory, by `effects`."""
    if effects.writes or effects.is_ordered or effects.is_pinned or effects.is_convergent:
        return False
    return instruction.type != VOID


def computation_key(instruction: Instruction, operands: tuple[Hashable, ...]) -> Hashable:
    """A key that is equal for instructions that compute the same from `operands`."""
    opcode, predicate = instruction.opcode, instruction.predicate
    details = instruction.details
    details = details and instruction.block.function.dialect.essential_details(instruction)
    if details is None and (opcode in opcodes.COMMUTATIVE or opcode in opcodes.COMPARISONS):
        orders = {(predicate, operands), (predicates.swapped(predicate), operands[::-1])}
        return opcode, instruction.type, frozenset(orders)
    return opcode, instruction.type, instruction.element_type, predicate, operands, details


class ValueNumbers:
    """The numbers of one function's values. They can be compared until it is next edited."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._version: int | None = None
        self._numbers: dict[Hashable, int] = {}

    def number_of(self, value: Value) -> int:
        """The number of an instruction, an argument or a constant."""
        if not isinstance(value, Value):
            raise TypeError(f"{value!r} is not a value; give an instruction, argument or constant")
        if self._version != self._function.version:
            self._version, self._numbers = self._function.version, {}
            self._number_instructions()
        return self._number(value)

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)

    def _number_instructions(self) -> None:
        if (entry := self._function.entry) is None:
            return
        for block in reversed(depth_first_search(entry, lambda each: each.successors).postorder):
            for instruction in block:
                effects = instruction.effects
                if is_repeatable(instruction, effects) and not (
                    effects.reads or instruction.is_phi
                ):
                    operands = tuple(map(self._number, instruction.operands))
                    self._numbers[instruction] = self._number(
                        computation_key(instruction, operands)
                    )


class ValueNumberAnalysis(Analysis[ValueNumbers]):
    """Which values are computed alike."""

    name = "value-numbers"
    is_checked = False  # It notices edits by itself.

    def run(self, function: Function, analyses: AnalysisManager) -> ValueNumbers:
        return ValueNumbers(function)
