"""Reading files, and finding and running clang."""

import sys

import llvmlite.binding
import pytest

from looppm import llvm
from looppm.core.errors import InputError
from looppm.llvm import clang
from support import tools
from support.commands import NEST


def test_a_file_from_another_system_is_read(tmp_path):
    path = tmp_path / "a.ll"
    path.write_bytes(b'\xef\xbb\xbf; caf\xe9\r\n@g =\tconstant [1 x i8] c"\xe9"')
    assert str(llvm.read(path)) == '@g = constant [1 x i8] c"\\E9"\n'


def test_binary_input_is_named():
    with pytest.raises(InputError, match="<stdin>: this is a binary file"):
        llvm.parse_bytes(b"\x7fELF\x02\0\0", "<stdin>")


@pytest.fixture
def bitcode():
    return llvmlite.binding.parse_assembly(NEST).as_bitcode()


def test_bitcode_is_read_as_its_text_would_be(bitcode, tmp_path):
    (tmp_path / "a.bc").write_bytes(bitcode)
    assert str(llvm.read(tmp_path / "a.bc")).endswith(str(llvm.parse(NEST)))


def test_damaged_bitcode_is_refused(bitcode):
    with pytest.raises(InputError, match=r"a\.bc: cannot read this bitcode: \w"):
        llvm.parse_bytes(bitcode[:100], "a.bc")


def test_without_llvmlite_bitcode_gets_both_remedies(bitcode, monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    with pytest.raises(InputError, match=r"llvm-dis.*pip install '\.\[run\]'"):
        llvm.parse_bytes(bitcode, "a.bc")


def test_what_cannot_be_opened_is_named(tmp_path):
    for path in (tmp_path / "missing.ll", tmp_path / "missing.c", tmp_path):
        with pytest.raises(InputError, match=f"{path.name}: cannot read it"):
            llvm.read(path)


@pytest.mark.parametrize(("name", "symbol"), [("a.c", "f"), ("A.Cpp", "_Z1fi")])
def test_source_code_is_compiled_with_names_and_without_optnone(tmp_path, name, symbol):
    tools.find("clang++-22")
    (tmp_path / name).write_text("int f(int count) { return count + STEP; }")
    module = llvm.read(tmp_path / name, clang_flags=["-DSTEP=2"])
    assert module.functions[symbol].arguments[0].name == "count"
    assert not module.dialect.is_optnone(module.functions[symbol])
    with pytest.raises(InputError, match=r"(?s)cannot compile it.*STEP"):
        llvm.read(tmp_path / name)


def test_a_missing_clang_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "a.cpp").touch()
    with pytest.raises(InputError, match=r"needs clang\+\+, and there is none on PATH"):
        llvm.read(tmp_path / "a.cpp")


@pytest.mark.parametrize(("plain", "newest"), [(14, "clang-19"), (20, "clang")])
def test_the_newest_clang_is_chosen(tmp_path, monkeypatch, plain, newest):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("clang", "clang-9", "clang-19", "clang-format-30", "clang++-30"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho Some clang version {plain}.0.1\n")
        (tmp_path / name).chmod(0o755)
    assert clang.find_compiler("clang") == str(tmp_path / newest)


@pytest.mark.parametrize(("other", "chosen"), [("clang-22", "clang-22"), ("clang-14", "clang")])
def test_only_clang_22_is_preferred_to_a_later_one(tmp_path, monkeypatch, other, chosen):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("clang", "clang-23", other):
        (tmp_path / name).write_text("#!/bin/sh\necho clang version 23.1.0\n")
        (tmp_path / name).chmod(0o755)
    assert clang.find_compiler("clang") == str(tmp_path / chosen)
