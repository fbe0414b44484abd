"""Random functions of a few small loops: alone, side by side, or nested.

A function depends only on the seed and its number, so any worker can make any one. Every other one
is as in a textbook, since many passes match little else. Most of the rest count in eight bits,
where a run of a few hundred iterations reaches every overflow.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from looppm import llvm
from looppm.checks.passes.loops import expressions, statements
from looppm.checks.passes.loops.ranges import Form, Range, random_range
from looppm.checks.passes.loops.statements import Place, Statement, write_statement
from looppm.checks.passes.loops.writer import Writer
from looppm.pipeline.running import run

Body = Callable[[Place], None]


def generate(seed: int, number: int, *, is_promoted: bool = True) -> str:
    """A function and its callees. Unless `is_promoted`, its variables are left on the stack."""
    random = Random(f"{seed}/{number}")
    is_textbook = number % 2 == 0
    widths = [8, 32, 32, 32, 64] if is_textbook else [8, 8, 8, 8, 32, 64]
    out = Writer(random, random.choice(widths), is_textbook=is_textbook)
    weights = [textbook if is_textbook else odd for textbook, odd in _SHAPES.values()]
    (shape,) = random.choices(list(_SHAPES), weights)
    _perhaps_touch_memory(out)
    shape(out)
    _perhaps_touch_memory(out)
    result_type = _write_return(out)
    text = out.module(f"loop{number}", result_type, out.pick("", "", "mustprogress"))
    module = llvm.parse(text)
    if is_promoted:
        run("mem2reg", module)
    for each in module.functions[f"loop{number}"].instructions():
        each.name = each.name.replace(".slot.0", "").replace(".slot.", ".")
    return str(module)


# Shapes


def _single(out: Writer) -> None:
    counting = random_range(out, out.random.choice([0.1, 0.3, 0.5]))
    _write_loop(out, counting, _outside(out), _statements(out, 1, 1, 2, 2, 3), is_irregular=True)


def _sweep(out: Writer) -> None:
    """A nearly plain loop over arrays, such as may be replaced, reversed or distributed."""
    place = Place([], [], (*statements.ARRAYS, *[statements.fill, statements.copy] * 2))

    def write_body(place: Place) -> None:
        if out.chance(0.2):
            statements.choose(out, replace(place, kinds=[statements.fill, statements.copy]))
        else:
            write_statement(out, place)
        _statements(out, 0, 0, 1)(place)

    _write_loop(out, random_range(out, 0.1), place, write_body)


def _invariant(out: Writer) -> None:
    """A nearly plain loop with something to hoist, beside what may stand in the way."""

    def write_body(place: Place) -> None:
        _statements(out, 0, 0, 1)(place)
        statements.accumulate_invariant(out, place)
        _statements(out, 0, 1)(place)

    _write_loop(out, random_range(out, 0.1), Place([], [], statements.CELLS), write_body)


def _branching(out: Writer) -> None:
    """A nearly plain loop around a branch, such as may be split or unswitched."""
    kinds = out.random.sample(statements.STRAIGHT, 2)

    def write_body(place: Place) -> None:
        _statements(out, 0, 0, 0, 1)(place)
        out.random.choice(statements.BRANCHING)(out, place)
        _statements(out, 0, 1)(place)

    _write_loop(out, random_range(out, 0.1), Place([], [], kinds), write_body)


def _cell(out: Writer) -> None:
    """A nearly plain loop that updates one location, beside what may touch it too."""
    update = out.random.choice([statements.update_cell] * 3 + [statements.store_fixed])

    def write_body(place: Place) -> None:
        is_first = out.chance(0.5)
        _statements(out, 0 if is_first else 1)(place)
        if out.chance(0.3):
            statements.choose(out, replace(place, kinds=[update]))
        else:
            update(out, place)
        _statements(out, 0, int(is_first))(place)

    _write_loop(out, random_range(out, 0.05), Place([], [], statements.CELLS), write_body)


def _counting(out: Writer) -> None:
    """An odd range, and no more work than shows each value of the variable, if that."""

    def write_body(place: Place) -> None:
        if out.chance(0.25):
            statements.leave(out, place)
        if out.chance(0.8):
            value = expressions.varying(out, place.indices)
            out.line(f"call void {out.symbol('@print')}({out.type} {value})")

    _write_loop(out, random_range(out, 0.4), _outside(out), write_body)


def _neighbors(out: Writer) -> None:
    """Two loops with the same range, or nearly, and at times a statement between them."""
    place, first = _outside(out, statements.ARRAYS), random_range(out, 0.1)
    _write_loop(out, first, place, _statements(out, 1))
    if out.chance(0.1):
        statements.store_fixed(out, replace(place, indices=[out.number("k")]))
    second = first
    if out.chance(0.4):
        changes: dict[str, Any]
        changes = {"start": "1", "bound": out.number("m"), "step": "2", "predicate": "sle"}
        field = out.pick("bound", *changes)
        second = replace(first, **{field: changes[field]})
    if out.chance(0.35):
        out.arrays = ("c", "d")
    _write_loop(out, second, place, _statements(out, 1))


def _perfect_nest(out: Writer) -> None:
    """A rectangle or a triangle, with all its work in the inner loop."""
    outer = random_range(out, 0.05)
    inner = replace(random_range(out, 0.05), form=outer.form)

    def write_inner(place: Place) -> None:
        _write_loop(out, _perhaps_triangular(out, inner, place), place, _statements(out, 1, 1, 2))

    _write_loop(out, outer, _outside(out, statements.ARRAYS), write_inner)


def _nest(out: Writer) -> None:
    """Statements around an inner loop, or around two, or a nest of three."""

    def write_body(place: Place) -> None:
        _statements(out, 0, 1)(place)
        for _ in range(out.random.choice([1, 1, 1, 2])):
            counting = _perhaps_triangular(out, random_range(out, 0.2), place)
            is_deeper = len(place.indices) == 1 and out.chance(0.15)
            _write_loop(out, counting, place, write_body if is_deeper else _statements(out, 1))
        _statements(out, 0, 1)(place)

    _write_loop(out, random_range(out, 0.2), _outside(out), write_body)


def _search(out: Writer) -> None:
    """A loop that is not counted: memory or a call says when it ends, if it ever does."""
    index = out.variable("i", "0")
    header, body, exit = out.name("loop"), out.name("body"), out.name("exit")
    out.fall_into(header)
    place = replace(_outside(out), indices=[out.read(index)], exits=[exit])
    if out.chance(0.3):
        bound = expressions.load(out, expressions.fixed_address(out))
        test = out.binary("icmp slt", place.indices[0], bound, "more")
    else:
        value = expressions.expression(out, place.indices, 0)
        test = out.binary(f"icmp {out.pick('ne', 'sgt')}", value, "0", "more")
    out.branch(test, body, exit)
    out.start(body)
    _statements(out, 0, 1, 1)(place)
    out.assign(index, out.binary("add", place.indices[0], "1", "i.next"))
    out.jump(header)
    out.start(exit)


_SHAPES = {
    _single: (2, 8),
    _sweep: (5, 2),
    _invariant: (2, 1),
    _cell: (2, 2),
    _counting: (1, 5),
    _branching: (4, 4),
    _neighbors: (5, 2),
    _perfect_nest: (5, 2),
    _nest: (1, 1),
    _search: (0, 1),
}
"""How likely each is in a textbook function, and in another."""


# Parts


def _outside(out: Writer, favorites: Sequence[Statement] = ()) -> Place:
    """The place before any loop. It has the few kinds of statements that the function uses."""
    if favorites and out.chance(0.8):
        return Place([], [], favorites)
    kinds = out.random.sample(statements.STRAIGHT, out.random.randint(1, 3))
    if out.chance(0.5):
        kinds += [out.random.choice(statements.BRANCHING)] * len(kinds)
    return Place([], [], kinds)


def _perhaps_touch_memory(out: Writer) -> None:
    """Outside the loops, use an address that they may use too."""
    if out.is_odd(0.2):
        access = out.random.choice([statements.store_fixed, *[statements.read_fixed] * 2])
        access(out, Place([out.number("k")], [], ()))


def _statements(out: Writer, *counts: int) -> Body:
    """A body with one of these `counts` of statements."""

    def write(place: Place) -> None:
        for _ in range(out.random.choice(counts)):
            write_statement(out, place)

    return write


def _perhaps_triangular(out: Writer, counting: Range, place: Place) -> Range:
    if out.chance(0.1):
        return replace(counting, bound=place.indices[-1])
    return replace(counting, start=place.indices[-1]) if out.chance(0.1) else counting


def _write_loop(
    out: Writer, counting: Range, outside: Place, write_body: Body, *, is_irregular: bool = False
) -> None:
    """If `is_irregular`, it may do work in its header, or have a second back edge."""
    index = out.variable(out.name("ijl"[len(outside.indices)]), "0")
    header, exit = out.name("loop"), out.name("exit")
    out.assign(index, counting.start)
    if counting.form is Form.GUARDED_DO_WHILE:
        counting.write_test(out, counting.start, header, exit)
    else:
        out.jump(header)
    out.start(header)
    value = out.read(index)
    place = Place([*outside.indices, value], [*outside.exits, exit], outside.kinds)
    if counting.form is Form.WHILE:
        if is_irregular and out.chance(0.25):
            out.random.choice(statements.STRAIGHT)(out, place)
        body = out.name("body")
        counting.write_test(out, value, body, exit)
        out.start(body)
    write_body(place)
    if out.chance(0.2):
        out.fall_into(out.name("latch"))
    following = out.binary(counting.increment, value, counting.step, f"{index}.next")
    out.assign(index, following)
    if is_irregular and out.chance(0.08):
        write_statement(out, replace(place, indices=[following]))
    if counting.form is not Form.WHILE:
        counting.write_test(out, value if counting.tests_old_value else following, header, exit)
    elif is_irregular and out.chance(0.08):
        _write_continue(out, place, header)
    else:
        out.jump(header)
    out.start(exit)


def _write_continue(out: Writer, place: Place, header: str) -> None:
    rest = out.name("rest")
    out.branch(expressions.condition(out, place.indices), header, rest)
    out.start(rest)
    write_statement(out, place)
    out.jump(header)


def _write_return(out: Writer) -> str:
    """Return a mix of most variables and at times an induction variable, and give its type."""
    results = [expressions.load(out, out.local())] if out.has_local else []
    for variable, type in out.variables.items():
        is_index = variable.rstrip("0123456789") in ("i", "j", "l")
        if type == "float":
            out.line(f"store float {out.read(variable)}, ptr {out.pointer('out')}")
        elif type == out.type and (out.is_odd(0.3) if is_index else out.chance(0.9)):
            results.append(out.read(variable))
    if not results:
        out.line("ret void")
        return "void"
    result = results[0]
    for other in results[1:]:
        result = out.binary("sub", result, other, "mixed")
    out.line(f"ret {out.type} {result}")
    return out.type
