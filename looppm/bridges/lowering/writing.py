"""Writing a legal function as a `Body`: naming its values, and leaving SSA form if need be.

The phis of a block become, for each edge, block arguments or copies. The copies of one edge happen
at once, so they are put in an order in which none overwrites what another has yet to read; a cycle
of them, as in a swap, is broken with a temporary.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from looppm import ir
from looppm.analyses import reverse_postorder
from looppm.bridges.code import Block, Body, Constant, Operation
from looppm.bridges.dialect import NO_RESULT, OpaqueValue
from looppm.bridges.lowering.coalescing import coalesce
from looppm.bridges.lowering.constants import needs_instruction
from looppm.bridges.lowering.maker import LegalFunction
from looppm.bridges.lowering.ordering import Piece, arrange
from looppm.bridges.lowering.unsure import direct_accesses
from looppm.bridges.text import Names
from looppm.core.errors import HostError
from looppm.hosts import SsaHost
from looppm.ir import VOID, Instruction, LocalValue, Value


def write(legal: LegalFunction) -> Body:
    """The function, as the bridge's `lower` receives it."""
    return _Writer(legal).body()


def _symbols(function: ir.Function) -> list[str]:
    """The names of the globals and callees, which a variable that is made up must not hide."""
    code = list(function.instructions())
    constants = (each for user in code for each in user.operands)
    values = (each.details for each in constants if isinstance(each, ir.OpaqueConstant))
    given = (each.value for each in values if isinstance(each, OpaqueValue))
    names = {str(getattr(each, "name", each)) for each in given}
    names |= {each.details.callee for each in code if each.details is not None}
    own = {each.name for each in code if each.opcode != "const"}
    return sorted(names - own - {each.name for each in function.arguments})


