"""Forms: what an instruction would become, worked out before anything is edited.

A *step* is a function from a form to something simpler that it equals: an existing value, a
constant or another form. It gives None if it does not apply. No step edits the module or takes an
id, and none may assume that the module is valid.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from looppm import ir
from looppm.spirv.details import Literals, metadata_of
from looppm.spirv.records import Operand

if TYPE_CHECKING:
    from looppm.spirv.dialect import SPIRVDialect

Path = tuple[int, ...]
"""The indices that lead to a member of a composite."""

LONGEST_WALK = 256
"""How far a fold follows a chain of definitions. In unreachable code, one may be a cycle."""


@dataclass(eq=False, slots=True)
class Form(ir.Value):
    """An instruction that does not exist yet. Unlike a real one, it may mix signedness freely."""

    opcode: str
    type: ir.Type
    operands: tuple[ir.Value, ...] = ()
    details: Literals | None = None
    predicate: str = ""
    place: ir.Instruction | None = None
    """What it must precede, if that is not the instruction being folded."""


class Job(NamedTuple):
    """One instruction to fold."""

    instruction: ir.Instruction
    dialect: SPIRVDialect
    is_exact: bool = False
    """Keep every bit that a driver computes: no fast math, and no pick of an undefined result."""


Step = Callable[[Form, Job], ir.Value | None]


def form_of(instruction: ir.Instruction, operands: Iterable[ir.Value]) -> Form:
    """The form that `instruction` has now, but on `operands`."""
    details = instruction.details if instruction.opcode.startswith("Op") else None
    opcode, type = instruction.opcode, instruction.type
    return Form(opcode, type, tuple(operands), details, instruction.predicate)


def composite_form(access: ir.Instruction, operands: Sequence[ir.Value]) -> Form | None:
    """A neutral extract or insert on `operands` as SPIR-V's own, if its indices are constants."""
    if access.opcode in ("extractvalue", "extractelement"):
        opcode, values, indices = "OpCompositeExtract", [operands[0]], operands[1:]
    elif access.opcode in ("insertvalue", "insertelement"):
        opcode, values, indices = "OpCompositeInsert", [operands[1], operands[0]], operands[2:]
    else:
        return None
    path = [index.value for index in indices if isinstance(index, ir.IntegerConstant)]
    return indexed(opcode, access.type, values, path) if len(path) == len(indices) else None


def indexed(opcode: str, type: ir.Type, operands: Iterable[ir.Value], path: Iterable[int]) -> Form:
    """An extract, insert or shuffle, whose operands are followed by literal indices."""
    operands = tuple(operands)
    literals = (Operand("Integer", index) for index in path)
    return Form(opcode, type, operands, (*[None] * len(operands), *literals))


def path_of(access: Form | ir.Instruction) -> Path:
    """The literal indices of an extract, insert or shuffle."""
    return tuple(int(each.value) for each in access.details or () if each is not None)


def extract(type: ir.Type, whole: ir.Value, path: Path) -> ir.Value:
    """The member of `whole` at `path`, which has `type`."""
    return indexed("OpCompositeExtract", type, [whole], path) if path else whole


def copy_of(value: ir.Value) -> Form:
    """A copy, which ends the folding."""
    return Form("OpCopyObject", value.type, (value,))


def is_known(value: ir.Value) -> bool:
    """Whether it is a constant, and not a specialization constant, a variable or `OpUndef`."""
    kinds = (ir.IntegerConstant, ir.FloatConstant, ir.NullConstant, ir.AggregateConstant)
    return isinstance(value, kinds)


def written_ids(instruction: ir.Instruction) -> list[tuple[ir.Constant, int]]:
    """The constants that the input gave `instruction`, each with its id there."""
    spelling = metadata_of(instruction).spelling
    return list(filter(None, spelling.constants if spelling else ()))
