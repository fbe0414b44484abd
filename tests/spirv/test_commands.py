"""The commands on binaries, assembly and GLSL."""

import pytest

from looppm import spirv
from support import tools
from support.commands import opt, run
from support.shaders import FOLDER, compiled, validate


@pytest.fixture
def shader(tmp_path):
    path = tmp_path / "nested.spv"
    path.write_bytes(compiled("nested.comp"))
    return path


def test_a_binary_gives_a_binary_unless_text_is_asked_for(shader):
    data = shader.read_bytes()
    assert opt(stdin=data).stdout.encode("utf-8", "surrogateescape") == data
    assert opt("-S", shader).stdout == str(spirv.read(data))


def test_the_suffix_of_the_output_decides_its_form(shader, tmp_path):
    tools.find("spirv-as")
    opt(shader, "-o", tmp_path / "text.spvasm")
    opt(tmp_path / "text.spvasm", "-o", tmp_path / "again.spv")
    assert (tmp_path / "again.spv").read_bytes() == shader.read_bytes()
    text = (tmp_path / "text.spvasm").read_text()
    assert opt(stdin=text).stdout == text


def test_glsl_goes_through_glslang(tmp_path):
    tools.find("glslangValidator")
    output = tmp_path / "blur.spv"
    flags = ("-target-env=vulkan1.3", "-glslang-flags=-g", "-passes=mem2reg")
    opt(*flags, FOLDER / "blur.frag", "-o", output)
    validate(output.read_bytes(), "vulkan1.3")
    text = str(spirv.read(output.read_bytes()))
    assert all(word in text for word in ("; Version: 1.6", "OpLine", "OpPhi"))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("cut.spv", b"\x03\x02#\x07\0", "cut.spv: word 1: it has only 1 of its 4 bytes"),
        ("text.spv", b"OpCapability Shader\n", "looks like SPIR-V assembly, not a SPIR-V binary"),
        ("binary.ll", b"\x03\x02#\x07\0\0\1\0", "end its name in .spv"),
        ("shader.bin", b"#version 450\n", "name ends in its stage"),
        ("bad.comp", b"#version 450\nvoid main() { x; }\n", "undeclared identifier"),
    ],
)
def test_bad_input_is_explained(name, data, message, tmp_path):
    tools.find("glslangValidator")
    (tmp_path / name).write_bytes(data)
    outcome = run("opt", tmp_path / name)
    assert outcome.status == 1
    assert message in outcome.stderr


def test_explain_takes_a_binary(shader):
    outcome = run("explain", "-passes=mem2reg,loop(no-op-loop)", shader)
    assert outcome.status == 0, outcome.stderr
    assert "mem2reg" in outcome.stdout