class _Writer:
    def __init__(self, legal: LegalFunction) -> None:
        self._legal = legal
        self._type = legal.vocabulary.lower_type
        self._form = legal.bridge.form
        self._namesakes = coalesce(legal) if self._form == "copies" else {}
        self._direct = direct_accesses(legal, self._namesakes)
        self._variables, self._labels = Names("_"), Names("_")
        self._names: dict[Hashable, str] = {}

    def body(self) -> Body:
        function = self._legal.function
        parameters = {self._name(each): self._type(each.type) for each in function.arguments}
        for symbol in _symbols(function):
            self._variables.fresh(symbol)
        pieces = list(map(self._piece, reverse_postorder(SsaHost(), function)))
        result = function.signature.result
        blocks = arrange(pieces, self._legal, self._labels.fresh("end")) if pieces else []
        return Body(parameters, None if result == VOID else self._type(result), blocks)

    # Names

    def _name(self, value: LocalValue) -> str:
        key: Any = self._direct.get(value) or self._namesakes.get(value, value)
        return self._name_for(key, str(key.name), self._variables)

    def _label(self, block: ir.Block) -> str:
        return self._name_for(block, block.name or "block", self._labels)

    def _name_for(self, key: Hashable, hint: str, names: Names) -> str:
        if key not in self._names:
            # Passes join words with dots, which not every IR allows.
            name = hint if hint in self._legal.vocabulary.names else re.sub(r"\W", "_", hint)
            self._names[key] = names.fresh(name or "t")
        return self._names[key]

    def _operand(self, value: Value) -> Any:
        if isinstance(value, LocalValue):
            return self._name(value)
        if isinstance(value, ir.IntegerConstant | ir.FloatConstant):
            return Constant(self._legal.vocabulary.number_of(value), self._type(value.type))
        if isinstance(value, ir.OpaqueConstant) and isinstance(value.details, OpaqueValue):
            return Constant(value.details.value, self._type(value.type))
        if isinstance(value, ir.Undef):
            return Constant(None, self._type(value.type))
        raise HostError(f"a pass put {value!r} in {self._legal.function.name}; no bridge has that")

    # Blocks

    def _piece(self, block: ir.Block) -> Piece:
        legal, ending = self._legal, block.terminator
        piece = Piece(Block(self._label(block), []), legal.frequencies[block])
        for instruction in block:
            piece.operations += self._operations(instruction)
        piece.has_no_result = ending.details is NO_RESULT
        piece.is_unique = not all(map(legal.dialect.can_duplicate, block))
        piece.is_plain_return = ending.opcode == "return" and not ending.operands
        piece.is_jump = ending.opcode == "jump"
        if self._form == "arguments":
            piece.block.parameters = {
                self._name(each): self._type(each.type) for each in block.phis
            }
        if self._form == "copies" and piece.is_jump:
            piece.operations[-1:-1] = self._copies(block, ending.blocks[0])
        return piece

    def _operations(self, instruction: Instruction) -> list[Operation]:
        if instruction.opcode in ("get", "set"):
            return self._access(instruction)
        if instruction.opcode == "result" or (instruction.is_phi and self._form != "phis"):
            return []
        operands = list(map(self._operand, instruction.operands))
        targets = list(map(self._label, instruction.blocks))
        if instruction.is_phi:
            return [
                Operation(
                    self._legal.spelling("phi"), operands, self._results(instruction), targets
                )
            ]
        details = instruction.details
        is_opaque = instruction.opcode == "opaque"
        operation = Operation(details.name, operands, self._results(instruction), targets)
        operation.callee = details.callee
        operation.payload = details.payload if is_opaque else instruction.metadata
        operation.effect = details.effect if is_opaque else None
        if self._form == "arguments":
            values = (
                [phi.value_from(instruction.block) for phi in b.phis] for b in instruction.blocks
            )
            operation.arguments = [list(map(self._operand, each)) for each in values]
        return [operation]

    def _results(self, instruction: Instruction) -> dict[str, Any]:
        if isinstance(several := instruction.element_type, ir.StructType):
            parts = {user.details.name: self._name(user) for user in instruction.users}
            types = enumerate(several.fields)
            return {
                parts.get(n) or self._variables.fresh("unused"): self._type(t) for n, t in types
            }
        is_void = instruction.type == VOID
        return {} if is_void else {self._name(instruction): self._type(instruction.type)}

    # Copies

    def _access(self, access: Instruction) -> list[Operation]:
        slot = self._name_for(access.details, str(access.details.name), self._variables)
        if access.opcode == "get":
            is_direct = access in self._direct
            return [] if is_direct else [self._move(self._name(access), slot, access.type)]
        (value,) = access.operands
        is_in_place = (
            isinstance(value, Instruction) and value.opcode != "get" and value in self._direct
        )
        return [] if is_in_place else [self._assign(slot, value)]

    def _assign(self, variable: str, value: Value) -> Operation:
        meaning = "const" if needs_instruction(value, self._legal) else "copy"
        return self._move(variable, self._operand(value), value.type, meaning)

    def _move(self, variable: str, source: Any, type: ir.Type, meaning: str = "copy") -> Operation:
        return Operation(
            self._legal.spelling(meaning, type), [source], {variable: self._type(type)}
        )

    def _copies(self, source: ir.Block, target: ir.Block) -> list[Operation]:
        wanted = {self._name(phi): phi.value_from(source) for phi in target.phis}
        moves = {
            v: self._name(value) for v, value in wanted.items() if isinstance(value, LocalValue)
        }
        moves = {variable: origin for variable, origin in moves.items() if variable != origin}
        order = self._in_order(moves)
        copies = [self._move(variable, origin, wanted[key].type) for variable, origin, key in order]
        constants = (
            v for v, value in wanted.items() if not isinstance(value, LocalValue | ir.Undef)
        )
        return copies + [self._assign(variable, wanted[variable]) for variable in constants]

    def _in_order(self, moves: dict[str, str]) -> Iterator[tuple[str, str, str]]:
        """Each copy's variable and origin, and a key of `moves` that has the same type."""
        readers = Counter(moves.values())
        ready = [variable for variable in moves if not readers[variable]]
        saved: dict[str, str] = {}
        while moves:
            if not ready:
                variable = next(iter(moves))
                saved[variable] = self._variables.fresh("swap")
                ready.append(variable)
                yield saved[variable], variable, variable
            variable = ready.pop()
            origin = moves.pop(variable)
            yield variable, saved.get(origin, origin), variable
            readers[origin] -= 1
            if not readers[origin] and origin in moves:
                ready.append(origin)
