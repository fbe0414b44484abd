"""From an instruction of the SSA core to records.

An instruction that was read comes out as it went in, as far as its `Spelling` still applies. One
that a pass made may take several records, since SPIR-V has rules that the neutral operations lack:
booleans are not integers, and some instructions yield only unsigned types. What SPIR-V cannot
express at all keeps its neutral opcode, so that it can be printed, and the encoder refuses it.
"""

from collections.abc import Sequence

from looppm import ir
from looppm.fold.lanes import members_of
from looppm.fold.literals import constant_named
from looppm.ir import opcodes
from looppm.ir.constants import zero_of
from looppm.ir.types import with_scalar
from looppm.spirv import operations
from looppm.spirv.declarations import number_operand, storage_class
from looppm.spirv.details import Merge, Spelling, metadata_of
from looppm.spirv.grammar import GLSL, INSTRUCTIONS
from looppm.spirv.ids import Ids
from looppm.spirv.operations import BOOLEAN, Meaning, family_of, width_of
from looppm.spirv.pointers import ACCESS_CHAINS
from looppm.spirv.reader.instructions import ALIGNED, VOLATILE
from looppm.spirv.records import Operand, Record, id_operands

_Part = ir.Value | Operand
_Form = tuple[str, Sequence[_Part]]
"""The name of an instruction, and its operands in SPIR-V's order."""

_WORD = ir.IntegerType(32)
_UNSIGNED_ONLY = ("OpUDiv", "OpUMod", "OpUConvert", "OpConvertFToU")
_SIGN_READERS = ("sext", "sitofp", "sdiv", "srem", "smin", "smax", "ashr")
_EXTREMA = {"smin": "slt", "smax": "sgt", "umin": "ult", "umax": "ugt"}
_HINTS = opcodes.LIFETIME_MARKERS | {"assume"}


