"""Translating a function's nodes into blocks of the SSA core.

Nodes go in reverse postorder, so the definition that reaches a use has been translated already,
except along a back edge; the phis are therefore filled last. A copy or a constant makes no
instruction: its variable just becomes another name for the value.

In an IR of copies, reading a variable that has no value is a trap, which must neither come nor go.
A number that may have none starts as zero, beside a flag that each read checks; passes can often
tell that the flag is set. A type that has no zero leaves nothing safe to copy, so such a variable
stays out of SSA form, and is read and written exactly where it was.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from looppm import ir
from looppm.bridges.code import Constant, Effect, Operation
from looppm.bridges.dialect import NO_RESULT, BridgeDialect, Opaque
from looppm.bridges.lifting.definitions import Definition, Definitions, Meeting
from looppm.bridges.lifting.meanings import Meanings
from looppm.bridges.lifting.reading import END, JUMP, Code, Node, name_of
from looppm.bridges.lifting.slots import promote_slots
from looppm.core.errors import InputError
from looppm.ir import Builder, Instruction, Value


class Translation:
    """Fills one function."""

    def __init__(self, function: ir.Function, code: Code) -> None:
        assert isinstance(function.dialect, BridgeDialect)
        self._function = function
        self._code = code
        self._vocabulary = function.dialect.vocabulary
        self._meanings = Meanings(function.dialect)
        self._blocks = {node: function.add_block(node.name) for node in code.nodes}
        self._assigned: dict[Node, dict[Hashable, Value]] = {node: {} for node in code.nodes}
        self._phis: dict[Meeting, Instruction] = {}
        self._flags: dict[Meeting, Instruction] = {}
        self._inputs: list[tuple[Instruction, Node, Value]] = []
        self._slots: list[Instruction] = []
        self._memory = function.dialect.memory

    def run(self) -> None:
        """Translate all of the code."""
        code = self._code
        for variable, argument in zip(code.parameters, self._function.arguments, strict=True):
            argument.name = name_of(variable)
        if not code.nodes:
            return
        self._definitions = Definitions(code)
        bridge = self._vocabulary.bridge
        unsure = self._definitions.unsure if bridge.form == "copies" else set()
        numbers = {
            e for e in unsure if isinstance(code.types.get(e), ir.IntegerType | ir.FloatType)
        }
        self._flagged = set() if bridge.traps_are_undefined else numbers
        self._kept_out = unsure - numbers
        self._entry_phis = {node: self._make_input_phis(node) for node in code.nodes}
        for self._node in code.nodes:
            self._translate(self._node)
        for phi, source, value in self._inputs:
            phi.set_value_from(self._blocks[source], value)
        for node, meetings in self._definitions.meetings.items():
            for variable in (each for each in meetings if each not in self._kept_out):
                self._fill(self._phis[meetings[variable]], variable, meetings[variable], node)
        promote_slots(self._function, self._slots, self._memory)

    def _translate(self, node: Node) -> None:
        self._builder = Builder(self._blocks[node])
        for variable, meeting in self._definitions.meetings[node].items():
            if variable not in self._kept_out:
                self._phis[meeting] = self._make_phi(variable, meeting)
            if variable in self._flagged:
                flag = Instruction("phi", ir.BOOLEAN, name=f"has.{name_of(variable)}")
                self._flags[meeting] = self._builder.block.insert(flag)
        given: dict[Hashable, Any] = self._entry_phis[node]
        if not node.predecessors:
            given = dict(zip(self._code.parameters, self._function.arguments, strict=True))
        for variable, value in given.items():
            self._assign(variable, value)
        for operation in node.operations:
            self._compute(operation)
        for target in dict.fromkeys(node.successors):
            for variable, phi in self._entry_phis[target].items():
                operand = target.inputs[variable].get(node)
                value = ir.Undef(phi.type) if operand is None else self._read(operand, node.ending)
                self._inputs.append((phi, node, value))
        self._end(node.ending, [self._blocks[each] for each in node.successors])

    # Variables

    def _read(self, operand: Any, reader: Operation) -> Value:
        if isinstance(operand, Constant):
            return self._meanings.constant(operand)
        if operand not in self._code.types:
            name = name_of(operand) or repr(operand)
            raise self._code.refusal(reader, f"nothing assigns {name}, and it is not a constant")
        if operand in self._kept_out:
            name, type = name_of(operand), self._code.types[operand]
            return self._builder.insert(Instruction("get", type, name=name, details=_slot(operand)))
        if operand in self._assigned[self._node]:
            return self._assigned[self._node][operand]
        definition = self._definitions.at_start[self._node, operand]
        if operand in self._flagged and (flag := self._flag(definition)) != ir.TRUE:
            self._builder.insert(Instruction("check", ir.VOID, [flag], details=_slot(operand)))
        return self._value(operand, definition)

    def _flag(self, definition: Definition) -> Value:
        if isinstance(definition, Meeting):
            return self._flags[definition]
        return ir.FALSE if definition.node is None else ir.TRUE

    def _value(self, variable: Hashable, definition: Definition) -> Value:
        if isinstance(definition, Meeting):
            return self._phis[definition]
        if definition.node is None:
            return ir.Undef(self._code.types[variable])
        return self._assigned[definition.node][variable]

    def _assign(self, variable: Hashable, value: Value) -> None:
        if isinstance(value, Instruction) and not value.name:
            value.name = name_of(variable)
        self._assigned[self._node][variable] = value
        if variable in self._kept_out:
            self._builder.insert(Instruction("set", ir.VOID, [value], details=_slot(variable)))

    def _make_input_phis(self, node: Node) -> dict[Hashable, Instruction]:
        block = self._blocks[node]
        return {
            variable: block.insert(Instruction("phi", node.input_types[variable]))
            for variable in node.inputs
        }

    def _make_phi(self, variable: Hashable, meeting: Meeting) -> Instruction:
        # A variable may change its type, so that is taken from a predecessor that came earlier.
        source = next(each for each in meeting.incoming if self._blocks[each].successors)
        type = self._value(variable, meeting.incoming[source]).type
        return self._builder.block.insert(Instruction("phi", type, name=name_of(variable)))

    def _fill(self, phi: Instruction, variable: Hashable, meeting: Meeting, node: Node) -> None:
        incoming = meeting.incoming.items()
        phi.set_incoming((self._value(variable, d), self._blocks[source]) for source, d in incoming)
        if meeting in self._flags:
            flags = ((self._flag(each), self._blocks[source]) for source, each in incoming)
            self._flags[meeting].set_incoming(flags)
        if any(each.type != phi.type for each in phi.operands):
            raise InputError(
                f"function {self._code.name}: {name_of(variable)} has different types on the paths "
                f"that meet at {node.name}; give each type a variable of its own"
            )

    # Operations

    def _compute(self, operation: Operation) -> None:
        operands = [self._read(each, operation) for each in operation.operands]
        is_slot = self._vocabulary.meaning(operation.opcode) == "slot" and not operation.effect
        if is_slot:
            operation = replace(operation, effect=Effect.ALLOCATES)
        results = self._meanings.compute(self._builder, operation, operands)
        if is_slot and len(results) == 1 and isinstance(results[0], Instruction):
            self._slots.append(results[0])
        for variable, value in zip(operation.results, results, strict=True):
            self._assign(variable, value)

    def _end(self, ending: Operation, targets: list[ir.Block]) -> None:
        operands = [self._read(each, ending) for each in ending.operands]
        if ending.opcode == JUMP:
            self._builder.jump(targets[0])
        elif ending.opcode == END and self._function.signature.result == ir.VOID:
            self._builder.ret()
        elif ending.opcode == END:
            self._builder.insert(Instruction("opaque", ir.VOID, details=NO_RESULT))
            self._builder.unreachable()
        elif not self._meanings.end(self._builder, ending, operands, targets):
            name = type(self._vocabulary.bridge).__name__
            cause = f"it has targets, but {name}.operations makes no jump, branch or switch of it"
            raise self._code.refusal(ending, cause)


def _slot(variable: Hashable) -> Opaque:
    return Opaque(name_of(variable) or "variable", payload=variable)
