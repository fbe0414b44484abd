"""The neutral operations: those whose meaning is the same in every dialect.

An opcode is a string. Readers translate whatever has one of these meanings into the opcode
below, however their IR spells it, and writers translate it back. Any other opcode belongs to a
dialect, and passes learn about it only by asking for its `Effects`. The names, the flags and the
rules for poison are those of LLVM's Language Reference.

Arithmetic is add, sub, mul, sdiv, udiv, srem, urem, shl, lshr, ashr, and, or, xor, smin, smax,
umin, umax, fadd, fsub, fmul, fdiv and frem. The casts are trunc, zext, sext, fptrunc, fpext,
fptosi, fptoui, sitofp, uitofp, ptrtoint, ptrtoaddr, inttoptr, bitcast and addrspacecast.

    opcode          operands                    other fields
    --------------  --------------------------  ---------------------------------------------
    arithmetic      left, right                 flags
    casts, fneg     value                       flags
    freeze          value
    icmp, fcmp      left, right                 predicate, flags
    select          condition, if true, if not
    getelementptr   pointer, indices...         element_type: what the first index steps over
    extractvalue    aggregate, indices...       (the indices are integer constants)
    insertvalue     aggregate, member, indices...
    extractelement  vector, index
    insertelement   vector, lane, index
    shufflevector   first, second, mask
    alloca          none, or a count            element_type, alignment
    load            pointer                     alignment, flags "volatile" and "atomic"
    store           value, pointer              likewise
    call            callee, arguments...        element_type: the signature
    memset          pointer, byte, length       flag "volatile"
    memcpy, memmove destination, source, length likewise
    lifetime.start, lifetime.end    pointer
    assume          condition
    phi             one value per block         blocks: the predecessors, each once
    br              none, or a condition        blocks: the target, or if true and if not
    switch          selector, case values...    blocks: the default, then one per case
    ret             none, or a value
    unreachable
"""

__all__ = [
    "COMPUTATIONS",
    "DIVISIONS",
    "INTEGER_ARITHMETIC",
    "LIFETIME_MARKERS",
    "MEMORY_TRANSFERS",
    "MINIMA_AND_MAXIMA",
    "POISON_FLAGS",
    "SHIFTS",
]

DIVISIONS = frozenset({"sdiv", "udiv", "srem", "urem"})
"""Integer divisions and remainders, which trap on a divisor of zero."""
SHIFTS = frozenset({"shl", "lshr", "ashr"})
"""These yield poison if the amount is the width or more."""
MINIMA_AND_MAXIMA = frozenset({"smin", "smax", "umin", "umax"})
"""The smaller or the larger of two integers, read as signed or as unsigned."""
INTEGER_ARITHMETIC = (
    frozenset({"add", "sub", "mul", "and", "or", "xor"}) | DIVISIONS | SHIFTS | MINIMA_AND_MAXIMA
)
"""The operations that take two integers and yield one of the same type."""
FLOAT_ARITHMETIC = frozenset({"fadd", "fsub", "fmul", "fdiv", "frem"})
ARITHMETIC = INTEGER_ARITHMETIC | FLOAT_ARITHMETIC
COMPARISONS = frozenset({"icmp", "fcmp"})
CASTS = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp"}
    | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
)
MEMBER_ACCESSES = frozenset(
    {"extractvalue", "insertvalue", "extractelement", "insertelement", "shufflevector"}
)

COMPUTATIONS = (
    ARITHMETIC
    | COMPARISONS
    | CASTS
    | MEMBER_ACCESSES
    | {"fneg", "select", "freeze", "getelementptr"}
)
"""The operations whose result depends on their operands alone."""

COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "fadd", "fmul"}) | MINIMA_AND_MAXIMA
MEMORY_TRANSFERS = frozenset({"memset", "memcpy", "memmove"})
"""The operations that fill or copy a range of bytes."""
LIFETIME_MARKERS = frozenset({"lifetime.start", "lifetime.end"})
"""The marks between which a stack slot's contents matter."""
TERMINATORS = frozenset({"br", "switch", "ret", "unreachable"})

POISON_FLAGS = frozenset(
    {"nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "nnan", "ninf"}
)
"""The flags that promise something about the operands, and yield poison if it is false."""

FAST_MATH_FLAGS = frozenset({"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"})
LIBERTIES = FAST_MATH_FLAGS - POISON_FLAGS
"""The fast-math flags that allow another result, and promise nothing."""
