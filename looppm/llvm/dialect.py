"""LLVM IR's answers to the questions that passes ask."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from looppm.ir import (
    Argument,
    Attributes,
    Block,
    DebugRecord,
    Dialect,
    Effects,
    FloatType,
    Function,
    FunctionType,
    Instruction,
    IntegerConstant,
    IntegerType,
    LocalValue,
    Module,
    OpaqueConstant,
    PointerType,
    Type,
    Value,
)
from looppm.ir.effects import PURE
from looppm.ir.layout import DataLayout
from looppm.ir.opcodes import MEMORY_TRANSFERS
from looppm.llvm import inheritance, intrinsics, loop_hints, names, rules, syntax
from looppm.llvm.annotations import LLVMAnnotations
from looppm.llvm.attributes import expand_groups
from looppm.llvm.debug_parts import describe_part
from looppm.llvm.details import (
    PLAIN_CALL,
    CallDetails,
    ModuleDetails,
    RecordDetails,
    Words,
    heading_of,
)
from looppm.llvm.effects import FIXED_EFFECTS, call_attributes, call_effects, known_callee
from looppm.llvm.inlining import LLVMInlining
from looppm.llvm.metadata import attached, line_zero, with_attachment
from looppm.llvm.names import string_of
from looppm.llvm.pointers import LLVMPointerFacts
from looppm.llvm.rules_for_calls import pad_of
from looppm.llvm.symbols import LLVMSymbols
from looppm.llvm.writer.module import Writer

_FLUSHING_MODE = re.compile(r"denormal.*(preserve-?sign|positive-?zero|dynamic)")
_FRAGMENT_SIZE = re.compile(r"DW_OP_LLVM_fragment,\s*\d+,\s*(\d{1,20})")


class LLVMDialect(Dialect):
    """The dialect of one module, which it makes unless it is given one to take over."""

    terminators = syntax.TERMINATORS
    calls = syntax.CALLS
    leaders = syntax.PADS | {"phi"}

    def __init__(self, details: ModuleDetails | None = None, module: Module | None = None) -> None:
        self.module = module or Module(self)
        self._details = self.module.details = details or ModuleDetails()
        self._call_effects: dict[tuple[CallDetails | None, Value | None], Effects] = {}

    # Meaning

    @cached_property
    def pointers(self) -> LLVMPointerFacts:
        return LLVMPointerFacts(self.module)

    @cached_property
    def annotations(self) -> LLVMAnnotations:
        return LLVMAnnotations(self.module, self._note_attributes)

    @cached_property
    def symbols(self) -> LLVMSymbols:
        return LLVMSymbols(self.module)

    @cached_property
    def inlining(self) -> LLVMInlining:
        return LLVMInlining()

    def effects(self, instruction: Instruction) -> Effects:
        opcode = instruction.opcode
        if opcode not in syntax.CALLS:
            return FIXED_EFFECTS.get(opcode) or Dialect.effects(self, instruction)
        key = (instruction.details, known_callee(instruction))
        effects = self._call_effects.get(key)
        if effects is None:
            effects = self._call_effects[key] = call_effects(*key, self._details)
        return effects if opcode == "call" else effects._replace(is_pinned=True)

    def _note_attributes(self, changed: Attributes) -> None:
        """Forget what was concluded from the attributes that `changed` has replaced."""
        self._call_effects.clear()
        if "returns_twice" in changed:
            self.pointers.note_long_jumps()

    def pointer_to(self, pointee: Type) -> PointerType:
        is_code = isinstance(pointee, FunctionType)
        space = self._details.program_address_space if is_code else 0
        return PointerType(space, pointee if self._details.has_typed_pointers else None)

    def is_optnone(self, function: Function) -> bool:
        return "optnone" in self._attributes_of(function)

    @property
    def layout(self) -> DataLayout:  # type: ignore[override]
        return self._details.layout

    def size_level(self, function: Function) -> int:
        attributes = self._attributes_of(function)
        return 2 if "minsize" in attributes else int("optsize" in attributes)

    def must_progress(self, function: Function) -> bool:
        attributes = self._attributes_of(function)
        return "mustprogress" in attributes or "willreturn" in attributes

    def never_returns(self, call: Instruction) -> bool:
        site: CallDetails = call.details or PLAIN_CALL
        return "noreturn" in call_attributes(site, known_callee(call), self._details)

    def is_cold(self, call: Instruction) -> bool:
        site: CallDetails = call.details or PLAIN_CALL
        return "cold" in call_attributes(site, known_callee(call), self._details)

    def branch_weights(self, branch: Instruction) -> Sequence[int] | None:
        node = branch.attachments.get("prof") if attached(branch.metadata, "!prof") else None
        if node is None or node.operands[:1] != ("branch_weights",):
            return None
        weights = [each.value for each in node.operands if isinstance(each, IntegerConstant)]
        return weights if len(weights) == len(branch.blocks) else None

    def is_well_defined(self, value: Value) -> bool:
        if isinstance(value, Argument):
            return "noundef" in (value.details or ())
        if not isinstance(value, Instruction):
            return False
        if value.opcode in syntax.CALLS:
            site: CallDetails = value.details or PLAIN_CALL
            return "noundef" in site.prefix + heading_of(value.operands[0]).prefix
        return attached(value.metadata, "!noundef") is not None

    def keeps_subnormals(self, function: Function) -> bool:
        attributes = self._attributes_of(function)
        return not any(map(_FLUSHING_MODE.search, attributes))

    def function_computed_by(self, call: Instruction) -> str:
        callee = known_callee(call)
        name = callee and intrinsics.base_name(callee)
        return name if name and self.effects(call) == PURE else ""

    def meaning(self, instruction: Instruction, place: str) -> Callable[..., Any] | None:
        from looppm.llvm import meanings  # Most runs need no interpreter.

        return meanings.meaning(instruction, place)

    def constant_meaning(self, constant: OpaqueConstant) -> Any:
        from looppm.llvm import meanings

        return meanings.constant_meaning(constant)

    def essential_details(self, instruction: Instruction) -> Hashable:
        return inheritance.essential_details(instruction)

    def is_nontemporal(self, access: Instruction) -> bool:
        return attached(access.metadata, "!nontemporal") is not None

    def has_builtin(self, function: Function, opcode: str) -> bool:
        # It may become a call of the C library, whose own versions must not call themselves.
        attributes = self._attributes_of(function)
        words = {attribute.partition("=")[0] for attribute in attributes}
        is_allowed = words.isdisjoint(('"no-builtins"', f'"no-builtin-{opcode}"'))
        return is_allowed and function.name not in MEMORY_TRANSFERS

    def loop_hints(self, latch: Block) -> Mapping[str, int]:
        return loop_hints.read_hints(latch.terminator, self._details.metadata)

    def can_be_in_phi(self, type: Type) -> bool:
        return not syntax.is_token_like(type)

    def can_redirect_edge(self, source: Block, target: Block) -> bool:
        # The targets of these two are also named by addresses and by assembly.
        is_indirect = source.terminator.opcode in ("indirectbr", "callbr")
        return not is_indirect and pad_of(target) is None

    def can_duplicate(self, instruction: Instruction) -> bool:
        # No phi can merge the copies of a token.
        if instruction.opcode in ("indirectbr", "callbr") or syntax.is_token_like(instruction.type):
            return False
        if instruction.opcode not in syntax.CALLS:
            return True
        site: CallDetails = instruction.details or PLAIN_CALL
        callee = instruction.operands[0]
        return (
            "noduplicate" not in call_attributes(site, callee, self._details)
            and all(tag != '"convergencectrl"' for tag, _ in site.bundles)
            and intrinsics.base_name(callee) not in intrinsics.UNIQUE
        )

    def _attributes_of(self, function: Function) -> Words:
        return expand_groups(heading_of(function).attributes, self._details)

    # Keeping what the dialect knows true while passes edit

    def note_hoisted(self, instruction: Instruction, *, is_speculated: bool) -> None:
        if is_speculated:
            inheritance.speculate(instruction)
        inheritance.drop_location(instruction, self._details.metadata)

    def note_merged(self, kept: Instruction, removed: Instruction) -> None:
        super().note_merged(kept, removed)
        inheritance.merge(kept, removed)

    def note_derived(self, new: Instruction, models: Sequence[Instruction]) -> None:
        inheritance.derive(new, models)

    def note_copied(self, copies: Mapping[Any, Any]) -> None:
        inheritance.separate_scopes(copies)

    def note_retargeting(self, branch: Instruction, targets: Sequence[Block]) -> None:
        inheritance.retarget(branch, targets)

    def loop_properties(self, branch: Instruction) -> str | None:
        return attached(branch.metadata, "!llvm.loop")

    def set_loop_properties(self, branch: Instruction, properties: str | None) -> None:
        branch.metadata = with_attachment(branch.metadata, "!llvm.loop", properties)

    def edit_loop_hints(
        self, latches: Sequence[Block], changes: Mapping[str, int | None], followups: Sequence[str]
    ) -> None:
        branches = [latch.terminator for latch in latches]
        loop_hints.edit_hints(branches, changes, followups, self._details.metadata)

    def describe_value(self, declaration: DebugRecord, value: Value) -> DebugRecord | None:
        details: RecordDetails = declaration.details
        table = self._details.metadata
        match details.fields:
            case (None, str(), str(expression)) if declaration.kind == "declare":
                if not _is_whole_variable(value, declaration, table.text(expression)):
                    return None
            case _:
                return None
        # The new record stands at an assignment, not on the line of the declaration.
        if details.location and (scope := table.field(details.location, "scope")):
            inlined_at = table.field(details.location, "inlinedAt")
            details = details._replace(location=table.add(line_zero(scope, inlined_at)))
        return DebugRecord("value", (value,), details)

    def describe_part(
        self, declaration: DebugRecord, slot: Instruction, start: int, size: int
    ) -> DebugRecord | None:
        return describe_part(declaration, slot, 8 * start, 8 * size, self._details.metadata)

    # Checking and printing

    def problems(self, function: Function) -> Iterator[tuple[Instruction, str]]:
        return rules.problems(function)

    def loop_line(self, latch: Block) -> int | None:
        return self._line_of(loop_hints.first_location(latch.terminator, self._details.metadata))

    def source_line(self, instruction: Instruction) -> int | None:
        return self._line_of(attached(instruction.metadata, "!dbg"))

    def source_file(self, instruction: Instruction) -> str | None:
        table, location = self._details.metadata, attached(instruction.metadata, "!dbg")
        scope = location and table.field(location, "scope")
        file = scope and table.field(scope, "file")
        name = re.search(r'filename:\s*("[^"]*")', table.text(file)) if file else None
        return string_of(name[1]) if name else None

    def _line_of(self, location: str | None) -> int | None:
        line = location and self._details.metadata.field(location, "line")
        return (int(line) or None) if line and line.isdigit() else None

    def local_names(self, function: Function) -> Mapping[LocalValue, str]:
        return names.local_names(function)

    def instruction_text(
        self, instruction: Instruction, names: Mapping[LocalValue, str] | None = None
    ) -> str:
        text = Writer(self.module).instruction(instruction, names)
        return re.sub(r"\n +", " ", text)

    def blocks_text(
        self, function: Function, blocks: list[Block], names: Mapping[LocalValue, str] | None = None
    ) -> str:
        return Writer(function.module).blocks(function, blocks, names)

    def function_text(self, function: Function) -> str:
        return Writer(function.module).function(function)

    def module_text(self, module: Module) -> str:
        return Writer(module).module()

    def serialize(self, module: Module) -> tuple[Callable[..., Module], tuple[Any, ...]]:
        from looppm.llvm.reader.module import restore_module  # The reader makes dialects in turn.

        numbers = tuple(value.number for value in names.unnamed_values(module))
        return restore_module, (self.module_text(module), numbers)


def _is_whole_variable(value: Value, declaration: DebugRecord, expression: str) -> bool:
    """Whether `expression` finds the variable from `value` as it did from the declared address."""
    operations = expression.replace(" ", "").removeprefix("!DIExpression(").removesuffix(")")
    if operations.startswith("DW_OP_deref"):
        # Any arithmetic after it would apply to the variable, where it applied to its address.
        return operations == "DW_OP_deref"
    fragment = _FRAGMENT_SIZE.search(expression)
    if fragment and isinstance(value.type, IntegerType | FloatType):
        return value.type.width >= int(fragment[1])
    match declaration.operands:
        case [Instruction(opcode="alloca", element_type=type, operands=count)]:
            is_single = all(isinstance(each, IntegerConstant) and each.value == 1 for each in count)
            return is_single and type == value.type
    return False
