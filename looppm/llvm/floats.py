"""Floating-point literals, to bits and back.

    1.5  0x1.8p0                      rounded to the type
    +inf  -qnan  +nan(0x1)  +snan(0x1)
    f0x3FC00000                       the bits of the type
    0x3FF8000000000000                the bits of a `double`, which must fit the type exactly
    0xH3E00                           the bits of the format that the letter names

LLVM 22 and earlier know only the last two, and decimals that fit exactly. So only those are
written, and every version reads them. NaNs are converted by shifting, since the processor would
change their payloads.
"""

import math
import re
import struct
from decimal import Decimal
from fractions import Fraction

from looppm.ir import FloatType, float_formats

_LETTERS = {"half": "H", "bfloat": "R", "x86_fp80": "K", "fp128": "L", "ppc_fp128": "M"}
_DECIMAL = re.compile(r"[-+]?\d+\.\d*([eE][-+]?\d+)?")
_HEXADECIMAL_FRACTION = re.compile(r"0x([0-9a-fA-F]+)\.([0-9a-fA-F]*)[pP]([-+]?\d{1,5})")
_NAN = re.compile(r"[-+](s?)nan\(0x([0-9a-fA-F]+)\)")
_HEXADECIMAL = re.compile(r"(f0x|0x[HRKLM]?)([0-9a-fA-F]+)")
_WORD = (1 << 64) - 1


def bits_of(literal: str, type: FloatType) -> int | None:
    """The bits that `literal` stands for, or None if it is no value of `type`."""
    if match := _HEXADECIMAL.fullmatch(literal):
        return _stated_bits(match[1], match[2], type)
    if _DECIMAL.fullmatch(literal):
        exact = _narrow(_double_bits(float(literal)), type)
        if exact is not None:
            return exact
    bits = _unsigned_bits(literal, type)
    return float_formats.negated(type, bits) if bits is not None and literal[0] == "-" else bits


def _stated_bits(prefix: str, digits: str, type: FloatType) -> int | None:
    bits = int(digits, 16)
    if prefix == "f0x":
        return bits if 4 * len(digits) == type.width else None
    if prefix == "0x":
        return _narrow(bits, type) if bits <= _WORD else None
    if prefix[-1] != _LETTERS.get(type.name) or bits >> type.width:
        return None
    return _swap_words(bits) if type.width == 128 and len(digits) > 16 else bits


def _unsigned_bits(literal: str, type: FloatType) -> int | None:
    """The bits of `literal` without its sign. A number must neither overflow nor vanish."""
    infinity = float_formats.infinity_bits(type)
    if literal in ("+inf", "-inf"):
        return infinity
    if literal in ("+qnan", "-qnan"):
        return float_formats.nan_bits(type)
    if match := _NAN.fullmatch(literal):
        return float_formats.nan_bits(type, int(match[2], 16), is_quiet=not match[1])
    magnitude = _magnitude(literal.lstrip("+-"))
    if magnitude is None:
        return None
    bits = float_formats.rounded(type, magnitude)
    return None if magnitude and bits in (0, infinity) else bits


def _magnitude(literal: str) -> Fraction | None:
    if match := _HEXADECIMAL_FRACTION.fullmatch(literal):
        whole, fraction, exponent = match.groups()
        return int(whole + fraction, 16) * Fraction(2) ** (int(exponent) - 4 * len(fraction))
    # No format reaches an exponent of five digits, and its power would take long to compute.
    if _DECIMAL.fullmatch(literal) and not re.search(r"[eE][-+]?0*[1-9]\d{4}", literal):
        return Fraction(Decimal(literal))
    return None


def literal_of(bits: int, type: FloatType) -> str:
    """The literal that LLVM 22 writes: decimal if six places say it exactly, else hexadecimal."""
    if letter := _LETTERS.get(type.name):
        bits = _swap_words(bits) if type.width == 128 else bits
        return f"0x{letter}{bits:0{type.width // 4}X}"
    double = bits if type.name == "double" else _widen_float(bits)
    number = _double_value(double)
    decimal = f"{number:e}"
    return decimal if math.isfinite(number) and float(decimal) == number else f"0x{double:X}"


def _narrow(double: int, type: FloatType) -> int | None:
    """The bits of `type` that have exactly the value of the bits `double`."""
    if type.width >= 64:
        return double if type.name == "double" else None
    fraction_width = float_formats.FRACTION_WIDTHS[type.name]
    infinite = (1 << (type.width - 1 - fraction_width)) - 1
    sign = double >> 63 << (type.width - 1)
    exponent, fraction = double >> 52 & 0x7FF, double & (1 << 52) - 1
    dropped = 52 - fraction_width
    if exponent == 0x7FF:
        exponent = infinite
    elif exponent or fraction:
        exponent += infinite // 2 - 1023
        if exponent >= infinite:
            return None
        if exponent <= 0:  # A subnormal number spells out its leading one.
            exponent, fraction, dropped = 0, fraction | 1 << 52, dropped + 1 - exponent
    if fraction & (1 << dropped) - 1:
        return None
    return sign | exponent << fraction_width | fraction >> dropped


def _widen_float(bits: int) -> int:
    if bits >> 23 & 0xFF == 0xFF:
        return bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
    return _double_bits(struct.unpack(">f", bits.to_bytes(4))[0])


def _double_bits(number: float) -> int:
    return int.from_bytes(struct.pack(">d", number))


def _double_value(bits: int) -> float:
    return float(struct.unpack(">d", bits.to_bytes(8))[0])


def _swap_words(bits: int) -> int:
    """LLVM writes the low half of a 128-bit format first."""
    return (bits & _WORD) << 64 | bits >> 64
