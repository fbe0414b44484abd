"""What inlining a call costs, and what it may cost. The units and the numbers are LLVM's.

The *cost* is the code that the caller would gain, at 5 for an instruction. It leaves out what is
going to disappear: the call itself, all that constant arguments fold or cut off, and the accesses
to a stack slot that is passed by address, since `sroa` can then keep that slot in registers.

The *threshold* is raised for what is likely to pay, and lowered for what seldom runs.
"""

from collections import Counter

from looppm.analyses import costs
from looppm.ir import Attributes, Constant, Function, Instruction, Value, opcodes
from looppm.transforms import Specialization, is_fixed_slot

_INSTRUCTION = 5
_CALL_PENALTY = 25
_DEVIRTUALIZATION_BONUS = 50
_LAST_CALL_BONUS = 15_000
_COLD_THRESHOLD = 45
_SIZE_THRESHOLDS = {1: 50, 2: 5}
_STRAIGHT_LINE_FACTOR = 1.5
_MOST_STACK_IN_RECURSION = 1024
_FREE = frozenset({"ret", "unreachable", "extractvalue", "landingpad", "resume"})


def threshold_for(
    call: Instruction, requests: Attributes, usual: int, hinted: int, *, is_last_call: bool
) -> float:
    """What `call` may cost. The last call of a private function only moves its code."""
    caller = call.block.function
    threshold = max(usual, hinted) if "inlinehint" in requests else usual
    threshold = min(threshold, _SIZE_THRESHOLDS.get(caller.dialect.size_level(caller), threshold))
    ending = (call.blocks[0] if call.blocks else call.block).terminator.opcode
    if ending == "unreachable":
        threshold = 0
    elif ending == "resume" or caller.dialect.is_cold(call):
        threshold = min(threshold, _COLD_THRESHOLD)
    scaled = max(threshold, 1) * caller.dialect.inlining.threshold_factor
    return scaled + _LAST_CALL_BONUS if is_last_call else scaled


def objection_to_cost(
    call: Instruction, callee: Function, threshold: float, *, is_in_recursion: bool
) -> str | None:
    """Say why `call` is not worth inlining, or return None. It reads no further than it must."""
    estimate, stack = _Estimate(call, callee), 0
    limit = threshold * _STRAIGHT_LINE_FACTOR
    for instruction in estimate.code:
        if instruction.opcode == "alloca":
            if not is_fixed_slot(instruction):
                return "the callee allocates on the stack as it runs"
            stack += callee.dialect.pointers.pointee(instruction).size or 0
        estimate.add(instruction)
        if estimate.has_branches:
            limit = threshold
        if estimate.cost >= limit:
            return f"it costs at least {estimate.cost}, and the threshold is {limit:.0f}"
    if is_in_recursion and stack > _MOST_STACK_IN_RECURSION:
        return f"each level of the recursion would take {stack} more bytes of stack"
    return None


class _Estimate:
    """The cost of the instructions that have been added so far."""

    def __init__(self, call: Instruction, callee: Function) -> None:
        self.code = Specialization(call, callee)
        self.cost = -_cost_of_calling(call)
        self.has_branches = False
        self._calls = callee.dialect.calls
        passed = zip(callee.arguments, call.operands[1:], strict=False)
        self._slots: dict[Value, Value] = {
            parameter: parameter for parameter, argument in passed if _is_in_a_slot(argument)
        }
        """For each address at a fixed place in a stack slot, where that slot entered the callee."""
        self._savings: Counter[Value] = Counter()
        self._escaped: set[Value] = set()

    def add(self, instruction: Instruction) -> None:
        """Count one more instruction."""
        is_decided = instruction.next is None and instruction.block in self.code.jumps
        if is_decided or instruction in self.code.constants:
            return
        if instruction.opcode == "alloca":
            self._slots[instruction] = instruction
        elif not self._slots or not self._goes_with_its_slot(instruction):
            self.cost += self._price(instruction)
            self.has_branches |= len(instruction.successors) > 1

    def _price(self, instruction: Instruction) -> int:
        if instruction.opcode in self._calls and not instruction.effects.touches_memory:
            return _INSTRUCTION * costs.code_size(instruction)
        if instruction.opcode in self._calls:
            becomes_direct = instruction.operands[0] in self.code.constants
            bonus = _DEVIRTUALIZATION_BONUS if becomes_direct else 0
            return _cost_of_calling(instruction) - bonus
        if instruction.opcode == "switch":
            return _INSTRUCTION * len(instruction.operands)
        return 0 if instruction.opcode in _FREE else _INSTRUCTION * costs.code_size(instruction)

    def _goes_with_its_slot(self, instruction: Instruction) -> bool:
        """Whether it is free as long as a slot can be split. If it prevents that, charge it all."""
        for index, operand in enumerate(instruction.operands):
            slot = self._slots.get(operand)
            if slot is None or slot in self._escaped:
                continue
            if _is_step(instruction):
                self._slots[instruction] = slot
                return True
            is_access = (instruction.opcode, index) in (("load", 0), ("store", 1))
            if is_access or instruction.opcode in opcodes.LIFETIME_MARKERS:
                self._savings[slot] += self._price(instruction)
                return True
            self._escaped.add(slot)
            self.cost += self._savings[slot]
        return False


def _cost_of_calling(call: Instruction) -> int:
    return _INSTRUCTION * len(call.operands) + _CALL_PENALTY


def _is_step(instruction: Instruction) -> bool:
    """Whether it is an address at a fixed distance from its first operand."""
    is_address = instruction.opcode in ("getelementptr", "bitcast")
    return is_address and all(isinstance(each, Constant) for each in instruction.operands[1:])


def _is_in_a_slot(address: Value) -> bool:
    seen = set()  # In unreachable code, an address may be computed from itself.
    while isinstance(address, Instruction) and _is_step(address) and address not in seen:
        seen.add(address)
        address = address.operands[0]
    return isinstance(address, Instruction) and address.opcode == "alloca"
