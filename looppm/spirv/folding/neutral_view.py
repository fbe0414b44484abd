"""The arithmetic around an instruction, translated to neutral operations for `looppm.fold`.

    %sum = OpIAdd %uint %int_0 %x       (add 0 x)       OpBitcast %uint %x

In the view no type is signed, a shift's amount has the type of what it shifts, and what SPIR-V
permits is spelled out as flags. Whatever a rule must not look into is an unknown: `OpUndef`, a
specialization constant, a float operation without permission. The answer is then translated back.

Invariant: the view uses no real value, so making it changes nothing.
"""

from collections.abc import Iterator

from looppm import ir
from looppm.fold.expressions import Expression
from looppm.fold.lanes import assemble, members_of, numbers_of
from looppm.fold.subject import Subject
from looppm.ir import opcodes
from looppm.ir.constants import zero_of
from looppm.ir.types import member_count, with_scalar
from looppm.spirv import operations
from looppm.spirv.effects import CHANGING_DECORATIONS
from looppm.spirv.folding import functions
from looppm.spirv.folding.forms import Form, Job, written_ids
from looppm.spirv.folding.permissions import allows_fast_math, computes_with_floats
from looppm.spirv.operations import INTEGER, Operation, family_of

_DEPTH = 3
_ARITHMETIC = opcodes.ARITHMETIC | {"fneg"}
_ALL_ALIKE = _ARITHMETIC | operations.SHORTHANDS.keys() | functions.LANE_BY_LANE
_AS_THEY_ARE = _ARITHMETIC | opcodes.COMPARISONS | opcodes.CASTS | {"select"} | functions.OPCODES
_PROMISES = {"NoSignedWrap": "nsw", "NoUnsignedWrap": "nuw"}

OPCODES = _AS_THEY_ARE.union(
    operations.MEANINGS, operations.SHORTHANDS, operations.CONVERSIONS, ("OpSelect", "OpBitcast")
)
"""The operations that have a neutral view."""


class _Unknown(ir.LocalValue):
    __slots__ = ("original",)
    original: ir.Value


class _Translated(ir.Instruction):
    __slots__ = ("original",)
    original: ir.Instruction

    @property
    def has_one_use(self) -> bool:
        return self.original.has_one_use


