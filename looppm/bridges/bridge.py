"""What a user says about their IR. Everything that is the same for all compilers is done elsewhere.

Invariant: every default is the cautious one, so a bridge that says too little loses only speed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, Literal

from looppm.bridges.code import Body, Effect, Operation
from looppm.core.errors import HostError, InputError
from looppm.core.host import Host
from looppm.ir import OpaqueType, Type


class Bridge(ABC):
    """Describes your IR, so that every pass can run on it. Give one as `host=`."""

    # What the IR has

    types: Mapping[Any, Type] = {}
    """The `looppm.ir` type that each of your types is. Any other is opaque."""
    operations: Mapping[Any, Mapping[Any, str]] = {}
    """For each type, what your opcodes mean on a first operand of it; under None, on any type.

    These are also all the operations that looppm will make.
    """
    effects: Mapping[Any, Effect] = {}
    """What your other opcodes may do. By default, anything."""
    meanings: Mapping[Any, Callable[..., Any]] = {}
    """For the interpreter, what those do: each a function of a `Machine` and the operands."""

    # How it is written

    form: Literal["copies", "phis", "arguments"] = "copies"
    """How values meet where paths do: by assigning variables again, by phis, by block arguments."""
    has_immediates = False
    """Whether a number can be an operand. If not, each is the result of a `const` operation."""
    falls_through = False
    """Whether a block without a jump goes on to the next one, and the last one returns."""
    compares_in_branches = False
    """Whether a comparison has two targets instead of a result, and is the only kind of branch."""
    truth_type: Any = None
    """The type of a comparison's 0 or 1. By default your 1-bit type, or your first integer type."""

    # What the language promises

    traps_are_undefined = False
    """Whether a program never divides by zero or touches bad memory, so that no trap must stay."""
    signed_overflow_is_undefined = False
    """Whether `add`, `sub` and `mul` never wrap, on the types that have signed operations."""
    loops_must_progress = False
    """Whether a loop that does nothing observable may be assumed to end."""
    frames_are_invisible = False
    """Whether no opaque operation depends on the function that it is in, as `alloca` would."""

    host: Any = None
    """A host for the same IR. Your own passes then run on that, unless they need `SsaCore`."""

    @abstractmethod
    def functions(self, module: Any) -> Mapping[str, Any]:
        """Each function by name, in order."""

    @abstractmethod
    def read(self, function: Any) -> Body:
        """The parameters and blocks of `function`."""

    @abstractmethod
    def lift(self, instruction: Any) -> Operation | Iterable[Operation]:
        """One of your instructions as an `Operation`, or as several, or as none."""

    @abstractmethod
    def lower(self, function: Any, body: Body) -> Any:
        """Make a new function like `function`, with `body` as its code. Leave the old one as it is.

        Unless the `form` is "copies", each variable is assigned before its uses, phis aside.
        """

    @abstractmethod
    def replace(self, module: Any, old: Any, new: Any) -> None:
        """Put the function `new` in the place of `old`, which may later be put back so."""

    def lift_type(self, type: Any) -> Type:
        """What `type` is in `looppm.ir`. Override this if a table will not do, as for pointers."""
        known = self.types.get(type) if isinstance(type, Hashable) else None
        return known or OpaqueType(str(type))

    def copy(self, module: Any) -> Any:
        """An independent copy, for `explain` and the like. Override this if `deepcopy` fails."""
        if hasattr(self.host, "copy"):
            return self.host.copy(module)
        # A copy of a type or an opcode that is known by its identity would be in no table.
        tables = (self.types, self.effects, self.operations, *self.operations.values())
        return deepcopy(module, {id(key): key for table in tables for key in table})

    def view(self) -> Host:
        """A host that shows your functions, not lifted: your `host`, or one that edits nothing."""
        from looppm.bridges.view import BridgeView  # It needs this class.

        view: Host = BridgeView(self) if self.host is None else self.host
        return view


@contextmanager
def blaming(bridge: Bridge, method: str, place: Any) -> Iterator[None]:
    """Have any error from the bridge's `method` name that and `place`, as it is by then."""
    try:
        yield
    except InputError as refusal:
        raise InputError(f"{place}: {refusal}") from None
    except Exception as error:
        cause = str(error) if isinstance(error, HostError) else f"{type(error).__name__}: {error}"
        raise HostError(f"{type(bridge).__name__}.{method} failed on {place}: {cause}") from error
