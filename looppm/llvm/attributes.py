"""Attributes: reading them, and what they say.

LLVM gains attributes with every release, so the reader has no list of them. In a place where
attributes may stand, any word that cannot start something else is one.
"""

import re
from dataclasses import replace
from functools import lru_cache

from looppm.ir.attributes import ANY_MEMORY, MemoryEffects, ModRef
from looppm.llvm import syntax
from looppm.llvm.details import ModuleDetails, Words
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


def read_attributes(cursor: Cursor, *, may_precede_type: bool = True) -> Words:
    """Read any number of attributes.

    Where no type may follow, a word before a type is left to be reported as a misspelled opcode.
    """
    tokens = cursor.tokens
    attributes: list[str] = []
    while (word := tokens[cursor.position])[0] not in "%@" and _starts_attribute(word):
        start, following = cursor.position, tokens[cursor.position + 1]
        if not may_precede_type and (following in _TYPE_WORDS or INTEGER_TYPE.fullmatch(following)):
            break
        cursor.position = start + 1
        if following == "(":
            cursor.skip_brackets()
        elif following == "=":
            cursor.take()
            _ = cursor.string() if word[0] == '"' else cursor.number()
        elif word in ("align", "cc"):
            cursor.number()
        else:
            attributes.append(word)
            continue
        attributes += _as_in_llvm_22(cursor.text_since(start))
    return tuple(attributes)


@lru_cache(maxsize=1024)
def _starts_attribute(word: str) -> bool:
    return word not in _RESERVED and _ATTRIBUTE.fullmatch(word) is not None


def _as_in_llvm_22(attribute: str) -> Words:
    """A spelling that LLVM 22 and 23 both read. A mere hint that has none is dropped."""
    if attribute.startswith(("dead_on_return(", "prefalign(")):
        return ()
    if attribute.startswith("memory("):
        return (re.sub(r"target_mem: (\w+)", r"target_mem0: \1, target_mem1: \1", attribute),)
    return (attribute,)


def expand_groups(attributes: Words, module: ModuleDetails) -> Words:
    """`attributes` with the members of each group, such as `#0`, in its place."""
    groups = module.attribute_groups
    return tuple(member for each in attributes for member in groups.get(each, (each,)))


def calling_convention(prefix: Words) -> Words:
    """The calling convention among what precedes a function's type, if there is one."""
    return tuple(word for word in prefix if _CALLING_CONVENTION.fullmatch(word))


ACCESS_WORDS = {
    "none": ModRef.NONE,
    "read": ModRef.READ,
    "write": ModRef.WRITE,
    "readwrite": ModRef.READ_WRITE,
}
OLD_MEMORY_ATTRIBUTES = {
    "readnone": MemoryEffects(),
    "readonly": MemoryEffects.everywhere(ModRef.READ),
    "writeonly": MemoryEffects.everywhere(ModRef.WRITE),
    "argmemonly": MemoryEffects(arguments=ModRef.READ_WRITE),
    "inaccessiblememonly": MemoryEffects(inaccessible=ModRef.READ_WRITE),
    "inaccessiblemem_or_argmemonly": MemoryEffects(ModRef.READ_WRITE, ModRef.READ_WRITE),
}


def memory_effects(attributes: Words) -> MemoryEffects:
    """What a call may do to memory. Each attribute is a promise, so each can only narrow it."""
    allowed = ANY_MEMORY
    for attribute in attributes:
        if attribute.startswith("memory("):
            allowed &= _decode_memory(attribute)
        elif attribute in OLD_MEMORY_ATTRIBUTES:
            allowed &= OLD_MEMORY_ATTRIBUTES[attribute]
    return allowed


def _decode_memory(attribute: str) -> MemoryEffects:
    """Decode an attribute such as `memory(read, argmem: readwrite)`."""
    allowed = MemoryEffects()
    for clause in attribute.removeprefix("memory(").removesuffix(")").replace(" ", "").split(","):
        place, _, word = clause.rpartition(":")
        if (access := ACCESS_WORDS.get(word)) is None:
            return ANY_MEMORY
        if not place:
            allowed |= MemoryEffects.everywhere(access)
        elif place == "argmem":
            allowed = replace(allowed, arguments=access)
        elif place == "inaccessiblemem":
            allowed = replace(allowed, inaccessible=access)
        elif place == "errnomem":
            allowed |= MemoryEffects(errno=access)
        else:  # A place such as `target_mem0` is only a part of the other memory.
            allowed |= MemoryEffects(other=access)
    return allowed
