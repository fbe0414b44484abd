"""Floating-point literals, to bits and back.

A decimal literal, and a hexadecimal one without a letter after its `0x`, is a `double` whatever
its type, and must fit that type exactly. The other formats have a letter each and give their own
bits. NaNs are converted by shifting, since the processor would change their payloads.
"""

import math
import re
import struct

from looppm.ir import FloatType

_LETTERS = {"half": "H", "bfloat": "R", "x86_fp80": "K", "fp128": "L", "ppc_fp128": "M"}
_FRACTION_WIDTHS = {"half": 10, "bfloat": 7, "float": 23}
_DECIMAL = re.compile(r"[-+]?\d+\.\d*([eE][-+]?\d+)?")
_HEXADECIMAL = re.compile(r"0x([HRKLM]?)([0-9a-fA-F]+)")
_WORD = (1 << 64) - 1


def bits_of(literal: str, type: FloatType) -> int | None:
    """The bits that `literal` stands for, or None if it is no value of `type`."""
    if _DECIMAL.fullmatch(literal):
        return _narrow(_double_bits(float(literal)), type)
    match = _HEXADECIMAL.fullmatch(literal)
    if match is None:
        return None
    letter, digits = match.groups()
    bits = int(digits, 16)
    if not letter:
        return _narrow(bits, type) if bits <= _WORD else None
    if letter != _LETTERS.get(type.name) or bits >> type.width:
        return None
    return _swap_words(bits) if type.width == 128 and len(digits) > 16 else bits


def literal_of(bits: int, type: FloatType) -> str:
    """The literal that LLVM writes: decimal if six places say it exactly, else hexadecimal."""
    if letter := _LETTERS.get(type.name):
        bits = _swap_words(bits) if type.width == 128 else bits
        return f"0x{letter}{bits:0{type.width // 4}X}"
    double = bits if type.name == "double" else _widen_float(bits)
    number = _double_value(double)
    decimal = f"{number:e}"
    return decimal if math.isfinite(number) and float(decimal) == number else f"0x{double:X}"


def _narrow(double: int, type: FloatType) -> int | None:
    """The bits of `type` that have exactly the value of the bits `double`."""
    if type.name not in _FRACTION_WIDTHS:
        return double if type.name == "double" else None
    fraction_width = _FRACTION_WIDTHS[type.name]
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
