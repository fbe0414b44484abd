"""Functions and modules: the units that pass managers run on.

Invariant: a function's `version` grows with every edit to its code. An analysis that remembers
the version it last saw can therefore notice edits that nobody told it about.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from looppm.core.errors import ContractError
from looppm.ir.annotations import Metadata, MetadataNode
from looppm.ir.attributes import NO_ATTRIBUTES, Attributes
from looppm.ir.block import Block
from looppm.ir.constants import (
    AggregateConstant,
    Constant,
    GlobalValue,
    GlobalVariable,
    IntegerConstant,
    Poison,
    constant_of,
    pointer_cast,
)
from looppm.ir.instruction import Instruction
from looppm.ir.symbols import Linkage
from looppm.ir.types import VOID, ArrayType, FunctionType, IntegerType, Type
from looppm.ir.values import Argument, Value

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
        self.parent = module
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

    @property
    def attributes(self) -> Attributes:
        """Its `Attributes`, such as `nounwind`. They can be assigned."""
        return self.dialect.annotations.attributes(self)

    @attributes.setter
    def attributes(self, attributes: Attributes) -> None:
        self.dialect.annotations.set_attributes(self, attributes)
        self.version += 1

    @property
    def result_attributes(self) -> Attributes:
        """The `Attributes` of what it returns, such as `noalias`. They can be assigned."""
        return self.dialect.annotations.result_attributes(self)

    @result_attributes.setter
    def result_attributes(self, attributes: Attributes) -> None:
        self.dialect.annotations.set_result_attributes(self, attributes)
        self.version += 1

    def instructions(self) -> Iterator[Instruction]:
        """Each instruction in layout order. The one just yielded may be moved or erased."""
        return chain.from_iterable(self.blocks)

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

    def _used_values(self) -> Iterator[Value]:
        yield from super()._used_values()
        for instruction in self.instructions():
            yield from instruction.operands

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


class _Globals(dict[str, GlobalValue]):
    """Tells each global that is put in it which module it is in."""

    def __init__(self, module: Module) -> None:
        self._module = module

    def __setitem__(self, name: str, value: GlobalValue) -> None:
        super().__setitem__(name, value)
        value.parent = self._module


class Module:
    """Functions and other globals, by name and in order. `details` belongs to the dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        """What is particular to its IR."""
        self.functions: dict[str, Function] = {}
        """Its functions by name, declarations included."""
        self.globals: dict[str, GlobalValue] = _Globals(self)
        """Its variables and other globals by name."""
        self.details: Any = None
        """What only the dialect understands about it. A pass may copy or compare this."""
        self._name_suffixes: dict[str, int] = {}

    def lookup(self, name: str) -> GlobalValue | None:
        """The function or other global that has `name`, if any."""
        return self.functions.get(name) or self.globals.get(name)

    def unused_name(self, hint: str) -> str:
        """`hint`, with a number after it if a global has that name already."""
        name, number = hint, self._name_suffixes.get(hint, 1)
        while self.lookup(name):
            self._name_suffixes[hint] = number
            name, number = f"{hint}.{number}", number + 1
        return name

    # Adding and removing globals

    def add_global(self, value: GlobalValue) -> None:
        """Put a function or variable that was made by hand in the module."""
        if self.lookup(value.name):
            raise ValueError(
                f"the module already has a global named @{value.name}; pick another name"
            )
        if isinstance(value, Function):
            self.functions[value.name] = value
        else:
            self.globals[value.name] = value

    def add_function(self, name: str, signature: FunctionType) -> Function:
        """Declare a function. Giving it a block makes it a definition."""
        function = Function(self, name, signature)
        self.add_global(function)
        return function

    def declare(
        self, name: str, signature: FunctionType, attributes: Attributes = NO_ATTRIBUTES
    ) -> Function:
        """The function called `name`. If there is none, it is declared with `attributes`."""
        function = self.lookup(name)
        if function is None:
            self.dialect.symbols.check_can_add(name)
            function = Function(self, name, signature)
            function.attributes = attributes
            self.add_global(function)
        if not isinstance(function, Function):
            raise ContractError(f"cannot declare @{name}: it is not a function; pick another name")
        if function.signature != signature:
            raise ContractError(
                f"cannot declare @{name} as {signature}: the module has it as "
                f"{function.signature}; use that, or give `signature=` to Builder.call"
            )
        return function

    def declare_intrinsic(
        self,
        name: str,
        signature: FunctionType,
        overloaded: Sequence[Type] = (),
        attributes: Attributes = NO_ATTRIBUTES,
    ) -> Function:
        """`declare` an intrinsic such as "llvm.prefetch". Its name gets the `overloaded` types."""
        full_name = self.dialect.symbols.intrinsic_name(name, overloaded)
        return self.declare(full_name, signature, attributes)

    def add_variable(
        self, name: str, type: Type, initializer: Constant | float | None = 0
    ) -> GlobalVariable:
        """Add an internal variable. A name in use gets a number.

        With None as `initializer`, it declares another module's variable of exactly that name.
        """
        self.dialect.symbols.check_can_add(name)
        contents = None if initializer is None else constant_of(type, initializer)
        name = name if contents is None else self.unused_name(name or "variable")
        variable = GlobalVariable(self.dialect.pointer_to(type), name, type)
        self.add_global(variable)
        if contents is not None:
            variable.initializer = contents
            variable.linkage = Linkage.INTERNAL
        return variable

    def add_constant(self, contents: Constant, name: str = "constant") -> GlobalVariable:
        """A private, read-only variable that holds `contents`. Equal contents share one."""
        return self.dialect.symbols.shared_constant(contents, name)

    def add_string(self, text: str | bytes, name: str = "string") -> Constant:
        """The address of the first byte of a C string: `text` in UTF-8, and then a zero."""
        data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
        byte = IntegerType(8)
        members = tuple(IntegerConstant(byte, each) for each in data + b"\0")
        array = self.add_constant(AggregateConstant(ArrayType(byte, len(members)), members), name)
        return pointer_cast(array, byte)

    def call_at_start(self, function: Function) -> None:
        """Have `function`, which takes and returns nothing, called before `main`."""
        self.dialect.symbols.call_outside_main(_checked_hook(function), is_at_exit=False)

    def call_at_exit(self, function: Function) -> None:
        """Have `function`, which takes and returns nothing, called when the program exits."""
        self.dialect.symbols.call_outside_main(_checked_hook(function), is_at_exit=True)

    def remove_globals(self, values: Iterable[GlobalValue], *, checks: bool = True) -> None:
        """Remove functions and other globals to which no remaining global refers.

        That is checked by reading the whole module, so remove many in one call, or say
        `checks=False` if the call graph has shown it.
        """
        doomed = dict.fromkeys(values)
        for value in doomed:
            if self.lookup(value.name) is not value:
                raise ContractError(f"cannot remove {value!r}: it is not in this module")
        for user in (*self.functions.values(), *self.globals.values()) if checks else ():
            for used in () if user in doomed else user.references():
                if used in doomed:
                    raise ContractError(
                        f"cannot remove {used!r} while {user!r} refers to it; "
                        "replace that reference first, or remove both"
                    )
        self.dialect.symbols.forget(doomed)
        for value in doomed:
            del (self.functions if isinstance(value, Function) else self.globals)[value.name]
            value.parent = None

    # Metadata

    def named_metadata(self, name: str) -> tuple[Metadata, ...]:
        """The nodes that it lists under a `name` such as "llvm.module.flags"."""
        return self.dialect.annotations.named_metadata(name)

    def add_metadata(self, *operands: Metadata, is_distinct: bool = False) -> MetadataNode:
        """A tuple of nodes, constants, strings and None. An integer stands for an `i32`.

        A distinct one gets itself as an extra first operand, as loops and alias scopes have it.
        """
        return self.dialect.annotations.add_metadata(operands, is_distinct)

    def __str__(self) -> str:
        return self.dialect.module_text(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # Following the links between instructions would overflow the stack, so `pickle` and
        # `deepcopy` go through the dialect's file format.
        return self.dialect.serialize(self)


def _checked_hook(function: Function) -> Function:
    if function.signature != FunctionType(VOID, ()):
        raise ContractError(
            f"{function!r} is a {function.signature}, but only a void () can be called at the "
            "start or exit of the program; call it from one"
        )
    return function
