"""Folding the operations that pick members out of vectors and aggregates, or put them in.

    %pair = insertvalue poison, %a, 0
    %both = insertvalue %pair, %b, 1        %first is %a
    %first = extractvalue %both, 0

A *path* is the list of indices that leads to a member. To find one, walk back through the inserts
until one of them wrote it, or a constant is reached.
"""

from collections.abc import Iterable

from looppm.fold.lanes import assemble, member_of, members_of
from looppm.fold.subject import Subject
from looppm.ir import Constant, Instruction, IntegerConstant, Poison, Undef, Value, VectorType
from looppm.ir.poison import is_well_defined
from looppm.ir.types import member_count

_Path = tuple[int, ...]
_LONGEST_WALK = 64


def fold_access(subject: Subject) -> Value | None:
    """What an extract, insert or shuffle yields."""
    if subject.opcode == "shufflevector":
        return _shuffle(subject)
    is_insert = subject.opcode in ("insertvalue", "insertelement")
    whole, indices = subject.operands[0], subject.operands[2 if is_insert else 1 :]
    if isinstance(whole.type, VectorType) and _is_out_of_range(indices[0], whole.type):
        return Poison(subject.type)
    path = _path(indices)
    if path is None:
        return None
    return _insert(whole, subject.operands[1], path) if is_insert else _extract(whole, path)


def past_insert(subject: Subject) -> Subject | None:
    """An `extractvalue` from what an aggregate was before another of its members was inserted."""
    match subject.opcode, subject.operands:
        case "extractvalue", [Instruction(opcode="insertvalue") as insert, *indices]:
            path = _path(tuple(indices))
            if path and _before_insert(insert, path) == (insert.operands[0], path):
                return subject._replace(operands=(insert.operands[0], *indices))
    return None


def _is_out_of_range(index: Value, type: VectorType) -> bool:
    if isinstance(index, IntegerConstant):
        return not type.is_scalable and index.value >= type.count
    return isinstance(index, Poison)


def _path(indices: tuple[Value, ...]) -> _Path | None:
    path = tuple(index.value for index in indices if isinstance(index, IntegerConstant))
    return path if len(path) == len(indices) else None


def _extract(whole: Value | None, path: _Path) -> Value | None:
    for _ in range(_LONGEST_WALK):
        if not path:
            return whole
        match whole:
            case Constant():
                whole, path = member_of(whole, path[0]), path[1:]
            case Instruction(opcode="insertvalue" | "insertelement"):
                whole, path = _before_insert(whole, path)
            case Instruction(opcode="shufflevector", operands=[first, second, mask]):
                whole, path = _before_shuffle(first, second, member_of(mask, path[0]))
            case _:
                break
    return None


def _before_insert(insert: Instruction, path: _Path) -> tuple[Value | None, _Path]:
    """Where the member at `path` came from. It is None if the insert may overwrite part of it."""
    whole, member, *indices = insert.operands
    written = _path(tuple(indices))
    return (None, path) if written is None else before_writing(whole, member, written, path)


def before_writing(
    whole: Value, member: Value, written: _Path, path: _Path
) -> tuple[Value | None, _Path]:
    """Where to find `path`, once `member` is put in `whole` at `written`. None if it is in both."""
    if path[: len(written)] == written:
        return member, path[len(written) :]
    return None if written[: len(path)] == path else whole, path


def _before_shuffle(
    first: Value, second: Value, choice: Value | None
) -> tuple[Value | None, _Path]:
    """Where the lane came from that the mask picks with `choice`."""
    if isinstance(choice, Poison | Undef):
        return Poison(first.type.scalar), ()
    if not isinstance(choice, IntegerConstant) or member_count(first.type) is None:
        return None, ()
    return find_lane((first, second), choice.value)


def find_lane(parts: Iterable[Value], lane: int) -> tuple[Value | None, _Path]:
    """Where `lane` is, if vectors and scalars are laid end to end, as shuffles number them."""
    for part in parts:
        count = member_count(part.type)
        if lane < (count or 1):
            return part, (lane,) if count else ()
        lane -= count or 1
    return None, ()


def _insert(whole: Value, member: Value, path: _Path) -> Value | None:
    if isinstance(whole, Constant) and isinstance(member, Constant):
        return with_member(whole, member, path)
    if isinstance(member, Poison) or (isinstance(member, Undef) and is_well_defined(whole)):
        return whole
    match member:
        case Instruction(opcode="extractvalue" | "extractelement", operands=[source, *_]):
            is_put_back = source == whole or isinstance(whole, Poison)
            if is_put_back and source.type == whole.type and _path(member.operands[1:]) == path:
                return source
    return whole if _extract(whole, path) == member else None


def with_member(whole: Constant, member: Constant, path: _Path) -> Constant | None:
    """`whole`, with `member` at `path`."""
    if not path:
        return member
    members, index = members_of(whole), path[0]
    if members is None or index >= len(members):
        return None
    changed = with_member(members[index], member, path[1:])
    return changed and assemble(whole.type, [*members[:index], changed, *members[index + 1 :]])


def _shuffle(subject: Subject) -> Value | None:
    """A constant if it picks only constants, or an operand if it leaves those lanes in place."""
    first, second, mask = subject.operands
    choices = members_of(mask)
    if choices is None:
        return None
    origins = [_before_shuffle(first, second, choice) for choice in choices]
    lanes = [lane for origin in origins if isinstance(lane := _extract(*origin), Constant)]
    if len(lanes) == len(origins):
        return assemble(subject.type, lanes)
    for source in (first, second):
        if source.type == subject.type and all(
            origin == (source, (index,)) or isinstance(origin[0], Poison)
            for index, origin in enumerate(origins)
        ):
            return source
    return None
