"""A damaged binary is read correctly, or refused with the word offset and the cause."""

import re
import struct

import pytest

from looppm import InputError, spirv
from support.shaders import compiled, parse

HEADER = [0x07230203, 0x10000, 0, 20, 0]
VOID_FUNCTION = [2 << 16 | 19, 1, 3 << 16 | 33, 2, 1, 5 << 16 | 54, 1, 3, 0, 2]
LABEL, RETURN, END = [2 << 16 | 248, 4], [1 << 16 | 253], [1 << 16 | 56]


def packed(words):
    return struct.pack(f"<{len(words)}I", *words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "word 0: the header needs 5 words"),
        ([1, *HEADER[1:]], "word 0: SPIR-V starts with the magic number"),
        ([HEADER[0], 0x20000, *HEADER[2:]], "word 1: the version is 0x00020000"),
        ([*HEADER, 17], "word 5: OpCapability has a word count of 0"),
        ([*HEADER, 3 << 16 | 17, 1], "word 5: OpCapability has 3 words, but the file has only 2"),
        ([*HEADER, 1 << 16 | 17], "word 5: OpCapability ends too early"),
        ([*HEADER, 3 << 16 | 17, 1, 1], "word 7: OpCapability has words left over"),
        ([*HEADER, 2 << 16 | 17, 999], "word 6: OpCapability has the unknown Capability 999"),
        ([*HEADER, 1 << 16 | 999], "word 5: opcode 999 is unknown"),
        ([*HEADER, 2 << 16 | 10, 0x41414141], "word 5: OpExtension ends too early: its String"),
        ([*HEADER, 2 << 16 | 19, 20], "word 6: OpTypeVoid has the id 20"),
        ([*HEADER, *[2 << 16 | 19, 1] * 2], "word 7: OpTypeVoid defines %1, as word 5 already"),
        ([*HEADER, 4 << 16 | 43, 1, 2, 0], "word 5: OpConstant has a number whose type"),
        ([*HEADER, *LABEL], "word 5: OpLabel is outside every function"),
        ([*HEADER, *VOID_FUNCTION], "word 15: the function at word 10 has no OpFunctionEnd"),
        ([*HEADER, *VOID_FUNCTION, *RETURN, *END], "word 15: OpReturn is in no block"),
        (
            [*HEADER, *VOID_FUNCTION, *LABEL, 2 << 16 | 249, 1, *END],
            "word 17: OpBranch names %1, which is no block",
        ),
    ],
)
def test_an_error_gives_the_word_and_the_cause(words, message):
    with pytest.raises(InputError, match=re.escape(f"bad.spv: {message}")):
        spirv.read(packed(words), filename="bad.spv")


def test_a_binary_cut_anywhere_in_a_function_is_refused():
    data = compiled("do_while.comp")
    for size in range(len(data) - 120, len(data)):
        with pytest.raises(InputError, match=r"word \d+: .*cut short"):
            spirv.read(data[:size])


def test_bad_assembly_gets_the_assemblers_complaint():
    with pytest.raises(InputError, match=r"(?s)<string>: spirv-as rejects it.*OpNonsense"):
        parse("OpNonsense")


def test_a_missing_assembler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"needs spirv-as.*install spirv-tools"):
        spirv.parse("OpCapability Shader")
