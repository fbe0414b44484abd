"""Attributes and metadata, as a dialect shows them to passes.

A dialect stores them in whatever form it reads and writes fastest, and decodes one only when it
is asked for. The base class is for an IR that has neither: it finds none, and refuses to add any.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from looppm.core.errors import ContractError
from looppm.ir.attributes import NO_ATTRIBUTES, Attributes, Verbatim

if TYPE_CHECKING:
    from looppm.ir.constants import Constant, GlobalValue
    from looppm.ir.function import Function
    from looppm.ir.instruction import Instruction
    from looppm.ir.values import Argument

Metadata: TypeAlias = "MetadataNode | Constant | str | int | Verbatim | None"


class MetadataNode(ABC):
    """An immutable node of a module's metadata.

    It holds other nodes, constants, strings and None; a field may also be an integer or `Verbatim`.
    Nodes with equal contents are equal, but a distinct node is equal only to itself.
    """

    @property
    @abstractmethod
    def kind(self) -> str:
        """That of a specialized node, such as "DILocation"; or "" for a tuple."""

    @property
    @abstractmethod
    def is_distinct(self) -> bool:
        """Whether it has an identity apart from its contents."""

    @property
    @abstractmethod
    def operands(self) -> tuple[Metadata, ...]:
        """What it holds by position, as a tuple does."""

    @property
    @abstractmethod
    def fields(self) -> Mapping[str, Metadata]:
        """What it holds by name, as a specialized node does."""


class Annotations:
    """How one module stores attributes and metadata. Passes use the properties of their owners."""

    has_attributes = False
    """Whether functions, parameters and calls can be given attributes."""

    def attributes(self, owner: Function | Argument | Instruction) -> Attributes:
        """The attributes of a function, a parameter or a call site."""
        return NO_ATTRIBUTES

    def set_attributes(self, owner: Function | Argument | Instruction, new: Attributes) -> None:
        """Replace them."""
        _refuse_any(new)

    def result_attributes(self, owner: Function | Instruction) -> Attributes:
        """The attributes of what a function or a call returns."""
        return NO_ATTRIBUTES

    def set_result_attributes(self, owner: Function | Instruction, new: Attributes) -> None:
        """Replace them."""
        _refuse_any(new)

    def argument_attributes(self, call: Instruction, index: int) -> Attributes:
        """The attributes that `call` gives to one of its arguments."""
        return NO_ATTRIBUTES

    def set_argument_attributes(self, call: Instruction, index: int, new: Attributes) -> None:
        """Replace them."""
        _refuse_any(new)

    def attachments(self, owner: Instruction | GlobalValue) -> Sequence[tuple[str, MetadataNode]]:
        """Each node that is attached to `owner`, after its kind."""
        return ()

    def attach(
        self, owner: Instruction | GlobalValue, kind: str, node: MetadataNode | None
    ) -> None:
        """Make `node` the only attachment of its `kind`, or leave none."""
        if node is not None:
            raise unsupported("attach metadata")

    def named_metadata(self, name: str) -> tuple[Metadata, ...]:
        """What the module lists under `name`."""
        return ()

    def add_metadata(self, operands: Sequence[Metadata], is_distinct: bool) -> MetadataNode:
        """Make a tuple node."""
        raise unsupported("add metadata")


def unsupported(action: str) -> ContractError:
    """The error for an edit that the module's dialect has no way to express."""
    return ContractError(
        f"cannot {action}: this module's IR has no form for that, as LLVM IR has; "
        "run the pass on LLVM IR only"
    )


def _refuse_any(attributes: Attributes) -> None:
    if attributes:
        raise unsupported(f"set the attribute {next(iter(attributes))}")