class InstructionWriter:
    """Turns instructions into records, taking ids and declaring constants as it needs them."""

    def __init__(self, ids: Ids, version: tuple[int, int]) -> None:
        self._ids = ids
        self._version = version
        self._records: list[Record] = []

    def records(self, instruction: ir.Instruction) -> list[Record]:
        """Its records, apart from a merge instruction. The last one has its id."""
        self._records = []
        if instruction.opcode in _HINTS:
            return []
        spelling = metadata_of(instruction).spelling
        if spelling and spelling.type != instruction.type:
            spelling = None
        name, parts = _form(instruction, spelling)
        if name in ACCESS_CHAINS:
            parts = [self._valid_index(each, instruction.type, spelling) for each in parts]
        entry = INSTRUCTIONS.by_name.get(name)
        has_result = entry.has_result if entry else instruction.type != ir.VOID or "." in name
        id = self._ids.id_of(instruction) if has_result else 0
        if spelling and spelling.opcode == name:
            self._emit(name, instruction.type, parts, id, spelling)
        elif instruction.opcode in opcodes.COMPUTATIONS:
            self._compute(instruction, id)
        else:
            self._emit(name, instruction.type, parts, id)
        return self._records

    def merge(self, merge: Merge) -> Record:
        """The record of a merge instruction."""
        blocks = filter(None, (merge.block, merge.continue_target))
        opcode = "OpLoopMerge" if merge.continue_target else "OpSelectionMerge"
        return Record(opcode, operands=id_operands(map(self._ids.id_of, blocks)) + merge.control)

    def _emit(
        self,
        name: str,
        type: ir.Type,
        parts: Sequence[_Part],
        id: int | None = None,
        spelling: Spelling | None = None,
    ) -> ir.Value:
        """Add a record. Without `id` it gets a new one, which the returned value stands for."""
        ids = self._ids
        constants = iter(spelling.constants if spelling else ())
        operands = [
            part if isinstance(part, Operand) else self._operand(part, next(constants, None))
            for part in parts
        ]
        if name.startswith(GLSL):
            function = Operand(GLSL, name.removeprefix(f"{GLSL}."))
            name, operands = "OpExtInst", [Operand("Id", ids.import_of(GLSL)), function, *operands]
        id = ids.fresh() if id is None else id
        type_id = spelling.type_id if spelling else 0
        has_type = INSTRUCTIONS.by_name[name].has_type if name in INSTRUCTIONS.by_name else id
        if has_type and (not type_id or ids.is_erased(type_id)):
            type_id = ids.id_of(type)
        self._records.append(Record(name, type_id, id, tuple(operands)))
        return ir.OpaqueConstant(type, id)

    def _valid_index(self, index: _Part, pointer: ir.Type, spelling: Spelling | None) -> _Part:
        """Zero for an index that has become a negative constant, as `a[i - 1]` may by unrolling.

        That would make the module invalid. Running it would be undefined, so any index will do.
        """
        if not isinstance(index, ir.IntegerConstant) or index.signed >= 0:
            return index
        was_given = spelling and any(each[0] == index for each in spelling.constants if each)
        return zero_of(index.type) if self._is_logical(pointer) and not was_given else index

    def _is_logical(self, pointer: ir.Type) -> bool:
        if not isinstance(pointer, ir.PointerType) or "Addresses" in self._ids.capabilities():
            return False
        return storage_class(pointer).value != "PhysicalStorageBuffer"

    def _operand(self, value: ir.Value, spelled: tuple[ir.Constant, int] | None) -> Operand:
        if spelled and spelled[0] == value and not self._ids.is_erased(spelled[1]):
            return Operand("Id", spelled[1])
        return Operand("Id", self._ids.id_of(value))

    # Computations that a pass made

    def _compute(self, instruction: ir.Instruction, id: int) -> None:
        operation = operations.Operation(
            instruction.opcode, instruction.operands, instruction.predicate
        )
        self._lower(operation, instruction.type, id)

    def _lower(self, operation: operations.Operation, type: ir.Type, id: int | None) -> ir.Value:
        name, parts = _computation(operation, type, None)
        opcode, operands, predicate = operation
        if name in _UNSIGNED_ONLY and type != (unsigned := _unsigned(type)):
            if opcode in opcodes.DIVISIONS:
                parts = [self._emit("OpBitcast", unsigned, [each]) for each in operands]
            return self._emit("OpBitcast", type, [self._emit(name, unsigned, parts)], id)
        if opcode in _EXTREMA and "Shader" not in self._ids.capabilities():
            return self._choose_extremum(operation, type, id)
        if opcode == "select" and self._version < (1, 4):
            return self._select_by_lane(operands, type, id)
        if opcode == "fcmp" and predicate in ("ord", "uno"):
            tests = [self._emit("OpIsNan", type, [each]) for each in operands]
            if predicate == "uno":
                return self._emit("OpLogicalOr", type, tests, id)
            return self._emit("OpLogicalNot", type, [self._emit("OpLogicalOr", type, tests)], id)
        boolean = type if opcode in ("trunc", "fptosi", "fptoui") else operands[0].type
        if name == opcode and family_of(boolean) == BOOLEAN:
            return self._lower_booleans(operation, type, id)
        return self._emit(name, type, parts, id)

    def _choose_extremum(
        self, operation: operations.Operation, type: ir.Type, id: int | None
    ) -> ir.Value:
        """A kernel may not import GLSL's functions."""
        comparison = operations.Operation("icmp", operation.operands, _EXTREMA[operation.opcode])
        is_first = self._lower(comparison, with_scalar(type, ir.BOOLEAN), None)
        return self._emit("OpSelect", type, [is_first, *operation.operands], id)

    def _select_by_lane(
        self, operands: Sequence[ir.Value], type: ir.Type, id: int | None
    ) -> ir.Value:
        """Before version 1.4, each lane needs a condition of its own, and aggregates are out."""
        condition = operands[0]
        if isinstance(type, ir.VectorType) and condition.type == ir.BOOLEAN:
            lanes = with_scalar(type, ir.BOOLEAN)
            condition = self._emit("OpCompositeConstruct", lanes, [condition] * type.count)
        is_aggregate = isinstance(type, ir.ArrayType | ir.StructType | ir.NamedStructType)
        name = "select" if is_aggregate else "OpSelect"
        return self._emit(name, type, [condition, *operands[1:]], id)

    def _lower_booleans(
        self, operation: operations.Operation, type: ir.Type, id: int | None
    ) -> ir.Value:
        """Compute on integers what no instruction computes on booleans."""
        opcode, operands, predicate = operation
        is_signed = opcode in _SIGN_READERS or predicate.startswith("s")
        if opcode in ("zext", "sext", "uitofp", "sitofp"):
            return self._as_number(operands[0], type, is_signed, id)
        if opcode == "trunc":
            mask = _named("1", wide := operands[0].type)
            bit = self._emit("OpBitwiseAnd", wide, [operands[0], mask])
            return self._emit("OpINotEqual", type, [bit, zero_of(wide)], id)
        wide = with_scalar(type, _WORD)
        if opcode == "icmp" or opcode in opcodes.INTEGER_ARITHMETIC:
            operands = [self._as_number(each, wide, is_signed) for each in operands]
        elif opcode not in ("fptosi", "fptoui"):
            return self._emit(opcode, type, operands, id)
        if opcode == "icmp":
            return self._lower(operation._replace(operands=operands), type, id)
        result = self._lower(operation._replace(operands=operands), wide, None)
        return self._lower(operations.Operation("trunc", [result]), type, id)

    def _as_number(
        self, boolean: ir.Value, type: ir.Type, is_signed: bool, id: int | None = None
    ) -> ir.Value:
        one = "1.0" if family_of(type) == operations.FLOAT else "1"
        true = _named(f"-{one}" if is_signed else one, type)
        return self._emit("OpSelect", type, [boolean, true, zero_of(type)], id)


