"""What LLVM IR says beyond the SSA core: the contents of the `details` and `metadata` fields.

Whatever passes need no opinion on is text, spelled as it will be written. An attribute is one
string, such as `noundef`, `align 4` or `#0`; linkage and calling conventions count as attributes.

Invariant: an instruction's details and metadata are immutable and name no local value, so copies
share them and replacing a value never has to look inside. They are None on what a pass has made.

    owner                           details
    ------------------------------  ----------------------------------------------------------
    call, invoke, callbr            CallDetails; also on a neutral operation read from a call
    atomic accesses, fence          AtomicDetails
    phi with repeated entries       for each entry of the input, its index among the operands
    catchswitch                     whether its last block is where it unwinds to
    Argument                        its attributes
    OpaqueConstant                  its text, or a BlockAddress
    ConstantExpression              a predicate or `inrange(...)`; or the operand marked `inrange`
    DebugRecord                     RecordDetails
    Function, other global, Module  FunctionDetails, GlobalDetails, ModuleDetails
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from looppm.ir import Block, Constant, Function, GlobalValue, NamedStructType, Type, Value
from looppm.llvm.layout import LLVMDataLayout
from looppm.llvm.metadata import Attachments, MetadataTable

Words = tuple[str, ...]
"""Attributes as they are spelled. `annotations` shows them to passes as typed values."""


class CallDetails(NamedTuple):
    """A call site. Its operands are the callee, the arguments, then those of each bundle."""

    tail: str = ""
    prefix: Words = ()
    """What precedes the type: the calling convention and the attributes of the result."""
    arguments: tuple[Words, ...] = ()
    attributes: Words = ()
    bundles: tuple[tuple[str, int], ...] = ()
    """The quoted tag of each operand bundle, and how many operands it has."""
    wrapped: tuple[int, ...] = ()
    """The operands that are passed as metadata, as in `metadata ptr %x`."""
    forwards_variadic_arguments: bool = False
    intrinsic: Function | None = None
    """The callee of a neutral operation, which is not among its operands."""
    size: Constant | None = None
    """The first argument of a lifetime marker before LLVM 22."""
    is_new: bool = False
    """A pass made the call, so the writer adds what its callee and its caller demand."""

    @property
    def bundled_count(self) -> int:
        """How many operands belong to bundles."""
        return sum(count for _, count in self.bundles)


PLAIN_CALL = CallDetails()
NEW_CALL = CallDetails(is_new=True)


class AtomicDetails(NamedTuple):
    """The `syncscope` and orderings as written, and what an `atomicrmw` computes."""

    ordering: str = "seq_cst"
    operation: str = ""


class ArgumentList(NamedTuple):
    """A field of a debug record that holds the next `length` operands in a `!DIArgList`."""

    length: int


class RecordDetails(NamedTuple):
    """The fields of a debug record. A field that is None stands for the next operand."""

    fields: tuple[str | ArgumentList | None, ...]
    location: str | None
    call: CallDetails | None = None
    """Set if the record is written as a call of `llvm.dbg.*`, as it was before LLVM 19."""


@dataclass(eq=False, slots=True)
class BlockAddress:
    """The address of a block. `block` is None only until the reader has seen the function."""

    function: Function
    block: Block | None = None


@dataclass(slots=True)
class GlobalDetails:
    """A variable, alias or ifunc: `@name = prefix keyword type initializer, properties, ...`."""

    prefix: Words = ()
    keyword: str = "global"
    initializer: Constant | None = None
    properties: Words = ()
    """Such as `align 4` and `section "hot"`."""
    metadata: Attachments = ()
    attributes: Words = ()
    value_type: Type | None = None
    """The type that an alias or ifunc states. A variable's is in the core."""


@dataclass(slots=True)
class FunctionDetails:
    """A function's heading: `define prefix type @name(...) attributes constants metadata`."""

    prefix: Words = ()
    attributes: Words = ()
    constants: dict[str, Constant] = field(default_factory=dict)
    """Its `prefix`, `prologue` and `personality`."""
    metadata: Attachments = ()
    is_implicit: bool = False
    """It is an intrinsic that the input calls without declaring."""


@dataclass(slots=True)
class ModuleDetails:
    """Everything at the top level that is not a global, and the manner of the input."""

    header: list[str] = field(default_factory=list)
    """The lines for the source file, the target and module-level assembly."""
    types: dict[str, NamedStructType | str] = field(default_factory=dict)
    """By spelling, each named structure, or the text of the type that the name abbreviates."""
    comdats: list[str] = field(default_factory=list)
    attribute_groups: dict[str, Words] = field(default_factory=dict)
    metadata: MetadataTable = field(default_factory=MetadataTable)
    summary: list[str] = field(default_factory=list)
    positions: dict[GlobalValue, int] = field(default_factory=dict)
    """Where each global stood. Numbered globals and blocks make their order matter."""
    numbered: set[GlobalValue | NamedStructType] = field(default_factory=set)
    """The globals and types without a name. Their number serves as one, and never changes."""
    layout: LLVMDataLayout = field(default_factory=LLVMDataLayout)
    program_address_space: int = 0
    has_typed_pointers: bool = False
    has_splats: bool = False
    has_coroutines: bool = False


def heading_of(callee: Value) -> FunctionDetails:
    """The details of a function. They are empty if a pass made it, or if it is no function."""
    details = callee.details if isinstance(callee, Function) else None
    return details or FunctionDetails()


def details_of(value: GlobalValue) -> FunctionDetails | GlobalDetails:
    """The details of any global. A variable that has none is only declared."""
    if isinstance(value, Function):
        return heading_of(value)
    return value.details or GlobalDetails(prefix=("external",))
