"""Reading a module.

Types and globals may be used before they are defined, and what reads a use needs the definition.
So reading takes two sweeps. The first jumps from definition to definition and reads the types, and
of each global just the heading, which says enough to make its object. The second reads all the
rest in order, and never meets an unknown name unless it is a mistake.
"""

from collections.abc import Callable
from functools import partial
from itertools import compress, count

from looppm.ir import VOID, Block, Function, GlobalValue, GlobalVariable, Module, PointerType, Type
from looppm.ir.types import LABEL
from looppm.llvm import syntax
from looppm.llvm.attributes import read_attributes
from looppm.llvm.details import FunctionDetails, GlobalDetails, ModuleDetails, Words
from looppm.llvm.dialect import LLVMDialect
from looppm.llvm.layout import LLVMDataLayout
from looppm.llvm.names import canonical, global_name, input_name, quote_string, unnamed_values
from looppm.llvm.reader.bodies import BodyReader, skip_use_list_order
from looppm.llvm.reader.collector import collector_paused
from looppm.llvm.reader.constants import ConstantReader
from looppm.llvm.reader.lexer import END, Cursor
from looppm.llvm.reader.metadata import MetadataReader
from looppm.llvm.reader.types import PointeeMismatchError, TypeReader
from looppm.llvm.targets import OWN_TARGET, Target

_DEFINING_TOKENS = frozenset({"=", "define", "declare"})
_COROUTINE_ATTRIBUTES = ("presplitcoroutine", '"coroutine.presplit"')
_Rest = Callable[[], None]
"""What reads the remainder of a definition in the second sweep."""


@collector_paused()
def read_module(text: str, filename: str, target: Target = OWN_TARGET) -> Module:
    """Read the LLVM IR in `text`."""
    cursor = Cursor(text, filename)
    if "ptr" not in cursor.tokens and "*" in cursor.tokens:
        try:
            return _ModuleReader(cursor, target, has_typed_pointers=True).read()
        except PointeeMismatchError:
            pass  # Only LLVM 15 and later can read this module, and they ignore pointees.
    return _ModuleReader(cursor, target, has_typed_pointers=False).read()


def restore_module(text: str, numbers: tuple[int | None, ...]) -> Module:
    """Read a module that was serialized, and give its unnamed values their old numbers."""
    module = read_module(text, "<copy>")
    for value, number in zip(unnamed_values(module), numbers, strict=True):
        value.number = number
    return module


