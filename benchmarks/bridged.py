"""What ten times the instructions cost to lift and to lower, in Bril programs of several shapes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.measure import Row, seconds
from benchmarks.scaling import TARGET
from looppm.bridges import BrilBridge
from looppm.bridges.crossing import Crossing

Code = Iterator[dict[str, Any]]


def _assign(dest: str, op: str, *args: str, type: str = "int") -> dict[str, Any]:
    return {"op": op, "dest": dest, "type": type, "args": list(args)}


def _constant(dest: str, value: int) -> dict[str, Any]:
    return {"op": "const", "dest": dest, "type": "int", "value": value}


def _if_less(a: str, b: str, yes: str, no: str) -> Code:
    yield _assign("less", "lt", a, b, type="bool")
    yield {"op": "br", "args": ["less"], "labels": [yes, no]}


def many_loops(count: int) -> Code:
    yield _constant("one", 1)
    for k in range(count):
        yield from (_constant("i", 0), {"label": f"top{k}"}, _assign("x", "add", "x", "i"))
        yield _assign("i", "add", "i", "one")
        yield from _if_less("i", "n", f"top{k}", f"done{k}")
        yield {"label": f"done{k}"}


def long_block(count: int) -> Code:
    for _ in range(count):
        yield from (_assign("y", "mul", "x", "n"), _assign("x", "sub", "y", "x"))
        yield {"op": "print", "args": ["x"]}


def many_variables(count: int) -> Code:
    yield from (_assign(f"v{k}", "id", "n") for k in range(count))
    yield {"label": "top"}
    yield from (_assign(f"v{k}", "add", f"v{k}", f"v{(k + 1) % count}") for k in range(count))
    yield from _if_less("v0", "n", "top", "done")
    yield from ({"label": "done"}, {"op": "print", "args": [f"v{k}" for k in range(count)]})


def long_lived_variables(count: int) -> Code:
    yield from (_assign(f"v{k}", "add", "x", "n") for k in range(count))
    for k in range(count):
        yield from _if_less("x", f"v{k}", f"then{k}", f"join{k}")
        yield from ({"label": f"then{k}"}, _assign("x", "add", "x", "n"), {"label": f"join{k}"})


def long_lived_sums(count: int) -> Code:
    yield from (_constant(f"v{k}", 0) for k in range(count))
    for k in range(count):
        yield from ({"label": f"top{k}"}, _assign(f"v{k}", "add", f"v{k}", "x"))
        yield from _if_less(f"v{k}", "n", f"top{k}", f"done{k}")
        yield {"label": f"done{k}"}
    yield {"op": "print", "args": [f"v{k}" for k in range(count)]}


def many_constants(count: int) -> Code:
    for k in range(count):
        yield _constant("c", k)
        yield from _if_less("x", "c", f"then{k}", f"join{k}")
        yield from ({"label": f"then{k}"}, _assign("x", "add", "x", "c"), {"label": f"join{k}"})


def wide_join(count: int) -> Code:
    for k in range(count):
        yield _assign("x", "add", "x", "n")
        yield from _if_less("x", "n", "join", f"next{k}")
        yield {"label": f"next{k}"}
    yield {"label": "join"}


def deep_nest(count: int) -> Code:
    for k in range(count):
        yield from ({"label": f"top{k}"}, _assign("x", "add", "x", "n"))
    for k in reversed(range(count)):
        yield from _if_less("x", "n", f"top{k}", f"done{k}")
        yield {"label": f"done{k}"}


def deep_counted_nest(count: int) -> Code:
    for k in range(count):
        yield from (_constant(f"i{k}", 0), {"label": f"top{k}"})
    for k in reversed(range(count)):
        yield _assign(f"i{k}", "add", f"i{k}", "x")
        yield from _if_less(f"i{k}", "n", f"top{k}", f"done{k}")
        yield {"label": f"done{k}"}


SHAPES = [
    many_loops,
    long_block,
    many_variables,
    long_lived_variables,
    long_lived_sums,
    many_constants,
    wide_join,
    deep_nest,
    deep_counted_nest,
]


def round_trip(shape: Callable[[int], Code], count: int) -> Callable[[], object]:
    """The work of lifting one program of `shape` and lowering it again."""
    parameters = [{"name": name, "type": "int"} for name in "xn"]
    code = [*shape(count), {"op": "print", "args": ["x"]}]
    return partial(_cross, {"name": "main", "args": parameters, "instrs": code})


def _cross(function: dict[str, Any]) -> object:
    crossing = Crossing({"functions": [function]}, BrilBridge())
    return crossing.write_back(crossing.lifted.functions.values())


def lifting_and_lowering() -> Iterator[Row]:
    for shape in SHAPES:
        large, small = seconds(round_trip(shape, 1000), round_trip(shape, 100), repeats=3)
        work = f"lift and lower Bril, {shape.__name__.replace('_', ' ')}"
        yield Row(work, large, "a tenth of it", small, TARGET)
