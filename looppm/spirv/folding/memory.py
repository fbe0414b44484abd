"""The steps for loads, stores and image accesses."""

import math
from dataclasses import replace

from looppm import ir
from looppm.fold.lanes import numbers_of
from looppm.ir.types import member_type
from looppm.spirv.declarations import MATRIX, storage_class
from looppm.spirv.folding.forms import Form, Job, Path, copy_of, is_known
from looppm.spirv.grammar import INSTRUCTIONS, number_of
from looppm.spirv.operations import width_of
from looppm.spirv.reader.instructions import ALIGNED, VOLATILE
from looppm.spirv.records import Operand
from looppm.spirv.writer.instructions import InstructionWriter

_INDEX = ir.IntegerType(32)
_OFFSET, _CONSTANT_OFFSET, _GRADIENT = (
    number_of("ImageOperands", name) for name in ("Offset", "ConstOffset", "Grad")
)

IMAGE_ACCESSES = [name for name, each in INSTRUCTIONS.by_name.items() if each.category == "Image"]


def narrow_load(load: ir.Instruction, path: Path, type: ir.Type, job: Job) -> ir.Value | None:
    """Load only the member at `path`, and do so where the whole was loaded.

    Local variables are left whole, because that is how `mem2reg` can promote them.
    """
    pointer = load.operands[0]
    if job.is_exact or not isinstance(pointer.type, ir.PointerType) or not _is_record(load.type):
        return None
    is_local = storage_class(pointer.type).value in ("Function", "Private")
    ids = (job.dialect.ids.find(each) for each in (load, pointer))
    if is_local or any(job.dialect.sections.is_decorated(id, "NonUniform") for id in ids):
        return None
    access = _plain_access(load, job)
    if access is None or pointer.type.pointee != load.type:
        return None
    if access and int(access[0].value) & ALIGNED:
        offset = _offset(load.type, path, job)
        if offset is None:
            return None
        access[1] = access[1]._replace(value=math.gcd(int(access[1].value), offset))
    indices = (ir.IntegerConstant(_INDEX, index) for index in path)
    address_type = ir.PointerType(pointer.type.address_space, type)
    address = Form("OpAccessChain", address_type, (pointer, *indices), place=load)
    return copy_of(Form("OpLoad", type, (address,), (None, *access), place=load))


def drop_store_of_undef(store: Form, job: Job) -> ir.Value | None:
    """What the memory holds already is as good as an undefined value."""
    value = store.operands[0 if store.opcode == "store" else 1]
    is_undef = isinstance(value, ir.Undef | ir.Poison) or (
        isinstance(value, ir.Instruction) and value.opcode == "OpUndef"
    )
    if not is_undef or _plain_access(job.instruction, job) is None:
        return None
    return Form("OpNop", ir.VOID)


def _is_record(type: ir.Type) -> bool:
    is_array = isinstance(type, ir.ArrayType) and type.tag != MATRIX
    return is_array or isinstance(type, ir.NamedStructType)


def _plain_access(access: ir.Instruction, job: Job) -> list[Operand] | None:
    """The memory operands of a load or store, or None if it is volatile."""
    record = InstructionWriter(job.dialect.ids.draft(), job.dialect.version).records(access)[-1]
    operands = list(record.operands[1 if record.opcode == "OpLoad" else 2 :])
    is_volatile = "atomic" in access.flags or (operands and int(operands[0].value) & VOLATILE)
    return None if is_volatile else operands


def _offset(type: ir.Type, path: Path, job: Job) -> int | None:
    """How many bytes into `type` the member at `path` is, if decorations tell."""
    total = 0
    for index in path:
        offset, member = _member_offset(type, index, job), member_type(type, index)
        if offset is None or member is None:
            return None
        total, type = total + offset, member
    return total


def _member_offset(type: ir.Type, index: int, job: Job) -> int | None:
    if isinstance(type, ir.VectorType):
        return index * width_of(type) // 8
    if not _is_record(type):
        return None  # The layout of a matrix is told by the structure around it.
    for note in job.dialect.sections.notes(job.dialect.ids.find(type)):
        match note.opcode, note.values[1:]:
            case "OpMemberDecorate", (member, "Offset", int(offset)) if member == index:
                return offset
            case "OpDecorate", ("ArrayStride", int(stride)):
                return index * stride
    return 0 if index == 0 else None


def constant_image_offset(form: Form, job: Job) -> ir.Value | None:
    """A constant `Offset` is a `ConstOffset`, which takes no capability. Zero needs neither."""
    *before, mask = form.details or [None]
    if mask is None or mask.kind != "ImageOperands":
        return None
    bits = int(mask.value)
    if bits & (_OFFSET | _CONSTANT_OFFSET) != _OFFSET:
        return None
    # Each lower bit brings one operand, except that a gradient has two.
    position = before.count(None) + (bits % _OFFSET).bit_count() + (1 if bits & _GRADIENT else 0)
    operands, offset = list(form.operands), form.operands[position]
    if not is_known(offset) or not (lanes := numbers_of(offset)):
        return None
    bits ^= _OFFSET
    if all(isinstance(lane, ir.IntegerConstant) and lane.value == 0 for lane in lanes):
        del operands[position]
    else:
        bits |= _CONSTANT_OFFSET
    return replace(form, operands=tuple(operands), details=(*before, mask._replace(value=bits)))
