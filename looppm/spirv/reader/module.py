"""From a binary to a module.

1. Decode the words into records, and sort those into sections and functions.
2. Give each id outside the bodies its meaning. Structures and functions come first, as empty
   shells, because they may be named before they are defined.
3. Read each body.

Only what the SSA core cannot hold is refused, such as a branch to something that is no block.
Wrong types, missing sections and undefined ids are the validator's business.
"""

from functools import cached_property
from typing import NamedTuple

from looppm import ir
from looppm.spirv import binary
from looppm.spirv.details import Heading
from looppm.spirv.dialect import SPIRVDialect
from looppm.spirv.environments import environment, universal
from looppm.spirv.reader.functions import BodyReader, is_marker
from looppm.spirv.records import MalformedError, Record

_READ_ONLY = ("Input", "PushConstant", "UniformConstant")
_LINES = ("OpLine", "OpNoLine")


class _Function(NamedTuple):
    definition: Record
    heading: list[Record]
    body: list[Record]


def read_module(data: bytes, target_env: str | None = None, limit: int = 0) -> ir.Module:
    """The module in `data`. Without `target_env`, its version decides that."""
    header, records = binary.decode(data)
    target = universal(header.version) if target_env is None else environment(target_env)
    dialect = SPIRVDialect(header, target)
    dialect.ids.limit = limit or dialect.ids.limit
    _ModuleReader(dialect, records).read(end=len(data) // 4)
    return dialect.module


class _ModuleReader:
    def __init__(self, dialect: SPIRVDialect, records: list[Record]) -> None:
        self._module, self._sections, self._ids = dialect.module, dialect.sections, dialect.ids
        self._records = records
        self._definitions = {record.id: record for record in records if record.id}

    def read(self, end: int) -> None:
        functions = self._sort_records(end)
        self._define_declarations()
        shells = [self._declare_function(function) for function in functions]
        for record in self._sections["trailer"]:
            self._define(record)
        bodies = BodyReader(self._ids, self._definitions)
        for shell, function in zip(shells, functions, strict=True):
            bodies.read(shell, function.body)

    def _sort_records(self, end: int) -> list[_Function]:
        functions: list[_Function] = []
        current: _Function | None = None
        waiting: list[Record] = []  # These belong to a function, if one comes next.
        for record in self._records:
            if current is not None:
                _add_to_function(record, current)
                current = None if record.opcode == "OpFunctionEnd" else current
            elif record.opcode == "OpFunction":
                functions.append(current := _Function(record, [*waiting, record], []))
                waiting = []
            elif record.opcode in ("OpFunctionParameter", "OpLabel", "OpFunctionEnd"):
                raise MalformedError(record.offset, f"{record.opcode} is outside every function")
            elif record.opcode in _LINES or (functions and record.opcode.startswith("OpExtInst")):
                waiting.append(record)
            else:
                for each in (*waiting, record):
                    self._sections.add(each)
                waiting = []
        if current is not None:
            raise MalformedError(
                end,
                f"the function at word {current.definition.offset} has no OpFunctionEnd; "
                "the file was probably cut short",
            )
        for record in waiting:
            self._sections.add(record, "trailer")
        return functions

    def _define_declarations(self) -> None:
        structures = {
            record: ir.NamedStructType(self._sections.name(record.id) or str(record.id))
            for record in self._sections["declarations"]
            if record.opcode == "OpTypeStruct"
        }
        for record, structure in structures.items():
            self._ids.bind(record.id, structure)
        for record in self._sections:
            if record in structures:
                structures[record].body = ir.StructType(tuple(map(self._ids.type, record.ids)))
            elif record.opcode == "OpTypeForwardPointer":
                pointer = self._sections.definition(record.number(0))
                if pointer and pointer.opcode == "OpTypePointer":
                    self._define(pointer)
            else:
                self._define(record)

    def _define(self, record: Record) -> None:
        if not record.id or self._ids.meaning(record.id) is not None:
            return
        type = self._ids.meaning(record.type_id)
        if record.opcode == "OpVariable" and isinstance(type, ir.PointerType) and type.pointee:
            name = self._global_name(record.id)
            variable = ir.GlobalVariable(type, name, type.pointee, record.values[0] in _READ_ONLY)
            self._module.add_global(variable)
            self._ids.bind(record.id, variable)
        else:
            self._ids.define(record)

    def _declare_function(self, source: _Function) -> ir.Function:
        ids, definition = self._ids, source.definition
        parameters = [each for each in source.heading if each.opcode == "OpFunctionParameter"]
        types = tuple(ids.type(parameter.type_id) for parameter in parameters)
        signature = ir.FunctionType(ids.type(definition.type_id), types)
        function = self._module.add_function(self._global_name(definition.id), signature)
        function.details = Heading(tuple(source.heading))
        ids.bind(definition.id, function)
        for argument, parameter in zip(function.arguments, parameters, strict=True):
            argument.name = self._sections.name(parameter.id)
            ids.bind(parameter.id, argument)
        for record in source.heading:
            self._define(record)
        return function

    def _global_name(self, id: int) -> str:
        # glslang appends the parameters' types to the name of a function.
        name = self._sections.name(id).partition("(")[0] or self._entry_names.get(id) or str(id)
        while name in self._module.functions or name in self._module.globals:
            name += f".{id}"
        return name

    @cached_property
    def _entry_names(self) -> dict[int, str]:
        return {each.number(1): str(each.values[2]) for each in self._sections["entry_points"]}


def _add_to_function(record: Record, function: _Function) -> None:
    is_parameter = record.opcode == "OpFunctionParameter"
    if record.opcode == "OpFunction" or (is_parameter and function.body):
        raise MalformedError(
            record.offset,
            f"{record.opcode} is in the body of the function at word {function.definition.offset}",
        )
    is_heading = not function.body and (is_parameter or is_marker(record))
    (function.heading if is_heading else function.body).append(record)
