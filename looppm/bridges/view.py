"""A host made of a bridge, for the tools that only look at the user's own functions.

Its blocks are the user's labels, and its instructions are their `Operation`s. Every analysis starts
by asking for the entry, so that is when a function is read afresh.
"""

from collections.abc import Mapping
from typing import Any

from looppm.bridges.bridge import Bridge
from looppm.bridges.code import Block, Constant, Operation
from looppm.bridges.lifting import functions_of
from looppm.bridges.lifting.reading import lifted_body, name_of
from looppm.bridges.vocabulary import Vocabulary


class BridgeView:
    """Shows control flow and operations, and edits nothing."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._vocabulary = Vocabulary(bridge)
        self._names: dict[int, str] = {}
        self._function: Any = None
        self._code: dict[Any, list[Operation]] = {}
        self._successors: dict[Any, list[Any]] = {}

    def functions(self, module: Any) -> Mapping[str, Any]:
        functions = functions_of(module, self._bridge)
        self._names = {id(function): name for name, function in functions.items()}
        return functions

    def function_name(self, function: Any) -> str:
        return self._names.get(id(function)) or name_of(function)

    def entry(self, function: Any) -> Any:
        self._function = None
        return next(iter(self.blocks(function)), None)

    def blocks(self, function: Any) -> list[Any]:
        self._turn_to(function)
        return list(self._code)

    def successors(self, function: Any, block: Any) -> list[Any]:
        self._turn_to(function)
        return self._successors[block]

    def block_name(self, function: Any, block: Any) -> str:
        return name_of(block) or "entry"

    def operations(self, function: Any, block: Any) -> list[Operation]:
        """Those of `block` that are executed, so without phis."""
        self._turn_to(function)
        return [
            each for each in self._code[block] if self._vocabulary.meaning(each.opcode) != "phi"
        ]

    def nameless_text(self, function: Any) -> str:
        """The code with its variables and labels numbered, and without payloads."""
        body = lifted_body(self._bridge, self.function_name(function), function)
        variables = {each: number for number, each in enumerate(body.parameters)}
        labels = {block.label: number for number, block in enumerate(body.blocks)}

        def numbered(operands: Any) -> list[Any]:
            return [
                (name_of(each.value) or each.value, each.type)
                if isinstance(each, Constant)
                else variables.setdefault(each, len(variables))
                for each in operands
            ]

        lines: list[Any] = [(*body.parameters.values(), body.result)]
        for block in body.blocks:
            lines.append(numbered(block.parameters))
            for each in block.instructions:
                edges = list(map(labels.get, each.targets)), list(map(numbered, each.arguments))
                results = numbered(each.results), *each.results.values()
                lines.append((each.opcode, each.callee, numbered(each.operands), results, edges))
        return repr(lines)

    def _turn_to(self, function: Any) -> None:
        if function is self._function:
            return
        blocks = lifted_body(self._bridge, self.function_name(function), function).blocks
        self._function, self._code, self._successors = function, {}, {}
        for index, block in enumerate(blocks):
            self._add(block, [each.label for each in blocks[index + 1 : index + 2]])

    def _add(self, block: Block, following: list[Any]) -> None:
        code = self._code[block.label] = list[Operation]()
        self._successors[block.label] = following if self._bridge.falls_through else []
        for operation in block.instructions:
            code.append(operation)
            if self._vocabulary.is_ending(operation):
                self._successors[block.label] = list(operation.targets)
                return
