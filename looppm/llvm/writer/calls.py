"""Writing calls, the neutral operations that LLVM spells as calls, and debug records."""

from collections.abc import Sequence
from itertools import islice

from looppm.ir import (
    VOID,
    DebugRecord,
    FunctionType,
    Instruction,
    Module,
    PointerType,
    Poison,
    Value,
    globals_in,
)
from looppm.llvm import inheritance, intrinsics
from looppm.llvm.attributes import calling_convention
from looppm.llvm.details import (
    NEW_CALL,
    PLAIN_CALL,
    ArgumentList,
    CallDetails,
    RecordDetails,
    Words,
    heading_of,
)
from looppm.llvm.metadata import attached, line_zero
from looppm.llvm.names import quote
from looppm.llvm.syntax import METADATA
from looppm.llvm.writer.values import ValueWriter

CONTINUATION = "\n          "
"""What LLVM puts before the destinations of an invoke and the clauses of a landing pad."""


class CallWriter:
    """Spells calls, and notes the intrinsics that they use but the module lacks."""

    def __init__(self, module: Module, values: ValueWriter) -> None:
        self._module = module
        self._values = values
        self.undeclared: dict[str, FunctionType] = {}

    def call(self, call: Instruction) -> str:
        """A `call`, `invoke` or `callbr`."""
        callee, *operands = call.operands
        signature = call.element_type
        if not isinstance(signature, FunctionType):
            signature = FunctionType(call.type, tuple(operand.type for operand in operands))
        head = call.opcode + self._values.flags(call.flags)
        details = call.details or NEW_CALL
        if details.is_new:
            details = details._replace(prefix=self._prefix_for(callee, details.prefix))
            details = inheritance.fitted_to_caller(details, call)
        text = self._spell(head, self._values.value(callee), signature, operands, details)
        if call.blocks:
            normal, *others = map(self._values.typed, call.blocks)
            rest = f"unwind {others[0]}" if call.opcode == "invoke" else f"[{', '.join(others)}]"
            return f"{text}{CONTINUATION}to {normal} {rest}"
        return text + _missing_location(call) if details.is_new else text

    def neutral_operation(self, instruction: Instruction) -> str:
        """A call of the intrinsic that has the instruction's meaning."""
        name, signature, arguments = intrinsics.as_call(instruction, self._module)
        self._require(name, signature)
        details = instruction.details or PLAIN_CALL
        if details.intrinsic is None:
            details = inheritance.fitted_to_caller(details, instruction)
        return self._spell("call", "@" + quote(name), signature, arguments, details)

    def _prefix_for(self, callee: Value, result: Words) -> Words:
        """What a call that a pass made must repeat from its callee in order to be defined."""
        prefix = calling_convention(heading_of(callee).prefix) + result
        space = callee.type.address_space if isinstance(callee.type, PointerType) else 0
        is_usual = space == self._module.details.program_address_space
        return prefix if is_usual else (*prefix, f"addrspace({space})")

    def _require(self, name: str, signature: FunctionType) -> None:
        if name not in self._module.functions:
            self.undeclared[name] = signature

    def _spell(
        self,
        head: str,
        callee: str,
        signature: FunctionType,
        operands: Sequence[Value],
        details: CallDetails,
    ) -> str:
        values = self._values
        texts = list(map(values.typed, operands))
        for index, (operand, attributes) in enumerate(
            zip(operands, details.arguments, strict=False)
        ):
            if attributes:
                words = (values.type(operand.type), *attributes, values.value(operand))
                texts[index] = " ".join(words)
        for index in details.wrapped:
            texts[index - 1] = "metadata " + texts[index - 1]

        remaining = iter(texts)
        count = len(texts) - details.bundled_count if details.bundles else len(texts)
        arguments = list(islice(remaining, count))
        if details.forwards_variadic_arguments:
            arguments.append("...")
        type = values.type(signature if signature.is_variadic else signature.result)
        text = _join_call(head, f"{type} {callee}({', '.join(arguments)})", details)
        if not details.bundles:
            return text
        bundles = (f"{tag}({', '.join(islice(remaining, size))})" for tag, size in details.bundles)
        return f"{text} [ {', '.join(bundles)} ]"

    def record(self, record: DebugRecord) -> str:
        """A debug record, as a line, in the form in which it was read."""
        details: RecordDetails = record.details
        operands = map(self._values.typed, map(self._unless_removed, record.operands))
        fields = []
        for field in details.fields:
            if isinstance(field, ArgumentList):
                fields.append(f"!DIArgList({', '.join(islice(operands, field.length))})")
            else:
                fields.append(field or next(operands, "!{}"))
        if details.call is None:
            return f"    #dbg_{record.kind}({', '.join([*fields, str(details.location)])})"

        name = f"llvm.dbg.{record.kind}"
        self._require(name, FunctionType(VOID, (METADATA,) * len(fields)))
        arguments = (
            text if isinstance(field, str) and field[0] != "!" else "metadata " + text
            for field, text in zip(details.fields, fields, strict=True)
        )
        text = _join_call("call", f"void @{name}({', '.join(arguments)})", details.call)
        return f"  {text}, !dbg {details.location}" if details.location else f"  {text}"

    def _unless_removed(self, value: Value) -> Value:
        """A debug record keeps no global alive."""
        named = globals_in([value], self._module.dialect)
        return Poison(value.type) if any(each.parent is None for each in named) else value


def _join_call(head: str, target: str, details: CallDetails) -> str:
    text = " ".join((head, *details.prefix, target, *details.attributes))
    return f"{details.tail} {text}" if details.tail else text


def _missing_location(call: Instruction) -> str:
    """LLVM drops all debug information if a call that it could inline has no location."""
    if call.parent is None or attached(call.metadata, "!dbg"):
        return ""
    scope = attached(heading_of(call.parent.function).metadata, "!dbg")
    is_needed = attached(heading_of(call.operands[0]).metadata, "!dbg")
    return f", !dbg {line_zero(scope)}" if scope and is_needed else ""
