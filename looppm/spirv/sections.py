"""The sections of a module: everything outside its functions, as records in their input order.

Invariant: every edit goes through `add`, `remove` or `edit`, which keep two indexes right: from an
id to its definition, and from an id to the names and decorations that it has.
"""

from collections.abc import Iterable, Iterator, KeysView

from looppm.spirv.grammar import category_of
from looppm.spirv.records import Operand, Record

SECTIONS = (
    "capabilities",
    "extensions",
    "imports",
    "memory_model",
    "entry_points",
    "execution_modes",
    "sources",
    "names",
    "processes",
    "annotations",
    "declarations",
    "trailer",
)
"""In file order. Types, constants and global variables are declarations. The functions come before
the trailer, which only extended instructions can be in."""

_HOMES = {
    "OpCapability": "capabilities",
    "OpExtension": "extensions",
    "OpExtInstImport": "imports",
    **dict.fromkeys(("OpMemoryModel", "OpSamplerImageAddressingModeNV"), "memory_model"),
    "OpEntryPoint": "entry_points",
    **dict.fromkeys(("OpExecutionMode", "OpExecutionModeId"), "execution_modes"),
    **dict.fromkeys(("OpString", "OpSource", "OpSourceContinued", "OpSourceExtension"), "sources"),
    **dict.fromkeys(("OpName", "OpMemberName"), "names"),
    "OpModuleProcessed": "processes",
}
GROUP_DECORATIONS = ("OpGroupDecorate", "OpGroupMemberDecorate")
_DIRECT_DECORATIONS = ("OpDecorate", "OpDecorateId", "OpDecorateString")


def section_of(opcode: str) -> str:
    """The section that an instruction belongs in, if it is outside every function."""
    default = "annotations" if category_of(opcode) == "Annotation" else "declarations"
    return _HOMES.get(opcode, default)


def targets_of(record: Record) -> tuple[int, ...]:
    """The ids that `record` names or decorates."""
    if record.opcode in GROUP_DECORATIONS:
        return record.ids[1:]
    return record.ids[:1] if section_of(record.opcode) in ("names", "annotations") else ()


class Sections:
    """`sections["capabilities"]` is a live view of one section; iterating gives every record."""

    def __init__(self) -> None:
        self.erased: set[int] = set()
        """The ids whose definitions have been removed."""
        self._sections: dict[str, dict[Record, None]] = {name: {} for name in SECTIONS}
        self._definitions: dict[int, Record] = {}
        self._notes: dict[int, dict[Record, None]] = {}

    def __getitem__(self, name: str) -> KeysView[Record]:
        return self._sections[name].keys()

    def __iter__(self) -> Iterator[Record]:
        return (record for section in self._sections.values() for record in section)

    def definition(self, id: int) -> Record | None:
        """The record whose result is `id`."""
        return self._definitions.get(id)

    def notes(self, id: int) -> list[Record]:
        """The names and annotations that have `id` for a target."""
        return list(self._notes.get(id, ()))

    def name(self, id: int) -> str:
        """What `OpName` calls `id`, or ""."""
        names = (note.values[1] for note in self.notes(id) if note.opcode == "OpName")
        return str(next(names, ""))

    def decorations(self, id: int) -> list[Record]:
        """The decorations of `id` itself, with those that it has through a group."""
        notes = self.notes(id)
        for group in [note.number(0) for note in notes if note.opcode == "OpGroupDecorate"]:
            notes += self.notes(group)
        return [note for note in notes if note.opcode in _DIRECT_DECORATIONS]

    def is_decorated(self, id: int, *decorations: str) -> bool:
        """Whether `id` has any of `decorations`, such as "NoContraction"."""
        return any(each.values[1] in decorations for each in self.decorations(id))

    def add(self, record: Record, section: str = "") -> Record:
        """Put `record` at the end of `section`, by default the one that it belongs in."""
        self._sections[section or section_of(record.opcode)][record] = None
        if record.id:
            self._definitions[record.id] = record
            self.erased.discard(record.id)
        self._index(record)
        return record

    def remove(self, record: Record) -> None:
        """Take `record` out. Whatever refers to its result weakly is no longer written."""
        for section in self._sections.values():
            section.pop(record, None)
        if self._definitions.pop(record.id, None):
            self.erased.add(record.id)
        self._forget(record)

    def edit(self, record: Record, operands: Iterable[Operand]) -> None:
        """Give `record` other operands, leaving it in its place."""
        self._forget(record)
        record.operands = tuple(operands)
        self._index(record)

    def _index(self, record: Record) -> None:
        for target in targets_of(record):
            self._notes.setdefault(target, {})[record] = None

    def _forget(self, record: Record) -> None:
        for target in targets_of(record):
            self._notes.get(target, {}).pop(record, None)
