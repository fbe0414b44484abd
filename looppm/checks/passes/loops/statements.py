"""What a generated loop does in an iteration.

Each kind of statement is there because it makes some transformation apply, or makes it illegal.
A function draws from only a few kinds: many passes decline a loop with a call or a second exit,
so loops that mix all kinds would test little.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from looppm.checks.passes.loops import expressions as make
from looppm.checks.passes.loops.writer import Writer


@dataclass(frozen=True)
class Place:
    """Where a statement stands."""

    indices: Sequence[str]
    """The induction variables of the enclosing loops, outermost first."""
    exits: Sequence[str]
    """The blocks after those loops."""
    kinds: Sequence["Statement"]
    """What other statements in this function are like."""


Statement = Callable[[Writer, Place], None]


def write_statement(out: Writer, place: Place) -> None:
    """Write a statement of one of the function's kinds."""
    out.random.choice(place.kinds)(out, place)


def _store(out: Writer, value: str, address: str) -> None:
    volatile = "volatile " if out.is_odd(0.05) else ""
    out.line(f"store {volatile}{out.type} {value}, ptr {address}")


# Memory


def store_element(out: Writer, place: Place) -> None:
    """`a[i] = ...`"""
    _store(out, make.expression(out, place.indices), make.element(out, place.indices))


def fill(out: Writer, place: Place) -> None:
    """`a[i] = 0`, which may be a memset."""
    value = out.pick("0", "0", "0", "-1", "1", "7") if out.chance(0.8) else out.number("k")
    _store(out, value, make.element(out, place.indices))


def copy(out: Writer, place: Place) -> None:
    """`a[i] = b[i]`, which may be a memcpy."""
    source, target = out.random.sample(out.arrays, 2)
    value = make.load(out, make.element(out, place.indices, out.pointer(source)))
    _store(out, value, make.element(out, place.indices, out.pointer(target)))


def stencil(out: Writer, place: Place) -> None:
    """`a[i] = a[i - 1] + ...`: a dependence of a small distance, in either direction."""
    array = out.pointer(out.arrays[0])
    value = make.load(out, make.element(out, place.indices, array, shifts=0.8))
    if out.chance(0.6):
        value = out.binary("add", value, out.pick("1", *place.indices))
    _store(out, value, make.element(out, place.indices, array, shifts=0.1))


def store_fixed(out: Writer, place: Place) -> None:
    """`*p = ...` or `*p += ...`"""
    address = make.fixed_address(out)
    value = make.expression(out, place.indices, 0) if out.chance(0.6) else out.number("k")
    if out.chance(0.5):
        value = out.binary("add", make.load(out, address), value)
    _store(out, value, address)


def update_cell(out: Writer, place: Place) -> None:
    """`*p += ...`, which may be kept in a register."""
    address = out.pointer("p")
    term = out.pick("1", place.indices[-1])
    _store(out, out.binary("add", make.load(out, address), term), address)


def read_fixed(out: Writer, place: Place) -> None:
    """`sum += *p`"""
    total = out.variable("sum", "0")
    term = make.load(out, make.fixed_address(out))
    out.assign(total, out.binary("add", out.read(total), term, "sum.next"))


def overwrite(out: Writer, place: Place) -> None:
    """Two stores to one address, and between them what may need the first."""
    address = make.fixed_address(out)
    _store(out, place.indices[-1], address)
    out.random.choice((read_fixed, read_fixed, call, store_fixed))(out, place)
    _store(out, make.simple_invariant(out), address)


def advance_pointer(out: Writer, place: Place) -> None:
    """`*cursor++ = ...`"""
    cursor = out.variable("cursor", out.pointer("a", "b"), "ptr")
    address = out.read(cursor)
    _store(out, make.expression(out, place.indices, 0), address)
    out.assign(cursor, make.address_in(out, address, [out.pick("1", "1", "2", "-1")]))


# Variables


def accumulate(out: Writer, place: Place) -> None:
    """`sum += ...`, or an update whose order matters."""
    total = out.variable("sum", make.simple_invariant(out))
    term, old = make.expression(out, place.indices), out.read(total)
    if out.chance(0.15):
        old = out.binary("mul", old, "3")
    operation = out.pick("add", "add", "add nsw", "add nsw", "add nuw", "mul", "xor", "sub")
    operands = (old, term) if out.chance(0.7) else (term, old)
    out.assign(total, out.binary(operation, *operands, "sum.next"))


def accumulate_invariant(out: Writer, place: Place) -> None:
    """`sum += f(k)`, or another term that may be hoisted."""
    term = make.call(out, out.number("k")) if out.chance(0.4) else make.invariant(out)
    total = out.variable("sum", "0")
    out.assign(total, out.binary("add", out.read(total), term, "sum.next"))


