"""Attributes: reading them, and what they say.

LLVM gains attributes with every release, so the reader has no list of them. In a place where
attributes may stand, any word that cannot start something else is one.
"""

import re
from typing import NamedTuple

from looppm.llvm import syntax
from looppm.llvm.details import Attributes, ModuleDetails
from looppm.llvm.reader.lexer import Cursor
from looppm.llvm.reader.types import INTEGER_TYPE

_ATTRIBUTE = re.compile(r'(?![ib]\d+$|[usf]0x)[a-z]\w*|"[^"]*"|#\d+')
_TYPE_WORDS = frozenset({*syntax.KEYWORD_TYPES, "ptr"})
_RESERVED = (_TYPE_WORDS | syntax.INSTRUCTIONS | syntax.TAIL_MARKERS | syntax.CONSTANT_WORDS) | (
    {"define", "declare", "attributes", "target", "source_filename", "module", "to"}
    | {"global", "constant", "alias", "ifunc", "prefix", "prologue", "personality"}
    | {"uselistorder", "uselistorder_bb"}
)
_CALLING_CONVENTION = re.compile(r"\w+cc|cc ?\d+|(aarch64|amdgpu|ptx|riscv|spir)_.*")


def read_attributes(cursor: Cursor, *, may_precede_type: bool = True) -> Attributes:
    """Read any number of attributes.

    Where no type may follow, a word before a type is left to be reported as a misspelled opcode.
    """
    attributes = []
    while (word := cursor.peek()) not in _RESERVED and _ATTRIBUTE.fullmatch(word):
        start, following = cursor.position, cursor.peek(1)
        if not may_precede_type and (following in _TYPE_WORDS or INTEGER_TYPE.fullmatch(following)):
            break
        cursor.take()
        if following == "(":
            cursor.skip_brackets()
        elif cursor.accept("="):
            _ = cursor.string() if word[0] == '"' else cursor.number()
        elif word in ("align", "cc"):
            cursor.number()
        if cursor.position == start + 1:
            attributes.append(word)
        else:
            attributes += _as_in_llvm_22(cursor.text_since(start))
    return tuple(attributes)


def _as_in_llvm_22(attribute: str) -> Attributes:
    """A spelling that LLVM 22 and 23 both read. A mere hint that has none is dropped."""
    if attribute.startswith(("dead_on_return(", "prefalign(")):
        return ()
    if attribute.startswith("memory("):
        return (re.sub(r"target_mem: (\w+)", r"target_mem0: \1, target_mem1: \1", attribute),)
    return (attribute,)


def expand_groups(attributes: Attributes, module: ModuleDetails) -> Attributes:
    """`attributes` with the members of each group, such as `#0`, in its place."""
    groups = module.attribute_groups
    return tuple(member for each in attributes for member in groups.get(each, (each,)))


def calling_convention(prefix: Attributes) -> Attributes:
    """The calling convention among what precedes a function's type, if there is one."""
    return tuple(word for word in prefix if _CALLING_CONVENTION.fullmatch(word))


class Access(NamedTuple):
    """One thing that a call may do to memory."""

    action: str
    """Either "read" or "write"."""
    place: str
    """"argmem" for what its arguments point to, "inaccessiblemem", or "other"."""


def _accesses(actions: str, *places: str) -> frozenset[Access]:
    return frozenset(
        Access(action, place)
        for action in ("read", "write")
        if action in actions
        for place in places or ("argmem", "inaccessiblemem", "other")
    )


_ANY_ACCESS = _accesses("readwrite")
_OLD_MEMORY_ATTRIBUTES = {
    "readnone": _accesses("none"),
    "readonly": _accesses("read"),
    "writeonly": _accesses("write"),
    "argmemonly": _accesses("readwrite", "argmem"),
    "inaccessiblememonly": _accesses("readwrite", "inaccessiblemem"),
    "inaccessiblemem_or_argmemonly": _accesses("readwrite", "argmem", "inaccessiblemem"),
}


def allowed_accesses(attributes: Attributes) -> frozenset[Access]:
    """What a call may do to memory. Each attribute is a promise, so each can only narrow it."""
    allowed = _ANY_ACCESS
    for attribute in attributes:
        if attribute.startswith("memory("):
            allowed &= _memory_accesses(attribute)
        else:
            allowed &= _OLD_MEMORY_ATTRIBUTES.get(attribute, _ANY_ACCESS)
    return allowed


def _memory_accesses(attribute: str) -> frozenset[Access]:
    """Decode an attribute such as `memory(read, argmem: readwrite)`."""
    allowed: frozenset[Access] = frozenset()
    for clause in attribute.removeprefix("memory(").removesuffix(")").replace(" ", "").split(","):
        place, _, actions = clause.rpartition(":")
        if actions not in ("none", "read", "write", "readwrite"):
            return _ANY_ACCESS
        if not place:
            allowed |= _accesses(actions)
        elif place in ("argmem", "inaccessiblemem"):
            allowed = allowed - _accesses("readwrite", place) | _accesses(actions, place)
        else:  # A place such as `errnomem` is only a part of the other memory.
            allowed |= _accesses(actions, "other")
    return allowed
