import random
import struct

import pytest

from looppm import ir, llvm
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


@pytest.mark.parametrize(
    "literal",
    ["0x3FB999999999999A", "1.0e39", "1.0e-46", "1", "0xH3C00", "0x" + "1" * 17, "f0x3F80", "inf"],
)
def test_a_literal_must_be_of_its_type(literal):
    assert bits_of(literal, TYPES["float"]) is None


@pytest.mark.parametrize(
    ("type", "literal", "written"),
    [
        ("float", "9.000000e-01", "0x3FECCCCCC0000000"),
        ("float", "16777217.0", "0x4170000000000000"),
        ("float", "1.00000005960464477539062500001", "0x3FF0000020000000"),  # Rounded once.
        ("float", "-1.401300e-45", "0xB6A0000000000000"),
        ("float", "f0x3F800001", "0x3FF0000020000000"),
        ("float", "+0x1.8P+1", "3.000000e+00"),
        ("float", "+snan(0x1)", "0x7FF0000020000000"),
        ("double", "-inf", "0xFFF0000000000000"),
        ("double", "+qnan", "0x7FF8000000000000"),
        ("double", "-nan(0x2A)", "0xFFF800000000002A"),
        ("half", "9.997550e-02", "0xH2E66"),
        ("bfloat", "1.000000e-01", "0xR3DCD"),
        ("x86_fp80", "1.000000e-01", "0xK3FFBCCCCCCCCCCCCCCCD"),
        ("x86_fp80", "+inf", "0xK7FFF8000000000000000"),
        ("fp128", "-1.500000e+00", "0xL0000000000000000BFFF800000000000"),
        ("fp128", "f0x40000000000000000000000000000001", "0xL00000000000000014000000000000000"),
        ("ppc_fp128", "0.1", "0xM3FB999999999999ABC5999999999999A"),
        ("ppc_fp128", "-1.5", "0xMBFF80000000000000000000000000000"),
    ],
)
def test_literals_of_llvm_23_are_written_as_every_version_reads_them(type, literal, written):
    text = """@g = global T X
    define void @f() {
      call void @use(T noundef X)
      ret void
    }
    declare void @use(T)"""
    output = str(llvm.parse(text.replace("T", type).replace("X", literal)))
    assert f"global {type} {written}\n" in output
    assert f"({type} noundef {written})" in output


def test_a_constant_is_made_from_a_number():
    assert ir.FloatConstant(TYPES["double"], 1.5).value == 1.5
    assert ir.FloatConstant(TYPES["float"], 0.1).bits == 0x3DCCCCCD
    assert ir.FloatConstant(TYPES["half"], -1e9).value == float("-inf")
    assert ir.FloatConstant(TYPES["x86_fp80"], -0.0).bits == 1 << 79


def test_an_integer_is_taken_for_bits_only_if_it_looks_like_them():
    for integer in (2, -1, 1 << 64):
        with pytest.raises(TypeError, match=rf"write {integer}\.0 for the number"):
            ir.FloatConstant(TYPES["double"], integer)
    assert ir.FloatConstant(TYPES["float"], 0x3FC00000).value == 1.5
    assert ir.FloatConstant(TYPES["double"], bits=2).bits == 2


@pytest.mark.parametrize(
    ("mode", "are_kept"),
    [
        ("ieee", True),
        ("preservesign", False),
        ("ieee|dynamic", False),
        ("float: positivezero", False),
    ],
)
def test_llvm_23_says_in_its_own_way_whether_subnormals_are_flushed(mode, are_kept):
    module = llvm.parse(f"define void @f() denormal_fpenv({mode}) {{ ret void }}")
    assert module.dialect.keeps_subnormals(module.functions["f"]) == are_kept
