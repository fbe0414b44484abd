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
        ("stageless.glsl", b"#version 450\nvoid main() {}\n", "name ends in its stage"),
        ("part.spvasm", b"; a comment\n%1 = OpFoo\n", "error: {path}: spirv-as rejects it"),
        ("bad.comp", b"#version 450\nvoid main() { x; }\n", "undeclared identifier"),
    ],
)
def test_bad_input_is_explained(name, data, message, tmp_path):
    tools.find("glslangValidator")
    tools.find("spirv-as")
    (tmp_path / name).write_bytes(data)
    outcome = run("opt", tmp_path / name)
    assert outcome.status == 1
    assert message.format(path=tmp_path / name) in outcome.stderr


@pytest.mark.parametrize(
    ("name", "flags"), [("a.comp.glsl", ()), ("a.glsl", ("-glslang-flags=-S comp",))]
)
def test_a_glsl_file_has_its_stage_in_its_name_or_in_a_flag(name, flags, tmp_path):
    tools.find("glslangValidator")
    (tmp_path / name).write_text("#version 450\nvoid main() {}\n")
    assert "OpEntryPoint GLCompute" in opt(*flags, tmp_path / name).stdout


@pytest.mark.parametrize("name", ["out.ll", "out.comp", "out.dot"])
def test_a_shader_is_not_written_under_the_name_of_another_language(name, shader, tmp_path):
    outcome = run("opt", shader, "-o", tmp_path / name)
    assert outcome.status == 1
    assert "end its name in .spv or .spvasm" in outcome.stderr
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["out.spv", "out.spvasm"])
def test_llvm_ir_is_not_written_under_the_name_of_a_shader(name, tmp_path):
    (tmp_path / "in.ll").write_text("declare void @f()\n")
    outcome = run("opt", tmp_path / "in.ll", "-o", tmp_path / name)
    assert outcome.status == 1
    assert "cannot be written as" in outcome.stderr


def test_a_shader_cannot_be_run(shader):
    outcome = run("opt", "-verify-behavior", "-disable-output", shader)
    assert "only LLVM IR can be run, not this kind of IR" in outcome.stderr


def test_explain_takes_a_binary(shader):
    outcome = run("explain", "-passes=mem2reg,loop(no-op-loop)", shader)
    assert outcome.status == 0, outcome.stderr
    assert "mem2reg" in outcome.stdout