class _ModuleReader:
    def __init__(self, cursor: Cursor, target: Target, *, has_typed_pointers: bool) -> None:
        self._cursor = cursor
        given = {"datalayout": target.layout, "triple": target.triple}
        self._overrides = {word: text for word, text in given.items() if text is not None}
        self._details = ModuleDetails(
            has_typed_pointers=has_typed_pointers,
            has_splats="splat" in cursor.text,
            has_coroutines=any(word in cursor.text for word in _COROUTINE_ATTRIBUTES),
        )
        self._module = LLVMDialect(self._details).module
        self._types = TypeReader(cursor, self._details)
        self._constants = ConstantReader(cursor, self._types)
        self._metadata = MetadataReader(cursor, self._constants)
        self._bodies = BodyReader(
            cursor, self._module, self._types, self._constants, self._metadata
        )
        self._headings: dict[int, tuple[int, _Rest | None]] = {}
        """By where it starts, where each heading ends and what reads on from there."""

    def read(self) -> Module:
        cursor = self._cursor
        self._read_headings()
        cursor.position = 0
        while cursor.peek() != END:
            if cursor.position in self._headings:
                cursor.position, read_rest = self._headings[cursor.position]
                if read_rest is not None:
                    read_rest()
            else:
                self._read_verbatim_entry()
        self._cursor.check_characters()
        self._metadata.check_references(self._details.metadata.nodes)
        self._resolve_block_addresses()
        self._override_target()
        return self._module

    # The first sweep

    def _read_headings(self) -> None:
        tokens = self._cursor.tokens
        types, globals = [], []
        target = {"datalayout": "", "triple": ""}
        for position in compress(count(), map(_DEFINING_TOKENS.__contains__, tokens)):
            before = tokens[position - 1]
            if tokens[position] != "=":
                globals.append(position)
            elif before[0] == "%":
                if tokens[position + 1] == "type":
                    types.append(position - 1)
                    self._types.declare(position - 1)
            elif before[0] == "@":
                globals.append(position - 1)
            elif before in target:
                target[before] = tokens[position + 1].strip('"')
        target |= self._overrides
        self._details.layout = LLVMDataLayout(target["datalayout"], target["triple"])
        self._details.program_address_space = self._details.layout.named_spaces.get("P", 0)
        for position in types:
            self._read_heading(position, self._types.read_definition)
        for position in types:
            self._cursor.position = position
            self._types.check_definition()
        # An alias may take its type from an expression, which needs the other globals.
        for position in sorted(globals, key=self._is_alias):
            is_function = tokens[position][0] != "@"
            self._read_heading(position, self._read_function if is_function else self._read_global)

    def _is_alias(self, position: int) -> bool:
        self._cursor.position = position + 2
        read_attributes(self._cursor)
        return self._cursor.tokens[position][0] == "@" and self._cursor.peek() in ("alias", "ifunc")

    def _read_heading(self, position: int, read: Callable[[], _Rest | None]) -> None:
        self._cursor.position = position
        read_rest = read()
        self._headings[position] = (self._cursor.position, read_rest)

    def _read_function(self) -> _Rest:
        cursor = self._cursor
        is_definition = cursor.take() == "define"
        metadata = self._metadata.read_heading_attachments()
        prefix, result = read_attributes(cursor), self._types.read()
        start = cursor.position
        if cursor.peek()[0] != "@":
            raise cursor.expected("the function's name, like @this")
        name = global_name(cursor.take())
        cursor.expect("(")
        types: list[Type] = []
        attributes: list[Words] = []
        name_positions, is_variadic = [], False
        for _ in cursor.items(")"):
            if is_variadic:
                raise cursor.expected("')' after '...'")
            if not (is_variadic := cursor.accept("...")):
                types.append(self._read_parameter_type())
                attributes.append(read_attributes(cursor))
                name_positions.append(cursor.position)
                if cursor.peek()[0] == "%":
                    cursor.position += 1

        function = Function(self._module, name, self._types.signature(result, types, is_variadic))
        for argument, argument_attributes in zip(function.arguments, attributes, strict=True):
            argument.details = argument_attributes
        function.details = FunctionDetails(prefix, read_attributes(cursor), metadata=metadata)
        default_space = self._details.program_address_space
        space = self._types.address_space(function.details.attributes, default_space)
        function.type = self._types.pointer_to(function.signature, space)
        self._add(function, start)
        return partial(self._finish_function, function, name_positions if is_definition else None)

    def _read_parameter_type(self) -> Type:
        start, type = self._cursor.position, self._types.read()
        if type is VOID or type is LABEL:
            raise self._cursor.error(f"a parameter cannot have type {type}", start)
        return type

    def _read_global(self) -> _Rest:
        cursor = self._cursor
        start, name = cursor.position, global_name(cursor.take())
        cursor.expect("=")
        prefix = read_attributes(cursor)
        if cursor.peek() not in ("global", "constant", "alias", "ifunc"):
            raise cursor.expected("'global', 'constant', 'alias' or 'ifunc'")
        details = GlobalDetails(prefix, cursor.take())
        value_type = self._types.read()
        value: GlobalValue
        if details.keyword in ("global", "constant"):
            type = self._types.pointer_to(value_type, self._types.address_space(prefix))
            value = GlobalVariable(type, name, value_type, details.keyword == "constant")
            is_external = "external" in prefix or "extern_weak" in prefix
            initializer_type = None if is_external else value_type
        else:
            details.value_type = value_type
            initializer_type = self._read_target_type(details)
            target = details.initializer.type if details.initializer else initializer_type
            space = target.address_space if isinstance(target, PointerType) else 0
            value = GlobalValue(self._types.pointer_to(value_type, space), name)
        value.details = details
        self._add(value, start)
        return partial(self._finish_global, details, initializer_type)

    def _read_target_type(self, details: GlobalDetails) -> Type | None:
        """Read the type of an alias's target, or the whole target if that states no type."""
        self._cursor.expect(",")
        if self._cursor.peek() not in syntax.COMPUTATIONS:
            return self._types.read()
        details.initializer = self._constants.read_expression()
        return None

    def _add(self, value: GlobalValue, position: int) -> None:
        token = canonical(self._cursor.tokens[position])
        if self._module.lookup(value.name):
            raise self._cursor.error(f"{token} is defined twice; rename one of them", position)
        self._constants.globals[token] = value
        self._details.positions[value] = position
        if token[1:].isdigit():
            self._details.numbered.add(value)
        self._module.add_global(value)

    # The second sweep

    def _finish_function(self, function: Function, name_positions: list[int] | None) -> None:
        details: FunctionDetails = function.details
        while self._cursor.peek() in ("prefix", "prologue", "personality"):
            keyword = self._cursor.take()
            details.constants[keyword] = self._constants.read(self._types.read())
        if name_positions is not None:
            details.metadata += self._metadata.read_heading_attachments()
            self._bodies.read(function, name_positions)

    def _finish_global(self, details: GlobalDetails, initializer_type: Type | None) -> None:
        cursor = self._cursor
        if initializer_type is not None:
            details.initializer = self._constants.read(initializer_type)
        while cursor.accept(","):
            if cursor.peek()[0] == "!":
                details.metadata += (self._metadata.read_attachment(),)
            elif words := read_attributes(cursor):
                # Attributes may follow the last property without a comma.
                length = 2 if words[0] in ("section", "partition", "code_model") else 1
                details.properties += (" ".join(words[:length]),)
                details.attributes += words[length:]
            else:
                raise cursor.expected("a property such as 'align 4'")
        details.attributes += read_attributes(cursor)

    def _read_verbatim_entry(self) -> None:
        cursor = self._cursor
        token = cursor.peek()
        if token[0] == "!":
            self._read_metadata_definition()
        elif token == "attributes":
            self._read_attribute_group()
        elif token in ("source_filename", "target"):
            self._read_header_line()
        elif token == "module":
            self._read_assembly()
        elif token in ("uselistorder", "uselistorder_bb"):
            skip_use_list_order(cursor)
        elif token[0] in "$^":
            self._read_comdat_or_summary()
        else:
            raise cursor.expected("a definition or declaration, such as 'define' or '@name ='")

    def _read_metadata_definition(self) -> None:
        cursor, table = self._cursor, self._details.metadata
        start, name = cursor.position, cursor.take()
        cursor.expect("=")
        distinct = "distinct " if cursor.accept("distinct") else ""
        text = distinct + self._metadata.read_node()
        if not name[1:].isdigit():
            table.named.append(f"{name} = {text}")
        elif name in table.nodes:
            raise cursor.error(f"{name} is defined twice; renumber one of them", start)
        elif len(name) > 11:
            raise cursor.error("the number of a metadata node has at most 32 bits", start)
        else:
            table.nodes[name] = text

    def _read_attribute_group(self) -> None:
        cursor, groups = self._cursor, self._details.attribute_groups
        cursor.take()
        if cursor.peek()[0] != "#":
            raise cursor.expected("the number of a group, like #0")
        group = cursor.take()
        cursor.expect("=")
        cursor.expect("{")
        groups[group] = groups.get(group, ()) + read_attributes(cursor)
        cursor.expect("}")

    def _read_header_line(self) -> None:
        cursor = self._cursor
        keyword = cursor.take()
        if keyword == "target":
            if cursor.peek() not in ("triple", "datalayout"):
                raise cursor.expected("'triple' or 'datalayout'")
            keyword += " " + cursor.take()
        cursor.expect("=")
        self._details.header.append(f"{keyword} = {cursor.string()}")

    def _override_target(self) -> None:
        for word, text in self._overrides.items():
            start = f"target {word} = "
            others = [line for line in self._details.header if not line.startswith(start)]
            self._details.header = [*others, start + quote_string(text)]

    def _read_assembly(self) -> None:
        """LLVM 23 puts many lines after one `module asm`. All versions read one line after each."""
        cursor = self._cursor
        start = cursor.position
        cursor.take()
        cursor.expect("asm")
        if cursor.peek() == "(":
            cursor.skip_brackets()
        heading = cursor.text_since(start)
        self._details.header.append(f"{heading} {cursor.string()}")
        while cursor.peek()[0] == '"':
            self._details.header.append(f"{heading} {cursor.string()}")

    def _read_comdat_or_summary(self) -> None:
        """Read `$name = comdat any`, or an entry of a ThinLTO summary, `^1 = kind: ...`."""
        cursor = self._cursor
        name = cursor.take()
        cursor.expect("=")
        start = cursor.position
        if name[0] == "$":
            cursor.expect("comdat")
        elif not cursor.take().endswith(":"):
            raise cursor.expected("the kind of a summary entry", start)
        if cursor.peek().isalnum():
            cursor.take()
        else:
            cursor.skip_brackets()
        lines = self._details.comdats if name[0] == "$" else self._details.summary
        lines.append(f"{name} = {cursor.text_since(start)}")

    def _resolve_block_addresses(self) -> None:
        labels: dict[Function, dict[str, Block]] = {}
        for (function, label), (address, position) in self._constants.block_addresses.items():
            if function not in labels:
                labels[function] = {input_name(block): block for block in function.blocks}
            if label not in labels[function]:
                raise self._cursor.error(f"label {label} is not defined in {function!r}", position)
            address.block = labels[function][label]
            address.block.is_address_taken = True
