"""Legalizing: a copy of a lifted function with only the operations and types of its bridge.

Blocks are copied in reverse postorder, so each operand has been copied before its user, and the
phis are filled last. One block may become several, where a choice needs a branch. A value whose
type the bridge lacks is carried in one that it has: a condition as 0 or 1, a pointer as an address.
"""

from collections.abc import Iterable
from typing import Any

from looppm import ir
from looppm.analyses import range_of, reverse_postorder
from looppm.bridges.dialect import BridgeDialect, Opaque
from looppm.bridges.expansion import LOGIC, InexpressibleError
from looppm.bridges.lowering.frequencies import Frequencies
from looppm.bridges.lowering.maker import LegalFunction, Test
from looppm.bridges.text import meaning_of
from looppm.core.errors import HostError
from looppm.hosts import SsaHost
from looppm.ir import BOOLEAN, VOID, Block, Instruction, IntegerType, Value, opcodes

_SIGNED_TWINS = {"udiv": "sdiv", "urem": "srem", "umin": "smin", "umax": "smax"} | {
    f"u{order}": f"s{order}" for order in ("lt", "le", "gt", "ge")
}


def legalize(function: ir.Function, dialect: BridgeDialect) -> LegalFunction:
    """The copy. It has no unreachable block, and no phi with only one value."""
    return _Legalizer(function, dialect).run()


