"""The maps between a module's ids and its types, constants and other values.

Invariant: what has an id keeps it, and no id is used twice. A local value's id is its `number`.
What a pass makes has none until somebody asks; a type or constant is declared at that moment.

Several ids may stand for equal constants, so the way back leads to the first that is still
declared. The maps are dictionaries, because the bound may be far above the number of ids in use.
"""

from __future__ import annotations

from collections.abc import Iterator

from looppm import ir
from looppm.core.errors import ContractError
from looppm.ir.constants import zero_of
from looppm.spirv import declarations
from looppm.spirv.records import Operand, Record
from looppm.spirv.sections import Sections

DEFAULT_LIMIT = 0x3FFFFF
UNKNOWN_TYPE = ir.OpaqueType("unknown")
"""The type of an operand whose id is no value, or is not defined at all."""

# Types and constants are hashed and compared by structure, so monstrous ones stay opaque.
_DEEPEST = 32
_LARGEST = 1 << 17


class Ids:
    """The ids of one module. All are below `bound`, which new ones may raise up to `limit`."""

    def __init__(self, sections: Sections, bound: int, base: Ids | None = None) -> None:
        self.sections = sections
        self.bound = bound
        self.limit = DEFAULT_LIMIT if base is None else 1 << 64
        self._base = base
        self._meanings: dict[int, ir.Type | ir.Value] = {}
        self._ids: dict[ir.Type | ir.Value, list[int]] = {}
        self._sizes: dict[int, tuple[int, int]] = {}

    def draft(self) -> Ids:
        """Ids that add to these, in sections of their own, so that writing changes nothing."""
        return Ids(Sections(), self.bound, self)

    # From ids

    def __iter__(self) -> Iterator[int]:
        """Each id that has a meaning, lowest first."""
        return iter(sorted(self._meanings))

    def meaning(self, id: int) -> ir.Type | ir.Value | None:
        """What `id` was defined as, even if that has been erased since; None if it never was."""
        meaning = self._meanings.get(id)
        return self._base.meaning(id) if meaning is None and self._base else meaning

    def declaration(self, id: int) -> Record | None:
        """The record outside the functions that defines `id`."""
        record = self.sections.definition(id)
        return self._base.declaration(id) if record is None and self._base else record

    def is_erased(self, id: int) -> bool:
        """Whether the declaration of `id` has been removed."""
        return id in (self._base or self).sections.erased

    def type(self, id: int) -> ir.Type:
        """The type that `id` stands for. It is opaque if `id` is no type."""
        meaning = self.meaning(id)
        if isinstance(meaning, ir.Type):
            return meaning
        stand_in = declarations.opaque_type(id)
        self._ids.setdefault(stand_in, [id])
        return stand_in

    def value(self, id: int) -> ir.Value:
        """The value that `id` stands for. It is opaque if `id` is no value."""
        meaning = self.meaning(id)
        return meaning if isinstance(meaning, ir.Value) else ir.OpaqueConstant(UNKNOWN_TYPE, id)

    # To ids

    def find(self, subject: ir.Type | ir.Value) -> int:
        """The id of `subject`, or 0 if it has none yet."""
        if isinstance(subject, ir.LocalValue) and subject.number:
            return subject.number
        if isinstance(subject, ir.OpaqueConstant) and isinstance(subject.details, int):
            return subject.details
        subject = _as_declared(subject)
        inherited = self._base.find(subject) if self._base else 0
        candidates = self._ids.get(subject, ())
        return inherited or next((id for id in candidates if not self.is_erased(id)), 0)

    def id_of(self, subject: ir.Type | ir.Value) -> int:
        """The id of `subject`, which gets one, and is declared, if need be.

        A scalar zero is an `OpConstant`. Ask for `NullConstant(type)` to get an `OpConstantNull`.
        """
        if id := self.find(subject):
            return id
        subject = _as_declared(subject)
        if isinstance(subject, ir.LocalValue | ir.Function):
            self.bind(id := self.fresh(), subject)
            return id
        if isinstance(subject, ir.Value):
            record = declarations.constant_record(subject, self)
        else:
            record = declarations.type_record(subject, self)
        record.id = self.fresh()
        for capability in self._capabilities_for(subject):
            self._require(Record("OpCapability", operands=(Operand("Capability", capability),)))
        self.bind(record.id, subject)
        return self.sections.add(record).id

    def capabilities(self) -> set[str]:
        """Those that the module has, with what a draft has added."""
        return self.sections.capabilities() | (self._base.capabilities() if self._base else set())

    def import_of(self, name: str) -> int:
        """The id of a set of extended instructions, which is imported if need be."""
        return self._require(Record("OpExtInstImport", operands=(Operand("String", name),))).id

    def take(self) -> int:
        """An unused id; or 0, and no change, if the bound has reached the limit."""
        if self.bound >= self.limit:
            return 0
        self.bound += 1
        return self.bound - 1

    def fresh(self) -> int:
        """An unused id, or an error."""
        if id := self.take():
            return id
        raise out_of_ids(self.limit)

    # Defining ids

    def bind(self, id: int, subject: ir.Type | ir.Value) -> None:
        """Let `id` stand for `subject`. A replacement can take over an instruction's id so."""
        if isinstance(old := self._meanings.get(id), ir.LocalValue) and old.number == id:
            old.number = None
        self._meanings[id] = (
            zero_of(subject.type) if isinstance(subject, ir.NullConstant) else subject
        )
        if isinstance(subject, ir.LocalValue) and self._base is None:
            subject.number = id
        elif not isinstance(subject, ir.OpaqueConstant):
            self._ids.setdefault(subject, []).append(id)

    def unbind(self, id: int) -> None:
        """Forget the type or constant that `id` stands for, so that it can be defined anew."""
        old = self._meanings.pop(id)
        for subject in (old, ir.NullConstant(old.type) if isinstance(old, ir.Value) else old):
            if id in self._ids.get(subject, ()):
                self._ids[subject].remove(id)

    def define(self, record: Record) -> None:
        """Work out the type or constant that `record`, which is in a section, declares."""
        sizes = [self._sizes.get(id, (0, 1)) for id in (record.type_id, *record.ids)]
        depth, size = 1 + max(each for each, _ in sizes), sum(each for _, each in sizes)
        is_type = record.opcode.startswith("OpType")
        subject: ir.Type | ir.Value
        if depth > _DEEPEST or size > _LARGEST:
            type = self.type(record.type_id) if record.type_id else ir.VOID
            subject = self.type(record.id) if is_type else ir.OpaqueConstant(type, record.id)
        else:
            self._sizes[record.id] = depth, size
            read = declarations.read_type if is_type else declarations.read_constant
            subject = read(record, self)
        self.bind(record.id, subject)

    def _capabilities_for(self, subject: ir.Type | ir.Value) -> list[str]:
        """What declaring `subject` takes. No built-in pass asks for one that the module lacks."""
        if isinstance(subject, ir.Value):
            return declarations.missing_capabilities(subject.type, self)
        capability = declarations.capability_for(subject)
        return [capability] if capability else []

    def _require(self, wanted: Record) -> Record:
        is_import = wanted.opcode == "OpExtInstImport"
        for ids in filter(None, (self._base, self)):
            for record in ids.sections["imports" if is_import else "capabilities"]:
                if record.operands == wanted.operands:
                    return record
        if is_import:
            wanted.id = self.fresh()
            self.define(wanted)
        return self.sections.add(wanted)


def _as_declared(subject: ir.Type | ir.Value) -> ir.Type | ir.Value:
    return ir.Undef(subject.type) if isinstance(subject, ir.Poison) else subject


def out_of_ids(limit: int) -> ContractError:
    """The error for a module that needs more ids than it may have."""
    return ContractError(
        f"the module has run out of ids at its limit of {limit}; "
        "renumber it with spirv-opt --compact-ids, or raise IRContext.max_id_bound"
    )
