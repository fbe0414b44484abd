"""The meaning of `getelementptr`.

Each index adds its stride, one after another. With `inbounds`, every pointer on the way must lie
within the object or at its end, unless all the indices are zero.
"""

from collections.abc import Callable, Sequence

from looppm import ir
from looppm.fold.lanes import common_lane
from looppm.interpreter.encoding import member_offset, width_of
from looppm.interpreter.values import Pointer, unsupported
from looppm.ir.types import member_type


def address_function(
    element_type: ir.Type,
    operands: Sequence[ir.Value],
    flags: frozenset[str],
    layout: ir.DataLayout,
) -> Callable[..., Pointer | None]:
    """The function from a known pointer and indices to the address, or to None for poison."""
    terms = index_terms(element_type, operands[1:], layout)
    size = 1 << width_of(operands[0].type.scalar, layout)
    half, is_in_bounds = size // 2, "inbounds" in flags
    has_nusw, has_nuw = is_in_bounds or "nusw" in flags, "nuw" in flags

    def address(pointer: Pointer, *indices: int) -> Pointer | None:
        target, offset = pointer
        for index, (sign, stride, field) in zip(indices, terms, strict=True):
            count = (index ^ sign) - sign
            step = count * stride + field
            if not step:
                continue
            if is_in_bounds:
                low, high = target.low, target.high
                if not (low <= offset <= high and low <= offset + step <= high):
                    return None
            elif has_nusw:
                start = (target.base + offset) % size
                if not (-half <= step < half and 0 <= start + step < size):
                    return None
            if has_nuw and (target.base + offset) % size + count % size * stride + field >= size:
                return None
            offset = (offset + step + half) % size - half
        return Pointer(target, offset)

    return address


def index_terms(
    element_type: ir.Type, indices: Sequence[ir.Value], layout: ir.DataLayout
) -> list[tuple[int, int, int]]:
    """For each index: its sign bit, its stride, and the offset of the field that it names."""
    terms = []
    type: ir.Type | None = ir.ArrayType(element_type, 0)
    for index in indices:
        sign = 1 << (width_of(index.type.scalar, layout) - 1)
        if isinstance(type, ir.ArrayType | ir.VectorType):
            type = type.element
            if (stride := layout.allocated_size(type)) is None:
                raise unsupported(f"the size of {type}")
            terms.append((sign, stride, 0))
        elif type is not None and isinstance(field := common_lane(index), ir.IntegerConstant):
            terms.append((sign, 0, member_offset(type, field.value, layout)))
            type = member_type(type, field.value)
        else:
            raise unsupported(f"an index into {type}")
    return terms
