"""Symbolic execution: all the runs of a function at once, up to a bound.

A *state* has the condition under which control is there, the values and the memory. A sweep takes
the blocks in reverse postorder and merges the states that have arrived at each; what goes along a
back edge waits for the next sweep. Only sweeps in which the input decides whether a loop ends count
toward the bound, so a loop of constant length is followed to its end.

Invariant: on each input, the run either `returns` or meets one of the `gaps`, or else it
`is_undefined`. A gap is the bound, or an instruction without a model.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from looppm import ir
from looppm.analyses import DominatorTree, LoopForest, reverse_postorder
from looppm.checks.refinement.solver import operations, values
from looppm.checks.refinement.solver.annotations import operand_attributes
from looppm.checks.refinement.solver.terms import Term
from looppm.checks.refinement.solver.unknowns import Load, Unknowns, is_modeled
from looppm.checks.refinement.solver.values import Scalar
from looppm.hosts import SsaHost
from looppm.interpreter import Stop
from looppm.interpreter.promises import NO_PROMISE, Promise, as_attributes, promised_by
from looppm.interpreter.values import unsupported
from looppm.ir import opcodes
from looppm.llvm import intrinsics
from looppm.llvm.details import PLAIN_CALL

BOUND = "a loop may run longer than the solver follows it"
_MOST_SWEEPS = 130
_RESULT, _WRITTEN = "result", "written"


class State(NamedTuple):
    """Where control is under `condition`. A stack slot stands for the value that it holds."""

    condition: Term
    values: dict[Hashable, Scalar]
    memory: Term


class Execution:
    """What `function` does on `unknowns`."""

    def __init__(self, function: ir.Function, unknowns: Unknowns, bound: int) -> None:
        self._function, self._unknowns, self._solver = function, unknowns, unknowns.solver
        self.is_undefined = self.meets_undef = self._solver.false
        """Whether the run has undefined behavior; whether poison has had to stand in for undef."""
        self.gaps: dict[str, Term] = defaultdict(lambda: self._solver.false)
        """For each reason why a run may not be followed to its end, when that happens."""
        self._state = State(self._solver.true, {}, unknowns.memory)
        self._arrivals: dict[ir.Block | None, list[State]] = defaultdict(list)
        """The states that wait at each block and, under None, those that have returned."""
        self._freezes: Counter[object] = Counter()
        for index, value in unknowns.arguments.items():
            argument = function.arguments[index]
            self._state.values[argument] = self._promised(value, promised_by(argument.attributes))
        self._arrivals[function.entry].append(self._state)
        self._sweep(bound)
        never = State(self._solver.false, {}, unknowns.memory)
        self.returns, results, self.memory = self._merged(self._arrivals[None] or [never])
        self.result = results.get(_RESULT)

    # Control flow

    def _sweep(self, bound: int) -> None:
        forest = LoopForest(DominatorTree(SsaHost(), self._function))
        order = reverse_postorder(SsaHost(), self._function)
        for _ in range(_MOST_SWEEPS):
            is_counted = False
            for block in filter(self._arrivals.get, order):
                targets, loop = self._run(block), forest.loop_of(block)
                if loop is not None and len(targets) > 1:
                    is_counted |= any(each not in loop.blocks for each in targets)
            bound -= is_counted
            if bound < 0 or not any(map(self._arrivals.get, order)):
                break
        for block in order:
            for state in self._arrivals[block]:
                self.gaps[BOUND] |= state.condition

    def _merged(self, states: list[State]) -> State:
        """At most one of `states` holds. A value that some lack is of no further use."""
        condition, known, memory = states[0]
        for other in states[1:]:
            here = other.condition
            common = (key for key in known if key in other.values)
            known = {key: values.select(here, other.values[key], known[key]) for key in common}
            condition, memory = condition | here, here.choose(other.memory, memory)
        return State(condition, dict(known), memory)

    def _run(self, block: ir.Block) -> list[ir.Block]:
        """Execute `block`, and return where control may go next."""
        self._state = self._merged(self._arrivals.pop(block))
        self._solver.spend(len(self._state.values) // 16 + 1)
        try:
            for instruction in block:
                if not instruction.is_phi and instruction is not block.terminator:
                    self._execute(instruction)
            edges = {to: self._state.condition & e for to, e in self._leave(block.terminator)}
            states = {to: self._along(block, to, e) for to, e in edges.items() if not e.is_false}
        except Stop as refusal:
            self.gaps[refusal.reason] |= self._state.condition
            return []
        for target, state in states.items():
            self._arrivals[target].append(state)
        return list(states)

    def _leave(self, terminator: ir.Instruction) -> list[tuple[ir.Block, Term]]:
        """Each successor once, with the condition for going there."""
        if terminator.opcode not in opcodes.TERMINATORS:
            raise unsupported(terminator.opcode)
        operands = list(map(self._value, terminator.operands))
        if terminator.opcode == "ret":
            promise = promised_by(self._function.result_attributes)
            results: dict[Hashable, Scalar]
            results = {_RESULT: self._promised(operands[0], promise)} if operands else {}
            self._arrivals[None].append(self._state._replace(values=results))
        elif terminator.opcode == "unreachable":
            self._require(self._solver.false)
        if not operands or not terminator.blocks:
            return [(each, self._solver.true) for each in terminator.blocks]
        selector, *cases = operands
        self._require(~selector.poison)
        # A branch is a switch with a case for zero.
        tests = [selector.bits.equals(each.bits) for each in cases]
        tests += [selector.bits.equals(0)] if terminator.opcode == "br" else []
        edges, is_listed = dict.fromkeys(terminator.blocks, self._solver.false), self._solver.false
        for target, test in zip(terminator.blocks[1:], tests, strict=True):
            edges[target] |= test
            is_listed |= test
        edges[terminator.blocks[0]] |= ~is_listed
        return list(edges.items())

    def _along(self, source: ir.Block, target: ir.Block, condition: Term) -> State:
        known = dict(self._state.values)
        for phi in target.phis:
            known[phi] = self._value(phi.value_from(source))
        return State(condition, known, self._state.memory)

    def _require(self, condition: Term) -> None:
        self.is_undefined |= self._state.condition & ~condition

    # Values

    def _value(self, value: ir.Value) -> Scalar:
        if value in self._state.values:
            return self._state.values[value]
        zero = self._unknowns.zero(value.type)
        match value:
            case ir.IntegerConstant() | ir.NullConstant():
                number = value.value if isinstance(value, ir.IntegerConstant) else 0
                return zero._replace(bits=zero.bits + number)
            case ir.Poison() | ir.Undef():
                if not isinstance(value, ir.Poison):
                    self.meets_undef |= self._state.condition
                return zero.or_poison(self._solver.true)
            case ir.GlobalVariable():
                return self._unknowns.address_of(value)
        raise unsupported("constant expressions and the addresses of functions")

    def _promised(self, value: Scalar, promise: Promise) -> Scalar:
        if promise is NO_PROMISE:
            return value
        value = value.or_poison(~value.keeps(promise))
        if promise.is_noundef:
            self._require(~value.poison)
        if promise.dereferenceable:
            is_absent = value.poison | value.bits.equals(0)
            self._require(is_absent | value.reaches(promise.dereferenceable))
        return value

    def _execute(self, instruction: ir.Instruction) -> None:
        opcode = instruction.opcode
        if unknown := instruction.flags - opcodes.POISON_FLAGS:
            raise unsupported(f"{opcode} {min(unknown)}")
        if opcode in ("alloca", "load", "store"):
            result = self._access(instruction)
        else:
            result = self._compute(instruction)
        if result is not None:
            attributes = {**instruction.result_attributes, **as_attributes(instruction.attachments)}
            self._state.values[instruction] = self._promised(result, promised_by(attributes))

    def _compute(self, instruction: ir.Instruction) -> Scalar | None:
        opcode, operands, name = instruction.opcode, list(instruction.operands), ""
        if opcode == "call":
            name = intrinsics.base_name(operands.pop(0)) or ""
            if name not in intrinsics.PURE or (instruction.details or PLAIN_CALL).bundles:
                raise unsupported(f"llvm.{name}" if name else "calls")
        elif opcode not in opcodes.COMPUTATIONS and opcode != "assume":
            raise unsupported(opcode)
        scalars = [
            self._promised(self._value(each), promised_by(attributes))
            for each, attributes in zip(operands, operand_attributes(instruction), strict=False)
        ]
        match opcode, scalars:
            case "assume", [condition]:
                self._require(~condition.poison & condition.bits.equals(1))
                return None
            case "select", [condition, *arms]:
                return values.select(condition.bits.equals(1), *arms).or_poison(condition.poison)
            case "freeze", [value] if not value.extent:
                return self._frozen(value)
            case _, [a, b] if opcode in opcodes.DIVISIONS:
                self._require(~b.poison & ~b.bits.equals(0))
                if opcode[0] == "s":
                    is_least = a.poison | a.bits.equals(1 << (a.bits.width - 1))
                    self._require(~(is_least & b.bits.equals(-1)))
        result = _strict_result(instruction, name, scalars)
        for each in scalars:
            result = result.or_poison(each.poison)
        return result

    def _frozen(self, value: Scalar) -> Scalar:
        """Each `freeze` of one version chooses for itself, and its twin in the other follows it."""
        if value.poison.is_false:
            return value
        key = (value.bits.raw, value.poison.raw)
        self._freezes[key] += 1
        choice = self._unknowns.choice((key, self._freezes[key]), value.bits.width)
        return Scalar(value.poison.choose(choice, value.bits), self._solver.false)

    # Memory

    def _access(self, instruction: ir.Instruction) -> Scalar | None:
        if instruction.opcode == "alloca":
            return self._allocate(instruction)
        *stored, place = instruction.operands
        known = self._state.values
        if (place, _WRITTEN) in known:
            if stored:
                known[place] = self._value(stored[0])
                known[place, _WRITTEN] = self._unknowns.zero(ir.BOOLEAN)
                return None
            self.meets_undef |= self._state.condition & known[place, _WRITTEN].poison
            return known[place]
        type, pointer = ir.accessed_type(instruction), self._value(place)
        if not isinstance(type, ir.IntegerType) or type.width % 8 or not is_modeled(type):
            raise unsupported(f"{type} in memory")
        assert pointer.extent is not None
        memory, size = self._state.memory, type.width // 8
        self._require(pointer.reaches(size) & pointer.is_aligned(_alignment(instruction, type)))
        if not stored:
            self._unknowns.loads.append(Load(self._state.condition, pointer.bits, size))
            return values.read(memory, pointer.bits, size)
        self._require(pointer.extent.is_writable)
        memory = values.written(memory, pointer.bits, self._value(stored[0]))
        self._state = self._state._replace(memory=memory)
        return None

    def _allocate(self, slot: ir.Instruction) -> Scalar:
        """A slot that is only a variable. It has a second value, poison until it is written."""
        assert slot.element_type is not None
        if slot.operands or not all(_is_whole_access(each, slot) for each in slot.users):
            raise unsupported("a stack slot that is more than a variable")
        self._state.values[slot, _WRITTEN] = self._value(ir.Poison(ir.BOOLEAN))
        return self._value(ir.Poison(slot.element_type))


def _strict_result(instruction: ir.Instruction, name: str, scalars: list[Scalar]) -> Scalar:
    """The result of a computation or of the intrinsic `name`, if no operand is poison."""
    opcode, flags, type = instruction.opcode, instruction.flags, instruction.type
    match opcode, [each.bits for each in scalars]:
        case "getelementptr", [_, *indices]:
            return values.element_address(instruction, scalars[0], indices)
        case "call", operands:
            return Scalar(*operations.intrinsic(name, operands, type))
        case "icmp", [a, b]:
            holds = operations.compare(instruction.predicate, a, b)
            is_mixed = ~a.is_negative.equals(b.is_negative)
            return Scalar(holds.as_bit(), is_mixed if "samesign" in flags else a.solver.false)
        case _, [a, b] if opcode in opcodes.INTEGER_ARITHMETIC:
            return Scalar(*operations.arithmetic(opcode, flags, a, b))
        case "trunc" | "zext" | "sext" | "ptrtoint", [a] if is_modeled(type):
            assert isinstance(type, ir.IntegerType)
            return Scalar(*operations.resize(opcode, flags, a, type.width))
        case "extractvalue", [pair, index]:  # Only an intrinsic with an overflow bit makes one.
            is_first = index.equals(1).is_false
            bits = pair.bits(0, pair.width - 1) if is_first else pair.bits(pair.width - 1)
            return Scalar(bits, pair.solver.false)
    raise unsupported(opcode)


def _alignment(instruction: ir.Instruction, type: ir.Type) -> int:
    return instruction.alignment or instruction.block.function.dialect.layout.alignment(type) or 1


def _is_whole_access(user: ir.Instruction, slot: ir.Instruction) -> bool:
    if user.opcode not in ("load", "store") or slot in user.operands[:-1]:
        return False
    type = ir.accessed_type(user)
    return type == slot.element_type and _alignment(user, type) <= _alignment(slot, type)
