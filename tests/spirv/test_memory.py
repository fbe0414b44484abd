"""What licm and early-cse may move or reuse in a shader, and what they may not."""

import subprocess

import pytest

import looppm
from looppm import spirv
from looppm.analyses import DominatorTree, LoopForest
from looppm.hosts.ssa import SsaHost
from support import tools
from support.shaders import compiled, validate

SOURCE = """#version 450
layout(binding = 0) buffer Out { uint count; uint v[]; } data;
layout(binding = 1) buffer Other { uint first; } other;
layout(binding = 2) restrict buffer Alone { uint first; } alone;
layout(binding = 3) readonly buffer In { uint first; uint v[]; } source;
layout(binding = 0) readonly buffer View { uint first; } view;
layout(binding = 4) uniform Settings { uint n; uvec4 table[4]; } settings;
layout(binding = 5) uniform Several { uint n; } several[2];
shared uint common_word;
void main() {
    uint n = settings.n, k = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < n; i++) { %s }
}
"""


def in_loops(data, pipeline="default"):
    """The opcodes that are left in the loops of `main`."""
    module = spirv.read(data)
    looppm.run(pipeline, module)
    validate(spirv.write(module))
    forest = LoopForest(DominatorTree(SsaHost(), module.functions["main"]))
    return [each.opcode for loop in forest.top_level for block in loop.blocks for each in block]


def shader(body, folder, target_env="vulkan1.1"):
    command = [tools.find("glslangValidator"), "-V", "--target-env", target_env, "--stdin"]
    subprocess.run([*command, "-S", "comp"], input=(SOURCE % body).encode(), cwd=folder, check=True)
    return (folder / "comp.spv").read_bytes()


@pytest.mark.parametrize("target_env", ["vulkan1.0", "vulkan1.1"])
@pytest.mark.parametrize(
    ("value", "stays"),
    [
        ("settings.table[3].x", False),
        ("settings.table[k & 3u].y", False),
        ("settings.table[k].y", True),  # The index may be out of bounds.
        ("several[1].n", True),  # That descriptor may not be bound.
        ("source.first", False),
        ("source.v[0]", True),  # The array may be empty.
        ("data.count", False),
        ("alone.first", False),
        ("common_word", False),
        ("other.first", True),
        ("view.first", True),
    ],
)
def test_a_load_leaves_a_loop_that_writes_a_buffer(value, stays, target_env, tmp_path):
    assert ("load" in in_loops(shader(f"data.v[i] = {value};", tmp_path, target_env))) == stays


def test_shared_memory_is_read_again_after_each_barrier(tmp_path):
    body = (
        "common_word = k; barrier(); data.v[i] = common_word; barrier(); data.v[k] = common_word;"
    )
    opcodes = in_loops(shader(body, tmp_path))
    assert [opcodes.count(each) for each in ("load", "store", "OpControlBarrier")] == [2, 3, 2]


def test_a_division_is_not_speculated(tmp_path):
    assert in_loops(shader("data.v[i] = n / k + k / 3u;", tmp_path)).count("udiv") == 1


def test_derivatives_samples_and_subgroup_operations_stay():
    assert {"OpFwidth", "OpImageSampleImplicitLod"} <= set(in_loops(compiled("lights.frag")))
    assert "OpGroupNonUniformIAdd" in in_loops(compiled("teamwork.comp"))


def test_the_analyses_can_be_printed(capsys):
    pipeline = "mem2reg,print<aa>,print<da>,print<scalar-evolution>,print<must-execute>"
    in_loops(compiled("members.comp"), pipeline)
    assert "NoAlias" in capsys.readouterr().err
