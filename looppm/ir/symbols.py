"""The globals of a module as a linker sees them: their linkage, contents and references.

The base class gives the cautious answers, and refuses every edit.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from enum import Enum
from typing import TYPE_CHECKING

from looppm.ir.annotations import unsupported
from looppm.ir.types import Type

if TYPE_CHECKING:
    from looppm.ir.constants import Constant, GlobalValue, GlobalVariable
    from looppm.ir.function import Function
    from looppm.ir.values import Value


class Linkage(Enum):
    """How a global is joined with those of its name in other modules, as in LLVM."""

    EXTERNAL = "external"
    INTERNAL = "internal"
    PRIVATE = "private"
    AVAILABLE_EXTERNALLY = "available_externally"
    LINKONCE = "linkonce"
    LINKONCE_ODR = "linkonce_odr"
    WEAK = "weak"
    WEAK_ODR = "weak_odr"
    COMMON = "common"
    APPENDING = "appending"
    EXTERN_WEAK = "extern_weak"

    @property
    def is_local(self) -> bool:
        """Whether no other module can name the global."""
        return self in (Linkage.INTERNAL, Linkage.PRIVATE)

    @property
    def is_discardable(self) -> bool:
        """Whether a definition may be removed if its own module does not use it."""
        copies = (Linkage.LINKONCE, Linkage.LINKONCE_ODR, Linkage.AVAILABLE_EXTERNALLY)
        return self.is_local or self in copies


class Symbols:
    """How one module stores its globals. Passes use the members of `GlobalValue` and `Module`."""

    def linkage(self, value: GlobalValue) -> Linkage:
        """The linkage of `value`."""
        return Linkage.EXTERNAL

    def set_linkage(self, value: GlobalValue, linkage: Linkage) -> None:
        """Change it."""
        raise unsupported(f"change the linkage of {value!r}")

    def is_interposable(self, value: GlobalValue) -> bool:
        """Whether any other definition may take the place of this one."""
        return False

    def is_thread_local(self, value: GlobalValue) -> bool:
        """Whether each thread has its own."""
        return False

    def comdat(self, value: GlobalValue) -> str | None:
        """The name of the group with which `value` is kept or discarded."""
        return None

    def is_held(self, value: GlobalValue) -> bool:
        """Whether anything but code needs `value`, such as an initializer or its comdat."""
        return True

    def initializer(self, value: GlobalValue) -> Constant | None:
        """What a variable holds at first, or what an alias stands for."""
        raise unsupported(f"read the initializer of {value!r}")

    def set_initializer(self, value: GlobalValue, initializer: Constant | None) -> None:
        """Change it."""
        raise unsupported(f"set the initializer of {value!r}")

    def constants_of(self, value: GlobalValue) -> Iterable[Value]:
        """What `value` refers to outside its code, such as its initializer."""
        return ()

    def globals_inside(self, constant: Constant) -> Iterable[GlobalValue]:
        """The globals that an `OpaqueConstant` names."""
        return ()

    def stack_address_space(self) -> int | None:
        """The address space of stack slots, if that is not the one `Dialect.pointer_to` gives."""
        return None

    def check_can_add(self, name: str) -> None:
        """Raise an error unless a pass may add a global or a declaration."""
        raise unsupported(f"add the global @{name}")

    def shared_constant(self, contents: Constant, name: str) -> GlobalVariable:
        """A read-only variable that holds `contents`, and whose address means nothing."""
        raise unsupported(f"add the constant @{name}")

    def intrinsic_name(self, name: str, overloaded: Sequence[Type]) -> str:
        """The full name of the version of an intrinsic for the `overloaded` types."""
        raise unsupported(f"declare the intrinsic {name}")

    def call_outside_main(self, function: Function, *, is_at_exit: bool) -> None:
        """Have `function` called when the program starts, or when it exits."""
        raise unsupported(f"have {function!r} called at the start or exit of the program")

    def forget(self, values: Collection[GlobalValue]) -> None:
        """`values` are about to be removed from the module."""
        raise unsupported("remove a global")
