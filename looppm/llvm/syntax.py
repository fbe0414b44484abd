"""The words of LLVM IR that the reader, the writer and the rules must agree on."""

from sys import maxsize

from looppm.ir import (
    ArrayType,
    FloatType,
    Instruction,
    NamedStructType,
    OpaqueType,
    StructType,
    Type,
    opcodes,
)
from looppm.ir.types import LABEL, TOKEN, VOID

METADATA = OpaqueType("metadata")
_PADDING = 'target("dx.Padding"'

KEYWORD_TYPES: dict[str, Type] = {
    str(type): type
    for type in (
        *(VOID, LABEL, TOKEN, METADATA, OpaqueType("x86_mmx"), OpaqueType("x86_amx")),
        *(FloatType("half", 16), FloatType("bfloat", 16), FloatType("float", 32)),
        *(FloatType("double", 64), FloatType("x86_fp80", 80)),
        *(FloatType("fp128", 128), FloatType("ppc_fp128", 128)),
    )
}

BINARY = (opcodes.INTEGER_ARITHMETIC - opcodes.MINIMA_AND_MAXIMA) | opcodes.FLOAT_ARITHMETIC
CALLS = frozenset({"call", "invoke", "callbr"})
TAIL_MARKERS = frozenset({"tail", "musttail", "notail"})
PADS = frozenset({"landingpad", "catchpad", "cleanuppad", "catchswitch"})
"""The instructions at which control arrives when an exception unwinds the stack."""

TERMINATORS = opcodes.TERMINATORS | (
    {"indirectbr", "invoke", "callbr", "resume", "catchswitch", "catchret", "cleanupret"}
)
COMPUTATIONS = opcodes.COMPUTATIONS - opcodes.MINIMA_AND_MAXIMA
INSTRUCTIONS = (COMPUTATIONS | CALLS | PADS | TERMINATORS) | (
    {"phi", "alloca", "load", "store", "fence", "atomicrmw", "cmpxchg", "va_arg"}
)
"""The opcodes as LLVM spells them. The other neutral operations are calls of intrinsics."""

OPERAND_COUNTS = {
    **dict.fromkeys(opcodes.COMPUTATIONS | {"store", "atomicrmw"}, range(2, 3)),
    **dict.fromkeys(("fence", "unreachable"), range(1)),
    **dict.fromkeys(("alloca", "br", "ret"), range(2)),
    **dict.fromkeys(opcodes.CASTS | opcodes.LIFETIME_MARKERS | {"assume"}, range(1, 2)),
    **dict.fromkeys(("fneg", "freeze", "load", "va_arg", "indirectbr"), range(1, 2)),
    **dict.fromkeys(("resume", "catchswitch", "catchret", "cleanupret"), range(1, 2)),
    **dict.fromkeys(("select", "insertelement", "shufflevector", "cmpxchg"), range(3, 4)),
    **dict.fromkeys(opcodes.MEMORY_TRANSFERS, range(3, 4)),
    **dict.fromkeys(("phi", "landingpad"), range(maxsize)),
    **dict.fromkeys(CALLS | {"catchpad", "cleanuppad"}, range(1, maxsize)),
    **dict.fromkeys(("getelementptr", "switch"), range(1, maxsize)),
    "extractvalue": range(2, maxsize),
    "insertvalue": range(3, maxsize),
}
"""How many operands each opcode may have."""

_BLOCK_COUNTS = {
    **dict.fromkeys(("phi", "indirectbr"), range(maxsize)),
    **dict.fromkeys(("switch", "callbr", "catchswitch"), range(1, maxsize)),
    "br": range(1, 3),
    "invoke": range(2, 3),
    "catchret": range(1, 2),
    "cleanupret": range(2),
}

FLAG_ORDER = (
    *("inalloca", "swifterror", "atomic", "weak", "volatile", "cleanup"),
    *("inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign"),
    *("fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"),
)

_FAST_MATH = opcodes.FAST_MATH_FLAGS | {"fast"}
FLAGS: dict[str, frozenset[str]] = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), frozenset({"nuw", "nsw"})),
    **dict.fromkeys(("sdiv", "udiv", "lshr", "ashr"), frozenset({"exact"})),
    **dict.fromkeys(("zext", "uitofp"), frozenset({"nneg"})),
    **dict.fromkeys(opcodes.FLOAT_ARITHMETIC | {"fneg", "fcmp", "fptrunc", "fpext"}, _FAST_MATH),
    **dict.fromkeys(("phi", "select", "call"), _FAST_MATH),
    **dict.fromkeys(("load", "store"), frozenset({"atomic", "volatile"})),
    **dict.fromkeys(opcodes.MEMORY_TRANSFERS | {"atomicrmw"}, frozenset({"volatile"})),
    "or": frozenset({"disjoint"}),
    "icmp": frozenset({"samesign"}),
    "getelementptr": frozenset({"inbounds", "nusw", "nuw"}),
    "alloca": frozenset({"inalloca", "swifterror"}),
    "cmpxchg": frozenset({"weak", "volatile"}),
    "landingpad": frozenset({"cleanup"}),
}
"""The flags that each opcode may have."""

PREDICATES = {
    "icmp": ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"),
    "fcmp": (
        *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
        *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
    ),
}
ORDERINGS = ("unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")

CONSTANT_WORDS = frozenset(
    {"true", "false", "null", "none", "undef", "poison", "zeroinitializer", "splat", "asm"}
    | {"blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth"}
)
"""The words that start a constant, besides the opcodes of constant expressions."""


def is_token_like(type: Type) -> bool:
    """Whether each use of such a value must see its definition, with no phi or select between."""
    if not isinstance(type, OpaqueType):
        return False
    is_handle = type.name.startswith('target("dx.') and not type.name.startswith(_PADDING)
    return is_handle or type == TOKEN


def has_right_counts(instruction: Instruction) -> bool:
    """Whether it has as many operands and blocks as its opcode takes."""
    opcode = instruction.opcode
    if opcode in _BLOCK_COUNTS:
        if len(instruction.blocks) not in _BLOCK_COUNTS[opcode]:
            return False
    elif instruction.blocks or opcode not in OPERAND_COUNTS:
        return False
    return len(instruction.operands) in OPERAND_COUNTS[opcode]


def brackets_of(aggregate: Type) -> tuple[str, str]:
    """What opens and what closes a constant of a vector, array or structure type."""
    shape = aggregate.body if isinstance(aggregate, NamedStructType) else aggregate
    if isinstance(shape, StructType):
        return ("<{", "}>") if shape.is_packed else ("{", "}")
    return ("[", "]") if isinstance(shape, ArrayType) else ("<", ">")
