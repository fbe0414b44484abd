"""SPIR-V's answers to the questions that passes ask."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from looppm import ir
from looppm.ir.effects import PINNED, PURE
from looppm.spirv import assembly, binary, effects, fragments
from looppm.spirv.constructs import (
    back_edge_block,
    headers_naming,
    is_back_edge,
    loop_merge_of,
    set_merge,
)
from looppm.spirv.declarations import FUNCTION_STORAGE, missing_capabilities, parts_of
from looppm.spirv.details import DebugNote, Merge, merge_of, metadata_of
from looppm.spirv.environments import TargetEnvironment
from looppm.spirv.grammar import number_of
from looppm.spirv.ids import Ids, out_of_ids
from looppm.spirv.inlining import SPIRVInlining
from looppm.spirv.pointers import LogicalLayout, SPIRVPointerFacts
from looppm.spirv.records import Header, Operand, Record
from looppm.spirv.sections import Sections, without_targets
from looppm.spirv.structure import StructuredControlFlow
from looppm.spirv.symbols import SPIRVSymbols
from looppm.spirv.writer.module import module_records

_PHYSICAL_STORAGE = number_of("StorageClass", "PhysicalStorageBuffer")
_LOOP_HINTS = {
    "unroll.full": number_of("LoopControl", "Unroll"),
    "unroll.disable": number_of("LoopControl", "DontUnroll"),
}
# These hold only under the conditions under which the program ran the instruction.
_PROMISES = ("NoSignedWrap", "NoUnsignedWrap", "Uniform", "UniformId", "Alignment", "MaxByteOffset")
# These take a freedom away from the driver. Any other decoration of an instruction grants one.
_RESTRICTIONS = ("NoContraction", "NonUniform")


class SPIRVDialect(ir.Dialect):
    """The dialect of one module, which it makes, and all of that module outside its functions."""

    terminators = effects.TERMINATORS
    layout = LogicalLayout()
    has_poison = False
    is_tuned_later = True

    def __init__(self, header: Header, target_env: TargetEnvironment) -> None:
        self.module = ir.Module(self)
        self.version = header.version
        self.generator = header.generator
        self.target_env = target_env
        self.sections = Sections()
        self.ids = Ids(self.sections, header.bound)

    # Meaning

    @cached_property
    def pointers(self) -> SPIRVPointerFacts:
        return SPIRVPointerFacts(self)

    @cached_property
    def structure(self) -> StructuredControlFlow:
        return StructuredControlFlow(self)

    @cached_property
    def symbols(self) -> SPIRVSymbols:
        return SPIRVSymbols(self.ids)

    @cached_property
    def inlining(self) -> SPIRVInlining:
        return SPIRVInlining(self)

    def effects(self, instruction: ir.Instruction) -> ir.Effects:
        known = effects.EFFECTS.get(instruction.opcode)
        if known is None:
            known = super().effects(instruction)
        elif known.may_trap and effects.is_safe_anywhere(instruction, self.pointers):
            known = PURE
        elif known is PURE and self.has_changed_meaning(instruction):
            known = PINNED  # It is not the same as another that looks the same.
        # An image or a sampler must be used in the block that yields it, and a cooperative matrix
        # belongs to all the invocations that make it.
        if isinstance(instruction.type, ir.OpaqueType):
            return known._replace(is_pinned=True)
        return known

    def has_changed_meaning(self, instruction: ir.Instruction) -> bool:
        """Whether a decoration makes it compute something other than its opcode says."""
        return self.sections.is_decorated(instruction.number or 0, *effects.CHANGING_DECORATIONS)

    def is_only_for_storing(self, value: ir.Value) -> bool:
        """Whether `value` has a rounding mode, which a shader allows only on its way to a store."""
        is_conversion = isinstance(value, ir.Instruction) and value.opcode == "OpFConvert"
        return (
            is_conversion
            and self.sections.is_decorated(self.ids.find(value), "FPRoundingMode")
            and "Shader" in self.sections.capabilities()
        )

    def simplified(
        self, instruction: ir.Instruction, operands: Sequence[ir.Value]
    ) -> ir.Value | None:
        from looppm.spirv.folding.steps import simplified  # The folder asks the dialect in turn.

        return simplified(instruction, operands, self)

    def allows_fold(self, instruction: ir.Instruction, value: ir.Value) -> bool:
        from looppm.spirv.folding.permissions import allows_fold

        return allows_fold(instruction, value, self)

    def pointer_to(self, pointee: ir.Type) -> ir.PointerType:
        return ir.PointerType(FUNCTION_STORAGE, pointee)

    def can_be_in_phi(self, type: ir.Type) -> bool:
        is_traceable = all(map(_needs_no_origin, parts_of(type)))
        return is_traceable and not missing_capabilities(type, self.ids)

    def can_phi_carry(self, value: ir.Value) -> bool:
        return self.can_be_in_phi(value.type) and not self.is_only_for_storing(value)

    def can_redirect_edge(self, source: ir.Block, target: ir.Block) -> bool:
        # The last block of another construct is no preheader, even if it is the only way in.
        if loop_merge_of(target) and headers_naming(target) and not is_back_edge(source, target):
            return False
        return self.structure.can_reroute([source], target)

    def branch_weights(self, branch: ir.Instruction) -> Sequence[int] | None:
        spelling = metadata_of(branch).spelling
        if spelling is None or len(spelling.weights) != len(branch.blocks):
            return None
        return [int(weight.value) for weight in spelling.weights]

    def loop_hints(self, latch: ir.Block) -> Mapping[str, int]:
        merges = [merge_of(each) for each in latch.successors if is_back_edge(latch, each)]
        masks = [int(merge.control[0].value) for merge in merges if merge]
        asked = {hint: 1 for hint, bit in _LOOP_HINTS.items() for mask in masks if mask & bit}
        return asked | dict(metadata_of(latch.terminator).hints)

    def loop_properties(self, branch: ir.Instruction) -> Any:
        return metadata_of(branch).hints or None

    def set_loop_properties(self, branch: ir.Instruction, properties: Any) -> None:
        branch.metadata = metadata_of(branch)._replace(hints=properties or ())

    def edit_loop_hints(
        self,
        latches: Sequence[ir.Block],
        changes: Mapping[str, int | None],
        followups: Sequence[str],
    ) -> None:
        for branch in (latch.terminator for latch in latches if changes):
            metadata = metadata_of(branch)
            hints = {**dict(metadata.hints), **changes}
            kept = tuple((name, number) for name, number in hints.items() if number is not None)
            branch.metadata = metadata._replace(hints=kept)

    # Keeping what the dialect knows true while passes edit

    def note_hoisted(self, instruction: ir.Instruction, *, is_speculated: bool) -> None:
        if is_speculated:
            self.drop_promises(instruction)

    def drop_promises(self, instruction: ir.Instruction) -> None:
        """Take away the decorations that promise something of the result of `instruction`."""
        for decoration in self._decorations(instruction):
            if decoration.values[1] in _PROMISES:
                self._undecorate(instruction, decoration)

    def note_derived(self, new: ir.Instruction, models: Sequence[ir.Instruction]) -> None:
        old = models[0]
        new.metadata = metadata_of(old)._replace(spelling=None, hints=())
        is_successor = new.parent is None and new.opcode in self.terminators
        if is_successor and isinstance(merge := old.details, Merge) and new.details is None:
            is_loop = merge.continue_target is not None
            if new.opcode == "br" if is_loop else new.blocks and new.operands:
                set_merge(new, merge)

    def note_copied(self, copies: Mapping[Any, Any]) -> None:
        for original, copy in copies.items():
            if original is copy or not isinstance(copy, ir.Instruction):
                continue
            if isinstance(merge := copy.details, Merge):
                block, target = (_counterpart(each, copies) for each in merge[:2])
                set_merge(copy, Merge(block, target, merge.control))
            # A pass may also list what it has simplified a copy to, which keeps its own.
            if copy.number is None and isinstance(original, ir.Instruction):
                for decoration in self._decorations(original):
                    self._decorate(copy, decoration)

    def note_merged(self, kept: ir.Instruction, removed: ir.Instruction) -> None:
        super().note_merged(kept, removed)
        own, other = (
            {d.operands[1:]: d for d in self._decorations(each)} for each in (kept, removed)
        )
        for key, decoration in (own | other).items():
            is_restriction = decoration.values[1] in _RESTRICTIONS
            if is_restriction and key not in own:
                self._decorate(kept, decoration)
            elif not is_restriction and key not in other:
                self._undecorate(kept, decoration)
        if any(key[0].value == "FPFastMathMode" for key in own.keys() ^ other.keys()):
            self._forbid_fast_math(kept)

    def note_replaced(self, old: ir.Instruction, replacement: ir.Value) -> None:
        self.pass_on_non_uniform(old, replacement)

    def pass_on_non_uniform(self, old: ir.LocalValue, replacement: ir.Value) -> None:
        """Unless it is told otherwise, a driver may use one invocation's descriptor for all."""
        if not isinstance(replacement, ir.Instruction | ir.Argument):
            return
        for decoration in self._decorations(old):
            is_marked = self.sections.is_decorated(replacement.number or 0, "NonUniform")
            if decoration.values[1] == "NonUniform" and not is_marked:
                self._decorate(replacement, decoration)

    def _forbid_fast_math(self, instruction: ir.Instruction) -> None:
        """Without a mode of its own it would have the module's, which may allow anything."""
        if not self.sections.is_decorated(self.ids.id_of(instruction), "NoContraction"):
            mode = (Operand("Decoration", "FPFastMathMode"), Operand("FPFastMathMode", 0))
            target = Operand("Id", self.ids.id_of(instruction))
            self.sections.add(Record("OpDecorate", operands=(target, *mode)))

    def describe_value(self, declaration: ir.DebugRecord, value: ir.Value) -> ir.DebugRecord | None:
        match declaration.kind, [each.type for each in declaration.operands]:
            case "declare", [ir.PointerType(pointee=pointee)] if pointee == value.type:
                record, location = declaration.details
                source, name, *rest = record.operands
                operands = (source, Operand(name.kind, "DebugValue"), *rest)
                note = DebugNote(replace(record, id=0, operands=operands), location)
                return ir.DebugRecord("value", (value,), note)
        return None

    def _decorations(self, value: ir.LocalValue) -> list[Record]:
        return self.sections.decorations(value.number or 0)

    def _decorate(self, value: ir.LocalValue, model: Record) -> None:
        target = Operand("Id", self.ids.id_of(value))
        self.sections.add(Record(model.opcode, operands=(target, *model.operands[1:])))

    def _undecorate(self, instruction: ir.Instruction, decoration: Record) -> None:
        """Take a decoration away. If that came through a group, the instruction leaves it."""
        id, sections = self.ids.id_of(instruction), self.sections
        if decoration.number(0) == id:
            sections.remove(decoration)
            return
        for note in sections.notes(id):
            if note.opcode == "OpGroupDecorate" and note.number(0) == decoration.number(0):
                sections.edit(note, without_targets(note, lambda target: target.value == id))
                for other in sections.decorations(note.number(0)):
                    if other.values[1] in _RESTRICTIONS:
                        self._decorate(instruction, other)

    # Checking and printing

    def problems(self, function: ir.Function) -> Iterator[tuple[ir.Instruction, str]]:
        headers: dict[ir.Block, ir.Block] = {}
        for block in function.blocks:
            if (merge := merge_of(block)) is None:
                continue
            if merge.continue_target and back_edge_block(block) is None:
                yield block.terminator, "its continue construct must end in a branch back to it"
            if headers.setdefault(merge.block, block) is not block:
                other = headers[merge.block]
                yield block.terminator, f"{merge.block!r} is the merge block of {other!r} already"

    def source_line(self, instruction: ir.Instruction) -> int | None:
        location = metadata_of(instruction).location
        if location.debug_line and len(location.debug_line.ids) > 2:
            line = self.ids.value(location.debug_line.ids[2])
            return line.value or None if isinstance(line, ir.IntegerConstant) else None
        return location.line.number(1) or None if location.line else None

    def source_file(self, instruction: ir.Instruction) -> str | None:
        location = metadata_of(instruction).location
        if location.debug_line and len(location.debug_line.ids) > 2:
            source = self.ids.declaration(location.debug_line.ids[1])
            names = source.ids[1:2] if source else ()
        else:
            names = location.line.ids if location.line else ()
        string = self.ids.declaration(names[0]) if names else None
        return str(string.values[0]) if string and string.opcode == "OpString" else None

    def local_names(self, function: ir.Function) -> Mapping[ir.LocalValue, str]:
        return fragments.local_names(function)

    def instruction_text(
        self, instruction: ir.Instruction, names: Mapping[ir.LocalValue, str] | None = None
    ) -> str:
        return self._fragments(names or {}).instruction(instruction)

    def blocks_text(
        self,
        function: ir.Function,
        blocks: list[ir.Block],
        names: Mapping[ir.LocalValue, str] | None = None,
    ) -> str:
        printer = self._fragments(self.local_names(function) if names is None else names)
        return "\n".join(map(printer.block, blocks))

    def function_text(self, function: ir.Function) -> str:
        return self._fragments(self.local_names(function)).function(function)

    def module_text(self, module: ir.Module) -> str:
        return assembly.module_text(*module_records(self))

    def module_binary(self) -> bytes:
        """The words of the module, little-endian."""
        header, records = module_records(self)
        if header.bound > max(self.ids.limit, self.ids.bound):
            raise out_of_ids(self.ids.limit)
        return binary.encode(header, records)

    def serialize(self, module: ir.Module) -> tuple[Callable[..., ir.Module], tuple[Any, ...]]:
        from looppm.spirv.reader.module import read_module  # The reader makes dialects in turn.

        return read_module, (self.module_binary(), self.target_env.name, self.ids.limit)

    def _fragments(self, names: Mapping[ir.LocalValue, str]) -> fragments.Fragments:
        return fragments.Fragments(self.ids, self.version, names)


def _needs_no_origin(type: ir.Type) -> bool:
    """Images, samplers and logical pointers must be traceable to one variable."""
    if isinstance(type, ir.PointerType):
        return type.address_space == _PHYSICAL_STORAGE
    return not isinstance(type, ir.OpaqueType)


def _counterpart(named: ir.Block | None, copies: Mapping[Any, Any]) -> Any:
    """What a copied header names. An unreachable block is not copied, so it needs its own stub."""
    if named is not None and named not in copies and not named.predecessors:
        return ir.Block(named.function)
    return copies.get(named, named)


def dialect_of(module: ir.Module) -> SPIRVDialect:
    """The dialect of `module`, which must be SPIR-V."""
    dialect = getattr(module, "dialect", None)
    if not isinstance(dialect, SPIRVDialect):
        raise TypeError("this is not a SPIR-V module; get one from looppm.spirv.read or parse")
    return dialect
