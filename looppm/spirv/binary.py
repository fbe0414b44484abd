"""The binary form: from 32-bit words to records, and back.

Invariant: encoding what was decoded gives the same words, in little-endian order.

The grammar says which operands an instruction has, except for two things that depend on earlier
instructions: how wide a number is, and which set an extended instruction comes from. The decoder
remembers just enough for those.
"""

import struct
from collections.abc import Iterable, Sequence

from looppm.core.errors import ContractError
from looppm.spirv.grammar import ENUMERATIONS, EXTENDED_SETS, INSTRUCTIONS, MASKS, Entry, bits_of
from looppm.spirv.records import Header, MalformedError, Operand, Record

MAGIC = 0x07230203
BYTE_ORDERS = {MAGIC.to_bytes(4, "little"): "<", MAGIC.to_bytes(4, "big"): ">"}

_HEADER_SIZE = 5
_LONGEST = 0xFFFF
_CUT_SHORT = "the file was probably cut short"
_TOO_NEW = "the file is damaged, or uses an extension that is newer than looppm"


def decode(data: bytes) -> tuple[Header, list[Record]]:
    """Split a binary into its header and instructions, or raise `MalformedError`."""
    words = _words_of(data)
    _, version, generator, bound, schema = words[:_HEADER_SIZE]
    major, minor = version >> 16, version >> 8 & 0xFF
    if major != 1 or minor > 6 or version & 0xFF:
        raise MalformedError(1, f"the version is {version:#010x}; looppm reads SPIR-V 1.0 to 1.6")
    if bound == 0:
        raise MalformedError(3, "the bound on ids is 0, and must be at least 1")
    if schema:
        raise MalformedError(4, f"this word is reserved and must be 0, not {schema}")
    return Header((major, minor), generator, bound), _Decoder(words, bound).records()


def _words_of(data: bytes) -> Sequence[int]:
    count, extra = divmod(len(data), 4)
    order = BYTE_ORDERS.get(data[:4])
    if count and order is None:
        raise MalformedError(
            0, f"SPIR-V starts with the magic number {MAGIC:#010x}, not the bytes {data[:4]!r}"
        )
    if extra:
        raise MalformedError(count, f"it has only {extra} of its 4 bytes; {_CUT_SHORT}")
    if count < _HEADER_SIZE:
        raise MalformedError(count, f"the header needs {_HEADER_SIZE} words; {_CUT_SHORT}")
    return struct.unpack(f"{order}{count}I", data)