class _Legalizer:
    def __init__(self, function: ir.Function, dialect: BridgeDialect) -> None:
        self._original = function
        self._dialect = dialect
        self._carrier = dialect.plans.carrier
        self._make = LegalFunction(function, dialect)
        self._values: dict[Value, Value | Test] = {}
        self._tests: dict[Value, Test] = {}
        """Conditions that have a value, but that a branch does better to take as a test."""
        self._exits: dict[tuple[Block, Block], dict[Block, None]] = {}
        """For each original edge, the copied blocks that it now leaves from."""

    def run(self) -> LegalFunction:
        make, order = self._make, reverse_postorder(SsaHost(), self._original)
        for old, new in zip(self._original.arguments, make.function.arguments, strict=True):
            self._values[old], new.name = new, old.name
        if not order:
            return make
        self._frequencies = Frequencies(self._original)
        order = [block for block in order if not self._is_bypassed(block)]
        self._blocks = {b: make.add_block(b.name, self._frequencies.of_block(b)) for b in order}
        for block in order:
            make.block = self._blocks[block]
            for instruction in block:
                self._copy(instruction)
        for phi in (each for block in order for each in block.phis):
            self._fill(phi)
        return make

    def _copy(self, instruction: Instruction) -> None:
        try:
            if instruction.is_terminator:
                return self._end(instruction)
            result = self._phi(instruction) if instruction.is_phi else self._compute(instruction)
            if isinstance(result, Test) and _is_needed_elsewhere(instruction):
                self._tests[instruction], result = result, self._make.value_of(result)
        except InexpressibleError as lack:
            raise HostError(
                f"{type(self._make.bridge).__name__}.operations cannot express {lack}, which "
                f"`{self._dialect.instruction_text(instruction)}` in function "
                f"{self._original.name} needs. Add that to the table, or have the pass that made "
                "it ask `can_make` first."
            ) from None
        if isinstance(result, Instruction) and not result.name:
            result.name = instruction.name
            if result.opcode == meaning_of(instruction) and instruction.metadata is not None:
                result.metadata = instruction.metadata
        self._values[instruction] = result
        return None

    def _operand(self, value: Value) -> Any:
        if isinstance(value, ir.LocalValue):
            return self._values[value]
        type = self._carrier(value.type)
        if isinstance(value, ir.IntegerConstant) and isinstance(type, IntegerType):
            return ir.IntegerConstant(type, value.value)
        is_number = isinstance(type, IntegerType | ir.FloatType)
        if value is self._dialect.memory or isinstance(
            value, ir.Undef | ir.Poison | ir.NullConstant
        ):
            return ir.zero_of(type) if is_number else ir.Undef(type)
        return value

    def _value(self, value: Value) -> Value:
        return self._make.value_of(self._operand(value))

    # Phis

    def _phi(self, phi: Instruction) -> Value:
        entries = [value for value, source in phi.incoming if source in self._blocks]
        if len(set(entries) - {phi}) == 1:
            return self._value(next(each for each in entries if each is not phi))
        type = self._carrier(phi.type)
        if not self._make.vocabulary.has_type(type):  # Some pointer, cast to a pointer to bytes.
            type = next(self._value(each).type for each in entries if each in self._values)
        return self._make.block.insert(Instruction("phi", type))

    def _fill(self, phi: Instruction) -> None:
        copy = self._values[phi]
        if (
            isinstance(copy, Instruction)
            and copy.block is self._blocks[phi.block]
            and not copy.blocks
        ):
            edges = ((value, self._exits.get((b, phi.block), ())) for value, b in phi.incoming)
            copy.set_incoming(
                (self._value(value), each) for value, exits in edges for each in exits
            )

    # Ordinary instructions

    def _compute(self, instruction: Instruction) -> Any:
        make, opcode, type = self._make, instruction.opcode, self._carrier(instruction.type)
        if opcode == "call":
            callee, *arguments = instruction.operands
            details = Opaque(make.spelling("call"), callee=getattr(callee, "name", ""))
            return make.append("call", details, type, list(map(self._operand, arguments)))
        operands = list(map(self._operand, instruction.operands))
        if opcode in ("opaque", "get", "set", "result"):
            copy = make.append(opcode, instruction.details, type, operands)
            copy.element_type = instruction.element_type
            return copy
        if opcode == "check":
            return self._check(instruction, operands[0])
        if opcode in ("load", "store"):
            return make.append(
                opcode, make.spelling(opcode, operands[-1].type), type, operands[::-1]
            )
        if opcode == "getelementptr":
            return self._offset(instruction, *operands)
        if opcode in opcodes.CASTS:
            return self._cast(instruction, operands[0])
        return operands[0] if opcode == "freeze" else self._arithmetic(instruction, operands)

    def _check(self, check: Instruction, flag: Value | Test) -> None:
        """The trap is that of reading a variable which nothing assigns."""
        make = self._make
        if check.operands[0] == ir.TRUE:
            return
        rest = make.add_block("assigned", make.frequencies[make.block])
        trap = make.add_block("unassigned", 0)
        make.branch(flag, rest, trap, 1)
        make.block = trap
        make.append("get", Opaque(check.details.name), make.vocabulary.truth)
        self._never_reach()
        make.block = rest

    def _arithmetic(self, instruction: Instruction, operands: list[Any]) -> Any:
        make, meaning = self._make, meaning_of(instruction)
        if not operands:
            raise InexpressibleError(meaning)
        if meaning in ("true", "false"):
            return ir.IntegerConstant(make.vocabulary.truth, int(meaning == "true"))
        if instruction.operands[-1].type == BOOLEAN:
            return self._logic(instruction, meaning, operands)
        if meaning == "select":
            operands[0] = self._tests.get(instruction.operands[0], operands[0])
        meaning, operands = self._cheapest_form(instruction, meaning, operands)
        return make(meaning, *operands)

    def _cheapest_form(
        self, instruction: Instruction, meaning: str, operands: list[Any]
    ) -> tuple[str, list[Any]]:
        """An operation that the bridge has and that is the same on these operands, if one is."""
        spelling, type = self._make.vocabulary.spelling, operands[-1].type
        last = operands[-1].signed if isinstance(operands[-1], ir.IntegerConstant) else None
        if meaning == "sub" and operands[0] == ir.zero_of(type) and spelling("neg", type):
            return "neg", operands[1:]
        if spelling(meaning, type) is not None or not isinstance(type, IntegerType):
            return meaning, operands
        if meaning == "xor" and last == -1:
            return "not", operands[:1]
        are_small = all(
            range_of(each)[0] >= 0 for each in instruction.operands if each.type == type
        )
        return (_SIGNED_TWINS.get(meaning, meaning) if are_small else meaning), operands

    def _logic(self, instruction: Instruction, meaning: str, operands: list[Any]) -> Any:
        make = self._make
        match meaning, instruction.operands:
            case "xor" | "ne", [test, ir.TRUE] | [ir.TRUE, test]:
                return make("negation", self._tests.get(test) or self._operand(test))
            case "select", [_, _, ir.FALSE]:
                return make("both", operands[0], operands[1])
            case "select", [_, ir.TRUE, _]:
                return make("either", operands[0], operands[2])
        if meaning == "select" or make.vocabulary.spelling(meaning, BOOLEAN) is not None:
            return make(meaning, *operands)
        if meaning == "eq":
            return make("negation", make("differ", *operands))
        if meaning not in LOGIC:
            raise InexpressibleError(f"{meaning} on conditions")
        return make(LOGIC[meaning], *operands)

    def _cast(self, cast: Instruction, operand: Any) -> Any:
        make, source, type = self._make, cast.operands[0], self._carrier(cast.type)
        if cast.opcode == "bitcast" and isinstance(operand.type, ir.PointerType):
            return operand
        if source.type == BOOLEAN and isinstance(type, IntegerType):
            if cast.opcode == "zext" and type == make.vocabulary.truth:
                return make.value_of(operand)
            if operand.type != BOOLEAN or not make.dialect.plans.conversions(
                BOOLEAN, type, cast.opcode
            ):
                one = ir.IntegerConstant(type, 1 if cast.opcode == "zext" else -1)
                return make("select", self._tests.get(source, operand), one, 0)
        if cast.type == BOOLEAN and type != BOOLEAN:
            return make("ne", make("shl", operand, operand.type.width - 1), 0)
        is_signed = cast.opcode == "sext"
        return make.convert(make.value_of(operand), type, "sext" if is_signed else "zext")

    def _offset(self, address: Instruction, pointer: Value, *indices: Value) -> Value:
        make, index_type = self._make, self._make.vocabulary.index
        size = address.element_type and self._dialect.layout.allocated_size(address.element_type)
        if len(indices) != 1 or index_type is None or size is None:
            raise InexpressibleError("this kind of offset")
        index = make.convert(indices[0], index_type, "sext")
        index = index if size == 1 else make("mul", index, size)
        if isinstance(pointer.type, IntegerType):
            total: Value = (
                index if pointer == ir.zero_of(pointer.type) else make("add", pointer, index)
            )
            return total
        return make.append(
            "offset", make.spelling("offset", pointer.type), pointer.type, [pointer, index]
        )

    # Terminators

    def _end(self, terminator: Instruction) -> None:
        make, source = self._make, terminator.block
        if _is_jump(terminator) and self._is_shared_return(target := terminator.blocks[0]):
            phis: dict[Value, Value] = {phi: phi.value_from(source) for phi in target.phis}
            self._return([phis.get(each, each) for each in target.terminator.operands])
            return
        targets = [self._blocks[each] for each in terminator.blocks]
        if len(set(targets)) == 1:
            make.jump(targets[0])
        elif terminator.opcode == "br":
            condition = self._tests.get(terminator.operands[0]) or self._operand(
                terminator.operands[0]
            )
            likelihood = self._frequencies.likelihood(source, terminator.blocks[0])
            make.branch(condition, targets[0], targets[1], likelihood)
        elif terminator.opcode == "switch":
            self._switch(terminator)
        elif terminator.opcode == "ret":
            self._return(terminator.operands)
        else:
            self._never_reach()
        if terminator.opcode != "switch" or len(set(targets)) == 1:
            self._exits |= {(source, each): {make.block: None} for each in terminator.blocks}

    def _switch(self, switch: Instruction) -> None:
        make, source = self._make, switch.block
        selector, *cases = map(self._value, switch.operands)
        default, *targets = switch.blocks
        if (opcode := make.vocabulary.spelling("switch", selector.type)) is not None:
            blocks = [self._blocks[each] for each in switch.blocks]
            make.append("switch", opcode, VOID, [selector, *cases], blocks)
            for target in switch.blocks:
                share = self._frequencies.likelihood(source, target) * make.frequencies[make.block]
                make.edge_frequencies[make.block, self._blocks[target]] = share
                self._exits[source, target] = {make.block: None}
            return
        for case, target in zip(cases, targets, strict=True):
            test = make("eq", selector, case)
            rest = make.add_block("case", make.frequencies[make.block] / 2)
            make.branch(test, self._blocks[target], rest, 0.5)
            self._exits.setdefault((source, target), {})[make.block] = None
            make.block = rest
        make.jump(self._blocks[default])
        self._exits.setdefault((source, default), {})[make.block] = None

    def _never_reach(self) -> None:
        make, last = self._make, self._make.block.last
        if last is not None and isinstance(last.details, Opaque) and last.details.is_terminator:
            return
        if (opcode := make.vocabulary.spelling("unreachable")) is not None:
            make.append("unreachable", opcode, VOID)
            return
        # Any ending will do, and this is the one that every IR has.
        result = self._original.signature.result
        self._return([] if result == VOID else [ir.Poison(result)])

    def _return(self, operands: Iterable[Value]) -> None:
        make = self._make
        make.append("return", make.spelling("return"), VOID, list(map(self._operand, operands)))

    def _is_shared_return(self, block: Block) -> bool:
        """Whether it only returns a phi. Returning from each predecessor then saves the copies."""
        is_bare = block.insertion_point is block.terminator and block.terminator.opcode == "ret"
        return is_bare and bool(block.phis) and self._make.bridge.form == "copies"

    def _is_bypassed(self, block: Block) -> bool:
        endings = (each.terminator for each in block.predecessors)
        return self._is_shared_return(block) and all(map(_is_jump, endings))


def _is_jump(terminator: Instruction) -> bool:
    return terminator.opcode == "br" and not terminator.operands


def _is_needed_elsewhere(condition: Instruction) -> bool:
    """Whether it should be computed where it stands, rather than wherever its value is used."""
    needy = [user for user in condition.users if user.opcode != "br"]
    return len(needy) > 1 or any(user.is_phi or user.block is not condition.block for user in needy)
