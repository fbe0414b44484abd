"""One SSA core for every dialect: types, values, instructions, blocks, functions and modules."""

from looppm.ir import cleanup, cloning, edges, opcodes, predicates
from looppm.ir.annotations import Annotations, MetadataNode
from looppm.ir.attributes import Attributes, Captures, MemoryEffects, ModRef, Verbatim
from looppm.ir.block import Block
from looppm.ir.builder import Builder
from looppm.ir.constants import (
    FALSE,
    TRUE,
    AggregateConstant,
    Constant,
    ConstantExpression,
    FloatConstant,
    GlobalValue,
    GlobalVariable,
    IntegerConstant,
    NullConstant,
    OpaqueConstant,
    Poison,
    Undef,
    constant_of,
    globals_in,
    pointer_cast,
    zero_of,
)
from looppm.ir.debug import DebugRecord
from looppm.ir.dialect import Dialect
from looppm.ir.effects import PURE, Effects
from looppm.ir.function import Function, Module
from looppm.ir.inlining import InlinedBody, Inlining
from looppm.ir.instruction import Instruction
from looppm.ir.layout import DataLayout, Offset
from looppm.ir.pointers import PointerFacts, accessed_type
from looppm.ir.poison import is_well_defined
from looppm.ir.structure import Structure
from looppm.ir.symbols import Linkage, Symbols
from looppm.ir.types import (
    BOOLEAN,
    VOID,
    ArrayType,
    FloatType,
    FunctionType,
    IntegerType,
    NamedStructType,
    OpaqueType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from looppm.ir.values import Argument, LocalValue, Value

__all__ = [
    "BOOLEAN",
    "FALSE",
    "PURE",
    "TRUE",
    "VOID",
    "AggregateConstant",
    "Annotations",
    "Argument",
    "ArrayType",
    "Attributes",
    "Block",
    "Builder",
    "Captures",
    "Constant",
    "ConstantExpression",
    "DataLayout",
    "DebugRecord",
    "Dialect",
    "Effects",
    "FloatConstant",
    "FloatType",
    "Function",
    "FunctionType",
    "GlobalValue",
    "GlobalVariable",
    "InlinedBody",
    "Inlining",
    "Instruction",
    "IntegerConstant",
    "IntegerType",
    "Linkage",
    "LocalValue",
    "MemoryEffects",
    "MetadataNode",
    "ModRef",
    "Module",
    "NamedStructType",
    "NullConstant",
    "Offset",
    "OpaqueConstant",
    "OpaqueType",
    "PointerFacts",
    "PointerType",
    "Poison",
    "StructType",
    "Structure",
    "Symbols",
    "Type",
    "Undef",
    "Value",
    "VectorType",
    "Verbatim",
    "accessed_type",
    "cleanup",
    "cloning",
    "constant_of",
    "edges",
    "globals_in",
    "is_well_defined",
    "opcodes",
    "pointer_cast",
    "predicates",
    "zero_of",
]
