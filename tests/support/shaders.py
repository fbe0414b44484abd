"""The test shaders, and SPIRV-Tools and glslang to make and judge binaries."""

import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from looppm import spirv
from support import tools

FOLDER = Path(__file__).parent.parent / "spirv/shaders"
SHADERS = sorted(path.name for path in FOLDER.iterdir())

PREAMBLE = """
OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
"""


@cache
def compiled(name, target_env="vulkan1.1", *flags):
    """The binary that glslang makes of one of `SHADERS`, or of the file at a full path."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.spv")
        target = ("--target-env", target_env)
        tools.run("glslangValidator", "-V", *target, *flags, FOLDER / name, "-o", path)
        return path.read_bytes()


@cache
def from_source(text, stage="comp", target_env="vulkan1.2"):
    """The binary that glslang makes of some GLSL, which needs no `#version`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"shader.{stage}")
        path.write_text(f"#version 460\n{text}")
        return compiled(path, target_env)


def through(tool, data, *flags):
    """What a program of SPIRV-Tools prints, given `data` on its standard input."""
    process = subprocess.run([tools.find(tool), *flags, "-"], input=data, capture_output=True)
    assert process.returncode == 0, process.stderr.decode()
    return process.stdout


def validate(data, target_env="vulkan1.1"):
    """Fail unless spirv-val accepts the binary."""
    through("spirv-val", data, "--target-env", target_env)


def buffers_after(binaries):
    """The buffer that each valid compute shader leaves on lavapipe."""
    tools.find_library("vulkan")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.spv") for index in range(len(binaries))]
        for path, data in zip(paths, binaries, strict=True):
            path.write_bytes(data)
        # Without -P, the other helpers in that folder would hide modules of the same names.
        process = tools.run(
            sys.executable, "-P", Path(__file__).with_name("run_compute.py"), *paths
        )
    return [json.loads(line) for line in process.stdout.splitlines()]


def parse(text, target_env="spv1.3"):
    """The module of some assembly text."""
    tools.find("spirv-as")
    return spirv.parse(text, target_env)
