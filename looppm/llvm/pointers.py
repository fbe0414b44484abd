"""What LLVM's attributes, linkages and metadata say about pointers."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from looppm.ir import (
    Argument,
    Constant,
    ConstantExpression,
    Function,
    GlobalVariable,
    Instruction,
    IntegerConstant,
    IntegerType,
    MemoryEffects,
    ModRef,
    Module,
    OpaqueConstant,
    PointerType,
    Undef,
    Value,
)
from looppm.ir.pointers import (
    Footprint,
    Location,
    Pointee,
    PointerFacts,
    Reach,
    Region,
    Scope,
    Tags,
)
from looppm.llvm import access_tags, intrinsics, syntax
from looppm.llvm.attributes import expand_groups, memory_effects
from looppm.llvm.details import (
    PLAIN_CALL,
    CallDetails,
    GlobalDetails,
    ModuleDetails,
    Words,
    details_of,
    heading_of,
)
from looppm.llvm.effects import call_attributes, known_callee
from looppm.llvm.metadata import attached, with_attachment

_MAY_BE_NULL = frozenset({"null_pointer_is_valid", '"null-pointer-is-valid"="true"'})
_BYTE = IntegerType(8)
_SANITIZERS = frozenset({"sanitize_address", "sanitize_hwaddress", "sanitize_thread"})
_KEEPS_NO_ADDRESS = frozenset({"nocapture", "captures(none)", "captures(address)"})
_FORBIDDING = {ModRef.READ: {"readnone", "writeonly"}, ModRef.WRITE: {"readnone", "readonly"}}
_FRAME_INTRINSICS = ("stackrestore", "coro.")
"""These free or move stack slots without being given their addresses."""
_DELETE_OPERATORS = ("_ZdlPv", "_ZdaPv")
"""C++'s `delete` and `delete[]`. A program may replace them, unless the call says `builtin`."""
_ALLOCATION_KIND = re.compile(r'allockind\("([^"]*)"')
_ANYWHERE = Region(reach=Reach.EVERYTHING)
_ALIGNMENT = re.compile(r"(?:^|, )align[ (](\d{1,20})")
_DEREFERENCEABLE = re.compile(r"(?:^|, )dereferenceable\((\d{1,20})")
_ONLY_NUMBER = re.compile(r"!\{\s*i64 (\d{1,20})\s*\}")