def accumulate_float(out: Writer, place: Place) -> None:
    """A sum that rounds, so that its order matters."""
    total = out.variable("real", out.pick("0.0", "1.0", "16777216.0"), "float")
    term = out.value("term", f"sitofp {out.type} {make.expression(out, place.indices, 0)} to float")
    if out.chance(0.5):
        term = out.value("term", f"fdiv float {term}, 3.0")
    out.assign(total, out.value("real.next", f"fadd float {out.read(total)}, {term}"))


def count(out: Writer, place: Place) -> None:
    """`count += k`: a second induction variable, unless it is under a condition."""
    counter = out.variable("count", make.simple_invariant(out))
    step = out.pick("1", make.simple_invariant(out))
    out.assign(counter, out.binary(out.pick("add", "add nsw"), out.read(counter), step, "counted"))


def remember(out: Writer, place: Place) -> None:
    """`last = ...`, perhaps after `previous = last`."""
    last = out.variable("last", make.simple_invariant(out))
    if out.chance(0.3):
        out.assign(out.variable("previous", "0"), out.read(last))
    out.assign(last, make.expression(out, place.indices))


def swap(out: Writer, place: Place) -> None:
    """Two phis that read each other."""
    first, second = out.variable("last", "1"), out.variable("previous", out.number("k"))
    old_first, old_second = out.read(first), out.read(second)
    out.assign(first, old_second)
    out.assign(second, old_first)


def discard(out: Writer, place: Place) -> None:
    """A value that nothing uses."""
    make.expression(out, place.indices)


# Calls


def call(out: Writer, place: Place) -> None:
    """A call that is seen from outside, writes memory, or may not come back."""
    if out.chance(0.3):
        out.line(f"call void {out.symbol('@update', '@bump')}(ptr {make.fixed_address(out)})")
        return
    callee = out.symbol("@print", "@print", "@anything", "@anything", "@may_not_return")
    out.line(f"call void {callee}({out.type} {make.expression(out, place.indices, 0)})")


# Control flow


def choose(out: Writer, place: Place) -> None:
    """`if (...) ...`, with or without `else`."""
    then, join = out.name("then"), out.name("join")
    otherwise = out.name("else") if out.chance(0.4) else join
    out.branch(make.condition(out, place.indices), then, otherwise)
    _write_arms(out, place, [arm for arm in (then, otherwise) if arm != join], join)


def switch(out: Writer, place: Place) -> None:
    """A switch in which two cases share a block."""
    arms, join = [out.name("case"), out.name("case")], out.name("join")
    selector = out.pick(out.number("k"), place.indices[-1])
    cases = " ".join(f"{out.type} {n}, label %{arms[n % 2]}" for n in range(3))
    out.line(f"switch {out.type} {selector}, label %{join} [{cases}]")
    _write_arms(out, place, arms, join)


def _write_arms(out: Writer, place: Place, arms: Sequence[str], join: str) -> None:
    kinds = [kind for kind in place.kinds if kind not in BRANCHING] or [store_element]
    for arm in arms:
        out.start(arm)
        write_statement(out, replace(place, kinds=kinds))
        out.jump(join)
    out.start(join)


def guard(out: Writer, place: Place) -> None:
    """A division, load or store that would trap without the test before it."""
    then, join = out.name("safe"), out.name("join")
    if out.chance(0.5):
        divisor = out.number("k")
        out.branch(out.binary(f"icmp {out.pick('ne', 'sgt')}", divisor, "0", "test"), then, join)
        out.start(then)
        value = out.binary(out.pick(*make.DIVISIONS), out.number("m"), divisor, "quotient")
    else:
        pointer = out.pointer("p")
        out.branch(out.value("test", f"icmp ne ptr {pointer}, null"), then, join)
        out.start(then)
        value = make.load(out, pointer)
        if out.chance(0.4):
            _store(out, out.binary("add", value, "1"), pointer)
    total = out.variable("sum", "0")
    out.assign(total, out.binary("add", out.read(total), value, "sum.next"))
    out.fall_into(join)


def leave(out: Writer, place: Place) -> None:
    """`if (...) break`, out of one loop or several, and perhaps by an exit of its own."""
    target, rest = out.pick(*place.exits, place.exits[-1]), out.name("rest")
    test = make.condition(out, place.indices)
    if out.chance(0.5):
        out.branch(test, target, rest)
    else:
        early = out.name("early")
        out.branch(test, early, rest)
        out.start(early)
        out.assign(out.variable("last", "-1"), place.indices[-1])
        out.jump(target)
    out.start(rest)


ARRAYS = (store_element, store_element, fill, copy, stencil, stencil, stencil)
SCALARS = (accumulate, accumulate, accumulate, count, count, remember, remember)
STRAIGHT: tuple[Statement, ...] = (*ARRAYS, *SCALARS, store_fixed, store_fixed, call, call, call)
STRAIGHT += (advance_pointer, accumulate_float, swap, discard, overwrite)
CELLS = (store_fixed, store_fixed, read_fixed, read_fixed, call, call, fill, overwrite)
"""What may get in the way of another access to a fixed address."""
BRANCHING = (choose, choose, choose, choose, guard, leave, leave, leave, switch)
