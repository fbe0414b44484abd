"""What is known about the memory of a bridged IR, which is one of three kinds.

With *typed pointers*, an offset counts elements, so every type is one unit large. With *untyped*
ones it counts bytes. Where addresses are *integers*, all memory is one array of bytes, and each
address is an offset from its start; alias analysis then has only the arithmetic to go by.
"""

from looppm import ir
from looppm.bridges.code import Effect
from looppm.bridges.vocabulary import Vocabulary
from looppm.ir import Instruction, Type, Value
from looppm.ir.layout import DataLayout
from looppm.ir.pointers import Pointee, PointerFacts


class BridgeLayout(DataLayout):
    """Sizes in the units of the bridge's offsets."""

    is_big_endian = None

    def __init__(self, vocabulary: Vocabulary, counts_elements: bool) -> None:
        self._vocabulary = vocabulary
        self._counts_elements = counts_elements
        self._widths = {each.width for each in vocabulary.integers} - {1}

    def stored_size(self, type: Type) -> int | None:
        if self._counts_elements:
            return 1
        if isinstance(type, ir.IntegerType | ir.FloatType) and type.width % 8 == 0:
            return type.width // 8
        return None

    def allocated_size(self, type: Type) -> int | None:
        return self.stored_size(type)

    def alignment(self, type: Type) -> int | None:
        return 1

    def index_width(self, pointer: ir.PointerType) -> int | None:
        index = self._vocabulary.index
        return None if index is None else index.width

    def is_native_width(self, width: int) -> bool:
        return width in self._widths


class BridgePointers(PointerFacts):
    """Knows that each allocation is an object of its own."""

    def pointee(self, pointer: Value) -> Pointee:
        if isinstance(pointer, Instruction) and pointer.opcode == "opaque":
            is_new = pointer.details.effect is Effect.ALLOCATES
            return Pointee(is_distinct=is_new, is_local=is_new)
        return super().pointee(pointer)
