"""Records as the assembly text of SPIRV-Tools.

Invariant: `spirv-as --preserve-numeric-ids` turns the text of a module into the same instructions,
bit for bit. So a float that decimal digits would not pin down is written in hexadecimal, and a
number that no literal stands for is written as raw words.
"""

import struct
from collections.abc import Callable, Iterable

from looppm.spirv.grammar import ENUMERATIONS, MASKS, bits_of
from looppm.spirv.records import Header, Operand, Record

_FRACTION_BITS = {16: 10, 32: 23, 64: 52}


class Printer:
    """`type_of` finds the declaration of a type or of a value's type; `spell` writes an id."""

    def __init__(
        self, type_of: Callable[[int], Record | None], spell: Callable[[int], str] = "%{}".format
    ) -> None:
        self._type_of = type_of
        self._spell = spell

    def line(self, record: Record) -> str:
        """One instruction."""
        words = [self._spell(record.id), "="] if record.id else []
        words.append(record.opcode)
        if record.type_id:
            words.append(self._spell(record.type_id))
        return " ".join(words + [self._operand(each, record) for each in record.operands])

    def lines(self, records: Iterable[Record]) -> str:
        """A line for each record, with the code of blocks indented."""
        lines, indent = [], ""
        for record in records:
            if record.opcode in ("OpLabel", "OpFunctionEnd"):
                indent = ""
            lines.append(f"{indent}{self.line(record)}\n")
            if record.opcode == "OpLabel":
                indent = "  "
        return "".join(lines)

    def _operand(self, operand: Operand, record: Record) -> str:
        kind, value, _ = operand
        if isinstance(value, str):
            if kind == "String":
                return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
            return value.removeprefix("Op") if kind == "Opcode" else value
        if kind == "Id":
            return self._spell(value)
        if kind in MASKS:
            names = ENUMERATIONS[kind].by_number
            return "|".join(
                names[bit].name if bit in names else "!0" for bit in bits_of(value) or [0]
            )
        if kind in ("Number", "Case"):
            type = self._type_of(record.type_id if kind == "Number" else record.ids[0])
            return _number_text(value, type) or _raw_words(value, operand.size)
        return float_text(value, 32) if kind == "Float" else str(value)


def module_text(header: Header, records: list[Record]) -> str:
    """A whole module. The comments at the top carry what `spirv-as` would otherwise lose."""
    definitions = {record.id: record for record in records if record.id}

    def type_of(id: int) -> Record | None:
        record = definitions.get(id)
        return record and definitions.get(record.type_id or id)

    major, minor = header.version
    return (
        f"; SPIR-V\n; Version: {major}.{minor}\n; Generator: {header.generator:#010x}\n"
        f"; Bound: {header.bound}\n{Printer(type_of).lines(records)}"
    )


def _number_text(bits: int, type: Record | None) -> str | None:
    if type is None or type.opcode not in ("OpTypeInt", "OpTypeFloat") or type.number(0) > 64:
        return None
    width = type.number(0)
    if type.opcode == "OpTypeFloat":
        is_plain = len(type.operands) == 1 and width in _FRACTION_BITS and not bits >> width
        return float_text(bits, width) if is_plain else None
    if not type.number(1):
        return None if bits >> width else str(bits)
    stored = 32 if width <= 32 else 64
    value = bits - (bits >> (stored - 1) << stored)
    return str(value) if value >> (width - 1) in (0, -1) else None


def _raw_words(bits: int, size: int) -> str:
    words = struct.unpack(f"<{size}I", bits.to_bytes(4 * size, "little"))
    return " ".join(f"!{word:#x}" for word in words)


def float_text(bits: int, width: int) -> str:
    """An IEEE 754 number of 16, 32 or 64 bits, exactly."""
    precision = _FRACTION_BITS[width]
    largest = (1 << (width - 1 - precision)) - 1
    exponent, fraction = bits >> precision & largest, bits & ((1 << precision) - 1)
    sign = "-" * (bits >> (width - 1))
    if exponent == fraction == 0:
        return f"{sign}0"
    if width > 16 and 0 < exponent < largest:
        (value,) = struct.unpack("<f" if width == 32 else "<d", bits.to_bytes(width // 8, "little"))
        return f"{value:.9g}" if width == 32 else repr(value)
    if exponent == 0:
        shift = precision + 1 - fraction.bit_length()
        exponent, fraction = 1 - shift, (fraction << shift) - (1 << precision)
    digits = f"{fraction << -precision % 4:0{(precision + 3) // 4}x}".rstrip("0")
    significand = f"1.{digits}" if digits else "1"
    return f"{sign}0x{significand}p{exponent - largest // 2:+}"
