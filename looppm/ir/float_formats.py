"""The binary floating-point formats: from a number to the bits that are nearest to it.

Numbers are exact fractions, so each is rounded once, with ties going to the even neighbor. All
formats have a sign, a biased exponent and a fraction, from the top bit down. Two are irregular:
`x86_fp80` stores the leading one that the others imply, and `ppc_fp128` is the sum of two doubles.
"""

import math
from fractions import Fraction

from looppm.ir.types import FloatType

FRACTION_WIDTHS = {"half": 10, "bfloat": 7, "float": 23, "double": 52, "x86_fp80": 63, "fp128": 112}
"""How many bits of each format follow the binary point."""

_DOUBLE = FloatType("double", 64)


def nearest_bits(type: FloatType, number: float) -> int:
    """The bits of `type` that are nearest to `number`. Any NaN gives the usual one."""
    if isinstance(number, int):  # It may be too large for a Python float.
        magnitude = rounded(type, Fraction(abs(number)))
        return negated(type, magnitude) if number < 0 else magnitude
    if math.isnan(number):
        return nan_bits(type)
    magnitude = infinity_bits(type) if math.isinf(number) else rounded(type, abs(Fraction(number)))
    return negated(type, magnitude) if math.copysign(1, number) < 0 else magnitude


def rounded(type: FloatType, magnitude: Fraction) -> int:
    """The bits nearest to a number that is not negative. One too large becomes infinite."""
    if type.name == "ppc_fp128":
        return _rounded_to_pair(magnitude)
    width, infinite = _fraction_width(type), _infinite_exponent(type)
    bias = infinite // 2
    exponent, significand = _split(magnitude, width, least_exponent=1 - bias)
    if exponent > bias:
        return infinity_bits(type)
    is_normal = significand >> width != 0
    return _joined(type, exponent + bias if is_normal else 0, significand % (1 << width))


def infinity_bits(type: FloatType) -> int:
    """Positive infinity."""
    type = _leading_part(type)
    return _joined(type, _infinite_exponent(type), 0)


def nan_bits(type: FloatType, payload: int = 0, *, is_quiet: bool = True) -> int:
    """A positive NaN with as much of `payload` as fits."""
    quiet = 1 << (_fraction_width(_leading_part(type)) - 1)
    payload %= quiet
    # A signaling NaN without a payload would be infinity.
    return infinity_bits(type) | (quiet | payload if is_quiet else payload or quiet >> 1)


def negated(type: FloatType, bits: int) -> int:
    """`bits` with the other sign."""
    if type.name == "ppc_fp128" and bits >> 64:
        bits ^= 1 << 127
    return bits ^ 1 << (_leading_part(type).width - 1)


def _split(magnitude: Fraction, width: int, least_exponent: int) -> tuple[int, int]:
    """The exponent, and the significand as an integer with `width` bits after its point."""
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    if magnitude < Fraction(2) ** exponent:
        exponent -= 1
    exponent = max(exponent, least_exponent)
    significand = round(magnitude / Fraction(2) ** (exponent - width))
    if significand == 2 << width:
        return exponent + 1, significand // 2
    return exponent, significand


def _rounded_to_pair(magnitude: Fraction) -> int:
    """Round to 106 bits. The low word is the nearest double, and the high word what remains."""
    exponent, significand = _split(magnitude, 105, least_exponent=-969)
    total = significand * Fraction(2) ** (exponent - 105)
    leading = rounded(_DOUBLE, total)
    if leading == infinity_bits(_DOUBLE):
        return leading
    return nearest_bits(_DOUBLE, float(total - Fraction(float(total)))) << 64 | leading


def _joined(type: FloatType, exponent: int, fraction: int) -> int:
    if type.name == "x86_fp80":
        return exponent << 64 | (1 << 63 if exponent else 0) | fraction
    return exponent << _fraction_width(type) | fraction


def _infinite_exponent(type: FloatType) -> int:
    stored = 64 if type.name == "x86_fp80" else _fraction_width(type)
    return (1 << (type.width - 1 - stored)) - 1


def _fraction_width(type: FloatType) -> int:
    if type.name not in FRACTION_WIDTHS:
        raise ValueError(f"the format of a {type.name} is not known; give the number's `bits=`")
    return FRACTION_WIDTHS[type.name]


def _leading_part(type: FloatType) -> FloatType:
    return _DOUBLE if type.name == "ppc_fp128" else type
