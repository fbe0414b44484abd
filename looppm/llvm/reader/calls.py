"""Reading calls, and debug records, which were calls before LLVM 19."""

from looppm.ir import (
    Block,
    DebugRecord,
    Function,
    FunctionType,
    Instruction,
    Module,
    OpaqueConstant,
    Type,
    Value,
)
from looppm.llvm import intrinsics, syntax
from looppm.llvm.attributes import read_attributes
from looppm.llvm.details import (
    ArgumentList,
    CallDetails,
    FunctionDetails,
    RecordDetails,
    Words,
)
from looppm.llvm.metadata import attached
from looppm.llvm.names import canonical, name_of
from looppm.llvm.reader.constants import ConstantReader
from looppm.llvm.reader.lexer import Cursor
from looppm.llvm.reader.metadata import MetadataReader
from looppm.llvm.reader.scope import Scope
from looppm.llvm.reader.types import TypeReader

_DEBUG_INTRINSICS = {
    f"@llvm.dbg.{kind}": kind for kind in ("value", "declare", "assign", "label", "addr")
}
_Field = str | ArgumentList | None


class CallReader:
    """Reads `call`, `invoke`, `callbr` and debug records at a cursor."""

    def __init__(
        self,
        cursor: Cursor,
        module: Module,
        types: TypeReader,
        constants: ConstantReader,
        metadata: MetadataReader,
        scope: Scope,
    ) -> None:
        self._cursor = cursor
        self._module = module
        self._types = types
        self._constants = constants
        self._metadata = metadata
        self._scope = scope
        self._shared_details: dict[CallDetails, CallDetails] = {}
        self._implicit: dict[tuple[str, int], Function] = {}

    def read(self, opcode: str) -> Instruction | DebugRecord:
        """Read what follows a calling opcode or a tail marker."""
        cursor, tail = self._cursor, ""
        if opcode in syntax.TAIL_MARKERS:
            cursor.expect("call")
            tail, opcode = opcode, "call"
        flags, prefix = self._constants.read_flags(opcode), read_attributes(cursor)
        stated = self._types.read()
        name = canonical(cursor.peek())
        if opcode == "call" and (kind := _DEBUG_INTRINSICS.get(name)):
            return self._read_debug_call(kind, CallDetails(tail, prefix))

        # The callee's type depends on the arguments, so it is read after them.
        start = cursor.position
        self._skip_callee()
        operands: list[Value] = []
        wrapped: list[int] = []
        cursor.expect("(")
        argument_attributes, forwards = self._read_arguments(operands, wrapped)
        signature = self._signature(stated, operands, wrapped, start)
        end, cursor.position = cursor.position, start
        callee = self._read_callee(name, signature, prefix)
        cursor.position = end

        attributes = read_attributes(cursor, may_precede_type=False)
        bundles = self._read_bundles(operands, wrapped) if cursor.accept("[") else ()
        details = CallDetails(
            tail, prefix, argument_attributes, attributes, bundles, tuple(wrapped), forwards
        )
        is_plain = opcode == "call" and not flags and name.startswith("@llvm.")
        call = (is_plain and intrinsics.as_neutral(callee, signature, operands, details)) or (
            Instruction(
                opcode,
                signature.result,
                (callee, *operands),
                self._read_destinations(opcode),
                flags=flags,
                element_type=signature,
                details=details,
            )
        )
        call.details = self._shared_details.setdefault(call.details, call.details)
        return call

    def _skip_callee(self) -> None:
        cursor = self._cursor
        if cursor.peek()[0] in "@%":
            cursor.take()
        elif cursor.peek() in syntax.COMPUTATIONS:
            self._constants.read_expression()
        elif cursor.accept("dso_local_equivalent") or cursor.accept("no_cfi"):
            self._constants.read_global()
        elif cursor.peek() in syntax.CONSTANT_WORDS:
            self._constants.read(self._types.pointer_to(syntax.METADATA))
        else:
            raise cursor.expected("a function to call")

    def _read_callee(self, token: str, signature: FunctionType, prefix: Words) -> Value:
        space = self._types.address_space(prefix, self._module.details.program_address_space)
        type = self._types.pointer_to(signature, space)
        if token.startswith("@llvm.") and token not in self._constants.globals:
            return self._declare_implicitly(name_of(token), signature, type)
        return self._scope.read_value(type)

    def _declare_implicitly(self, name: str, signature: FunctionType, type: Type) -> Function:
        """An intrinsic needs no declaration, and one name may then serve several signatures."""
        key = (name, id(signature))
        if key not in self._implicit:
            function = self._implicit[key] = Function(self._module, name, signature)
            function.type, function.details = type, FunctionDetails(is_implicit=True)
            self._module.functions.setdefault(name, function)
        return self._implicit[key]

    def _read_arguments(
        self, operands: list[Value], wrapped: list[int]
    ) -> tuple[tuple[Words, ...], bool]:
        """Add the arguments to `operands`. Return their attributes, and whether `...` ends them."""
        attributes, forwards = [], False
        for _ in self._cursor.items(")"):
            if self._cursor.accept("..."):
                forwards = True
                continue
            type = self._types.read()
            attributes.append(read_attributes(self._cursor))
            self.read_operand(type, operands, wrapped)
        return tuple(attributes), forwards

    def read_operand(self, type: Type, operands: list[Value], wrapped: list[int]) -> None:
        """Add an operand of `type`, noting in `wrapped` a value that is passed as metadata."""
        if type is not syntax.METADATA:
            operands.append(self._scope.read_value(type))
        elif self._cursor.peek() == "!DIArgList":
            raise self._cursor.error("only a debug record can hold a !DIArgList")
        elif self._cursor.peek()[0] == "!":
            operands.append(OpaqueConstant(type, self._metadata.read_node()))
        else:
            operands.append(self._scope.read_typed_value())
            wrapped.append(len(operands))

    def _signature(
        self, stated: Type, arguments: list[Value], wrapped: list[int], position: int
    ) -> FunctionType:
        types = [argument.type for argument in arguments]
        for index in wrapped:
            types[index - 1] = syntax.METADATA
        if not isinstance(stated, FunctionType):
            return self._types.signature(stated, types, False)
        fixed = types[: len(stated.parameters)] if stated.is_variadic else types
        if tuple(fixed) != stated.parameters:
            passed = FunctionType(stated.result, tuple(types))
            raise self._types.mismatch(position, stated, passed)
        return stated

    def _read_bundles(
        self, operands: list[Value], wrapped: list[int]
    ) -> tuple[tuple[str, int], ...]:
        cursor, bundles = self._cursor, []
        for _ in cursor.items("]"):
            tag, count = cursor.string(), len(operands)
            cursor.expect("(")
            for _ in cursor.items(")"):
                self.read_operand(self._types.read(), operands, wrapped)
            bundles.append((tag, len(operands) - count))
        return tuple(bundles)

    def _read_destinations(self, opcode: str) -> list[Block]:
        if opcode == "call":
            return []
        cursor, scope = self._cursor, self._scope
        cursor.expect("to")
        normal = scope.read_label()
        if opcode == "invoke":
            cursor.expect("unwind")
            return [normal, scope.read_label()]
        cursor.expect("[")
        return [normal, *(scope.read_label() for _ in cursor.items("]"))]

    # Debug records

    def read_record(self, token: str) -> DebugRecord:
        """Read what follows a token such as `#dbg_value`."""
        cursor = self._cursor
        operands: list[Value] = []
        cursor.expect("(")
        fields = [self._read_field(operands) for _ in cursor.items(")")]
        location = fields.pop() if fields else None
        if not isinstance(location, str):
            raise cursor.error("a debug record ends with its location", cursor.position - 1)
        details = RecordDetails(tuple(fields), location)
        return DebugRecord(token.removeprefix("#dbg_"), operands, details)

    def _read_debug_call(self, kind: str, call: CallDetails) -> DebugRecord:
        cursor = self._cursor
        operands: list[Value] = []
        fields: list[_Field] = []
        cursor.take()
        cursor.expect("(")
        for _ in cursor.items(")"):
            start = cursor.position
            if cursor.accept("metadata"):
                fields.append(self._read_field(operands))
            else:  # The offset that `llvm.dbg.value` took before LLVM 6.
                self._constants.read(self._types.read())
                fields.append(cursor.text_since(start))
        call = call._replace(attributes=read_attributes(cursor, may_precede_type=False))
        location = attached(self._metadata.read_attachments(), "!dbg")
        call = self._shared_details.setdefault(call, call)
        return DebugRecord(kind, operands, RecordDetails(tuple(fields), location, call))

    def _read_field(self, operands: list[Value]) -> _Field:
        cursor = self._cursor
        if cursor.accept("!DIArgList"):
            cursor.expect("(")
            values = [self._scope.read_typed_value() for _ in cursor.items(")")]
            operands += values
            return ArgumentList(len(values))
        if cursor.peek()[0] == "!":
            return self._metadata.read_node()
        operands.append(self._scope.read_typed_value())
        return None
