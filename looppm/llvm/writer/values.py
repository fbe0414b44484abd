"""Writing types and operands.

The same few types and constants occur over and over, so each is spelled once and remembered by
its identity, which is far cheaper to hash than its structure.
"""

from collections.abc import Mapping

from looppm.ir import (
    AggregateConstant,
    ArrayType,
    ConstantExpression,
    FloatConstant,
    Function,
    FunctionType,
    GlobalValue,
    IntegerConstant,
    LocalValue,
    NamedStructType,
    NullConstant,
    OpaqueConstant,
    PointerType,
    StructType,
    Type,
    Undef,
    Value,
    VectorType,
    opcodes,
)
from looppm.ir.types import TOKEN
from looppm.llvm import floats, syntax
from looppm.llvm.details import BlockAddress, ModuleDetails
from looppm.llvm.names import input_name, local_names, quote

# Python refuses to write decimal numbers much wider than this.
_WIDEST_DECIMAL = 8192
_BAD_REFERENCE = "<badref>"


class ValueWriter:
    """Spells the types and operands of one module, which must not change meanwhile."""

    def __init__(self, module: ModuleDetails) -> None:
        self._module = module
        self._names: Mapping[LocalValue, str] | None = None
        self._names_by_function: dict[Function, dict[LocalValue, str]] = {}
        self._texts: dict[int, str] = {}
        self._kept_alive: list[Type | Value] = []  # Else a new object could take over an identity.
        self._flag_texts: dict[frozenset[str], str] = {}
        self.structures: list[NamedStructType] = []
        """The named structures that have been spelled so far."""

    def enter(self, function: Function, names: Mapping[LocalValue, str] | None = None) -> None:
        """Spell local values as the text of `function` does. Until then, as the input did."""
        self._names = names or self._names_by_function.get(function) or local_names(function)

    def type(self, type: Type) -> str:
        """`type` as text."""
        text = self._texts.get(id(type))
        if text is None:
            text = self._texts[id(type)] = self._spell_type(type)
            self._kept_alive.append(type)
        return text

    def value(self, value: Value) -> str:
        """`value` as an operand, without its type."""
        if isinstance(value, LocalValue):
            return (
                input_name(value) if self._names is None else self._names.get(value, _BAD_REFERENCE)
            )
        text = self._texts.get(id(value))
        if text is None:
            text = self._texts[id(value)] = self._spell_constant(value)
            self._kept_alive.append(value)
        return text

    def typed(self, value: Value) -> str:
        """`value` as an operand, after its type."""
        type = self._texts.get(id(value.type)) or self.type(value.type)
        if self._names and isinstance(value, LocalValue):  # The usual case, without a second call.
            return f"{type} {self._names.get(value, _BAD_REFERENCE)}"
        return f"{type} {self.value(value)}"

    def flags(self, flags: frozenset[str]) -> str:
        """`flags` in LLVM's order, each after a space."""
        if flags not in self._flag_texts:
            words = {"fast"} if flags >= opcodes.FAST_MATH_FLAGS else flags
            self._flag_texts[flags] = "".join(f" {w}" for w in syntax.FLAG_ORDER if w in words)
        return self._flag_texts[flags]

    def _name(self, named: GlobalValue | NamedStructType) -> str:
        return named.name.lstrip("@") if named in self._module.numbered else quote(named.name)

    def _spell_type(self, type: Type) -> str:
        """Like `str(type)`, but quoting the names of structures."""
        match type:
            case NamedStructType():
                self.structures.append(type)
                return "%" + self._name(type)
            case PointerType(space, pointee) if pointee is not None:
                return self.type(pointee) + (f" addrspace({space})*" if space else "*")
            case ArrayType(element, count):
                return f"[{count} x {self.type(element)}]"
            case VectorType(element, count, is_scalable):
                return f"<{'vscale x ' if is_scalable else ''}{count} x {self.type(element)}>"
            case StructType(fields):
                return _bracket(type, list(map(self.type, fields)))
            case FunctionType(result, parameters, is_variadic):
                texts = list(map(self.type, parameters))
                if is_variadic:
                    texts.append("...")
                return f"{self.type(result)} ({', '.join(texts)})"
        return str(type)

    def _spell_constant(self, constant: Value) -> str:
        match constant:
            case IntegerConstant(type, value):
                return repr(constant) if type.width <= _WIDEST_DECIMAL else f"u0x{value:X}"
            case GlobalValue():
                return "@" + self._name(constant)
            case FloatConstant(type, bits):
                return floats.literal_of(bits, type)
            case NullConstant(type):
                is_pointer = isinstance(type, PointerType)
                return "null" if is_pointer else "none" if type == TOKEN else "zeroinitializer"
            case AggregateConstant():
                return self._spell_members(constant, list(map(self.typed, constant.members)))
            case ConstantExpression():
                return self._spell_expression(constant, list(map(self.typed, constant.operands)))
            case OpaqueConstant(type, BlockAddress() as address):
                return self._spell_block_address(address, type)
            case OpaqueConstant(_, text):
                return str(text)
        return "undef" if isinstance(constant, Undef) else "poison"

    def _spell_members(self, aggregate: AggregateConstant, members: list[str]) -> str:
        # LLVM before version 18 has no `splat`, so it is written only if the input has one.
        may_splat = self._module.has_splats and isinstance(aggregate.type, VectorType)
        if may_splat and len(set(members)) == 1:
            return f"splat ({members[0]})"
        return _bracket(aggregate.type, members)

    def _spell_expression(self, expression: ConstantExpression, operands: list[str]) -> str:
        head = expression.opcode + self.flags(expression.flags)
        if isinstance(expression.details, int):
            operands[expression.details] = "inrange " + operands[expression.details]
        elif expression.details:
            head += f" {expression.details}"
        if expression.element_type is not None:
            operands.insert(0, self.type(expression.element_type))
        target = f" to {self.type(expression.type)}" if expression.opcode in opcodes.CASTS else ""
        return f"{head} ({', '.join(operands)}{target})"

    def _spell_block_address(self, address: BlockAddress, type: Type) -> str:
        function = address.function
        if function not in self._names_by_function:
            self._names_by_function[function] = local_names(function)
        label = address.block and self._names_by_function[function].get(address.block)
        if label is None:  # As in LLVM, the address of an erased block is merely not null.
            return f"inttoptr (i32 1 to {self.type(type)})"
        return f"blockaddress({self.value(function)}, {label})"


def _bracket(aggregate: Type, members: list[str]) -> str:
    opening, closing = syntax.brackets_of(aggregate)
    padding = " " if members and "{" in opening else ""
    return f"{opening}{padding}{', '.join(members)}{padding}{closing}"