def _form(instruction: ir.Instruction, spelling: Spelling | None) -> _Form:
    opcode, operands, blocks = instruction.opcode, instruction.operands, instruction.blocks
    if opcode in opcodes.COMPUTATIONS:
        operation = operations.Operation(opcode, operands, instruction.predicate)
        return _computation(operation, instruction.type, spelling and spelling.opcode)
    if opcode in opcodes.TERMINATORS:
        return _terminator(opcode, operands, blocks, spelling.weights if spelling else ())
    match opcode:
        case "phi":
            return "OpPhi", [
                each for entry in zip(operands, blocks, strict=False) for each in entry
            ]
        case "alloca" if not operands:
            return "OpVariable", [Operand("StorageClass", "Function")]
        case "load" | "store":
            return f"Op{opcode.title()}", [*reversed(operands), *_memory_access(instruction)]
        case "call":
            return "OpFunctionCall", operands
    values = iter(operands)
    parts = [slot or next(values) for slot in instruction.details or ()]
    return opcode, [*parts, *values]


def _terminator(
    opcode: str,
    operands: Sequence[ir.Value],
    blocks: Sequence[ir.Block],
    weights: Sequence[Operand],
) -> _Form:
    if opcode == "ret":
        return "OpReturnValue" if operands else "OpReturn", operands
    if opcode == "br" and operands:
        return "OpBranchConditional", [*operands, *blocks, *weights]
    if opcode == "br":
        return "OpBranch", blocks
    if opcode == "unreachable":
        return "OpUnreachable", ()
    parts: list[_Part] = [operands[0], blocks[0]]
    for case, block in zip(operands[1:], blocks[1:], strict=False):
        assert isinstance(case, ir.IntegerConstant)
        parts += number_operand("Case", case), block
    return "OpSwitch", parts


