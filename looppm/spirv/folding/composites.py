"""The steps for extracts, inserts and constructs.

An extract moves back through whatever built its composite, one definition per step, until it meets
the member itself. Parts that are put together again become the whole that they came from.
"""

from collections.abc import Callable

from looppm import ir
from looppm.fold.lanes import member_of, members_of
from looppm.fold.literals import names_of
from looppm.fold.members import before_writing, find_lane, with_member
from looppm.ir.types import member_count, member_type
from looppm.spirv.folding.forms import (
    LONGEST_WALK,
    Form,
    Job,
    Path,
    composite_form,
    copy_of,
    extract,
    indexed,
    is_known,
    path_of,
)
from looppm.spirv.folding.memory import narrow_load
from looppm.spirv.folding.permissions import allows_fast_math
from looppm.spirv.folding.shuffles import lane_source
from looppm.spirv.grammar import GLSL


def type_at(type: ir.Type, path: Path) -> ir.Type | None:
    """The type of the member at `path`, if there certainly is one."""
    for index in path:
        member = member_type(type, index)
        if member is None or index >= (member_count(type) or 0):
            return None
        type = member
    return type


# Extracts


def fold_extract(form: Form, job: Job) -> ir.Value | None:
    """Take the member from a constant, or from one step nearer to where it was computed."""
    (whole,), path = form.operands, path_of(form)
    if not path or type_at(whole.type, path) != form.type:
        return None
    if isinstance(whole, ir.Instruction):
        look_through = _LOOK_THROUGH.get(whole.opcode)
        return look_through(whole, path, form.type, job) if look_through else None
    member: ir.Value | None = whole
    for index in path:
        member = member_of(member, index) if member and is_known(member) else None
    return member


def _from_insert(insert: ir.Instruction, path: Path, type: ir.Type, job: Job) -> ir.Value | None:
    form = composite_form(insert, insert.operands) or insert
    if form.opcode != "OpCompositeInsert":
        return None
    member, whole = form.operands
    source, rest = before_writing(whole, member, path_of(form), path)
    return source and extract(type, source, rest)


def _from_construct(whole: ir.Instruction, path: Path, type: ir.Type, job: Job) -> ir.Value | None:
    index = path[0]
    if not isinstance(whole.type, ir.VectorType):
        is_given = index < len(whole.operands)
        return extract(type, whole.operands[index], path[1:]) if is_given else None
    part, rest = find_lane(whole.operands, index)
    return part and extract(type, part, rest)


def _from_shuffle(shuffle: ir.Instruction, path: Path, type: ir.Type, job: Job) -> ir.Value | None:
    source = lane_source(shuffle, path[0])
    if source is None:
        return None
    vector, lane = source
    return Form("OpUndef", type) if vector is None else extract(type, vector, (lane,))


def _from_mix(mix: ir.Instruction, path: Path, type: ir.Type, job: Job) -> ir.Value | None:
    if job.is_exact or not all(
        allows_fast_math(each, job.dialect) for each in (mix, job.instruction)
    ):
        return None
    first, second, weights = mix.operands
    # An exact job does not come back here, however many mixes feed each other.
    weight: ir.Value | None = extract(type, weights, path)
    for _ in range(LONGEST_WALK):
        if not isinstance(weight, Form) or weight.opcode != "OpCompositeExtract":
            break
        weight = fold_extract(weight, job._replace(is_exact=True))
    names = names_of(weight) if weight else ()
    source = first if "0.0" in names else second if "1.0" in names else None
    return source and extract(type, source, path)


def _from_copy(copy: ir.Instruction, path: Path, type: ir.Type, job: Job) -> ir.Value | None:
    (source,) = copy.operands
    source_type = type_at(source.type, path)
    if source_type is None:
        return None
    member = extract(source_type, source, path)
    return copy_of(member) if source_type == type else Form("OpCopyLogical", type, (member,))


_LOOK_THROUGH: dict[str, Callable[[ir.Instruction, Path, ir.Type, Job], ir.Value | None]] = {
    **dict.fromkeys(("OpCompositeInsert", "insertvalue", "insertelement"), _from_insert),
    "OpCompositeConstruct": _from_construct,
    "OpVectorShuffle": _from_shuffle,
    f"{GLSL}.FMix": _from_mix,
    "OpCopyLogical": _from_copy,
    "load": narrow_load,
    "OpLoad": narrow_load,
}

# Constructs


def construct_constant(form: Form, job: Job) -> ir.Value | None:
    """A composite of constants is a constant."""
    members: list[ir.Constant] = []
    for part in form.operands:
        if not isinstance(part, ir.Constant) or not is_known(part):
            return None
        members += (members_of(part) if isinstance(form.type, ir.VectorType) else None) or [part]
    if len(members) != member_count(form.type):
        return None
    is_fitting = all(each.type == type_at(form.type, (at,)) for at, each in enumerate(members))
    return ir.AggregateConstant(form.type, tuple(members)) if is_fitting else None


def construct_from_extracts(form: Form, job: Job) -> ir.Value | None:
    """All the members of something, in order, are that thing."""
    origins = set()
    for index, part in enumerate(form.operands):
        if not isinstance(part, ir.Instruction) or part.opcode != "OpCompositeExtract":
            return None
        if path_of(part)[-1:] != (index,):
            return None
        origins.add((part.operands[0], path_of(part)[:-1]))
    if len(origins) != 1 or len(form.operands) != member_count(form.type):
        return None
    ((whole, path),) = origins
    return extract(form.type, whole, path) if type_at(whole.type, path) == form.type else None


# Inserts


def insert_constant(form: Form, job: Job) -> ir.Value | None:
    """A constant with a constant put in is a constant."""
    (member, whole), path = form.operands, path_of(form)
    if not isinstance(member, ir.Constant) or not isinstance(whole, ir.Constant):
        return None
    if not is_known(member) or not is_known(whole) or type_at(whole.type, path) != member.type:
        return None
    return with_member(whole, member, path)


def inserts_to_construct(form: Form, job: Job) -> ir.Value | None:
    """Inserts that write every member of one level build that level anew."""
    path = path_of(form)
    type = type_at(form.type, path[:-1])
    count = type and member_count(type)
    if job.is_exact or not path or type is None or not count:
        return None
    members = _members_written(form, path[:-1], count)
    if members is None:
        return None
    construct = Form("OpCompositeConstruct", type, members)
    if len(path) == 1:
        return copy_of(construct)
    return indexed("OpCompositeInsert", form.type, [construct, form.operands[1]], path[:-1])


def _members_written(last: Form, level: Path, count: int) -> tuple[ir.Value, ...] | None:
    """The final value of each member at `level`, if the inserts up to `last` write them all."""
    members: dict[int, ir.Value] = {}
    insert: Form | ir.Instruction = last
    for _ in range(LONGEST_WALK):
        (member, whole), path = insert.operands, path_of(insert)
        if path[: len(level)] == level[: len(path)]:
            index, *deeper = path[len(level) :] or [count]
            # What is written in part, or along with the whole level, is no single value.
            if index >= count or (deeper and index not in members):
                return None
            members.setdefault(index, member)
        if len(members) == count:
            return tuple(members[index] for index in range(count))
        if not isinstance(whole, ir.Instruction) or whole.opcode != "OpCompositeInsert":
            break
        insert = whole
    return None
