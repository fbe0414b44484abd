"""When an induction variable that wraps around first lands in a given range.

With constant start, step and bound, every comparison is a question of this one kind, so the answer
is exact even if the variable jumps over its bound several times before it hits it.
"""

from looppm.analyses.scalar_evolution.algebra import Bounds


def first_iteration_where(
    predicate: str, start: int, step: int, bound: int, width: int
) -> int | None:
    """The least i for which `start + step * i`, wrapped, has `predicate` to `bound`, or None."""
    modulus = 1 << width
    least, greatest = Bounds.of_type(width, predicate[0] == "s")
    bound = (bound - least) % modulus + least
    low, high = {
        "eq": (bound, bound),
        "ne": (bound + 1, bound + modulus - 1),
        "lt": (least, bound - 1),
        "le": (least, bound),
        "gt": (bound + 1, greatest),
        "ge": (bound, greatest),
    }[predicate[-2:]]
    if low > high:
        return None
    offset = (low - start) % modulus
    if offset + high - low >= modulus:
        return 0
    return _first_multiple_between(step % modulus, modulus, offset, offset + high - low)


def _first_multiple_between(step: int, modulus: int, low: int, high: int) -> int | None:
    """The least i with `low <= step * i % modulus <= high`."""
    if low == 0:
        return 0
    if step == 0:
        return None
    laps: int | None = 0
    if -(-low // step) * step > high:
        # The first lap misses. Which lap hits is the same question about smaller numbers, as in
        # Euclid's algorithm: some multiple of `step` must lie in the range moved by that many laps.
        laps = _first_multiple_between(modulus % step, step, -high % step, -low % step)
    return None if laps is None else -(-(low + modulus * laps) // step)
