"""Invocations that leave a loop in different iterations are apart until its merge block."""

import pytest

import looppm
from looppm import spirv
from looppm.analyses import DominatorTree, LoopForest, loop_facts
from looppm.hosts.ssa import SsaHost
from looppm.loops import obstacle_to_deleting
from support.shaders import buffers_after, from_source, validate

COMPUTE = """
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint v[]; } b;
uint count() { return subgroupAdd(1u); }
void main() { uint lane = gl_LocalInvocationID.x; %s }
"""
FRAGMENT = """
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { for (uint i = 0u; ; i++) if (i == (uint(uv.x) & 3u)) { %s; break; } }
"""
PIPELINES = (
    "default",
    "mem2reg,loop(loop-deletion),simplifycfg",
    "mem2reg,simplifycfg,loop(licm,indvars,loop-simplifycfg,loop-deletion),adce,early-cse",
    "mem2reg,loop(loop-rotate,simple-loop-unswitch<nontrivial>,loop-unroll-full),loop-unroll",
)


def after(pipeline, data):
    module = spirv.read(data)
    looppm.run(pipeline, module)
    validate(spirv.write(module), "vulkan1.2")
    return module


@pytest.mark.parametrize(
    "way_out",
    [
        "b.v[128u + lane] = subgroupAdd(1u); break;",
        "b.v[128u + lane] = subgroupAdd(1u); return;",
        "b.v[128u + lane] = count(); break;",
        "if (lane < 9u) b.v[128u + lane] = subgroupAdd(1u); break;",
        "for (uint j = 0u; j < 2u; j++) b.v[128u + lane] = subgroupAdd(1u); break;",
    ],
)
def test_a_subgroup_operation_on_the_way_out_counts_the_same_lanes(way_out):
    loop = f"for (uint i = 0u; ; i++) if (i == (lane & 3u)) {{ {way_out} }}"
    original = from_source(COMPUTE % loop)
    results = dict.fromkeys(spirv.write(after(each, original)) for each in PIPELINES)
    expected, *buffers = buffers_after([original, *results])
    assert 1 <= expected[128] <= 2
    assert buffers == [expected] * len(results)


@pytest.mark.parametrize(
    ("way_out", "is_convergent"),
    [
        ("color = texture(picture, uv)", True),
        ("color.xy = dFdx(uv)", True),
        ("color = textureLod(picture, uv, 0.0)", False),
        ("discard", False),
    ],
)
def test_passes_and_tools_are_told_of_it(way_out, is_convergent):
    original = from_source(FRAGMENT % way_out, "frag")
    function = after("mem2reg,loop-simplify", original).functions["main"]
    (loop,) = LoopForest(DominatorTree(SsaHost(), function)).top_level
    assert loop_facts.is_convergent(loop) == is_convergent
    assert ("convergent" in (obstacle_to_deleting(loop) or "")) == is_convergent
    assert ("OpLoopMerge" in str(after("default", original))) == is_convergent


@pytest.mark.parametrize(
    "body",
    [
        "for (uint i = 0u; i < (lane & 3u); i++) {} b.v[lane] = count();",
        "for (uint i = 0u; ; i++) if (i == 2u) { b.v[lane] = count(); break; }",
    ],
)
def test_a_loop_goes_if_the_invocations_are_together_either_way(body):
    assert "OpLoopMerge" not in str(after("default", from_source(COMPUTE % body)))
