"""Legalizing: a copy of a lifted function with only the operations and types of its bridge.

Blocks are copied in reverse postorder, so each operand has been copied before its user, and the
phis are filled last. One block may become several, where a choice needs a branch. This module
copies the control flow, and `computing` the rest.
"""

from collections.abc import Iterable

from looppm import ir
from looppm.analyses import reverse_postorder
from looppm.bridges.dialect import BridgeDialect, Opaque
from looppm.bridges.expansion import InexpressibleError
from looppm.bridges.lowering.computing import Computations
from looppm.bridges.lowering.frequencies import Frequencies
from looppm.bridges.lowering.maker import LegalFunction, Test
from looppm.bridges.text import meaning_of
from looppm.core.errors import HostError
from looppm.hosts import SsaHost
from looppm.ir import VOID, Block, Instruction, Value


def legalize(function: ir.Function, dialect: BridgeDialect) -> LegalFunction:
    """The copy. It has no unreachable block, and no phi with only one value."""
    return _Legalizer(function, dialect).run()


class _Legalizer:
    def __init__(self, function: ir.Function, dialect: BridgeDialect) -> None:
        self._original = function
        self._dialect = dialect
        self._carrier = dialect.plans.carrier
        self._make = LegalFunction(function, dialect)
        self._copies = Computations(self._make)
        self._exits: dict[tuple[Block, Block], dict[Block, None]] = {}
        """For each original edge, the copied blocks that it now leaves from."""

    def run(self) -> LegalFunction:
        make, order = self._make, reverse_postorder(SsaHost(), self._original)
        for old, new in zip(self._original.arguments, make.function.arguments, strict=True):
            self._copies.values[old], new.name = new, old.name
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
            if instruction.opcode == "check":
                return self._check(instruction)
            result = (
                self._phi(instruction) if instruction.is_phi else self._copies.compute(instruction)
            )
            if isinstance(result, Test) and _is_needed_elsewhere(instruction):
                self._copies.tests[instruction], result = result, self._make.value_of(result)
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
        self._copies.values[instruction] = result
        return None

    # Phis

    def _phi(self, phi: Instruction) -> Value:
        entries = [value for value, source in phi.incoming if source in self._blocks]
        if len(set(entries) - {phi}) == 1:
            return self._copies.value(next(each for each in entries if each is not phi))
        type = self._carrier(phi.type)
        if not self._make.vocabulary.has_type(type):  # Some pointer, cast to a pointer to bytes.
            type = next(
                self._copies.value(each).type for each in entries if each in self._copies.values
            )
        return self._make.block.insert(Instruction("phi", type))

    def _fill(self, phi: Instruction) -> None:
        copy = self._copies.values[phi]
        if (
            isinstance(copy, Instruction)
            and copy.block is self._blocks[phi.block]
            and not copy.blocks
        ):
            edges = ((value, self._exits.get((b, phi.block), ())) for value, b in phi.incoming)
            copy.set_incoming(
                (self._copies.value(value), each) for value, exits in edges for each in exits
            )

    # Terminators

    def _end(self, terminator: Instruction) -> None:
        make, source = self._make, terminator.block
        if terminator.is_jump and self._is_shared_return(target := terminator.blocks[0]):
            phis: dict[Value, Value] = {phi: phi.value_from(source) for phi in target.phis}
            self._return([phis.get(each, each) for each in target.terminator.operands])
            return
        targets = [self._blocks[each] for each in terminator.blocks]
        if len(set(targets)) == 1:
            make.jump(targets[0])
        elif terminator.opcode == "br":
            condition = self._copies.condition(terminator.operands[0])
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
        selector, *cases = map(self._copies.value, switch.operands)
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

    def _check(self, check: Instruction) -> None:
        """The trap is that of reading a variable which nothing assigns."""
        make = self._make
        if check.operands[0] == ir.TRUE:
            return
        rest = make.add_block("assigned", make.frequencies[make.block])
        trap = make.add_block("unassigned", 0)
        make.branch(self._copies.operand(check.operands[0]), rest, trap, 1)
        make.block = trap
        make.append("get", Opaque(check.details.name), make.vocabulary.truth)
        self._never_reach()
        make.block = rest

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
        make.append(
            "return", make.spelling("return"), VOID, list(map(self._copies.operand, operands))
        )

    def _is_shared_return(self, block: Block) -> bool:
        """Whether it only returns a phi. Returning from each predecessor then saves the copies."""
        is_bare = block.insertion_point is block.terminator and block.terminator.opcode == "ret"
        return is_bare and bool(block.phis) and self._make.bridge.form == "copies"

    def _is_bypassed(self, block: Block) -> bool:
        are_jumps = (each.terminator.is_jump for each in block.predecessors)
        return self._is_shared_return(block) and all(are_jumps)


def _is_needed_elsewhere(condition: Instruction) -> bool:
    """Whether it should be computed where it stands, rather than wherever its value is used."""
    needy = [user for user in condition.users if user.opcode != "br"]
    return len(needy) > 1 or any(user.is_phi or user.block is not condition.block for user in needy)