class NeutralView:
    """The view for one step."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._views: dict[tuple[ir.Value, ir.Type], ir.Value] = {}

    def subject(self, form: Form) -> Subject | None:
        """What to ask the neutral folder, unless `form` must stay as it is."""
        instruction = self._job.instruction
        operation = self._operation(form, instruction, _DEPTH)
        if operation is None:
            return None
        opcode, operands, predicate = operation
        type, flags = _with_sign(form.type, False), self._fast_math_flags(form)
        return Subject(opcode, type, tuple(operands), flags, predicate, instruction, None)

    def _operation(
        self, real: Form | ir.Instruction, home: ir.Instruction, depth: int
    ) -> Operation | None:
        dialect = self._job.dialect
        if real.opcode not in OPCODES:
            return None
        if dialect.sections.is_decorated(home.number or 0, *CHANGING_DECORATIONS):
            return None
        if computes_with_floats(real) and not allows_fast_math(home, dialect):
            return None
        pairs = zip(real.operands, _operand_types(real), strict=True)
        operands = [self._view(value, _with_sign(type, False), depth) for value, type in pairs]
        if real.opcode in _AS_THEY_ARE:
            return Operation(real.opcode, operands, real.predicate)
        return operations.neutral(real.opcode, _with_sign(real.type, False), operands)

    def _view(self, value: ir.Value, type: ir.Type, depth: int) -> ir.Value:
        if (value, type) not in self._views:
            self._views[value, type] = _constant(value, type) or self._translate(value, type, depth)
        return self._views[value, type]

    def _translate(self, value: ir.Value, type: ir.Type, depth: int) -> ir.Value:
        is_open = depth > 0 and _with_sign(value.type, False) == type
        if is_open and isinstance(value, ir.Instruction):
            operation = self._operation(value, value, depth - 1)
            if operation is not None:
                opcode, operands, predicate = operation
                flags = self._fast_math_flags(value) | self._promises(value)
                translated = _Translated(opcode, type, operands, flags=flags, predicate=predicate)
                translated.original = value
                return translated
        unknown = _Unknown(type)
        unknown.original = value
        return unknown

    def _fast_math_flags(self, real: Form | ir.Instruction) -> frozenset[str]:
        # Shaders test for NaN with x != x, so a comparison keeps its exact meaning.
        is_arithmetic = computes_with_floats(real) and family_of(real.type) == operations.FLOAT
        return opcodes.FAST_MATH_FLAGS if is_arithmetic and not self._job.is_exact else frozenset()

    def _promises(self, real: ir.Instruction) -> set[str]:
        notes = (
            [] if self._job.is_exact else self._job.dialect.sections.decorations(real.number or 0)
        )
        return {flag for note in notes if (flag := _PROMISES.get(str(note.values[1])))}

    # The way back

    def real(self, answer: ir.Value, type: ir.Type) -> ir.Value | None:
        """What `answer` stands for, as a value or a form of `type`; None if SPIR-V has none."""
        value = self._real(answer, _is_signed(type))
        if value is None or value.type == type:
            return value
        if isinstance(value, ir.Instruction) and value.opcode == "bitcast":
            (value,) = value.operands
        return value if value.type == type else Form("bitcast", type, (value,))

    def _real(self, value: ir.Value, is_signed: bool) -> ir.Value | None:
        if isinstance(value, _Translated | _Unknown):
            return value.original if _with_sign(value.original.type, False) == value.type else None
        type = _with_sign(value.type, is_signed)
        if not isinstance(value, Expression):
            return _constant(value, type)
        is_select = value.opcode == "select"
        needs_lanes = is_select and self._job.dialect.version < (1, 4)
        if needs_lanes and value.operands[0].type != with_scalar(type, ir.BOOLEAN):
            return None
        for_constants = is_signed if is_select else next(self._written_signs(), is_signed)
        operands = [
            self._real(each, for_constants if isinstance(each, ir.Constant) else is_signed)
            for each in value.operands
        ]
        if None in operands:
            return None
        return Form(value.opcode, type, tuple(filter(None, operands)), None, value.predicate)

    def _written_signs(self) -> Iterator[bool]:
        """Whether each integer constant nearby was written signed. A new one follows the first."""
        instruction, ids = self._job.instruction, self._job.dialect.ids
        nearby = (instruction, *instruction.operands)
        for each in (each for each in nearby if isinstance(each, ir.Instruction)):
            types = (ids.value(id).type for _, id in written_ids(each))
            yield from (_is_signed(type) for type in types if family_of(type) == INTEGER)


def neutral_opcode(operation: Form | ir.Instruction) -> str:
    """Its opcode, or the neutral one that it would have if its operands did not mix signedness."""
    meaning = operations.MEANINGS.get(operation.opcode)
    return meaning.opcode if meaning else operation.opcode


def _operand_types(real: Form | ir.Instruction) -> list[ir.Type]:
    opcode, types = neutral_opcode(real), [each.type for each in real.operands]
    if opcode in opcodes.COMPARISONS:
        return [types[0]] * 2
    if opcode in ("select", "OpSelect"):
        return [types[0], real.type, real.type]
    return [real.type] * len(types) if opcode in _ALL_ALIKE else types


def _constant(value: ir.Value, type: ir.Type) -> ir.Value | None:
    """`value` in `type`, if it is all numbers. An integer that is too large becomes the largest."""
    lanes, scalar = numbers_of(value), type.scalar
    if not lanes:
        columns = members_of(value) if isinstance(type, ir.ArrayType) else None
        return value if columns and all(map(numbers_of, columns)) and value.type == type else None
    if all(lane == zero_of(lane.type) for lane in lanes):
        return zero_of(type) if family_of(type) else None
    if value.type == type:
        return value
    is_alike = family_of(value.type) == family_of(type) == INTEGER
    if not is_alike or member_count(value.type) != member_count(type):
        return None
    assert isinstance(scalar, ir.IntegerType)
    lanes = [ir.IntegerConstant(scalar, min(each.value, (1 << scalar.width) - 1)) for each in lanes]
    return lanes[0] if type == scalar else assemble(type, lanes)


def _is_signed(type: ir.Type) -> bool:
    return isinstance(type.scalar, ir.IntegerType) and type.scalar.is_signed


def _with_sign(type: ir.Type, is_signed: bool) -> ir.Type:
    if family_of(type) != INTEGER:
        return type
    return with_scalar(type, ir.IntegerType(operations.width_of(type), is_signed))
