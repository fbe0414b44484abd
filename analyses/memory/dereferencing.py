"""Whether a load can run anywhere without trapping.

It can if its address is a constant distance into memory that is known to exist, such as a variable,
and is as well aligned as the load says; or if it is a path into such memory that stays in bounds.
"""

from looppm.analyses.memory.addresses import step_back
from looppm.analyses.paths import is_in_bounds, path_of
from looppm.ir import Instruction, Value
from looppm.ir.pointers import accessed_type

_MOST_STEPS = 16


def is_dereferenceable(access: Instruction, pointer: Value | None = None) -> bool:
    """Whether what a load reads, or a store writes, can be read wherever its pointer is defined.

    `pointer` stands in for its own.
    """
    dialect = access.block.function.dialect
    own, size, _ = dialect.pointers.location_of(access)
    pointer = own if pointer is None else pointer
    if dialect.pointers.exists((path := path_of(pointer)).base):
        return is_in_bounds(path)
    alignment = access.alignment or dialect.layout.alignment(accessed_type(access))
    if size is None or alignment is None:
        return False
    distance = 0
    for _ in range(_MOST_STEPS):
        if (step := step_back(pointer, dialect.layout)) is None:
            break
        pointer, offset = step
        # A step backward may follow one that left the object, and so yielded poison.
        if offset.scaled or offset.constant < 0:
            return False
        distance += offset.constant
    pointee = dialect.pointers.pointee(pointer)
    return (
        distance + size <= pointee.dereferenceable
        and distance % alignment == pointee.alignment % alignment == 0
        and dialect.pointers.may_speculate(access)
    )
