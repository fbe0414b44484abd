"""The host protocols: all that looppm asks about an IR.

A host is a plain object with some of these methods; it inherits from nothing, and the IR's own
classes stay as they are. Modules and functions are told apart by identity. A block is whatever
hashable handle the host hands out: an object, a label, an index.

`Host` is enough to run your own passes. Each further protocol unlocks built-in ones.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Protocol

from looppm.core.errors import HostError


class Host(Protocol):
    """The three questions that every host answers.

    A host may also define any of these, each on its own:

    - `block_name(function, block)`: what to call a block, if not its `name` or `str(block)`.
    - `function_name(function)`: what to call a function that is exported on its own.
    - `predecessors(function, block)`: the blocks that branch there, unreachable ones included.
    - `blocks(function)`: all the blocks, unreachable ones included.
    - `is_optnone(function)`: whether optional passes must skip the function.
    - `canonicalization_passes()`: the function passes that each loop adaptor starts with.
    - `loop_analyses()`: further function analyses for `standard`, by attribute name.
    - `copy(module)`: an independent copy, if `copy.deepcopy` cannot make one.
    """

    def functions(self, module: Any) -> Mapping[str, Any]:
        """Each function by name, in order. Return the same objects on every call."""

    def entry(self, function: Any) -> Any:
        """The block where `function` starts, or None if it is only declared."""

    def successors(self, function: Any, block: Any) -> Iterable[Any]:
        """The blocks that `block` may branch to, in order."""


class EdgeSplitting(Protocol):
    """Unlocks loop-simplify, and with it preheaders.

    If some edges cannot be moved, also define `can_redirect_edge(function, source, target)`. If a
    loop may start at the entry block, also define `set_entry(function, block)`; it is called after
    `insert_block` with no sources has made that loop's preheader.
    """

    def insert_block(self, function: Any, name: str, sources: list[Any], target: Any) -> Any:
        """Make a block that only jumps to `target`, and send the edges from `sources` through it.

        `name` is a suggestion, which may be in use. Return the new block.
        """


class EdgeEditing(EdgeSplitting, Protocol):
    """Unlocks inserting and deleting loops.

    If edges carry values, as with phis or block arguments, also define
    `redirect_edge_like(function, source, old, new, model)`: the same as `redirect_edge`, except
    that the edge takes the values of the one from `model` to `new`.
    """

    def redirect_edge(self, function: Any, source: Any, old: Any, new: Any) -> None:
        """Make the edges from `source` to `old` go to `new`, with any values they carry."""

    def add_edge(self, function: Any, source: Any, target: Any, condition: Any) -> None:
        """Turn the jump that ends `source` into a branch that goes to `target` on `condition`.

        `target` becomes the first successor. The new edge carries the same values as the old.
        """

    def remove_blocks(self, function: Any, blocks: list[Any]) -> None:
        """Delete `blocks`, which have become unreachable."""


class BlockCopying(EdgeEditing, Protocol):
    """Unlocks peeling, versioning and cloning loops.

    If some code must not be copied, also define `obstacle_to_copying(function, blocks)`, which
    returns a reason or None.
    """

    def copy_blocks(self, function: Any, blocks: list[Any], suffix: str) -> Mapping[Any, Any]:
        """Copy `blocks` with their code, and map each to its copy.

        Edges between them lead to copies, and edges that leave them lead to the same targets as
        before. Nothing enters the copies yet. `suffix` is a suggestion for their names.
        """


class BlockSplitting(Protocol):
    """Unlocks splitting a block in two."""

    def split_block(self, function: Any, block: Any, before: Any, name: str) -> Any:
        """Move the instruction `before`, and all after it, to a new block, and return that.

        If `before` is None, only the branch moves. `block` then ends in a jump to the new block.
        """


class Printing(Protocol):
    """Unlocks `-print-after`, `-print-changed` and the like."""

    def print_function(self, function: Any) -> str:
        """`function` as text."""


class InstructionAccess(Protocol):
    """Unlocks dce and, with `EdgeSplitting`, licm.

    Variables may be assigned more than once. A host whose IR assigns each only once, before all
    its uses, saves licm a search by setting `is_ssa = True`. If blocks have arguments, also define
    `block_arguments(function, block)`. If some impure instructions, such as loads, may go when
    nothing uses them, also define `is_removable(instruction)`.

    If reading a variable that has no value is an error, also define `inputs(function)`: the
    operands that have one from the start. Otherwise licm takes those that nothing assigns.
    """

    def instructions(self, function: Any, block: Any) -> Iterable[Any]:
        """The instructions of `block` in order, with its branch or return if that reads values."""

    def operands(self, instruction: Any) -> Iterable[Hashable]:
        """The variables or values that `instruction` reads."""

    def results(self, instruction: Any) -> Iterable[Hashable]:
        """The variables or values that `instruction` assigns."""

    def is_pure(self, instruction: Any) -> bool:
        """Whether it only computes results from operands: no memory, output, trap or branch."""

    def move_instruction(self, function: Any, instruction: Any, source: Any, target: Any) -> None:
        """Move `instruction` from block `source` to the end of `target`, before its jump."""

    def remove_instruction(self, function: Any, instruction: Any, block: Any) -> None:
        """Delete `instruction` from `block`."""


def missing_methods(host: Any, *protocols: type) -> list[str]:
    """The methods of `protocols` that `host` lacks."""
    wanted = {
        name: None
        for protocol in protocols
        for base in reversed(protocol.__mro__)
        for name in vars(base)
        if not name.startswith("_")
    }
    return [name for name in wanted if not hasattr(host, name)]


def require_methods(host: Any, user: str, *protocols: type) -> None:
    """Refuse to go on unless `host` has the methods that `user` needs."""
    for protocol in protocols:
        if missing := missing_methods(host, protocol):
            raise HostError(
                f"{user} needs {', '.join(missing)}, which {type(host).__name__} does not define; "
                f"see looppm.protocols.{protocol.__name__}"
            )


def block_name(host: Any, function: Any, block: Any) -> str:
    """What to call `block` in messages."""
    if hasattr(host, "block_name"):
        return str(host.block_name(function, block))
    name = getattr(block, "name", None)
    return name if isinstance(name, str) and name else str(block)


def assigned_in(host: Any, function: Any, block: Any) -> list[Hashable]:
    """What `block` assigns, its arguments included, once per assignment."""
    assigned = [
        result for each in host.instructions(function, block) for result in host.results(each)
    ]
    if hasattr(host, "block_arguments"):
        assigned += host.block_arguments(function, block)
    return assigned
