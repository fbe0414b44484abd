"""Intrinsics: operations that LLVM spells as calls of functions named `llvm.*`.

Those with a neutral meaning become neutral operations when they are read, and calls again when
they are written. An intrinsic that works on several types has them in its name, as in
`llvm.smax.i32`; LLVM calls that mangling.
"""

import re
from collections.abc import Sequence

from looppm.ir import (
    BOOLEAN,
    VOID,
    ArrayType,
    FloatType,
    Function,
    FunctionType,
    Instruction,
    IntegerConstant,
    IntegerType,
    Module,
    NamedStructType,
    PointerType,
    StructType,
    Type,
    Value,
    VectorType,
    opcodes,
)
from looppm.llvm.details import CallDetails

NEUTRAL = (
    opcodes.MINIMA_AND_MAXIMA | opcodes.MEMORY_TRANSFERS | opcodes.LIFETIME_MARKERS | {"assume"}
)

PURE = frozenset(
    {"abs", "bitreverse", "bswap", "ctlz", "ctpop", "cttz", "fshl", "fshr", "scmp", "ucmp"}
    | {"smin", "smax", "umin", "umax", "expect", "expect.with.probability", "ptrmask", "vscale"}
    | {f"{sign}{name}.with.overflow" for sign in "su" for name in ("add", "sub", "mul")}
    | {f"{sign}{name}.sat" for sign in "su" for name in ("add", "sub", "shl")}
    | {"fabs", "copysign", "sqrt", "fma", "fmuladd", "pow", "powi", "ldexp", "is.fpclass"}
    | {"sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10"}
    | {"floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"}
    | {"minnum", "maxnum", "minimum", "maximum", "fptosi.sat", "fptoui.sat"}
    | {f"vector.reduce.{name}" for name in ("add", "mul", "and", "or", "xor", "fadd", "fmul")}
    | {f"vector.reduce.{kind}{name}" for kind in "suf" for name in ("min", "max")}
)
"""Common intrinsics that only compute. LLVM knows that, however they are declared."""

MARKERS = frozenset({"assume", "sideeffect", "experimental.noalias.scope.decl", "pseudoprobe"})
"""Intrinsics that must stay where they are, but touch nothing that the program can name."""

UNIQUE = frozenset({"localescape", "codeview.annotation"})
"""Intrinsics whose calls must not be copied, however they are declared."""

_MANGLED_TYPE = re.compile(r"\.(?:[ipvf]\d|nxv\d|bf16|ppcf128)")
_FLOAT_MANGLINGS = {"bfloat": "bf16", "ppc_fp128": "ppcf128"}
_VOLATILE = frozenset({"volatile"})


def base_name(callee: Value) -> str | None:
    """The name of an intrinsic without `llvm.` and its types, or None for any other callee."""
    if not isinstance(callee, Function) or not callee.name.startswith("llvm."):
        return None
    return _MANGLED_TYPE.split(callee.name, maxsplit=1)[0].removeprefix("llvm.")


def as_neutral(
    callee: Value, signature: FunctionType, arguments: Sequence[Value], details: CallDetails
) -> Instruction | None:
    """The neutral operation that a call stands for, if it plainly stands for one."""
    opcode = base_name(callee)
    if opcode not in NEUTRAL or not isinstance(callee, Function) or signature != callee.signature:
        return None
    if details.bundles or details.wrapped or details.tail == "musttail" or signature.is_variadic:
        return None
    details = details._replace(intrinsic=callee)
    type = signature.result
    match arguments:
        case [_, _] if opcode in opcodes.MINIMA_AND_MAXIMA:
            return Instruction(opcode, type, arguments, details=details)
        case [_] if opcode == "assume" or opcode in opcodes.LIFETIME_MARKERS:
            return Instruction(opcode, type, arguments, details=details)
        case [IntegerConstant() as size, pointer] if opcode in opcodes.LIFETIME_MARKERS:
            return Instruction(opcode, type, [pointer], details=details._replace(size=size))
        case [_, _, _, IntegerConstant(type=IntegerType(1), value=is_volatile)] if (
            opcode in opcodes.MEMORY_TRANSFERS
        ):
            flags = _VOLATILE if is_volatile else frozenset()
            return Instruction(opcode, type, arguments[:3], flags=flags, details=details)
    return None


def as_call(instruction: Instruction, module: Module) -> tuple[str, FunctionType, list[Value]]:
    """The callee's name and signature, and the arguments, that spell a neutral operation."""
    opcode, arguments = instruction.opcode, list(instruction.operands)
    details: CallDetails | None = instruction.details
    if opcode in opcodes.MEMORY_TRANSFERS:
        arguments.append(IntegerConstant(BOOLEAN, "volatile" in instruction.flags))
    if details is not None and details.intrinsic is not None:
        sized = arguments if details.size is None else [details.size, *arguments]
        return details.intrinsic.name, details.intrinsic.signature, sized

    overloaded = {"assume": [], "memset": arguments[::2], "memcpy": arguments[:3]}
    overloaded["memmove"] = overloaded["memcpy"]
    manglings = [mangle(each.type) for each in overloaded.get(opcode, arguments[:1])]
    name = ".".join(["llvm", opcode, *manglings])
    if opcode in opcodes.LIFETIME_MARKERS and _takes_size(name, module):
        arguments.insert(0, IntegerConstant(IntegerType(64), -1))
    return name, FunctionType(instruction.type, tuple(each.type for each in arguments)), arguments


def _takes_size(marker: str, module: Module) -> bool:
    """Whether `module` writes its lifetime markers as LLVM did before version 22."""
    if marker in module.functions:
        return len(module.functions[marker].signature.parameters) == 2
    return bool(module.details.has_typed_pointers)


def mangle(type: Type) -> str:
    """How `type` appears in the name of an intrinsic."""
    match type:
        case PointerType(space, pointee):
            return f"p{space}{mangle(pointee) if pointee else ''}"
        case VectorType(element, count, is_scalable):
            return f"{'nxv' if is_scalable else 'v'}{count}{mangle(element)}"
        case ArrayType(element, count):
            return f"a{count}{mangle(element)}"
        case FloatType(name, width):
            return _FLOAT_MANGLINGS.get(name, f"f{width}")
        case NamedStructType(name):
            return f"s_{name}s"
        case StructType(fields):
            return f"sl_{''.join(map(mangle, fields))}s"
        case FunctionType(result, parameters, is_variadic):
            ending = "varargf" if is_variadic else "f"
            return f"f_{''.join(map(mangle, (result, *parameters)))}{ending}"
    return "isVoid" if type == VOID else str(type)
