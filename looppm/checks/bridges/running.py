"""Running a function with the user's interpreter, and noting all that can be seen of it."""

from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from io import StringIO
from typing import Any, NamedTuple

from looppm import ir

Interpreter = Callable[[Any, str, list[Any]], Any]
"""From a module, the name of a function and its arguments, to what that returns."""

_FLOATS = (0.0, -0.0, 1.0, -1.0, 2.5, -7.0, 3.0, 0.1, float("inf"), float("nan"))


class Outcome(NamedTuple):
    """What one call did."""

    result: Any
    printed: str
    trap: Exception | None

    def is_like(self, other: "Outcome") -> bool:
        """Whether both print the same, and then both trap or both return the same."""
        is_same = self.result == other.result or repr(self.result) == repr(other.result)
        is_same_end = (self.trap is None) == (other.trap is None)
        return bool(is_same and is_same_end and self.printed == other.printed)

    def __str__(self) -> str:
        ending = f"gives {self.result!r}" if self.trap is None else f"raises {self.trap!r}"
        return f"prints {self.printed!r:.200} and {ending}" if self.printed else ending


def call(interpret: Interpreter, module: Any, name: str, arguments: Sequence[Any]) -> Outcome:
    """Run one function. Any exception is its trap."""
    with redirect_stdout(StringIO()) as stream:
        try:
            result = interpret(module, name, list(arguments))
        except Exception as trap:
            return Outcome(None, stream.getvalue(), trap)
    return Outcome(result, stream.getvalue(), None)


def is_number(type: ir.Type) -> bool:
    """Whether values of `type` can be made up as arguments."""
    return isinstance(type, ir.IntegerType | ir.FloatType)


def edge_values(type: ir.Type) -> list[ir.Constant]:
    """Numbers on which similar operations differ, the plainest first."""
    if isinstance(type, ir.FloatType):
        return [ir.FloatConstant(type, each) for each in _FLOATS]
    assert isinstance(type, ir.IntegerType)
    half = 2 ** (type.width - 1)
    numbers = (7, 2, 1, 0, -1, -2, -7, type.width - 1, half - 1, -half)
    return list(dict.fromkeys(ir.IntegerConstant(type, each) for each in numbers))
