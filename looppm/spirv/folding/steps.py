"""Which steps apply to which opcode, and taking them until none does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from looppm import ir
from looppm.fold import simplify
from looppm.spirv.folding import arithmetic, composites, memory, neutral_view, shuffles
from looppm.spirv.folding.forms import LONGEST_WALK, Form, Job, Step, composite_form, form_of
from looppm.spirv.folding.permissions import allows_replacing, can_be_operand

if TYPE_CHECKING:
    from looppm.spirv.dialect import SPIRVDialect


def _common_entry(phi: Form, job: Job) -> ir.Value | None:
    return simplify(job.instruction, phi.operands)


_STEPS: dict[str, tuple[Step, ...]] = {
    **dict.fromkeys(neutral_view.OPCODES, (arithmetic.fold_arithmetic,)),
    **dict.fromkeys(memory.IMAGE_ACCESSES, (memory.constant_image_offset,)),
    **dict.fromkeys(("store", "OpStore"), (memory.drop_store_of_undef,)),
    "select": (arithmetic.fold_arithmetic, shuffles.select_to_shuffle),
    "phi": (_common_entry,),
    "OpDot": (arithmetic.fold_arithmetic, arithmetic.dot_with_unit_vector),
    "OpCompositeExtract": (composites.fold_extract,),
    "OpCompositeConstruct": (composites.construct_constant, composites.construct_from_extracts),
    "OpCompositeInsert": (composites.insert_constant, composites.inserts_to_construct),
    "OpVectorShuffle": (shuffles.shuffle_constants, shuffles.merge_shuffles),
}


class Outcome(NamedTuple):
    """Where the steps led, and the form that the last one started from."""

    value: ir.Value
    source: Form


def take_steps(form: Form, job: Job) -> Outcome | None:
    """Fold `form` again and again; None if no step applies at all."""
    if job.dialect.has_changed_meaning(job.instruction):
        return None
    outcome = None
    for _ in range(LONGEST_WALK):
        answers = filter(None, (step(form, job) for step in _STEPS.get(form.opcode, ())))
        # Only an invalid module can lead to another type, and unreachable code back to the start.
        value = next((each for each in answers if each.type == form.type), None)
        if value is None or value is job.instruction or not can_be_operand(value, job.dialect):
            break
        outcome = Outcome(value, form)
        if not isinstance(value, Form):
            break
        form = value
    return outcome


def simplified(
    instruction: ir.Instruction, operands: Sequence[ir.Value], dialect: SPIRVDialect
) -> ir.Value | None:
    """The constant or existing value that `instruction` yields on `operands`, bit for bit."""
    value: ir.Value | None = None
    form = composite_form(instruction, operands) or form_of(instruction, operands)
    if instruction.opcode == "OpCopyObject":
        value = operands[0]
    elif form.opcode in _STEPS and instruction.type != ir.VOID:
        job = Job(instruction, dialect, is_exact=True)
        outcome = take_steps(form, job)
        value = outcome and outcome.value
    if value is None or isinstance(value, Form) or value.type != instruction.type:
        return None
    return value if allows_replacing(instruction, value, dialect) else None
