"""The orders of some passes, and each order as `-passes=` text.

Two loop passes in a row can be grouped in two ways. Together, as `loop(a,b)`, they share one
walk over the loops. Apart, as `loop(a),loop(b)`, each has a walk of its own.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from looppm.core.level import Level
from looppm.pipeline.parser import outermost_level
from looppm.pipeline.registry import Registry
from looppm.pipeline.syntax import Item, parse_items


class Piece(NamedTuple):
    """A pass, or a group of passes that moves as one."""

    text: str
    level: Level


Order: TypeAlias = tuple[Piece, ...]


def pieces_of(text: str, registry: Registry) -> Order:
    """The outermost items of `text`."""
    items = parse_items(text)
    return tuple(Piece(_text(item), outermost_level(item, registry)) for item in items)


def _text(item: Item) -> str:
    if item.group is None:
        return item.spelling
    return f"{item.spelling}({','.join(map(_text, item.group))})"


def count_orders(pieces: Order) -> int:
    """How many orders there are. Exchanging two equal pieces does not make a new one."""
    repeats = math.prod(map(math.factorial, Counter(pieces).values()))
    return math.factorial(len(pieces)) // repeats


def choose_orders(pieces: Order, limit: int, seed: int) -> list[Order]:
    """Every order or, if there are more than `limit`, the given one and a sample of the rest."""
    if count_orders(pieces) <= limit:
        orders: set[Order] = {()}
        for piece in pieces:
            orders = {(*o[:at], piece, *o[at:]) for o in orders for at in range(len(o) + 1)}
    else:
        generator, orders = random.Random(seed), {pieces}
        while len(orders) < limit:
            orders.add(tuple(generator.sample(pieces, len(pieces))))
    return sorted(orders, key=lambda order: [pieces.index(piece) for piece in order])


def with_adaptors(order: Order, *, together: bool) -> list[Piece]:
    """`order`, with its loop passes, and any others from inside a function, in adaptors."""
    pieces = list(order)
    while inner := [each.level for each in pieces if each.level.parent not in (None, Level.MODULE)]:
        pieces = _wrapped(pieces, max(inner, key=lambda level: level.depth), together)
    return pieces


def pipeline_text(pieces: Sequence[Piece]) -> str:
    """The passes of the module, and of the levels just inside it, as one pipeline."""
    levels = dict.fromkeys(piece.level for piece in pieces)
    for level in levels if len(levels) > 1 else ():
        pieces = _wrapped(pieces, level, together=True)
    return _joined(pieces)


def _wrapped(pieces: Iterable[Piece], inner: Level, together: bool) -> list[Piece]:
    wrapped: list[Piece] = []
    for level, neighbors in groupby(pieces, key=lambda piece: piece.level):
        if level != inner or level.parent is None:
            wrapped += neighbors
        elif together:
            wrapped.append(Piece(f"{level}({_joined(neighbors)})", level.parent))
        else:
            wrapped += (Piece(f"{level}({piece.text})", level.parent) for piece in neighbors)
    return wrapped


def _joined(pieces: Iterable[Piece]) -> str:
    return ",".join(piece.text for piece in pieces)
