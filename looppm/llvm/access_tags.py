"""Reading `!tbaa`, `!alias.scope` and `!noalias`: what a front end knows of each access.

Types form a tree with `char` near the root, and an access may touch what is accessed as one of its
ancestors or descendants. A tag also names the structure that the access goes through:

    !int = !{!"int", !char, i64 0}
    !pair = !{!"pair", !int, i64 0, !int, i64 4}
    !second = !{!pair, !int, i64 4}             path: !pair at 4, !int at 0, !char at 0, the root

The old form of a tag is just the type. Whatever has another shape, such as the sized form that
clang writes only on request, counts as no tag.
"""

from collections.abc import Hashable, Iterator

from looppm.ir import IntegerConstant, MetadataNode, Module
from looppm.ir.annotations import Metadata
from looppm.ir.pointers import AccessType, Scope, Tags
from looppm.llvm.metadata import Attachments, attached
from looppm.llvm.nodes import Node

KINDS = ("!tbaa", "!alias.scope", "!noalias")
_DEEPEST_TYPE = 64
"""A longer path counts as a cycle."""


class TagReader:
    """The tags of one module. Each is taken apart once, and its nodes become numbers."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._tags: dict[tuple[str | None, ...], Tags | None] = {(None, None, None): None}
        self._numbers: dict[Hashable, int] = {}

    def tags(self, attachments: Attachments) -> Tags | None:
        """What the metadata of an instruction says."""
        key = tuple(attached(attachments, kind) for kind in KINDS)
        if key not in self._tags:
            type, scopes, apart_from = key
            self._tags[key] = Tags(
                self._access_type(Node(type, self._module)) if type else None,
                self.scopes(scopes),
                self.scopes(apart_from),
            )
        return self._tags[key]

    def scopes(self, reference: str | None) -> frozenset[Scope]:
        """The members of a list of scopes."""
        members = Node(reference, self._module).operands if reference else ()
        return frozenset(
            Scope(self._number(each), self._number(each.operands[1]))
            for each in members
            if isinstance(each, MetadataNode) and len(each.operands) > 1
        )

    def _number(self, node: Hashable) -> int:
        return self._numbers.setdefault(node, len(self._numbers))

    def _access_type(self, tag: MetadataNode) -> AccessType | None:
        match tag.operands:
            case [MetadataNode() as base, MetadataNode() as scalar, IntegerConstant() as at, *rest]:
                path, ancestors = self._path(base, at.value), self._path(scalar, 0)
            case [str(), MetadataNode(), *rest]:
                path = ancestors = self._path(tag, 0)
            case _:
                return None
        if not path or not ancestors:
            return None
        is_immutable = any(isinstance(flag, IntegerConstant) and flag.value & 1 for flag in rest)
        return AccessType(path, tuple(type for type, _ in ancestors), is_immutable)

    def _path(self, type: MetadataNode, offset: int) -> tuple[tuple[int, int], ...]:
        """Each type that holds the byte at `offset`, from `type` to the root; or nothing."""
        path = []
        for _ in range(_DEEPEST_TYPE):
            operands = type.operands
            # The third operand of a scalar type is optional, and does not make it another type.
            is_scalar = len(operands) in (2, 3) and not type.is_distinct
            path.append((self._number(operands[:2] if is_scalar else type), offset))
            if len(operands) < 2 or operands[0] == type:
                return tuple(path)
            fields = [field for field in _fields(operands) if field[1] <= offset]
            if not fields or not isinstance(operands[0], str):
                return ()
            type, start = fields[-1]
            offset -= start
        return ()


def _fields(operands: tuple[Metadata, ...]) -> Iterator[tuple[MetadataNode, int]]:
    """The type and the offset of each field. A scalar's parent counts as its one field."""
    for type, start in zip(operands[1::2], (*operands[2::2], None), strict=False):
        if isinstance(type, MetadataNode):
            yield type, start.value if isinstance(start, IntegerConstant) else 0