class LLVMPointerFacts(PointerFacts):
    """The answers for one module."""

    def __init__(self, module: Module) -> None:
        super().__init__(module.dialect)
        self._functions = module.functions
        self._module: ModuleDetails = module.details
        self._tags = access_tags.TagReader(module)

    def pointee(self, pointer: Value) -> Pointee:
        match pointer:
            case GlobalVariable():
                return self._global(pointer)
            case Function():
                return Pointee(is_distinct=True)
            case Argument():
                return self._argument(pointer.details or ())
            case Instruction(opcode="load", metadata=metadata) if metadata:
                return Pointee(
                    dereferenceable=self._attached_number(pointer, "!dereferenceable") or 0,
                    alignment=self._attached_number(pointer, "!align") or 1,
                )
            case Instruction(opcode=opcode) if opcode in syntax.CALLS:
                site: CallDetails = pointer.details or PLAIN_CALL
                callee = known_callee(pointer)
                attributes = site.prefix + (heading_of(callee).prefix if callee else ())
                return _promised(attributes)._replace(is_owned="noalias" in attributes)
        return super().pointee(pointer)

    def footprint(self, instruction: Instruction) -> Footprint:
        if instruction.opcode == "load" and attached(instruction.metadata, "!invariant.load"):
            return super().footprint(instruction) if instruction.flags else Footprint()
        if instruction.opcode not in syntax.CALLS:
            return super().footprint(instruction)
        site: CallDetails = instruction.details or PLAIN_CALL
        callee = known_callee(instruction)
        attributes = call_attributes(site, callee, self._module)
        intrinsic = (callee and intrinsics.base_name(callee)) or ""
        if "returns_twice" in attributes or intrinsic.startswith(_FRAME_INTRINSICS):
            return Footprint(_ANYWHERE, _ANYWHERE)
        effects = instruction.effects
        if not effects.touches_memory or intrinsic in intrinsics.MARKERS:
            return Footprint()
        # Bundles and assembly may do more than the attributes say, and vectors hide pointers.
        has_lanes = any(each.type.scalar is not each.type for each in instruction.operands)
        if site.bundles or has_lanes or (callee and not isinstance(callee, Function)):
            return super().footprint(instruction)
        allowed = memory_effects(attributes)
        return Footprint(
            *(_region(instruction, each, allowed) for each in (ModRef.READ, ModRef.WRITE))
        )

    def tags_of(self, instruction: Instruction) -> Tags | None:
        tags = self._tags.tags(instruction.metadata) if instruction.metadata else None
        # The type sanitizer is there to find the accesses that break the rules.
        return tags._replace(type=None) if tags and self._checks_types else tags

    def share_tags(self, new: Instruction, accesses: Sequence[Instruction]) -> None:
        for kind in access_tags.KINDS:
            nodes = {attached(each.metadata, kind) for each in accesses}
            if len(nodes) == 1:
                new.metadata = with_attachment(new.metadata, kind, nodes.pop())

    def scopes_declared_by(self, instruction: Instruction) -> frozenset[Scope]:
        match instruction.operands:
            case [Function(name="llvm.experimental.noalias.scope.decl"), OpaqueConstant() as node]:
                return self._tags.scopes(str(node.details))
        return frozenset()

    def initial_byte(self, allocation: Instruction) -> Constant | None:
        kinds = self._allocation_kinds(allocation)
        if "alloc" in kinds and "zeroed" in kinds:
            return IntegerConstant(_BYTE, 0)
        if "alloc" in kinds and "uninitialized" in kinds:
            return Undef(_BYTE)
        return super().initial_byte(allocation)

    def freed_by(self, instruction: Instruction) -> Value | None:
        callee = known_callee(instruction) if instruction.opcode in syntax.CALLS else None
        if not isinstance(callee, Function):
            return super().freed_by(instruction)
        arguments = _pointer_arguments(instruction)
        if callee.name.startswith(_DELETE_OPERATORS) and "builtin" in instruction.attributes:
            return next((pointer for pointer, _ in arguments), None)
        if "free" in self._allocation_kinds(instruction):
            return next((pointer for pointer, words in arguments if "allocptr" in words), None)
        return None

    def may_capture(self, user: Instruction, pointer: Value) -> bool:
        if user.opcode not in syntax.CALLS:
            return super().may_capture(user, pointer)
        passed = [words for argument, words in _pointer_arguments(user) if argument is pointer]
        return len(passed) < user.operands.count(pointer) or not all(map(_is_borrowed, passed))

    def may_speculate(self, access: Instruction) -> bool:
        # A sanitizer would report a race, or a dead variable, that the source does not have.
        attributes = heading_of(access.block.function).attributes
        return _SANITIZERS.isdisjoint(expand_groups(attributes, self._module))

    def has_long_jumps(self) -> bool:
        return self._declares_setjmp

    def note_long_jumps(self) -> None:
        """A pass has said of a function or a call that it returns twice."""
        self._declares_setjmp = True

    def is_never_null(self, pointer: Value, function: Function) -> bool:
        if isinstance(pointer, Argument):
            is_there = "nonnull" in (pointer.details or ())
        elif isinstance(pointer, GlobalVariable | Function):
            is_there = _has_address(pointer)
        else:
            is_there = isinstance(pointer, Instruction) and pointer.opcode == "alloca"
        return is_there and self._is_null_invalid(pointer, function)

    def fixed_contents(self, variable: GlobalVariable) -> Constant | None:
        is_fixed = variable.is_constant and _is_defined_here(variable)
        is_final = is_fixed and "externally_initialized" not in details_of(variable).prefix
        return variable.initializer if is_final else None

    def constant_address(self, base: Constant, offset: int, is_in_bounds: bool) -> Constant | None:
        width = self.dialect.layout.width_of(base.type)
        if width is None or self._module.has_typed_pointers:
            return None
        index = IntegerConstant(IntegerType(width), offset)
        flags = frozenset({"inbounds"} if is_in_bounds else ())
        address = ConstantExpression(base.type, "getelementptr", (base, index), _BYTE, flags)
        return address if index.value else base

    def _is_null_invalid(self, pointer: Value, function: Function) -> bool:
        attributes = expand_groups(heading_of(function).attributes, self._module)
        is_ordinary = isinstance(pointer.type, PointerType) and pointer.type.address_space == 0
        return is_ordinary and _MAY_BE_NULL.isdisjoint(attributes)

    def _allocation_kinds(self, call: Instruction) -> list[str]:
        if call.opcode not in syntax.CALLS:
            return []
        attributes = call_attributes(call.details or PLAIN_CALL, known_callee(call), self._module)
        match = _ALLOCATION_KIND.search(" ".join(attributes))
        return match[1].split(",") if match else []

    @cached_property
    def _declares_setjmp(self) -> bool:
        return self._has_function_with("returns_twice")

    @cached_property
    def _checks_types(self) -> bool:
        return self._has_function_with("sanitize_type")

    def _has_function_with(self, attribute: str) -> bool:
        headings = (heading_of(function).attributes for function in self._functions.values())
        lists = (*headings, *self._module.attribute_groups.values())
        return any(attribute in attributes for attributes in lists)

    def _global(self, variable: GlobalVariable) -> Pointee:
        details: GlobalDetails = variable.details or GlobalDetails()
        layout, type = self.dialect.layout, variable.value_type
        stated = _ALIGNMENT.search(", ".join(details.properties))
        return Pointee(
            is_distinct=True,
            is_constant=variable.is_constant,
            size=layout.allocated_size(type) if _is_defined_here(variable) else None,
            dereferenceable=(layout.stored_size(type) or 0) if _has_address(variable) else 0,
            alignment=int(stated[1]) if stated else layout.alignment(type) or 1,
        )

    def _argument(self, attributes: Words) -> Pointee:
        promised = _promised(attributes)
        if _is_copied(attributes):
            slot = self.stack_slot(None, promised.alignment)
            return slot._replace(dereferenceable=promised.dereferenceable)
        return promised._replace(is_constant=promised.is_distinct and "readonly" in attributes)

    def _attached_number(self, load: Instruction, kind: str) -> int | None:
        node = attached(load.metadata, kind)
        match = node and _ONLY_NUMBER.fullmatch(self._module.metadata.text(node))
        return int(match[1]) if match else None


