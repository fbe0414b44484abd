"""The outside programs that turn text into a binary: `spirv-as` for assembly, glslang for GLSL."""

import codecs
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from looppm.core.errors import InputError
from looppm.files import read_file
from looppm.spirv.environments import TargetEnvironment, universal


def assemble(text: str, target: TargetEnvironment | None, filename: str) -> bytes:
    """The binary of some assembly text, in which numeric ids keep their numbers."""
    assembler = shutil.which("spirv-as")
    if assembler is None:
        raise InputError(
            f"{filename}: reading SPIR-V assembly needs spirv-as, and there is none on PATH; "
            "install spirv-tools, or assemble the file elsewhere and read the binary"
        )
    # Only the version matters to the assembler, and an old one does not know a new Vulkan.
    flags = ["--target-env", universal(target.version).name] if target else []
    command = [assembler, "--preserve-numeric-ids", *flags, "-"]
    return _output_of(command, text.encode("utf-8", "surrogateescape"), filename)


def compile_glsl(path: str, target: TargetEnvironment | None, flags: Iterable[str] = ()) -> bytes:
    """The binary of a GLSL shader for Vulkan. Its suffix tells glslang the stage."""
    compiler = shutil.which("glslang") or shutil.which("glslangValidator")
    if compiler is None:
        raise InputError(
            f"{path}: reading GLSL needs glslang, and there is none on PATH; "
            "install glslang, or compile the file elsewhere and read the .spv file"
        )
    targets = [word for name in _glslang_targets(target) for word in ("--target-env", name)]
    command = [compiler, "--quiet", "-V", *targets, *flags]
    data, original = read_file(path), Path(path)
    if original.suffix.islower() and not data.startswith(codecs.BOM_UTF8):
        # A relative path could be taken for an option.
        source = os.path.join(os.curdir, path) if path.startswith("-") else path
        return _output_of([*command, source], b"", path)
    # glslang knows neither a byte-order mark nor an upper-case suffix, so it gets a clean copy.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, original.stem + original.suffix.lower())
        copy.write_bytes(data.removeprefix(codecs.BOM_UTF8))
        return _output_of([*command, f"-I{original.absolute().parent}", str(copy)], b"", path)


def _glslang_targets(target: TargetEnvironment | None) -> list[str]:
    """glslang names a Vulkan and a SPIR-V separately, and spells the second its own way."""
    vulkan, _, version = (target.name if target else "").partition("spv")
    return list(filter(None, (vulkan, version and f"spirv{version}")))


def _output_of(command: list[str], source: bytes, filename: str) -> bytes:
    program = Path(command[0]).name
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "module.spv")
        try:
            process = subprocess.run([*command, "-o", output], input=source, capture_output=True)
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}; reinstall it") from error
        if process.returncode == 0 and output.exists():
            return output.read_bytes()
    message = (process.stdout + process.stderr).decode("utf-8", "replace").strip()
    reason = message or f"it ended with status {process.returncode}, and wrote nothing"
    raise InputError(f"{filename}: {program} rejects it:\n{reason}")
