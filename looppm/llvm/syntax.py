"""The words of LLVM IR that the reader, the writer and the rules must agree on."""

from looppm.ir import ArrayType, FloatType, NamedStructType, OpaqueType, StructType, Type, opcodes
from looppm.ir.types import LABEL, TOKEN, VOID

METADATA = OpaqueType("metadata")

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


def brackets_of(aggregate: Type) -> tuple[str, str]:
    """What opens and what closes a constant of a vector, array or structure type."""
    shape = aggregate.body if isinstance(aggregate, NamedStructType) else aggregate
    if isinstance(shape, StructType):
        return ("<{", "}>") if shape.is_packed else ("{", "}")
    return ("[", "]") if isinstance(shape, ArrayType) else ("<", ">")
