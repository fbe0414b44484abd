"""Functions and modules: the units that pass managers run on.

Invariant: a function's `version` grows with every edit to its code. An analysis that remembers
the version it last saw can therefore notice edits that nobody told it about.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from looppm.ir.block import Block
from looppm.ir.constants import GlobalValue, Poison
from looppm.ir.instruction import Instruction
from looppm.ir.types import FunctionType
from looppm.ir.values import Argument

if TYPE_CHECKING:
    from looppm.ir.dialect import Dialect


class Function(GlobalValue):
    """A signature and, unless it is a declaration, a list of blocks starting at `entry`."""

    __slots__ = (
        "_block_names",
        "_last",
        "arguments",
        "dialect",
        "entry",
        "module",
        "signature",
        "version",
    )

    def __init__(self, module: Module, name: str, signature: FunctionType) -> None:
        super().__init__(module.dialect.pointer_to(signature), name)
        self.module = module
        """The module it belongs to."""
        self.dialect = module.dialect
        """The `Dialect` of that module."""
        self.signature = signature
        """Its `FunctionType`."""
        self.arguments = tuple(Argument(self, type) for type in signature.parameters)
        """An `Argument` for each parameter."""
        self.version = 0
        """A number that grows with every edit, so that analyses and passes can notice one."""
        self.entry: Block | None = None
        """Its first block, or None if it is only declared."""
        self._last: Block | None = None
        self._block_names: dict[str, int] = {}

    @property
    def blocks(self) -> list[Block]:
        """Its blocks in layout order, reachable or not."""
        blocks = []
        block = self.entry
        while block is not None:
            blocks.append(block)
            block = block.next
        return blocks

    def instructions(self) -> Iterator[Instruction]:
        """Each instruction in layout order. The one just yielded may be moved or erased."""
        for block in self.blocks:
            yield from block

    def add_block(self, name: str = "", before: Block | None = None) -> Block:
        """Make an empty block before another, or at the end. A name in use gets a number."""
        block = Block(self, self._unused_block_name(name))
        self.place_block(block, before)
        return block

    def place_block(self, block: Block, before: Block | None = None) -> None:
        """Put `block` before another in the layout, or at the end. No edge changes."""
        if block is before:
            return
        if block.previous is not None or block is self.entry:
            self._unlink(block)
        block.previous, block.next = self._last if before is None else before.previous, before
        if block.previous is None:
            self.entry = block
        else:
            block.previous.next = block
        if before is None:
            self._last = block
        else:
            before.previous = block
        self.version += 1

    def erase_blocks(self, blocks: Iterable[Block]) -> None:
        """Erase blocks that no remaining block branches to.

        Their successors' phis forget them. What they defined can have been used only in
        unreachable code, which gets poison instead.
        """
        doomed = {block: None for block in blocks if not block.is_erased}
        for successor in dict.fromkeys(each for block in doomed for each in block.successors):
            for phi in () if successor in doomed else successor.phis:
                if len(doomed) > 1:
                    phi.set_incoming(entry for entry in phi.incoming if entry[1] not in doomed)
                elif (block := next(iter(doomed))) in phi.blocks:
                    phi.remove_incoming(block)  # This is much quicker on a wide phi.
        for block in doomed:
            for instruction in block:
                instruction.set_operands(())
                for record in instruction.debug_records:
                    record.set_operands(())
                instruction.debug_records = ()
        for block in doomed:
            for instruction in block:
                instruction.replace_with(Poison(instruction.type))
            self._unlink(block)

    def _unlink(self, block: Block) -> None:
        if block.previous is None:
            self.entry = block.next
        else:
            block.previous.next = block.next
        if block.next is None:
            self._last = block.previous
        else:
            block.next.previous = block.previous
        block.previous = block.next = None
        self.version += 1

    def _unused_block_name(self, hint: str) -> str:
        name = hint
        while name and name in self._block_names:
            self._block_names[hint] += 1
            name = f"{hint}{self._block_names[hint]}"
        self._block_names[name] = 0
        return name

    def __str__(self) -> str:
        return self.dialect.function_text(self)


class Module:
    """Functions and other globals, by name and in order. `details` belongs to the dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        """What is particular to its IR."""
        self.functions: dict[str, Function] = {}
        """Its functions by name, declarations included."""
        self.globals: dict[str, GlobalValue] = {}
        """Its variables and other globals by name."""
        self.details: Any = None
        """What only the dialect understands about it. A pass may copy or compare this."""

    def add_function(self, name: str, signature: FunctionType) -> Function:
        """Declare a function. Giving it a block makes it a definition."""
        if name in self.functions or name in self.globals:
            raise ValueError(f"the module already has a global named @{name}; pick another name")
        function = self.functions[name] = Function(self, name, signature)
        return function

    def __str__(self) -> str:
        return self.dialect.module_text(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # Following the links between instructions would overflow the stack, so `pickle` and
        # `deepcopy` go through the dialect's file format.
        return self.dialect.serialize(self)
