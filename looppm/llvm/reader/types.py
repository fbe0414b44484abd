"""Reading types.

Invariant: equal types are one object, so the check of each use against its definition is nearly
always a test of identity.

Pointers keep their pointees only in a module that never says `ptr`. LLVM 22 reads `i32*` as `ptr`,
so it accepts modules that mix the two or whose pointees disagree; those are read as it reads them.
"""

import re
from collections.abc import Hashable
from typing import TypeVar, cast

from looppm.core.errors import InputError, did_you_mean
from looppm.ir import (
    BOOLEAN,
    ArrayType,
    FunctionType,
    IntegerType,
    NamedStructType,
    OpaqueType,
    PointerType,
    StructType,
    Type,
    Value,
    VectorType,
)
from looppm.llvm.details import ModuleDetails, Words
from looppm.llvm.names import canonical, name_of
from looppm.llvm.reader.lexer import Cursor
from looppm.llvm.syntax import KEYWORD_TYPES

INTEGER_TYPE = re.compile(r"[ib]\d+")
_WIDEST_INTEGER = 1 << 23
_ARRAY_LENGTH = 5
"""The tokens of a plain array type, such as `[4 x i32]`."""
_SUFFIXES = frozenset({"*", "(", "addrspace"})
_T = TypeVar("_T", bound=Type)


class PointeeMismatchError(InputError):
    """Typed pointers disagree about what they point to, which only older LLVMs mind."""


