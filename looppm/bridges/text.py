"""A lifted function as text, in the bridge's own names wherever it has one.

more: bool = lt i, n
br more, body, done
"""

from collections.abc import Iterable, Mapping

from looppm import ir
from looppm.bridges.vocabulary import Vocabulary
from looppm.ir import Block, Function, Instruction, LocalValue, Type, Value


class Names:
    """Hands out each name once."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._uses: dict[str, int] = {}

    def fresh(self, hint: str) -> str:
        """`hint`, with a number if it is taken."""
        name = hint
        while name in self._uses:
            self._uses[hint] += 1
            name = f"{hint}{self._separator}{self._uses[hint]}"
        self._uses[name] = 0
        return name


def local_names(function: Function) -> dict[LocalValue, str]:
    """A different name for each value, and for each block."""
    labels, variables = Names("."), Names(".")
    names: dict[LocalValue, str] = {b: labels.fresh(b.name or "block") for b in function.blocks}
    values = (*function.arguments, *function.instructions())
    return names | {v: variables.fresh(v.name or "t") for v in values if v.type != ir.VOID}


def meaning_of(instruction: Instruction) -> str:
    """What a bridge's table calls the neutral `instruction`."""
    if instruction.opcode == "br":
        return "branch" if instruction.operands else "jump"
    renamed = {"ret": "return", "getelementptr": "offset"}
    return instruction.predicate or renamed.get(instruction.opcode, instruction.opcode)


def _type_text(theirs: object) -> str:
    """A type that JSON would write `{"ptr": "int"}` reads `ptr<int>`."""
    if isinstance(theirs, Mapping):
        return ", ".join(f"{name}<{_type_text(inner)}>" for name, inner in theirs.items())
    return str(theirs)


class Printer:
    """Prints parts of one function."""

    def __init__(self, vocabulary: Vocabulary, names: Mapping[LocalValue, str]) -> None:
        self._vocabulary = vocabulary
        self._names = names

    def function(self, function: Function) -> str:
        """The heading and all the blocks."""
        heading = f"@{function.name}({', '.join(map(self._typed, function.arguments))})"
        if function.signature.result != ir.VOID:
            heading += f": {self._type(function.signature.result)}"
        return (
            f"{heading} {{\n{self.blocks(function.blocks)}}}\n"
            if function.entry
            else f"{heading}\n"
        )

    def blocks(self, blocks: Iterable[Block]) -> str:
        """Each block's label, and its code indented."""
        return "\n".join(
            f"{self._value(block)}:\n" + "".join(f"  {self.instruction(each)}\n" for each in block)
            for block in blocks
        )

    def instruction(self, instruction: Instruction) -> str:
        """One line."""
        if instruction.is_phi:
            parts = [f"[{self._value(v)}, {self._value(b)}]" for v, b in instruction.incoming]
        elif instruction.opcode == "store":  # A bridge has the address first.
            parts = list(map(self._value, reversed(instruction.operands)))
        else:
            parts = list(map(self._value, (*instruction.operands, *instruction.blocks)))
        text = " ".join([self.opcode(instruction), *sorted(instruction.flags), ", ".join(parts)])
        result = "" if instruction.type == ir.VOID else f"{self._typed(instruction)} = "
        return result + text.rstrip()

    def opcode(self, instruction: Instruction) -> str:
        """The bridge's own, if it has one."""
        if instruction.opcode == "opaque":
            return str(instruction.details)
        if instruction.details is not None:
            return f"{instruction.opcode} {instruction.details}"
        meaning = meaning_of(instruction)
        type = instruction.operands[0].type if instruction.operands else None
        spelling = self._vocabulary.spelling(meaning, type)
        return meaning if spelling is None else str(spelling)

    def _typed(self, value: LocalValue) -> str:
        return f"{self._value(value)}: {self._type(value.type)}"

    def _type(self, type: Type) -> str:
        theirs = self._vocabulary.lower_type(type) if self._vocabulary.has_type(type) else type
        return _type_text(theirs)

    def _value(self, value: Value) -> str:
        match value:
            case LocalValue():
                return self._names.get(value) or value.name or "t"
            case ir.FloatConstant():
                return repr(value.value)
            case ir.OpaqueConstant():
                return str(value.details)
            case ir.Poison() | ir.Undef():
                return type(value).__name__.lower()
        return repr(value)