def _memory_access(access: ir.Instruction) -> list[Operand]:
    mask = VOLATILE if "volatile" in access.flags else 0
    if access.alignment is not None:
        mask |= ALIGNED
    if not mask and access.details is None:
        return []
    alignment = [] if access.alignment is None else [Operand("Integer", access.alignment)]
    return [Operand("MemoryAccess", mask | (access.details or 0)), *alignment]


def _computation(operation: operations.Operation, type: ir.Type, spelled: str | None) -> _Form:
    """The one instruction that comes closest, or else the neutral opcode."""
    opcode, operands, predicate = operation
    meaning = Meaning(family_of(operands[0].type), opcode, predicate)
    name = operations.NAMES.get(meaning)
    if (name is None or name != spelled) and (short := operations.shorthand_for(meaning, operands)):
        return short, [operands[1 - operations.SHORTHANDS[short].position]]
    if name is not None:
        return name, operands
    if opcode in opcodes.CASTS:
        return _cast(opcode, operands[0].type, type, spelled), operands
    if opcode in opcodes.MEMBER_ACCESSES or opcode == "getelementptr":
        return _member_access(opcode, operands)
    if opcode == "freeze":
        is_undefined = isinstance(operands[0], ir.Undef | ir.Poison)
        return "OpCopyObject", [zero_of(type)] if is_undefined else operands
    if predicate in ("true", "false"):
        return "OpCopyObject", [_named(predicate, type)]
    if meaning == Meaning(BOOLEAN, "xor"):
        return "OpLogicalNotEqual", operands
    return "OpSelect" if opcode == "select" else opcode, operands


def _cast(opcode: str, source: ir.Type, target: ir.Type, spelled: str | None) -> str:
    families = (family_of(source), family_of(target))
    if opcode == "bitcast" and BOOLEAN not in families:
        return "OpBitcast"
    names = [
        name
        for name, conversion in operations.CONVERSIONS.items()
        if conversion[:2] == families and opcode in conversion[2:]
    ]
    return spelled if spelled in names else next(iter(names), opcode)


def _member_access(opcode: str, operands: Sequence[ir.Value]) -> _Form:
    match opcode, operands:
        case "getelementptr", [pointer, ir.IntegerConstant(value=0), *indices]:
            return "OpAccessChain", [pointer, *indices]
        case "extractvalue", [aggregate, *indices]:
            return "OpCompositeExtract", [aggregate, *map(_index, indices)]
        case "insertvalue", [aggregate, member, *indices]:
            return "OpCompositeInsert", [member, aggregate, *map(_index, indices)]
        case "extractelement", [vector, index] if _is_lane(index, vector):
            return "OpCompositeExtract", [vector, _index(index)]
        case "insertelement", [vector, lane, index] if _is_lane(index, vector):
            return "OpCompositeInsert", [lane, vector, _index(index)]
        case "extractelement", _:
            return "OpVectorExtractDynamic", operands
        case "insertelement", _:
            return "OpVectorInsertDynamic", operands
        case "shufflevector", [first, second, mask]:
            return "OpVectorShuffle", [first, second, *map(_index, members_of(mask) or ())]
    return opcode, operands


def _is_lane(index: ir.Value, vector: ir.Value) -> bool:
    """Whether `index` can be written as a literal, which has to be within bounds."""
    count = vector.type.count if isinstance(vector.type, ir.VectorType) else 0
    return isinstance(index, ir.IntegerConstant) and index.value < count


def _index(index: ir.Value) -> Operand:
    """A literal index. The largest stands for a lane that is undefined."""
    return Operand("Integer", index.value if isinstance(index, ir.IntegerConstant) else 0xFFFFFFFF)


def _unsigned(type: ir.Type) -> ir.Type:
    return with_scalar(type, ir.IntegerType(width_of(type)))


def _named(name: str, type: ir.Type) -> ir.Constant:
    constant = constant_named(name, type)
    assert constant is not None
    return constant