class TypeReader:
    """Reads types at a cursor."""

    def __init__(self, cursor: Cursor, module: ModuleDetails) -> None:
        self._cursor = cursor
        self._module = module
        self.opaque_pointer = PointerType()
        self._by_token = {**KEYWORD_TYPES, "i1": BOOLEAN, "ptr": self.opaque_pointer}
        self._by_tokens: dict[tuple[str, ...], Type] = {}
        self._by_parts: dict[Hashable, Type] = {}
        self._heights: dict[int, int] = {}
        self._heights_by_value: dict[int, int] = {}

    def read(self, depth: int = 0) -> Type:
        """Read a type."""
        cursor = self._cursor
        tokens, position = cursor.tokens, cursor.position
        type = self._by_token.get(tokens[position])
        if type is not None:
            cursor.position = position + 1
        elif type := self._by_tokens.get(run := tuple(tokens[position : position + _ARRAY_LENGTH])):
            cursor.position = position + _ARRAY_LENGTH
        else:
            type = self._limited(self._read_unseen(depth))
            if run[-1] == "]" and cursor.position == position + _ARRAY_LENGTH:
                self._by_tokens[run] = type
        while tokens[cursor.position] in _SUFFIXES:
            type = self._limited(self._read_suffix(type, depth))
        return type

    def _limited(self, type: Type) -> Type:
        """Stars and names nest types without nesting the calls that read them."""
        self._cursor.check_depth(self._heights.get(id(type), 0))
        return type

    def _read_unseen(self, depth: int) -> Type:
        cursor = self._cursor
        cursor.check_depth(depth)
        start, token = cursor.position, cursor.peek()
        if token == "{" or (token == "<" and cursor.peek(1) == "{"):
            return self._read_struct(depth)
        if token in ("[", "<"):
            return self._read_sequence(depth)
        if token == "target":
            cursor.take()
            cursor.skip_brackets()
            name = cursor.text_since(start)
            return self._intern(OpaqueType(name), name)
        if token[0] == "%":
            if defined := self._module.types.get(canonical(token)):
                self._recall(canonical(token), defined)
            if canonical(token) not in self._by_token:
                hint = did_you_mean(token, self._module.types)
                raise cursor.error(f"type {token} is not defined{hint}")
            type = self._by_token[canonical(token)]
        elif INTEGER_TYPE.fullmatch(token):
            if len(token) > 9 or not 0 < int(token[1:]) <= _WIDEST_INTEGER:
                raise cursor.error(f"an integer type has from 1 to {_WIDEST_INTEGER} bits")
            type = IntegerType(int(token[1:])) if token[0] == "i" else OpaqueType(token)
        else:
            raise cursor.expected("a type")
        self._by_token[cursor.take()] = type
        return type

    def _recall(self, token: str, defined: NamedStructType | str) -> None:
        """Learn a name that was defined while another reader read the module."""
        if token not in self._by_token:
            self._by_token[token] = (
                TypeReader(Cursor(defined, ""), self._module).read()
                if isinstance(defined, str)
                else defined
            )

    def _read_struct(self, depth: int) -> StructType:
        cursor = self._cursor
        is_packed = cursor.accept("<")
        cursor.expect("{")
        fields = [self.read(depth + 1) for _ in cursor.items("}")]
        if is_packed:
            cursor.expect(">")
        return self._intern(StructType(tuple(fields), is_packed), is_packed, *fields)

    def _read_sequence(self, depth: int) -> Type:
        cursor = self._cursor
        is_array = cursor.take() == "["
        is_scalable = not is_array and cursor.accept("vscale")
        if is_scalable:
            cursor.expect("x")
        count = cursor.number()
        cursor.expect("x")
        element = self.read(depth + 1)
        cursor.expect("]" if is_array else ">")
        if is_array and (known := self._by_parts.get((ArrayType, (count, False), id(element)))):
            return known  # Arrays are common, and making a type only to look it up is slow.
        type = ArrayType(element, count) if is_array else VectorType(element, count, is_scalable)
        return self._intern(type, (count, is_scalable), element)

    def _read_suffix(self, base: Type, depth: int) -> Type:
        cursor = self._cursor
        if cursor.accept("("):
            cursor.check_depth(depth)
            parameters, is_variadic = [], False
            for _ in cursor.items(")"):
                if is_variadic:
                    raise cursor.expected("')' after '...'")
                if not (is_variadic := cursor.accept("...")):
                    parameters.append(self.read(depth + 1))
            return self.signature(base, parameters, is_variadic)
        space, start = 0, cursor.position
        if cursor.accept("addrspace"):
            cursor.skip_brackets()
            space = self.address_space((cursor.text_since(start),))
            if cursor.tokens[start - 1] == "ptr":
                return self.pointer_to(base, space)
        cursor.expect("*")
        return self.pointer_to(base, space)

    # Making types

    def pointer_to(self, pointee: Type, space: int = 0) -> PointerType:
        """The type of an address of `pointee`, in the manner of this module."""
        if self._module.has_typed_pointers:
            return self._intern(PointerType(space, pointee), space, pointee)
        return self._intern(PointerType(space), space) if space else self.opaque_pointer

    def signature(self, result: Type, parameters: list[Type], is_variadic: bool) -> FunctionType:
        """The type of a function."""
        known = self._by_parts.get((FunctionType, is_variadic, id(result), *map(id, parameters)))
        if isinstance(known, FunctionType):
            return known
        type = FunctionType(result, tuple(parameters), is_variadic)
        return self._intern(type, is_variadic, result, *parameters)

    def _intern(self, type: _T, shape: Hashable, *parts: Type) -> _T:
        """The one object for `type`, which its class, `shape` and `parts` determine."""
        known = self._by_parts.setdefault((type.__class__, shape, *map(id, parts)), type)
        if known is type:
            heights = (self._heights.get(id(part), 0) for part in parts)
            self._heights[id(type)] = 1 + max(heights, default=0)
        return cast(_T, known)

    # Address spaces

    def address_space(self, attributes: Words, default: int = 0) -> int:
        """The address space that one of `attributes` gives."""
        for attribute in attributes:
            if attribute.startswith("addrspace"):
                match = re.fullmatch(r'addrspace\((?:(\d{1,8})|"(\w+)")\)', attribute)
                if match is None:
                    cause = f"{attribute} names no address space; write one like addrspace(1)"
                    raise self._cursor.error(cause, self._cursor.position - 1)
                return int(match[1]) if match[1] else self._named_space(match[2])
        return default

    def _named_space(self, name: str) -> int:
        spaces = self._module.layout.named_spaces
        if name not in spaces:
            cause = f'no `target datalayout` says which address space "{name}" is; write its number'
            raise self._cursor.error(cause, self._cursor.position - 1)
        return spaces[name]

    # Named types

    def declare(self, position: int) -> None:
        """Make the name that is defined at `position` usable, if it is that of a structure."""
        tokens = self._cursor.tokens
        token = canonical(tokens[position])
        if token in self._module.types:
            raise self._cursor.error(f"type {token} is defined twice", position)
        self._module.types[token] = ""
        body = tokens[position + 3 : position + 5]
        if body[0] in ("{", "opaque") or body == ["<", "{"]:
            type = NamedStructType(name_of(token))
            self._module.types[token] = self._by_token[token] = type
            if token[1:].isdigit():
                self._module.numbered.add(type)

    def read_definition(self) -> None:
        """Read `%name = type ...`, which has been declared."""
        cursor = self._cursor
        token = canonical(cursor.take())
        cursor.expect("=")
        cursor.expect("type")
        start, declared = cursor.position, self._module.types[token]
        if isinstance(declared, str):
            self._by_token[token] = self.read()
            self._module.types[token] = cursor.text_since(start)
        elif not cursor.accept("opaque"):
            declared.body = self._read_struct(0)

    def check_definition(self) -> None:
        """Limit the nesting of the type whose name is next, now that all bodies are known."""
        type = self._by_token[canonical(self._cursor.peek())]
        if isinstance(type, NamedStructType):
            self._heights[id(type)] = self._height_by_value(type, 0)

    def _height_by_value(self, type: Type, depth: int) -> int:
        """How deep `type` holds others. A structure that holds itself runs into the limit."""
        if id(type) not in self._heights_by_value:
            self._cursor.check_depth(depth)
            body = type.body if isinstance(type, NamedStructType) else type
            members = body.fields if isinstance(body, StructType) else ()
            members = (body.element,) if isinstance(body, ArrayType | VectorType) else members
            heights = [self._height_by_value(member, depth + 1) for member in members]
            self._heights_by_value[id(type)] = 1 + max(heights, default=-1)
        self._cursor.check_depth(depth + self._heights_by_value[id(type)])
        return self._heights_by_value[id(type)]

    # Errors

    def mismatch(
        self, position: int, actual: Type, expected: Type, claim: str = "has type"
    ) -> InputError:
        """The error for the value at `position`, which is used as a type it does not have."""
        token = self._cursor.tokens[position]
        cause = f"{token} {claim} {actual}, but is used here as {expected}"
        error = self._cursor.error(cause, position)
        are_pointers = "*" in str(actual) and "*" in str(expected)
        return PointeeMismatchError(*error.args) if are_pointers else error

    def check_pointee(self, pointer: Value, accessed: Type) -> None:
        """Insist that `pointer`, which has just been read, is opaque or points to `accessed`."""
        if self._module.has_typed_pointers:
            type = pointer.type.scalar
            if isinstance(type, PointerType) and type.pointee != accessed:
                expected = PointerType(type.address_space, accessed)
                raise self.mismatch(self._cursor.position - 1, type, expected)
