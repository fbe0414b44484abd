"""Writing blocks, functions and modules, laid out as LLVM lays them out.

Invariant: writing changes nothing, and the text depends on the IR alone, not on the order of the
edits that led to it. Numbers, unique names and missing declarations exist only in the text.
"""

from collections.abc import Iterable, Iterator, Mapping

from looppm.ir import (
    Block,
    ConstantExpression,
    Function,
    GlobalValue,
    GlobalVariable,
    Instruction,
    LocalValue,
    Module,
    NamedStructType,
)
from looppm.llvm.details import GlobalDetails, ModuleDetails, heading_of
from looppm.llvm.loop_hints import unused_identifiers
from looppm.llvm.names import name_of
from looppm.llvm.writer.calls import CallWriter
from looppm.llvm.writer.instructions import InstructionWriter
from looppm.llvm.writer.values import ValueWriter

_COMMENT_COLUMN = 50


class Writer:
    """Spells all or part of a module. One writer serves one request."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._details: ModuleDetails = module.details
        self._values = ValueWriter(self._details)
        self._calls = CallWriter(module, self._values)
        self.instructions = InstructionWriter(self._values, self._calls)

    def module(self) -> str:
        """The whole module."""
        details = self._details
        globals = [*self._globals(), *self._missing_declarations()]
        groups = details.attribute_groups.items()
        has_garbage = details.metadata.has_garbage
        paragraphs = [
            details.header,
            list(self._type_definitions()),
            self._used_comdats() if has_garbage else details.comdats,
            *globals,
            [f"attributes {group} = {{ {' '.join(members)} }}" for group, members in groups],
            details.metadata.named,
        ]
        paragraphs += [self._node_definitions(paragraphs), details.summary]
        return "\n".join("\n".join(lines) + "\n" for lines in paragraphs if lines)

    def _used_comdats(self) -> list[str]:
        values = (*self._module.globals.values(), *self._module.functions.values())
        used = {value.comdat for value in values}
        return [
            line for line in self._details.comdats if name_of(line.rpartition(" = ")[0]) in used
        ]

    def _node_definitions(self, paragraphs: list[list[str]]) -> list[str]:
        """The numbered metadata, less what passes have left unused by the other `paragraphs`."""
        table = self._details.metadata
        if table.has_garbage:
            unused = table.nodes.keys() - table.reached_from("\n".join(map("\n".join, paragraphs)))
        else:
            unused = unused_identifiers(self._module, table)
        return [f"{node} = {text}" for node, text in table.nodes.items() if node not in unused]

    def _globals(self) -> Iterator[list[str]]:
        """A paragraph for each function and for each run of variables, in the input's order."""
        positions = self._details.positions
        last = max(positions.values(), default=0) + 1
        values = [*self._module.globals.values(), *self._module.functions.values()]
        values.sort(
            key=lambda each: positions.get(each, last if isinstance(each, Function) else -1)
        )
        variables: list[str] = []
        for value in values:
            if not isinstance(value, Function):
                variables.append(self._global(value))
            elif not heading_of(value).is_implicit:
                yield from (variables, self._function_lines(value))
                variables = []
        yield variables

    def _missing_declarations(self) -> Iterator[list[str]]:
        for name, signature in self._calls.undeclared.items():
            yield self._function_lines(Function(self._module, name, signature))

    def _type_definitions(self) -> Iterator[str]:
        """Those of the input, then the structures that passes made."""
        values, defined = self._values, self._details.types
        for name, type in defined.items():
            yield f"{name} = type {type if isinstance(type, str) else self._body(type)}"
        for structure in values.structures:  # Spelling a body may add to this list.
            if values.type(structure) not in defined:
                yield f"{values.type(structure)} = type {self._body(structure)}"

    def _body(self, structure: NamedStructType) -> str:
        return "opaque" if structure.body is None else self._values.type(structure.body)

    def _global(self, value: GlobalValue) -> str:
        values = self._values
        details: GlobalDetails = value.details or GlobalDetails(prefix=("external",))
        words = [values.value(value), "=", *details.prefix]
        if isinstance(value, GlobalVariable):
            words += ["constant" if value.is_constant else "global", values.type(value.value_type)]
        elif details.value_type is not None:
            words += [details.keyword, values.type(details.value_type) + ","]
        if (initializer := details.initializer) is not None:
            is_expression = details.keyword == "alias" and isinstance(
                initializer, ConstantExpression
            )
            is_bare = isinstance(value, GlobalVariable) or is_expression
            words.append(values.value(initializer) if is_bare else values.typed(initializer))
        parts = (" ".join(words), *details.properties, *map(" ".join, details.metadata))
        return " ".join((", ".join(parts), *details.attributes))

    # Functions

    def function(self, function: Function) -> str:
        """A definition or declaration."""
        return "\n".join(self._function_lines(function)) + "\n"

    def blocks(
        self, function: Function, blocks: Iterable[Block], names: Mapping[LocalValue, str] | None
    ) -> str:
        """Some blocks of `function`."""
        self._values.enter(function, names)
        return "\n".join(self._block_lines(function, blocks)) + "\n"

    def instruction(self, instruction: Instruction, names: Mapping[LocalValue, str] | None) -> str:
        """One instruction. Without `names`, values are spelled as in the input."""
        if names is not None and instruction.parent is not None:
            self._values.enter(instruction.parent.function, names)
        return self.instructions.text(instruction)

    def _function_lines(self, function: Function) -> list[str]:
        if function.entry is None:
            return [self._heading(function)]
        self._values.enter(function)
        return [f"{self._heading(function)} {{", *self._block_lines(function, function.blocks), "}"]

    def _heading(self, function: Function) -> str:
        values, details = self._values, heading_of(function)
        parameters = []
        for argument in function.arguments:
            name = [values.value(argument)] if function.entry else []
            words = [values.type(argument.type), *(argument.details or ()), *name]
            parameters.append(" ".join(words))
        if function.signature.is_variadic:
            parameters.append("...")
        words = [
            *details.prefix,
            values.type(function.signature.result),
            f"{values.value(function)}({', '.join(parameters)})",
            *details.attributes,
            *(f"{keyword} {values.typed(value)}" for keyword, value in details.constants.items()),
        ]
        metadata = map(" ".join, details.metadata)
        return " ".join(
            ["define", *words, *metadata] if function.entry else ["declare", *metadata, *words]
        )

    def _block_lines(self, function: Function, blocks: Iterable[Block]) -> list[str]:
        layout = {block: index for index, block in enumerate(function.blocks)}
        lines: list[str] = []
        text_of = self.instructions.text
        for block in blocks:
            if lines:
                lines.append("")
            if block.name or block is not function.entry:
                lines.append(self._label(block, layout))
            for instruction in block:
                if instruction.debug_records:
                    lines += map(self._calls.record, instruction.debug_records)
                lines.append("  " + text_of(instruction))
        return lines

    def _label(self, block: Block, layout: dict[Block, int]) -> str:
        label = self._values.value(block).removeprefix("%") + ":"
        if not block.predecessors:
            return label
        predecessors = list(block.predecessors)
        if len(predecessors) > 1:
            predecessors.sort(key=lambda each: layout.get(each, -1))
        names = ", ".join(map(self._values.value, predecessors))
        return f"{label:<{_COMMENT_COLUMN - 1}} ; preds = {names}"
