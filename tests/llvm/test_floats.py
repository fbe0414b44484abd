import random
import struct

import pytest

from looppm.llvm.floats import bits_of, literal_of
from looppm.llvm.syntax import KEYWORD_TYPES as TYPES


@pytest.mark.parametrize("name", ["half", "bfloat", "float", "double", "x86_fp80", "fp128"])
def test_any_bits_survive_being_written_and_read(name):
    type, generator = TYPES[name], random.Random(1)
    for _ in range(3000):
        bits = generator.getrandbits(type.width)
        assert bits_of(literal_of(bits, type), type) == bits


def test_every_finite_half_can_be_given_as_a_double():
    for bits in range(0x7C00):
        (number,) = struct.unpack(">e", bits.to_bytes(2))
        assert bits_of("0x" + struct.pack(">d", number).hex(), TYPES["half"]) == bits


def test_bits_are_in_the_order_of_the_format():
    assert bits_of("-0.0", TYPES["float"]) == 1 << 31
    assert bits_of("0xL00000000000000003FFF000000000000", TYPES["fp128"]) == 0x3FFF << 112


@pytest.mark.parametrize("literal", ["0.1", "1.0e39", "1.0e-46", "1", "0xH3C00", "0x" + "1" * 17])
def test_a_literal_must_be_exactly_of_its_type(literal):
    assert bits_of(literal, TYPES["float"]) is None
