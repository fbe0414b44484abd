"""Reading instructions: one method for each form.

The reader checks what it needs in order to build the IR: that names are defined and that each use
agrees with its definition about the type. Whether the types suit the opcode is left to `rules`.
"""

from collections.abc import Callable, Sequence

from looppm.core.errors import did_you_mean
from looppm.ir import (
    VOID,
    Block,
    DebugRecord,
    Instruction,
    IntegerConstant,
    IntegerType,
    Type,
    Value,
    opcodes,
)
from looppm.ir.types import TOKEN
from looppm.llvm import syntax
from looppm.llvm.attributes import read_attributes
from looppm.llvm.details import AtomicDetails
from looppm.llvm.reader.calls import CallReader
from looppm.llvm.reader.constants import ConstantReader
from looppm.llvm.reader.lexer import Cursor
from looppm.llvm.reader.scope import Scope
from looppm.llvm.reader.types import TypeReader
from looppm.llvm.results import result_type

_INDEX = IntegerType(32)
_ALIGNMENTS = {str(each): each for each in (1, 2, 4, 8, 16)}
"""The usual ones, which are quicker to look up than to convert."""
_Form = Callable[[str], Instruction | DebugRecord]


class InstructionReader:
    """Reads instructions at a cursor. Each form's method starts just after the opcode."""

    def __init__(
        self,
        cursor: Cursor,
        types: TypeReader,
        constants: ConstantReader,
        scope: Scope,
        calls: CallReader,
    ) -> None:
        self._cursor = cursor
        self._types = types
        self._constants = constants
        self._scope = scope
        self._calls = calls
        forms: dict[str, _Form] = {
            **dict.fromkeys(syntax.COMPUTATIONS, self._read_computation),
            **dict.fromkeys(syntax.BINARY | opcodes.COMPARISONS, self._read_binary),
            **dict.fromkeys(opcodes.CASTS, self._read_cast),
            **dict.fromkeys(("extractvalue", "insertvalue"), self._read_member_access),
            **dict.fromkeys(("atomicrmw", "cmpxchg"), self._read_atomic_update),
            **dict.fromkeys(syntax.CALLS | syntax.TAIL_MARKERS, calls.read),
            **dict.fromkeys(("ret", "resume", "unreachable"), self._read_exit),
            **dict.fromkeys(("catchpad", "cleanuppad"), self._read_funclet_pad),
            **dict.fromkeys(("catchret", "cleanupret"), self._read_funclet_return),
            "getelementptr": self._read_getelementptr,
            "phi": self._read_phi,
            "alloca": self._read_alloca,
            "load": self._read_load,
            "store": self._read_store,
            "fence": self._read_fence,
            "va_arg": self._read_va_arg,
            "br": self._read_branch,
            "switch": self._read_switch,
            "indirectbr": self._read_indirect_branch,
            "landingpad": self._read_landingpad,
            "catchswitch": self._read_catchswitch,
        }
        # Instructions share the table's own string for their opcode, not one token each.
        self._forms = {opcode: (opcode, form) for opcode, form in forms.items()}

    def read(self) -> Instruction | DebugRecord:
        """Read an instruction from its opcode up to its attachments, or a debug record."""
        cursor = self._cursor
        token = cursor.tokens[cursor.position]
        cursor.position += 1
        if entry := self._forms.get(token):
            opcode, form = entry
            return form(opcode)
        if token.startswith("#dbg_"):
            return self._calls.read_record(token)
        if token.isalpha():
            cause = f"'{token}' is not an instruction{did_you_mean(token, self._forms)}"
            raise cursor.error(cause, cursor.position - 1)
        raise cursor.expected("an instruction", cursor.position - 1)

    # Computations

    def _read_binary(self, opcode: str) -> Instruction:
        flags = self._constants.read_flags(opcode)
        predicate = self._constants.read_predicate(opcode) if opcode in opcodes.COMPARISONS else ""
        type = self._types.read()
        left = self._scope.read_value(type)
        self._cursor.expect(",")
        operands = (left, self._scope.read_value(type))
        if predicate:
            type = self._result_type(opcode, operands)
        return Instruction(opcode, type, operands, flags=flags, predicate=predicate)

    def _read_cast(self, opcode: str) -> Instruction:
        flags = self._constants.read_flags(opcode)
        value = self._scope.read_value(self._types.read())
        self._cursor.expect("to")
        return Instruction(opcode, self._types.read(), (value,), flags=flags)

    def _read_computation(self, opcode: str) -> Instruction:
        flags = self._constants.read_flags(opcode)
        operands = self._read_operands(syntax.OPERAND_COUNTS[opcode].start)
        return Instruction(opcode, self._result_type(opcode, operands), operands, flags=flags)

    def _read_member_access(self, opcode: str) -> Instruction:
        operands = self._read_operands(1 if opcode == "extractvalue" else 2)
        self._cursor.expect(",")
        operands.append(IntegerConstant(_INDEX, self._cursor.number()))
        while self._accept_comma():
            operands.append(IntegerConstant(_INDEX, self._cursor.number()))
        return Instruction(opcode, self._result_type(opcode, operands), operands)

    def _read_getelementptr(self, opcode: str) -> Instruction:
        flags = self._constants.read_flags(opcode)
        element_type = self._types.read()
        operands = [self._read_pointer_to(element_type)]
        while self._accept_comma():
            operands.append(self._scope.read_value(self._types.read()))
        type = self._result_type(opcode, operands, element_type)
        return Instruction(opcode, type, operands, flags=flags, element_type=element_type)

    def _read_phi(self, opcode: str) -> Instruction:
        cursor = self._cursor
        flags, type = self._constants.read_flags(opcode), self._types.read()
        values: list[Value] = []
        indices: dict[Block, int] = {}
        order: list[int] = []
        while self._accept_comma() if order else cursor.peek() == "[":
            cursor.expect("[")
            start, value = cursor.position, self._scope.read_value(type)
            cursor.expect(",")
            block = self._scope.read_block()
            cursor.expect("]")
            order.append(indices.setdefault(block, len(values)))
            if order[-1] == len(values):
                values.append(value)
            elif value != values[order[-1]]:
                label = cursor.peek(-2)
                raise cursor.error(f"this phi has two different values for {label}", start)
        details = tuple(order) if len(order) > len(values) else None
        return Instruction(opcode, type, values, indices, flags=flags, details=details)

    # Memory

    def _read_alloca(self, opcode: str) -> Instruction:
        cursor = self._cursor
        flags, element_type = self._constants.read_flags(opcode), self._types.read()
        has_count = cursor.peek(1) not in ("align", "addrspace") and self._accept_comma()
        operands = [self._scope.read_typed_value()] if has_count else []
        alignment = self._read_alignment()
        space = self._types.address_space(read_attributes(cursor)) if self._accept_comma() else 0
        type = self._types.pointer_to(element_type, space)
        return Instruction(
            opcode, type, operands, flags=flags, element_type=element_type, alignment=alignment
        )

    def _read_load(self, opcode: str) -> Instruction:
        flags, type = self._constants.read_flags(opcode), self._types.read()
        return self._finish_access(opcode, type, (self._read_pointer_to(type),), flags)

    def _read_store(self, opcode: str) -> Instruction:
        flags = self._constants.read_flags(opcode)
        value = self._scope.read_value(self._types.read())
        return self._finish_access(opcode, VOID, (value, self._read_pointer_to(value.type)), flags)

    def _finish_access(
        self, opcode: str, type: Type, operands: tuple[Value, ...], flags: frozenset[str]
    ) -> Instruction:
        if not flags:
            # Half of unoptimized code comes this way, and a call with keywords is much slower.
            access = Instruction(opcode, type, operands)
            access.alignment = self._read_alignment()
            return access
        details = AtomicDetails(self._read_ordering()) if "atomic" in flags else None
        alignment = self._read_alignment()
        return Instruction(
            opcode, type, operands, flags=flags, alignment=alignment, details=details
        )

    def _read_atomic_update(self, opcode: str) -> Instruction:
        flags, operation = self._constants.read_flags(opcode), ""
        if opcode == "atomicrmw":
            if not self._cursor.peek().isidentifier():
                raise self._cursor.expected("an operation such as 'add'")
            operation = self._cursor.take()
        operands = self._read_operands(syntax.OPERAND_COUNTS[opcode].start)
        details = AtomicDetails(self._read_ordering(2 if opcode == "cmpxchg" else 1), operation)
        type, alignment = self._result_type(opcode, operands), self._read_alignment()
        return Instruction(
            opcode, type, operands, flags=flags, alignment=alignment, details=details
        )

    def _read_fence(self, opcode: str) -> Instruction:
        return Instruction(opcode, VOID, details=AtomicDetails(self._read_ordering()))

    def _read_va_arg(self, opcode: str) -> Instruction:
        operands = self._read_operands(1)
        self._cursor.expect(",")
        return Instruction(opcode, self._types.read(), operands)

    # Control flow

    def _read_exit(self, opcode: str) -> Instruction:
        type = VOID if opcode == "unreachable" else self._types.read()
        return Instruction(opcode, VOID, () if type is VOID else (self._scope.read_value(type),))

    def _read_branch(self, opcode: str) -> Instruction:
        if self._cursor.peek() == "label":
            return Instruction(opcode, VOID, (), (self._scope.read_label(),))
        operands = (self._scope.read_typed_value(),)
        return Instruction(opcode, VOID, operands, (self._read_target(), self._read_target()))

    def _read_switch(self, opcode: str) -> Instruction:
        operands, blocks = self._read_operands(1), [self._read_target()]
        self._cursor.expect("[")
        while not self._cursor.accept("]"):
            operands.append(self._constants.read(self._types.read()))
            blocks.append(self._read_target())
        return Instruction(opcode, VOID, operands, blocks)

    def _read_indirect_branch(self, opcode: str) -> Instruction:
        operands = self._read_operands(1)
        self._cursor.expect(",")
        return Instruction(opcode, VOID, operands, self._read_labels())

    # Exceptions

    def _read_landingpad(self, opcode: str) -> Instruction:
        type, flags = self._types.read(), self._constants.read_flags(opcode)
        clauses = []  # A filter is told from a catch by being an array.
        while self._cursor.accept("catch") or self._cursor.accept("filter"):
            clauses.append(self._constants.read(self._types.read()))
        return Instruction(opcode, type, clauses, flags=flags)

    def _read_catchswitch(self, opcode: str) -> Instruction:
        operands = [self._read_pad_after("within")]
        handlers, unwind = self._read_labels(), self._read_unwind()
        return Instruction(opcode, TOKEN, operands, handlers + unwind, details=bool(unwind))

    def _read_funclet_pad(self, opcode: str) -> Instruction:
        operands = [self._read_pad_after("within")]
        self._cursor.expect("[")
        for _ in self._cursor.items("]"):
            self._calls.read_operand(self._types.read(), operands, [])
        return Instruction(opcode, TOKEN, operands)

    def _read_funclet_return(self, opcode: str) -> Instruction:
        operands = [self._read_pad_after("from")]
        if opcode == "cleanupret":
            return Instruction(opcode, VOID, operands, self._read_unwind())
        self._cursor.expect("to")
        return Instruction(opcode, VOID, operands, [self._scope.read_label()])

    def _read_pad_after(self, word: str) -> Value:
        self._cursor.expect(word)
        return self._scope.read_value(TOKEN)

    def _read_unwind(self) -> list[Block]:
        self._cursor.expect("unwind")
        if not self._cursor.accept("to"):
            return [self._scope.read_label()]
        self._cursor.expect("caller")
        return []

    # Parts of several forms

    def _accept_comma(self) -> bool:
        """Pass a comma, unless it is the one that starts the attachments."""
        cursor, position = self._cursor, self._cursor.position
        if cursor.tokens[position] != "," or cursor.tokens[position + 1][0] == "!":
            return False
        cursor.position = position + 1
        return True

    def _read_operands(self, count: int) -> list[Value]:
        operands = [self._scope.read_typed_value()]
        while len(operands) < count:
            self._cursor.expect(",")
            operands.append(self._scope.read_typed_value())
        return operands

    def _read_pointer_to(self, accessed: Type) -> Value:
        cursor, start = self._cursor, self._cursor.position
        tokens = cursor.tokens
        if tokens[start] == "," and tokens[start + 1] == "ptr" and tokens[start + 2][0] == "%":
            cursor.position = start + 2  # Nearly always there is no type to work out.
            return self._scope.read_value(self._types.opaque_pointer)
        cursor.expect(",")
        pointer = self._scope.read_value(type := self._types.read())
        if type is not self._types.opaque_pointer:
            self._types.check_pointee(pointer, accessed)
        return pointer

    def _read_target(self) -> Block:
        self._cursor.expect(",")
        return self._scope.read_label()

    def _read_labels(self) -> list[Block]:
        self._cursor.expect("[")
        return [self._scope.read_label() for _ in self._cursor.items("]")]

    def _read_alignment(self) -> int | None:
        cursor, position = self._cursor, self._cursor.position
        if cursor.tokens[position + 1] != "align" or cursor.tokens[position] != ",":
            return None
        if alignment := _ALIGNMENTS.get(cursor.tokens[position + 2]):
            cursor.position = position + 3
            return alignment
        cursor.position = position + 2
        return cursor.number()

    def _read_ordering(self, count: int = 1) -> str:
        cursor = self._cursor
        start = cursor.position
        if cursor.accept("syncscope"):
            cursor.skip_brackets()
        for _ in range(count):
            if cursor.peek() not in syntax.ORDERINGS:
                raise cursor.expected(f"an ordering ({', '.join(syntax.ORDERINGS)})")
            cursor.take()
        return cursor.text_since(start)

    def _result_type(
        self, opcode: str, operands: Sequence[Value], element_type: Type | None = None
    ) -> Type:
        type = result_type(opcode, operands, element_type)
        if type is None:
            cause = f"{element_type or operands[0].type} has no such member for {opcode} to reach"
            raise self._cursor.error(cause, self._cursor.position - 1)
        return type
