"""The host protocols: all that looppm asks about an IR.

A host is a plain object with some of these methods; it inherits from nothing, and the IR's own
classes stay as they are. Modules and functions are told apart by identity. A block is whatever
hashable handle the host hands out: an object, a label, an index.

`Host` is enough to run your own passes. Each further protocol unlocks built-in ones, except
`OptionalMembers`, from which a host takes what it likes.
"""

from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from typing import Any, Protocol, runtime_checkable

from looppm.core.errors import HostError

_ON_THE_CORE = "ssa_dialect"
"""The one method of `SsaCore`, which nobody should define for an IR of their own."""


class Host(Protocol):
    """The three questions that every host answers."""

    def functions(self, module: Any) -> Mapping[str, Any]:
        """Each function by name, in order. Return the same objects on every call."""

    def entry(self, function: Any) -> Any:
        """The block where `function` starts, or None if it is only declared."""

    def successors(self, function: Any, block: Any) -> Iterable[Any]:
        """The blocks that `block` may branch to, in order."""


class EdgeSplitting(Protocol):
    """Unlocks loop-simplify, and with it preheaders."""

    def insert_block(self, function: Any, name: str, sources: list[Any], target: Any) -> Any:
        """Make a block that only jumps to `target`, and send the edges from `sources` through it.

        `name` is a suggestion, which may be in use. Return the new block.
        """


class EdgeEditing(EdgeSplitting, Protocol):
    """Unlocks inserting and deleting loops."""

    def redirect_edge(self, function: Any, source: Any, old: Any, new: Any) -> None:
        """Make the edges from `source` to `old` go to `new`, with any values they carry."""

    def add_edge(self, function: Any, source: Any, target: Any, condition: Any) -> None:
        """Turn the jump that ends `source` into a branch that goes to `target` on `condition`.

        `target` becomes the first successor. The new edge carries the same values as the old.
        """

    def remove_blocks(self, function: Any, blocks: list[Any]) -> None:
        """Delete `blocks`, which have become unreachable."""


