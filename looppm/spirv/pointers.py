"""What SPIR-V says about memory.

Every pointer has a storage class, and different classes are different memory. Within a class each
variable is an object of its own. Buffers are the exception: the application may bind one buffer to
several of them, or to several elements of an array of them, so two are taken to overlap unless one
is `Restrict`.

Inputs, uniforms, push constants and `NonWritable` buffers do not change while a shader runs, unless
a decoration such as `Aliased` or `Volatile` says that they may.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from looppm import ir
from looppm.ir.layout import DataLayout
from looppm.ir.pointers import Pointee, PointerFacts
from looppm.spirv.declarations import storage_class

if TYPE_CHECKING:
    from looppm.spirv.dialect import SPIRVDialect

ACCESS_CHAINS = frozenset({"OpAccessChain", "OpInBoundsAccessChain"})

_BUFFERS = {"Uniform", "StorageBuffer"}
_DESCRIPTORS = _BUFFERS | {"UniformConstant"}
_VARIABLES = {"Function", "Private", "Workgroup", "Input", "Output", "PushConstant"}
"""The storage classes that no pointer of another class, but for Generic, leads into."""
_MAY_CHANGE = ("Aliased", "Volatile", "Coherent")
_CHANGING_BUILT_INS = {"HelperInvocation", "RayTmaxKHR"}
"""Demoting an invocation changes the first, and reporting an intersection the second."""
_PLACE_BUILT_INS = {
    *("SMIDNV", "WarpIDNV", "SubgroupSize", "SubgroupLocalInvocationId"),
    *(f"Subgroup{relation}Mask" for relation in ("Eq", "Ge", "Gt", "Le", "Lt")),
}
"""These change if an invocation moves to another subgroup, as it may while it traces a ray."""


class LogicalLayout(DataLayout):
    """Values have sizes, as if they were packed. Pointers are no numbers, so they have no width."""

    def stored_size(self, type: ir.Type) -> int | None:
        size, pending = 0, [(type, 1)]
        while pending:
            part, count = pending.pop()
            match part:
                case ir.IntegerType() | ir.FloatType():
                    size += count * -(-part.width // 8)
                case ir.VectorType() | ir.ArrayType() if part.count:
                    pending.append((part.element, count * part.count))
                case _:
                    return None
        return size


class SPIRVPointerFacts(PointerFacts):
    """The answers for one module. They are read from its decorations each time."""

    selections = ACCESS_CHAINS

    def __init__(self, dialect: SPIRVDialect) -> None:
        super().__init__(dialect)
        self._module, self._sections, self._ids = dialect.module, dialect.sections, dialect.ids

    def pointee(self, pointer: ir.Value) -> Pointee:
        if isinstance(pointer, ir.Instruction) and pointer.opcode in ("alloca", "OpVariable"):
            return self.stack_slot(None, None)
        if not isinstance(pointer, ir.GlobalVariable):
            return Pointee()
        is_constant = self._is_constant(pointer)
        is_own = _storage_of(pointer) in _VARIABLES and not self._has(pointer, "Aliased")
        return Pointee(
            is_distinct=is_constant or is_own or self._has(pointer, "Restrict"),
            is_constant=is_constant,
        )

    def are_apart(self, one: ir.Value, other: ir.Value) -> bool:
        classes = {_storage_of(one), _storage_of(other)}
        if len(classes) == 2 and classes & _VARIABLES and not classes & {"Generic", ""}:
            return True
        variables = [each for each in (one, other) if isinstance(each, ir.GlobalVariable)]
        return len(variables) == 2 and any(self._has(each, "Restrict") for each in variables)

    def may_members_overlap(self, pointer: ir.Value) -> bool:
        is_restricted = isinstance(pointer, ir.GlobalVariable) and self._has(pointer, "Restrict")
        return is_descriptor_array(pointer) and not is_restricted

    def exists(self, pointer: ir.Value) -> bool:
        storage = _storage_of(pointer)
        if isinstance(pointer, ir.GlobalVariable):
            # An array of descriptors may be bound only in part.
            return storage in _VARIABLES | _DESCRIPTORS and not is_descriptor_array(pointer)
        return isinstance(pointer, ir.Instruction) and pointer.opcode in ("alloca", "OpVariable")

    def initial_value(self, slot: ir.Instruction) -> ir.Value | None:
        is_initialized = slot.opcode == "OpVariable" and len(slot.operands) == 1
        return slot.operands[0] if is_initialized else None

    def _is_constant(self, variable: ir.GlobalVariable) -> bool:
        if self._has(variable, *_MAY_CHANGE):
            return False
        storage = _storage_of(variable)
        if storage == "Uniform" and not self._is_buffer_block(variable):
            return True
        if storage in _BUFFERS:
            return self._has(variable, "NonWritable") and not self._shares_binding(variable)
        return variable.is_constant and not self._is_changing_built_in(variable)

    def _is_changing_built_in(self, variable: ir.GlobalVariable) -> bool:
        """Older modules do not say `Volatile` of these."""
        notes = self._sections.decorations(self._ids.find(variable))
        names = {str(each.values[2]) for each in notes if each.values[1] == "BuiltIn"}
        if names & _PLACE_BUILT_INS:
            return bool(self._sections.capabilities() & {"RayTracingKHR", "RayTracingNV"})
        return bool(names & _CHANGING_BUILT_INS)

    def _is_buffer_block(self, variable: ir.GlobalVariable) -> bool:
        """Before version 1.3, a storage buffer is a uniform with this decoration."""
        return self._sections.is_decorated(self._ids.find(_block_of(variable)), "BufferBlock")

    def _has(self, variable: ir.GlobalVariable, *decorations: str) -> bool:
        """Whether it has one of `decorations`, itself or on each member of its block."""
        if self._sections.is_decorated(self._ids.find(variable), *decorations):
            return True
        block = _block_of(variable)
        members = {
            note.values[1]
            for note in self._sections.notes(self._ids.find(block))
            if note.opcode == "OpMemberDecorate" and note.values[2] in decorations
        }
        body = block.body if isinstance(block, ir.NamedStructType) else None
        return bool(members) and body is not None and len(members) == len(body.fields)

    def _shares_binding(self, variable: ir.GlobalVariable) -> bool:
        """Whether a writable variable is another view of the same buffer."""
        binding = self._binding(variable)
        return any(
            isinstance(other, ir.GlobalVariable)
            and _storage_of(other) in _BUFFERS
            and self._binding(other) == binding
            and not self._has(other, "NonWritable")
            for other in self._module.globals.values()
        )

    def _binding(self, variable: ir.GlobalVariable) -> set[tuple[int | str, ...]]:
        notes = (each.values[1:] for each in self._sections.decorations(self._ids.find(variable)))
        return {each for each in notes if each[0] in ("DescriptorSet", "Binding")}


def is_descriptor_array(pointer: ir.Value) -> bool:
    """Whether `pointer` may point to an array of buffers, images or the like."""
    type, storage = _pointee_type(pointer), _storage_of(pointer)
    if not isinstance(type, ir.ArrayType) or storage not in _DESCRIPTORS:
        return False
    return storage not in _BUFFERS or isinstance(_block_of(pointer), ir.NamedStructType)


def _storage_of(pointer: ir.Value) -> str:
    type = pointer.type
    return str(storage_class(type).value) if isinstance(type, ir.PointerType) else ""


def _pointee_type(pointer: ir.Value) -> ir.Type:
    return (isinstance(pointer.type, ir.PointerType) and pointer.type.pointee) or ir.VOID


def _block_of(variable: ir.Value) -> ir.Type:
    """Its type, or that of one element if it is an array."""
    type = _pointee_type(variable)
    while isinstance(type, ir.ArrayType):
        type = type.element
    return type
