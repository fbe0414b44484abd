"""Reading a function from its bridge, and making its control flow explicit.

Invariant: in a `Code`, every node is reachable, the first has no predecessors, and each has one
`ending` that names its successors. Phis and block arguments have both become `inputs`: for each
variable that a node assigns on entry, the operand that comes from each predecessor.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from looppm import ir
from looppm.analyses import depth_first_search
from looppm.bridges.bridge import Bridge, blaming
from looppm.bridges.code import Block, Body, Operation
from looppm.bridges.vocabulary import Vocabulary
from looppm.core.errors import HostError, InputError

JUMP, END = "<jump>", "<end>"
"""The opcodes of the endings that the IR leaves unsaid: on to the next block, or off the last."""


@dataclass
class _Place:
    """Where the reader is. It is put into words only if something fails."""

    function: str
    instruction: Any = None

    def __str__(self) -> str:
        return f"`{self.instruction}` in function {self.function}"


def lifted_body(bridge: Bridge, name: str, function: Any) -> Body:
    """The body of `function`, with `Operation`s in the place of its instructions."""
    with blaming(bridge, "read", f"function {name}"):
        body = bridge.read(function)
        blocks = [replace(block, instructions=list(block.instructions)) for block in body.blocks]
    place = _Place(name)
    with blaming(bridge, "lift", place):
        for block in blocks:
            operations: list[Operation] = []
            for place.instruction in block.instructions:
                lifted = bridge.lift(place.instruction)
                operations += [lifted] if isinstance(lifted, Operation) else lifted
            block.instructions = operations
    return replace(body, blocks=blocks)


@dataclass(eq=False)
class Node:
    """A block, with its edges."""

    name: str
    operations: list[Operation]
    ending: Operation
    successors: list["Node"] = field(default_factory=list)
    predecessors: dict["Node", None] = field(default_factory=dict)
    inputs: dict[Hashable, dict["Node", Any]] = field(default_factory=dict)
    input_types: dict[Hashable, ir.Type] = field(default_factory=dict)


def name_of(thing: Any) -> str:
    """What to call a variable or a label, which may be an object with a name."""
    name = str(thing) if isinstance(thing, str | int) else getattr(thing, "name", "")
    return name if isinstance(name, str) else ""


class Code:
    """One function, ready to be translated."""

    def __init__(self, name: str, body: Body, vocabulary: Vocabulary) -> None:
        self.name = name
        self._vocabulary = vocabulary
        self.parameters = self._typed(body.parameters)
        result = ir.VOID if body.result is None else vocabulary.lift_type(body.result)
        self.signature = ir.FunctionType(result, tuple(self.parameters.values()))
        self.types = dict(self.parameters)
        """The type that each variable is first given, be that in unreachable code."""
        self.nodes: list[Node] = self._reachable(body.blocks) if body.blocks else []
        """In reverse postorder."""
        vocabulary.names.update(map(name_of, [*self.types, *(b.label for b in body.blocks)]))

    def refusal(self, operation: Operation, cause: str) -> InputError:
        """An error about `operation`."""
        operands = ", ".join(name_of(each) or str(each) for each in operation.operands)
        return InputError(
            f"`{f'{operation.opcode} {operands}'.strip()}` in function {self.name}: {cause}"
        )

    def _typed(self, variables: Any) -> dict[Hashable, ir.Type]:
        return {each: self._vocabulary.lift_type(type) for each, type in variables.items()}

    def _reachable(self, blocks: Iterable[Block]) -> list[Node]:
        blocks = list(blocks)
        labels = [block.label for block in blocks]
        nodes = dict(zip(labels, map(self._node, blocks, [*labels[1:], None]), strict=True))
        if len(nodes) < len(blocks):
            twice = next(each for each in nodes if labels.count(each) > 1)
            raise InputError(f"function {self.name} has two blocks labeled {name_of(twice)}")
        parameters = {nodes[block.label]: list(block.parameters) for block in blocks}
        for node in nodes.values():
            self._connect(node, nodes, parameters)
        entry = nodes[labels[0]]
        entry.name = entry.name or ("start" if "entry" in nodes else "entry")
        if any(entry in node.successors for node in nodes.values()):
            entry = Node("entry", [], Operation(JUMP), [entry])
        order = depth_first_search(entry, lambda node: node.successors).postorder[::-1]
        for node in order:
            for successor in node.successors:
                successor.predecessors[node] = None
            self._take_phis(node, nodes)
        return order

    def _node(self, block: Block, following: Any) -> Node:
        operations, ending = [], None
        for operation in block.instructions:
            for variable, type in self._typed(operation.results).items():
                self.types.setdefault(variable, type)
            if ending is None and self._vocabulary.is_ending(operation):
                ending = operation
            elif ending is None:
                operations.append(operation)
        if ending is None and self._vocabulary.bridge.falls_through:
            ending = Operation(END) if following is None else Operation(JUMP, targets=[following])
        elif ending is None and not operations:
            raise InputError(f"block {name_of(block.label)} of function {self.name} is empty")
        node = Node(name_of(block.label), operations, ending or operations.pop())
        node.input_types = self._typed(block.parameters)
        self.types |= node.input_types
        return node

    def _connect(
        self, node: Node, nodes: dict[Any, Node], parameters: dict[Node, list[Hashable]]
    ) -> None:
        ending = node.ending
        for index, label in enumerate(ending.targets):
            if label not in nodes:
                raise self.refusal(ending, f"there is no block labeled {name_of(label) or label}")
            source, target = node, nodes[label]
            arguments = ending.arguments[index] if ending.arguments else ()
            if len(arguments) != len(parameters[target]):
                raise self.refusal(
                    ending, f"{target.name} takes {len(parameters[target])} arguments"
                )
            if arguments and target in node.successors:
                # A phi has one value for each predecessor, so a second edge needs one of its own.
                source = Node(f"{target.name}.edge", [], Operation(JUMP), [target])
            node.successors.append(target if source is node else source)
            for variable, argument in zip(parameters[target], arguments, strict=True):
                target.inputs.setdefault(variable, {})[source] = argument

    def _take_phis(self, node: Node, nodes: dict[Any, Node]) -> None:
        others = []
        for operation in node.operations:
            if self._vocabulary.meaning(operation.opcode) != "phi":
                others.append(operation)
                continue
            if len(operation.targets) != len(operation.operands) or len(operation.results) != 1:
                raise HostError(
                    f"a phi of function {self.name} was lifted as {operation}; it needs one "
                    "result, and in `targets` the label that each operand comes from"
                )
            (variable,) = operation.results
            sources = zip(operation.targets, operation.operands, strict=True)
            node.inputs[variable] = {
                nodes[label]: each for label, each in sources if label in nodes
            }
            node.input_types |= self._typed(operation.results)
        node.operations = others
