"""Drawing the parts of an input.

Most numbers are small, so that loops end soon. The others are where faults hide: the edges of a
type, the constants of both versions with their neighbors, and values near those drawn before. Each
input has its own share of these, its *wildness*.
"""

import math
from random import Random
from typing import Any

from looppm import ir
from looppm.checks.refinement.inputs import PLAIN_POISON, Input, Versions
from looppm.interpreter.encoding import rounding, to_bits
from looppm.interpreter.promises import NO_PROMISE, Promise
from looppm.interpreter.values import build

_SMALL = (0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 11, 16, 17, -1, -2)
_ODD_FLOATS = (0.0, -0.0, math.inf, -math.inf, math.nan, 1e30, -1e30, 1e-30, 2.0**24, 2.0**53)
_OVERLAPS = (0, 0, 0, 0, 4, 4, 8, 8, 16, -4, -8, 1)
_LOADED_OBJECTS = 4


class Sampler:
    """The source of the values of one input."""

    def __init__(
        self,
        versions: Versions,
        input: Input,
        random: Random,
        wildness: float = 0.0,
        trip_count: int | None = None,
    ) -> None:
        """With a `trip_count`, the first integers in memory are that: one may be a bound."""
        self.input = input
        self.random = random
        self._versions, self._wildness, self._trip_count = versions, wildness, trip_count
        self._numbers = [*versions.before.routine.numbers, *versions.after.routine.numbers]
        self._earlier = [each for each in input.arguments if isinstance(each, int)]
        self._has_poison = versions.before.program.dialect.has_poison

    def argument(self, index: int) -> Any:
        """A plain value for a parameter."""
        routine = self._versions.before.routine
        type, promise = routine.signature.parameters[index], routine.promises[index]
        if not isinstance(type, ir.PointerType):
            return self.value(type, promise)
        name = f"arg{index}"
        if self._is_poison(promise):
            return PLAIN_POISON
        if not promise.is_nonnull and self.random.random() < self._wildness / 8:
            return 0
        if not self._versions.is_exclusive(name) and self.random.random() < 0.3:
            return self._alias(promise, name)
        return self._versions.base_of(name, self.input)

    def value(self, type: ir.Type, promise: Promise = NO_PROMISE) -> Any:
        """A plain value of `type` that keeps `promise`."""
        return build(type, lambda scalar: self._scalar(scalar, promise))

    def _scalar(self, type: ir.Type, promise: Promise) -> Any:
        if self._is_poison(promise):
            return PLAIN_POISON
        if isinstance(type, ir.IntegerType):
            return self._integer(type.width, promise)
        if isinstance(type, ir.FloatType):
            return to_bits(rounding(type)(self._float()), type)
        if isinstance(type, ir.PointerType):
            return self._pointer(promise)
        return self.random.randrange(3)

    def _is_poison(self, promise: Promise) -> bool:
        is_allowed = self._has_poison and not promise.is_noundef
        return is_allowed and self.random.random() < self._wildness / 6

    def _integer(self, width: int, promise: Promise) -> int:
        random, size = self.random, 1 << width
        if width == 1:
            number = random.getrandbits(1)
        elif self._trip_count is not None and len(self.input.notes) < 4:
            number = self._trip_count
        elif random.random() < self._wildness:
            number = self._wild_integer(width)
        else:
            number = random.choice(_SMALL)
        if not promise.allows(number % size):
            low, high = random.choice(promise.ranges)
            number = low + number % ((high - low) % size or 1)
        self._earlier.append(number)
        return number % size

    def _wild_integer(self, width: int) -> int:
        random = self.random
        constants = [e.signed for e in self._numbers if isinstance(e, ir.IntegerConstant)]
        kind, nudge = random.randrange(10), random.choice((0, 0, 0, -1, -1, 1, -2, 2))
        if kind < 3:
            return (1 << (width - 1)) + random.choice((0, 0, -1, -1, -1, -2, 1, -4))
        if kind < 6 and constants:
            return random.choice(constants) * random.choice((1, 1, 1, -1)) + nudge
        if kind < 7 and self._earlier:
            return random.choice(self._earlier) + nudge
        if kind < 8:
            return (1 << random.choice((7, 8, 15, 16, 31, 32, width - 2, width // 2))) + nudge
        return random.getrandbits(width) if kind < 9 else random.randrange(-9, 0)

    def _float(self) -> float:
        random = self.random
        if random.random() >= self._wildness:
            return random.choice(_SMALL) + random.choice((0, 0.1, 0.5, random.random()))
        constants = [e.value for e in self._numbers if isinstance(e, ir.FloatConstant)]
        return random.choice([*_ODD_FLOATS, *constants])

    def _pointer(self, promise: Promise) -> int:
        kind = self.random.random()
        if kind < 0.15 and not promise.is_nonnull:
            return 0
        if kind < 0.35:
            return self._alias(promise, "mem0")
        return self._versions.base_of(f"mem{self.random.randrange(_LOADED_OBJECTS)}", self.input)

    def _alias(self, promise: Promise, otherwise: str) -> int:
        """An address in an object that something else leads to as well."""
        objects = [
            e for e in self.input.objects if e[0] != "@" and not self._versions.is_exclusive(e)
        ]
        name = self.random.choice([*objects, *self._versions.variables] or [otherwise])
        if name not in self.input.aliased:
            self.input.aliased.append(name)
        offset = 0 if name[0] == "@" else self.random.choice(_OVERLAPS)
        return self._versions.base_of(name, self.input) + offset - offset % promise.alignment
