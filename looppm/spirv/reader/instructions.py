"""From the record of an instruction in a function to an instruction of the SSA core.

An instruction gets a neutral opcode if one means the same. Any other keeps its name, such as
"OpAccessChain" or "GLSL.std.450.FMix", with its ids for operands and its literals in `details`.
"""

from collections.abc import Callable, Sequence

from looppm import ir
from looppm.ir.opcodes import COMPUTATIONS
from looppm.spirv import operations
from looppm.spirv.coherence import Coherence
from looppm.spirv.declarations import FUNCTION_STORAGE
from looppm.spirv.details import Literals, Merge, Metadata, Spelling
from looppm.spirv.effects import CHANGING_DECORATIONS
from looppm.spirv.grammar import GLSL, number_of
from looppm.spirv.ids import Ids
from looppm.spirv.records import MalformedError, Operand, Record

VOLATILE, ALIGNED, NONTEMPORAL = (
    number_of("MemoryAccess", name) for name in ("Volatile", "Aligned", "Nontemporal")
)
_CONTROL = {
    "OpPhi": "phi",
    "OpBranch": "br",
    "OpBranchConditional": "br",
    "OpSwitch": "switch",
    "OpReturn": "ret",
    "OpReturnValue": "ret",
    "OpUnreachable": "unreachable",
}


class InstructionReader:
    """`value_of` stands in for `ids.value`, for a caller who has met ids that are not bound yet."""

    def __init__(self, ids: Ids, value_of: Callable[[int], ir.Value] | None = None) -> None:
        self._ids = ids
        self._value = value_of or ids.value
        self._coherence = Coherence(ids)

    def read(self, record: Record) -> ir.Instruction:
        """An instruction that is in no block and has no id yet."""
        type = self._ids.type(record.type_id) if record.type_id else ir.VOID
        name, operands = _name_and_operands(record)
        ids = [int(each.value) for each in operands if each.kind == "Id"]
        values = [self._value(id) for id in ids]
        instruction = (
            self._control(record, type, values)
            or self._memory(record, type, values)
            or self._computation(name, record, type, values)
            or ir.Instruction(name, type, values, details=_literals(operands))
        )
        weights = operands[3:] if name == "OpBranchConditional" else ()
        constants = _constants(name, instruction, ids, values)
        spelling = Spelling(name, type, record.type_id, constants, weights)
        instruction.metadata = Metadata(spelling=spelling)
        return instruction

    def merge(self, record: Record) -> Merge:
        """What an `OpLoopMerge` or `OpSelectionMerge` says."""
        count = 2 if record.opcode == "OpLoopMerge" else 1
        block, *rest = (self.block(id, record) for id in record.ids[:count])
        return Merge(block, rest[0] if rest else None, record.operands[count:])

    def block(self, id: int, record: Record) -> ir.Block:
        """The block that `record` names as `id`."""
        block = self._value(id)
        if not isinstance(block, ir.Block):
            raise MalformedError(
                record.offset, f"{record.opcode} names %{id}, which is no block of this function"
            )
        return block

    def _control(
        self, record: Record, type: ir.Type, values: list[ir.Value]
    ) -> ir.Instruction | None:
        opcode = _CONTROL.get(record.opcode)
        if opcode is None:
            return None
        if opcode == "phi":
            operands, labels = values[::2], record.ids[1::2]
        else:
            count = 0 if record.opcode == "OpBranch" else 1
            operands, labels = values[:count], record.ids[count:]
        for case in (each for each in record.operands if each.kind == "Case"):
            if not isinstance(selector := operands[0].type, ir.IntegerType):
                raise MalformedError(record.offset, "OpSwitch needs an integer of up to 64 bits")
            operands.append(ir.IntegerConstant(selector, int(case.value)))
        return ir.Instruction(opcode, type, operands, [self.block(id, record) for id in labels])

    def _memory(
        self, record: Record, type: ir.Type, values: list[ir.Value]
    ) -> ir.Instruction | None:
        match record.opcode, values, type:
            case "OpVariable", [], ir.PointerType(storage, ir.Type() as pointee):
                if storage == FUNCTION_STORAGE and record.values == ("Function",):
                    return ir.Instruction("alloca", type, element_type=pointee)
            case "OpVariable", [_], ir.PointerType(_, ir.Type() as pointee):
                literals = _literals(record.operands)
                return ir.Instruction(
                    "OpVariable", type, values, element_type=pointee, details=literals
                )
            case "OpLoad", [_], _:
                return self._access("load", type, values, type, record.values[1:])
            case "OpStore", [pointer, value], _:
                return self._access("store", type, [value, pointer], value.type, record.values[2:])
            case "OpFunctionCall", [ir.Function(signature=signature), *arguments], _:
                if signature == ir.FunctionType(type, tuple(each.type for each in arguments)):
                    return ir.Instruction("call", type, values, element_type=signature)
        return None

    def _access(
        self,
        opcode: str,
        type: ir.Type,
        operands: list[ir.Value],
        accessed: ir.Type,
        literals: Sequence[int | str],
    ) -> ir.Instruction | None:
        pointer, mask = operands[-1].type, int(literals[0]) if literals else 0
        if not isinstance(pointer, ir.PointerType) or pointer.pointee != accessed:
            return None
        if mask & ~(VOLATILE | ALIGNED | NONTEMPORAL):
            return None
        flags = {"volatile": mask & VOLATILE, "atomic": self._coherence.is_changing(operands[-1])}
        return ir.Instruction(
            opcode,
            type,
            operands,
            flags=frozenset(flag for flag, is_set in flags.items() if is_set),
            alignment=int(literals[1]) if mask & ALIGNED else None,
            details=mask & NONTEMPORAL if mask & NONTEMPORAL or (literals and not mask) else None,
        )

    def _computation(
        self, name: str, record: Record, type: ir.Type, values: list[ir.Value]
    ) -> ir.Instruction | None:
        operation = operations.neutral(name, type, values)
        if operation is None or self._ids.sections.is_decorated(record.id, *CHANGING_DECORATIONS):
            return None
        opcode, operands, predicate = operation
        return ir.Instruction(opcode, type, operands, predicate=predicate)


def _name_and_operands(record: Record) -> tuple[str, tuple[Operand, ...]]:
    if record.opcode == "OpExtInst" and record.operands[1].kind == GLSL:
        return f"{GLSL}.{record.operands[1].value}", record.operands[2:]
    return record.opcode, record.operands


def _literals(operands: Sequence[Operand]) -> Literals | None:
    slots = [None if each.kind == "Id" else each for each in operands]
    while slots and slots[-1] is None:
        slots.pop()
    return tuple(slots) or None


def _constants(
    name: str, instruction: ir.Instruction, ids: list[int], values: list[ir.Value]
) -> tuple[tuple[ir.Constant, int] | None, ...]:
    """The constant operands with the ids that they came from, in the order of the record."""
    if instruction.opcode in COMPUTATIONS:  # A constant may have changed its type.
        values = list(instruction.operands)
        if name in operations.SHORTHANDS:
            del values[operations.SHORTHANDS[name].position]
    return tuple(
        (value, id) if isinstance(value, ir.Constant) else None
        for value, id in zip(values, ids, strict=True)
    )