class _Decoder:
    def __init__(self, words: Sequence[int], bound: int) -> None:
        self._words = words
        self._bound = bound
        self._position = self._end = _HEADER_SIZE
        self._record = Record("")
        self._operands: list[Operand] = []
        self._definitions: dict[int, Record] = {}

    def records(self) -> list[Record]:
        records = []
        while self._position < len(self._words):
            records.append(self._instruction())
        return records

    def _instruction(self) -> Record:
        entry = self._first_word()
        record = self._record
        record.type_id = self._id() if entry.has_type else 0
        record.id = self._id() if entry.has_result else 0
        if first := self._definitions.get(record.id):
            raise self._error(f"defines %{record.id}, as word {first.offset} already did")
        record.operands = self._all_operands(entry.operands)
        if record.id:
            self._definitions[record.id] = record
        return record

    def _first_word(self) -> Entry:
        start = self._position
        count, opcode = divmod(self._words[start], 0x10000)
        entry = INSTRUCTIONS.by_number.get(opcode)
        if entry is None:
            raise MalformedError(start, f"opcode {opcode} is unknown; {_TOO_NEW}")
        self._record = Record(entry.name, offset=start)
        self._position, self._end = start + 1, start + count
        if count == 0:
            raise self._error("has a word count of 0, though that includes this word")
        if self._end > len(self._words):
            left = len(self._words) - start
            raise self._error(f"has {count} words, but the file has only {left} more; {_CUT_SHORT}")
        return entry

    def _all_operands(self, kinds: Sequence[str]) -> tuple[Operand, ...]:
        self._operands = []
        expected = list(reversed(kinds))
        while expected:
            kind = expected.pop()
            if kind[-1] not in "?*":
                expected += reversed(self._operand(kind))
            elif self._position < self._end:
                if kind.endswith("*"):  # It may come again.
                    expected.append(kind)
                expected += reversed(kind[:-1].split("+"))
        if self._position < self._end:
            raise MalformedError(
                self._position, f"{self._record.opcode} has words left over after its last operand"
            )
        return tuple(self._operands)

    def _operand(self, kind: str) -> Sequence[str]:
        """Read one operand, and return the kinds of those that it brings along."""
        if kind in ENUMERATIONS:
            return self._mask(kind) if kind in MASKS else self._enumerant(kind)
        if kind == "Extended":
            return self._extended()
        if kind == "Opcode":
            entry = self._known(kind, self._word(kind))
            self._operands.append(Operand(kind, entry.name))
            return entry.operands
        if kind in ("Number", "Case"):
            self._operands.append(self._number(kind))
        elif kind == "String":
            self._operands.append(Operand(kind, self._string()))
        else:
            self._operands.append(Operand(kind, self._id() if kind == "Id" else self._word(kind)))
        return ()

    def _word(self, kind: str) -> int:
        if self._position == self._end:
            raise self._error(f"ends too early: its {kind} operand is missing or incomplete")
        self._position += 1
        return self._words[self._position - 1]

    def _id(self) -> int:
        id = self._word("Id")
        if not 0 < id < self._bound:
            raise self._word_error(
                f"has the id {id}, but ids lie above 0 and below the header's bound, {self._bound}"
            )
        return id

    def _string(self) -> str:
        data = bytearray()
        while 0 not in data[-4:]:
            data += self._word("String").to_bytes(4, "little")
        text, _, padding = data.partition(b"\0")
        if any(padding):
            raise self._word_error("has a string that is not padded with zeros")
        return text.decode("utf-8", "surrogateescape")

    def _number(self, kind: str) -> Operand:
        type_id = self._record.type_id
        if kind == "Case":
            selector = self._definitions.get(self._first_id())
            type_id = selector.type_id if selector else 0
        type = self._definitions.get(type_id)
        allowed = ("OpTypeInt",) if kind == "Case" else ("OpTypeInt", "OpTypeFloat")
        if type is None or type.opcode not in allowed or type.number(0) == 0:
            raise self._error(f"has a number whose type is no earlier {' or '.join(allowed)}")
        size = (type.number(0) + 31) // 32
        words = [self._word(kind).to_bytes(4, "little") for _ in range(size)]
        return Operand(kind, int.from_bytes(b"".join(words), "little"), size)

    def _enumerant(self, kind: str) -> Sequence[str]:
        entry = self._known(kind, self._word(kind))
        self._operands.append(Operand(kind, entry.name))
        return entry.operands

    def _mask(self, kind: str) -> Sequence[str]:
        mask = self._word(kind)
        self._operands.append(Operand(kind, mask))
        return [each for bit in bits_of(mask) for each in self._known(kind, bit).operands]

    def _extended(self) -> Sequence[str]:
        source = self._definitions.get(self._first_id())
        if source is None or source.opcode != "OpExtInstImport":
            raise self._error("takes its instruction from an id that is no earlier OpExtInstImport")
        name = str(source.values[0])
        if not name.startswith("NonSemantic."):
            if name not in EXTENDED_SETS:
                raise self._error(f"uses the unknown instruction set {name!r}; {_TOO_NEW}")
            return self._enumerant(name)
        # These sets have only ids for operands, so that tools need not know them.
        number = self._word("Extended")
        entry = ENUMERATIONS[name].by_number.get(number) if name in EXTENDED_SETS else None
        self._operands.append(Operand(name, entry.name) if entry else Operand("Extended", number))
        return ("Id*",)

    def _first_id(self) -> int:
        return next((int(each.value) for each in self._operands if each.kind == "Id"), 0)

    def _known(self, kind: str, number: int) -> Entry:
        entry = (INSTRUCTIONS if kind == "Opcode" else ENUMERATIONS[kind]).by_number.get(number)
        if entry is None:
            raise self._word_error(f"has the unknown {kind} {number}; {_TOO_NEW}")
        return entry

    def _error(self, cause: str) -> MalformedError:
        return MalformedError(self._record.offset, f"{self._record.opcode} {cause}")

    def _word_error(self, cause: str) -> MalformedError:
        return MalformedError(self._position - 1, f"{self._record.opcode} {cause}")


def encode(header: Header, records: Iterable[Record]) -> bytes:
    """The little-endian binary."""
    major, minor = header.version
    words = [MAGIC, major << 16 | minor << 8, header.generator, header.bound, 0]
    for record in records:
        entry = INSTRUCTIONS.by_name.get(record.opcode)
        if entry is None:
            raise ContractError(
                f"cannot write the '{record.opcode}' that a pass has made: this module's SPIR-V "
                "has no instruction for it; leave that pass out"
            )
        rest = [record.type_id] if entry.has_type else []
        if entry.has_result:
            rest.append(record.id)
        for operand in record.operands:
            rest += _encode_operand(operand)
        if len(rest) >= _LONGEST:
            raise ContractError(
                f"cannot write an {record.opcode} of more than {_LONGEST} words; split it up"
            )
        words += ((len(rest) + 1) << 16 | entry.number, *rest)
    return struct.pack(f"<{len(words)}I", *words)


def _encode_operand(operand: Operand) -> Sequence[int]:
    kind, value, size = operand
    if isinstance(value, int):
        return (value,) if size == 1 else _unpack(value.to_bytes(4 * size, "little"))
    if kind == "String":
        data = value.encode("utf-8", "surrogateescape")
        return _unpack(data + bytes(4 - len(data) % 4))
    return ((INSTRUCTIONS if kind == "Opcode" else ENUMERATIONS[kind]).by_name[value].number,)


def _unpack(data: bytes) -> Sequence[int]:
    return struct.unpack(f"<{len(data) // 4}I", data)
