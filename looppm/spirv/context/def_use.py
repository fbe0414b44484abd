"""Def-use: from an id to its definition and to its users.

The sections know the users outside the functions, and the SSA core those of instructions and
arguments. What is left, the uses of types, constants, globals and labels in code, takes an index
for each function. It is made on the first such question.

Invariant: an index is right as of a version of its function, and is made again once that has moved.
An edit within `editing` costs only the entries of what it touches.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager

from looppm import ir
from looppm.core.analysis import Analysis
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.level import Level
from looppm.spirv.context.instructions import (
    Code,
    Definition,
    User,
    checked_id,
    find_definition,
    ids_used_by,
    is_void_declaration,
)
from looppm.spirv.dialect import SPIRVDialect, dialect_of
from looppm.spirv.ids import Ids


class _Index:
    """The code of one function, by what it uses."""

    def __init__(self, function: ir.Function, dialect: SPIRVDialect) -> None:
        self.version = function.version
        self.users: dict[Hashable, dict[Code, None]] = {}
        self.keys: dict[Code, list[Hashable]] = {}
        self.notes: dict[int, ir.DebugRecord] = {}
        self.undeclared: dict[Code, None] = {}
        """The code that uses a type or constant that a pass made, and nobody has declared yet."""
        self._dialect = dialect
        code: list[Code] = [function]
        for instruction in function.instructions():
            code += instruction.debug_records
            code.append(instruction)
        self.enter(code)

    def enter(self, code: Iterable[Code]) -> None:
        draft = self._dialect.ids.draft()
        for user in code:
            self.forget(user)
            if isinstance(user, ir.Instruction) and user.parent is None:
                continue
            if isinstance(user, ir.DebugRecord):
                if is_void_declaration(user):
                    continue
                self.notes.setdefault(user.details.record.id, user)
            used = ids_used_by(user, draft, self._dialect.version)
            self.keys[user] = [_key(id, draft) for id in used]
            if any(map(draft.sections.definition, used)):
                self.undeclared[user] = None
            for key in self.keys[user]:
                self.users.setdefault(key, {})[user] = None

    def forget(self, user: Code) -> None:
        self.undeclared.pop(user, None)
        for key in self.keys.pop(user, ()):
            self.users[key].pop(user, None)
        if isinstance(user, ir.DebugRecord) and self.notes.get(user.details.record.id) is user:
            del self.notes[user.details.record.id]


def _key(id: int, ids: Ids) -> Hashable:
    """What uses are filed under. It is not the id, since what a pass made may get that later."""
    meaning = ids.meaning(id)
    return id if meaning is None else meaning


class DefUse:
    """The definitions and uses of one module's ids. Asking changes nothing in the module."""

    def __init__(self, dialect: SPIRVDialect) -> None:
        self._dialect = dialect
        self._indexes: dict[ir.Function, _Index] = {}

    def definition(self, id: int) -> Definition | None:
        """The instruction whose result is `id`, if there is one."""
        found = find_definition(self._dialect, checked_id(id))
        if found is None and id and isinstance(self._dialect.ids.meaning(id), ir.OpaqueConstant):
            return next((each.notes[id] for each in self._all_indexes() if id in each.notes), None)
        return found

    def users(self, id: int) -> list[User]:
        """Each instruction that mentions `id`, once. That includes names and decorations."""
        ids, outside = self._dialect.ids, self._dialect.sections.users(checked_id(id))
        found = find_definition(self._dialect, id)
        if isinstance(found, ir.Instruction | ir.Argument):
            return [*outside, *found.users, *found.mentions]
        key, draft = _key(id, ids), ids.draft()
        # Equal constants share a key.
        alike = (user for index in self._all_indexes() for user in index.users.get(key, ()))
        version = self._dialect.version
        return [*outside, *(each for each in alike if id in ids_used_by(each, draft, version))]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, DefUse):
            return NotImplemented
        return self._entries() == other._entries()

    def _entries(self) -> list[dict[Code, list[Hashable]]]:
        return [index.keys for index in self._all_indexes()]

    def _all_indexes(self) -> Iterator[_Index]:
        for function in self._dialect.module.functions.values():
            index = self._indexes.get(function)
            if index is None or index.version != function.version:
                index = self._indexes[function] = _Index(function, self._dialect)
            yield index

    # For the context's own edits

    def function_of(self, note: ir.DebugRecord) -> ir.Function | None:
        """The function that `note` is in, which it does not know itself."""
        functions = zip(self._dialect.module.functions.values(), self._all_indexes(), strict=True)
        return next((function for function, index in functions if note in index.keys), None)

    def declare_all(self) -> None:
        """Declare the types and constants that passes made, so that their uses of ids show."""
        for index in self._all_indexes():
            code = list(index.undeclared)
            for user in code:
                ids_used_by(user, self._dialect.ids, self._dialect.version)
            index.enter(code)

    @contextmanager
    def editing(self, code: Iterable[Code], removed: Collection[Code] = ()) -> Iterator[None]:
        """Follow an edit that changes only `code`, takes `removed` away and adds nothing."""
        current = [pair for pair in self._indexes.items() if pair[0].version == pair[1].version]
        yield
        waiting = dict.fromkeys(code).keys()
        for function, index in current:
            # Going through the smaller of the two keeps an edit to many functions linear.
            few, many = sorted((waiting, index.keys.keys()), key=len)
            index.enter([each for each in few if each in many])
            for each in removed:
                index.forget(each)
            index.version = function.version


class DefUseAnalysis(Analysis[DefUse]):
    """The definition and the users of each id."""

    name = "def-use"
    level = Level.MODULE

    def run(self, module: ir.Module, analyses: AnalysisManager) -> DefUse:
        return DefUse(dialect_of(module))
