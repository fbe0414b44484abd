"""The sections of a module: everything outside its functions, as records in their input order.

Invariant: every edit goes through `add`, `remove` or `edit`, which keep three indexes right: from
an id to its definition, to the names and decorations that it has, and to the records that use it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, KeysView
from itertools import dropwhile

from looppm.spirv.grammar import category_of, with_implied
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


def without_targets(record: Record, is_gone: Callable[[Operand], bool]) -> tuple[Operand, ...]:
    """The operands of a group decoration that is no longer applied to some of its targets."""
    group, *rest = record.operands
    step = 1 if record.opcode == "OpGroupDecorate" else 2
    targets = (rest[index : index + step] for index in range(0, len(rest), step))
    return (group, *(each for target in targets if not is_gone(target[0]) for each in target))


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
        self._users: dict[int, dict[Record, None]] = {}

    def __getitem__(self, name: str) -> KeysView[Record]:
        if name not in self._sections:
            raise KeyError(f"there is no section {name!r}; use one of {', '.join(SECTIONS)}")
        return self._sections[name].keys()

    def __iter__(self) -> Iterator[Record]:
        return (record for section in self._sections.values() for record in section)

    def __contains__(self, record: object) -> bool:
        return any(record in section for section in self._sections.values())

    def capabilities(self) -> set[str]:
        """Those that are declared, and all that they imply."""
        return with_implied(str(record.values[0]) for record in self["capabilities"])

    def definition(self, id: int) -> Record | None:
        """The record whose result is `id`."""
        return self._definitions.get(id)

    def users(self, id: int) -> list[Record]:
        """The records that have `id` for an operand or for their type."""
        return list(self._users.get(id, ()))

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

    def edit(self, record: Record, operands: Iterable[Operand], type_id: int = 0) -> None:
        """Give `record` other operands, and perhaps another type, leaving it in its place."""
        self._forget(record)
        record.operands, record.type_id = tuple(operands), type_id or record.type_id
        self._index(record)

    def declare_before(self, id: int, users: Collection[Record]) -> None:
        """Move the declaration of `id`, with those that it is made of, ahead of all `users`."""
        section = self._sections["declarations"]
        later = dict.fromkeys(dropwhile(lambda record: record not in users, section))
        moving, pending = set(), [id]
        while pending:
            record = self.definition(pending.pop())
            if record in later and record not in moving:
                moving.add(record)
                pending += (record.type_id, *record.ids)
        for record in sorted(later, key=lambda each: each not in moving) if moving else ():
            section[record] = section.pop(record)

    def _index(self, record: Record) -> None:
        for id in filter(None, (record.type_id, *record.ids)):
            self._users.setdefault(id, {})[record] = None
        for target in targets_of(record):
            self._notes.setdefault(target, {})[record] = None

    def _forget(self, record: Record) -> None:
        for id in (record.type_id, *record.ids):
            self._users.get(id, {}).pop(record, None)
        for target in targets_of(record):
            self._notes.get(target, {}).pop(record, None)