class BlockCopying(EdgeEditing, Protocol):
    """Unlocks peeling, versioning and cloning loops."""

    def copy_blocks(self, function: Any, blocks: list[Any], suffix: str) -> Mapping[Any, Any]:
        """Copy `blocks` with their code, and map each to its copy.

        Edges between them lead to copies, and edges that leave them lead to the same targets as
        before, where phis gain entries for them. Nothing enters the copies yet. `suffix` is a
        suggestion for their names.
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
    """Unlocks dce and, with `EdgeSplitting`, licm. Variables may be assigned more than once."""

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


class CallAccess(Protocol):
    """Unlocks the call graph, and with it `cgscc(...)`."""

    def callees(self, module: Any, function: Any) -> Iterable[Any]:
        """The functions of `module` that `function` calls by name, in order."""


class OptionalMembers(Protocol):
    """What a host may have besides, each on its own. looppm looks for nothing else."""

    is_ssa: bool = False
    """A promise that each value is assigned once, before all its uses. The checker tests it."""

    # With Host

    def blocks(self, function: Any) -> Iterable[Any]:
        """All the blocks, unreachable ones included."""

    def predecessors(self, function: Any, block: Any) -> Iterable[Any]:
        """The blocks that branch to `block`, unreachable ones included."""

    def block_name(self, function: Any, block: Any) -> str:
        """What to call `block`, if not its `name` or `str(block)`."""

    def function_name(self, function: Any) -> str:
        """What to call a function that is exported on its own, if not its `name`."""

    def is_optnone(self, function: Any) -> bool:
        """Whether optional passes must skip `function`."""

    def branch_weights(self, function: Any, block: Any) -> Iterable[float] | None:
        """How often `block` goes to each of its `successors`, or None to let looppm guess."""

    def loop_operation(self, function: Any, header: Any) -> Any:
        """The one operation that this loop is, as a `for` with a body is; otherwise None."""

    def canonicalization_passes(self) -> Iterable[Any]:
        """The function passes that each loop adaptor starts with, if not loop-simplify."""

    def loop_analyses(self) -> Mapping[str, Any]:
        """Further function analyses for `standard`, by attribute name."""

    def copy(self, module: Any) -> Any:
        """An independent copy, if `copy.deepcopy` cannot make one."""

    # With CallAccess

    def references(self, module: Any, function: Any) -> Iterable[Any]:
        """The functions that `function` mentions, and so may come to call."""

    def entry_points(self, module: Any) -> Iterable[Any]:
        """The functions that can be reached from outside, if not all of them."""

    def library_functions(self, module: Any) -> Iterable[Any]:
        """The functions that a pass may make any code call, such as `memcpy`."""

    def call_sites(self, function: Any) -> Iterable[tuple[Any, bool]]:
        """Each call in `function`, and whether it is by name. `devirt<N>` watches these."""

    # With EdgeSplitting

    def can_redirect_edge(self, function: Any, source: Any, target: Any) -> bool:
        """Whether the edges from `source` to `target` can be moved."""

    def can_reroute(self, function: Any, sources: list[Any], target: Any) -> bool:
        """Whether the edges from `sources` may share one new block, if not whenever each can."""

    def set_entry(self, function: Any, block: Any) -> None:
        """Make `block` the entry. `insert_block` with no sources has made it, as a preheader."""

    # With EdgeEditing and BlockCopying

    def redirect_edge_like(
        self, function: Any, source: Any, old: Any, new: Any, model: Any
    ) -> None:
        """As `redirect_edge`, but carry the values of the edge from `model` to `new`.

        An IR with phis or block arguments needs it.
        """

    def obstacle_to_bypassing(self, loop: Any, exit: Any) -> str | None:
        """Why the preheader may not jump straight to `exit`, or None.

        It replaces looppm's own search for values that the code after the loop would miss.
        """

    def obstacle_to_copying(self, function: Any, blocks: list[Any]) -> str | None:
        """Why `blocks` must not be copied, or None."""

    # With BlockSplitting

    def can_split_block(self, function: Any, block: Any) -> bool:
        """Whether `block` may become two, which the body of a structured loop may not."""

    # With InstructionAccess

    def inputs(self, function: Any) -> Iterable[Hashable]:
        """The operands that have a value from the start, if reading any other is an error."""

    def block_arguments(self, function: Any, block: Any) -> Iterable[Hashable]:
        """The values that `block` itself assigns."""

    def phi_inputs(self, instruction: Any) -> Mapping[Any, Hashable] | None:
        """For a phi, the value or constant that comes from each predecessor; otherwise None."""

    def is_removable(self, instruction: Any) -> bool:
        """Whether it may go when nothing uses it, as a load may. By default, if it is pure."""

    # For an IR in SSA form that can close its loops

    def close_loops(self, loops: list[Any], standard: Any) -> None:
        """Make the values of the own blocks of `loops` leave through phis or arguments of exits.

        Inner loops come first. The editing tools call it before a copy, and after every edit.
        """

    def close_blocks(self, blocks: list[Any], standard: Any) -> None:
        """As `close_loops`, for the values of `blocks`: faster after small edits to a big loop."""


@runtime_checkable
class HasView(Protocol):
    """What a bridge is to the tools that only look at an IR."""

    def view(self) -> Host:
        """A host that shows the IR as it is, not lifted."""


def missing_methods(host: Any, *protocols: type) -> list[str]:
    """The methods of `protocols` that `host` lacks."""
    return [name for name in _methods_of(protocols) if not hasattr(host, name)]


@cache
def _methods_of(protocols: tuple[type, ...]) -> tuple[str, ...]:
    bases = (base for protocol in protocols for base in reversed(protocol.__mro__))
    names = (name for base in bases for name in vars(base) if not name.startswith("_"))
    return tuple(dict.fromkeys(names))


def lack(host: Any, *protocols: type) -> str:
    """Why a pass that needs `protocols` cannot run on `host`."""
    missing = missing_methods(host, *protocols)
    if _ON_THE_CORE not in missing:
        return f"the host lacks {', '.join(missing)}"
    return "the host lacks the SSA core; write a bridge (looppm.bridges.Bridge) to get every pass"


def require_methods(host: Any, user: str, *protocols: type) -> None:
    """Refuse to go on unless `host` has the methods that `user` needs."""
    for protocol in protocols:
        if (missing := missing_methods(host, protocol)) == [_ON_THE_CORE]:
            raise HostError(f"{user} cannot run on {type(host).__name__}: {lack(host, protocol)}")
        if missing:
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
