"""Which loads and stores reach memory that is decorated `Volatile` or `Coherent`.

Such memory may change, or be watched, behind the shader's back, so the reader flags its accesses as
"atomic". The decoration is on a variable, a parameter or a member, and never on the access.

Algorithm: follow the access chains back to their base, and look at the base, at each member on the
way, and at all that is inside the accessed value. A base such as a phi may stand for any pointer of
its storage class, so then one decoration anywhere in that class counts.
"""

from collections.abc import Iterator
from functools import cached_property

from looppm import ir
from looppm.analyses.paths import Path
from looppm.ir.types import member_type
from looppm.spirv.declarations import parts_of
from looppm.spirv.grammar import ENUMERATIONS, number_of
from looppm.spirv.ids import Ids
from looppm.spirv.pointers import ACCESS_CHAINS
from looppm.spirv.records import Record
from looppm.spirv.sections import targets_of

_DECORATIONS = {("Decoration", "Volatile", 1), ("Decoration", "Coherent", 1)}
_HANDLES = number_of("StorageClass", "UniformConstant")
_PHYSICAL = number_of("StorageClass", "PhysicalStorageBuffer")


class Coherence:
    """The decorations of one module, as they are when the first question is asked."""

    def __init__(self, ids: Ids) -> None:
        self._ids = ids

    def is_changing(self, pointer: ir.Value) -> bool:
        """Whether any of what `pointer` points to may be volatile or coherent."""
        assert isinstance(pointer.type, ir.PointerType)
        storage = pointer.type.address_space
        # On an image, the decoration is about the texels. The handle never changes.
        if storage == _HANDLES or not self._targets:
            return False
        indices: tuple[ir.Value, ...] = ()
        while not self._is_decorated(pointer):
            if not isinstance(pointer, ir.Instruction) or pointer.opcode not in ACCESS_CHAINS:
                is_suspect = not self._is_whole(pointer) and storage in self._changing_classes
                return is_suspect or self._has_decorated_member(Path(pointer, indices))
            indices = pointer.operands[1:] + indices
            pointer = pointer.operands[0]
        return True

    def _is_whole(self, base: ir.Value) -> bool:
        """Whether `base` is certain to be no second name, or part, of something decorated."""
        if isinstance(base.type, ir.PointerType) and base.type.address_space == _PHYSICAL:
            block = self._ids.find(base.type.pointee or ir.VOID)
            is_block = self._ids.sections.is_decorated(block, "Block")
            return is_block and not self._has_decorated_reference
        is_local = isinstance(base, ir.Instruction) and base.opcode in ("alloca", "OpVariable")
        return is_local or isinstance(base, ir.GlobalVariable)

    def _is_decorated(self, subject: ir.Value | ir.Type, member: int | None = None) -> bool:
        return (self._ids.find(subject), member) in self._targets

    def _has_decorated_member(self, path: Path) -> bool:
        type = path.base.type.pointee if isinstance(path.base.type, ir.PointerType) else None
        for index in path.indices:
            member = index.value if isinstance(index, ir.IntegerConstant) else 0
            if type is None or self._is_decorated(type, member):
                return True
            type = member_type(type, member if isinstance(type, ir.NamedStructType) else 0)
        return type is None or self._holds_decorated_member(type)

    def _holds_decorated_member(self, type: ir.Type) -> bool:
        return not self._decorated_ids.isdisjoint(map(self._ids.find, parts_of(type)))

    @cached_property
    def _targets(self) -> set[tuple[int, int | None]]:
        """Each decorated id, with the index of the member if it is a structure."""
        notes = self._ids.sections["annotations"]
        decorations = (each for each in notes if _DECORATIONS.intersection(each.operands))
        return {target for each in decorations for target in self._targets_of(each)}

    def _targets_of(self, decoration: Record) -> Iterator[tuple[int, int | None]]:
        id = decoration.number(0)
        groups = [
            each for each in self._ids.sections.users(id) if each.opcode.startswith("OpGroup")
        ]
        applied = [each for each in groups if each.number(0) == id]
        if not applied:
            yield id, decoration.number(1) if decoration.opcode == "OpMemberDecorate" else None
        for note in applied:
            if note.opcode == "OpGroupDecorate":
                yield from ((target, None) for target in targets_of(note))
            else:
                yield from zip(targets_of(note), map(int, note.values[2::2]), strict=True)

    @cached_property
    def _decorated_ids(self) -> set[int]:
        return {id for id, _ in self._targets}

    @cached_property
    def _has_decorated_reference(self) -> bool:
        """Whether a value in a function is decorated, which may be a reference to a buffer."""
        meanings = map(self._ids.meaning, self._decorated_ids)
        return not all(isinstance(each, ir.Type | ir.GlobalVariable) for each in meanings)

    @cached_property
    def _changing_classes(self) -> set[int]:
        """The storage classes in which anything may be decorated."""
        if self._has_decorated_reference:
            return set(ENUMERATIONS["StorageClass"].by_number)
        classes = set()
        for record in self._ids.sections["declarations"]:
            match self._ids.meaning(record.id):
                case ir.GlobalVariable(type=ir.PointerType(storage)):
                    if record.id in self._decorated_ids:
                        classes.add(storage)
                case ir.PointerType(storage, ir.Type() as pointee):
                    if self._holds_decorated_member(pointee):
                        classes.add(storage)
        return classes | {number_of("StorageClass", "Generic")}
