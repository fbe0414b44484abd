"""The types of SSA values.

Types are immutable and compare by structure, so nothing interns them and modules share no state.
The exception is the named structure, which is equal only to itself because it may contain a
pointer to itself. A type that passes need no opinion on is an `OpaqueType`. A `tag` belongs to
the dialect, and keeps apart arrays or pointers that look alike but are different types there.
"""

from __future__ import annotations

from dataclasses import dataclass


class Type:
    """The base of all types."""

    __slots__ = ()

    @property
    def scalar(self) -> Type:
        """The type of one lane of a vector; any other type is its own scalar."""
        return self


@dataclass(frozen=True, slots=True)
class OpaqueType(Type):
    """A type known only by its name, such as `void`, `label` or `token`."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class IntegerType(Type):
    """`width` bits. Operations, not types, decide whether the top bit is a sign.

    `is_signed` only keeps two types apart, in an IR that lets neither stand in for the other.
    """

    width: int
    is_signed: bool = False

    def __hash__(self) -> int:
        return self.width  # Most keys of value numbering hold a type, so this must be quick.

    def __str__(self) -> str:
        return f"si{self.width}" if self.is_signed else f"i{self.width}"


@dataclass(frozen=True, slots=True)
class FloatType(Type):
    """A floating-point format. Those named `half`, `float` and `double` are IEEE 754's."""

    name: str
    width: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class PointerType(Type):
    """An address. `pointee` is None unless the IR has typed pointers."""

    address_space: int = 0
    pointee: Type | None = None
    tag: int | str | None = None

    def __hash__(self) -> int:
        return self.address_space + hash(self.pointee)

    def __str__(self) -> str:
        space = f" addrspace({self.address_space})" if self.address_space else ""
        return f"ptr{space}" if self.pointee is None else f"{self.pointee}{space}*"


@dataclass(frozen=True, slots=True)
class VectorType(Type):
    """`count` lanes, or, if scalable, a multiple of `count` that only the machine knows."""

    element: Type
    count: int
    is_scalable: bool = False

    @property
    def scalar(self) -> Type:
        return self.element

    def __str__(self) -> str:
        count = f"vscale x {self.count}" if self.is_scalable else self.count
        return f"<{count} x {self.element}>"


@dataclass(frozen=True, slots=True)
class ArrayType(Type):
    """`count` elements, one after another in memory."""

    element: Type
    count: int
    tag: int | str | None = None

    def __str__(self) -> str:
        return f"[{self.count} x {self.element}]"


@dataclass(frozen=True, slots=True)
class StructType(Type):
    """A sequence of fields, with padding between them unless it is packed."""

    fields: tuple[Type, ...]
    is_packed: bool = False

    def __str__(self) -> str:
        text = "{ " + ", ".join(map(str, self.fields)) + " }" if self.fields else "{}"
        return f"<{text}>" if self.is_packed else text


@dataclass(eq=False, slots=True)
class NamedStructType(Type):
    """A structure with an identity of its own. `body` is None if its fields are unknown."""

    name: str
    body: StructType | None = None

    def __str__(self) -> str:
        return f"%{self.name}"

    def __repr__(self) -> str:
        return f"NamedStructType({self.name!r})"


@dataclass(frozen=True, slots=True)
class FunctionType(Type):
    """The signature of a function."""

    result: Type
    parameters: tuple[Type, ...]
    is_variadic: bool = False

    def __str__(self) -> str:
        parameters = list(map(str, self.parameters))
        if self.is_variadic:
            parameters.append("...")
        return f"{self.result} ({', '.join(parameters)})"


def member_count(type: Type) -> int | None:
    """How many lanes, elements or fields `type` has, if that is known."""
    match type:
        case VectorType(count=count, is_scalable=False) | ArrayType(count=count):
            return count
        case StructType(fields) | NamedStructType(body=StructType(fields)):
            return len(fields)
    return None


def member_type(aggregate: Type, index: int) -> Type | None:
    """The type of an aggregate's or vector's member, or None if it has no such member.

    The index into an array or vector is not checked, since address arithmetic may exceed it.
    """
    if isinstance(aggregate, ArrayType | VectorType):
        return aggregate.element
    body = aggregate.body if isinstance(aggregate, NamedStructType) else aggregate
    if isinstance(body, StructType) and 0 <= index < len(body.fields):
        return body.fields[index]
    return None


def with_scalar(shape: Type, scalar: Type) -> Type:
    """`scalar`, with as many lanes as `shape` if that is a vector."""
    if isinstance(shape, VectorType):
        return VectorType(scalar, shape.count, shape.is_scalable)
    return scalar


VOID = OpaqueType("void")
"""The type of an instruction that yields nothing."""
LABEL = OpaqueType("label")
TOKEN = OpaqueType("token")
BOOLEAN = IntegerType(1)
"""The type of a condition."""
