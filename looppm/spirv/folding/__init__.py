"""Folding SPIR-V instructions."""

from collections.abc import Callable, Mapping

from looppm import ir
from looppm.fold import evaluate
from looppm.spirv.dialect import dialect_of
from looppm.spirv.records import Record


def fold(instruction: ir.Instruction | Record, module: ir.Module) -> bool:
    """Fold in place, and say whether anything changed.

    An instruction's opcode is final, so a new object takes over its id, place and users.
    """
    return False


def fold_to_constant(
    instruction: ir.Instruction | Record,
    module: ir.Module,
    id_map: Mapping[int, int] | Callable[[int], int] | None = None,
) -> Record | None:
    """The declaration of the constant that `instruction` yields if its ids are mapped so."""
    return None