def _is_defined_here(variable: GlobalVariable) -> bool:
    """Whether the program's variable has the type and the initializer that this module says."""
    details: GlobalDetails = variable.details or GlobalDetails()
    return details.initializer is not None and not variable.is_interposable


def _has_address(symbol: GlobalVariable | Function) -> bool:
    """Whether it lies in memory. A weak one may be missing, and an absolute one is any number."""
    details = details_of(symbol)
    return "extern_weak" not in details.prefix and not attached(
        details.metadata, "!absolute_symbol"
    )


def _promised(attributes: Words) -> Pointee:
    """What the attributes of an argument or of a result say."""
    text = ", ".join(attributes)
    size, alignment = _DEREFERENCEABLE.search(text), _ALIGNMENT.search(text)
    return Pointee(
        is_distinct="noalias" in attributes,
        is_local="noalias" in attributes,
        dereferenceable=int(size[1]) if size else 0,
        alignment=int(alignment[1]) if alignment else 1,
    )


def _pointer_arguments(call: Instruction) -> Iterator[tuple[Value, Words]]:
    """Each pointer that `call` passes, with its attributes at the site and on the callee."""
    site: CallDetails = call.details or PLAIN_CALL
    callee = known_callee(call)
    parameters = callee.arguments if isinstance(callee, Function) else ()
    for index, argument in enumerate(call.operands[1 : len(call.operands) - site.bundled_count]):
        if isinstance(argument.type, PointerType):
            own = site.arguments[index] if index < len(site.arguments) else ()
            inherited = parameters[index].details if index < len(parameters) else None
            yield argument, own + (inherited or ())


def _region(call: Instruction, action: ModRef, allowed: MemoryEffects) -> Region:
    """What `call` may read, or what it may write."""
    locations = tuple(
        Location(argument)
        for argument, words in _pointer_arguments(call)
        if _may_access_argument(words, action, allowed)
    )
    if action in allowed.other:
        return Region(locations, Reach.SHARED)
    if action in allowed.errno:
        return Region(locations, Reach.ERRNO)
    is_hidden = action in allowed.inaccessible
    return Region(locations, Reach.HIDDEN if is_hidden else Reach.NOTHING)


def _may_access_argument(attributes: Words, action: ModRef, allowed: MemoryEffects) -> bool:
    if _is_copied(attributes):
        return action is ModRef.READ
    if any(word.startswith(("inalloca", "preallocated")) for word in attributes):
        return True
    return action in allowed.arguments and _FORBIDDING[action].isdisjoint(attributes)


def _is_copied(attributes: Words) -> bool:
    return any(word.startswith("byval") for word in attributes)


def _is_borrowed(attributes: Words) -> bool:
    """Whether the callee keeps no way to reach the argument's object, and returns none."""
    keeps_nothing = _is_copied(attributes) or not _KEEPS_NO_ADDRESS.isdisjoint(attributes)
    return keeps_nothing and "returned" not in attributes
