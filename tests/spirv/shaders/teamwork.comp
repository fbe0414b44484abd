#version 450
// Barriers around shared memory whose addresses are invariant, and subgroup operations in loops.
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(std430, set = 0, binding = 0) buffer Data { uint v[]; } data;

shared uint partial[64];
shared uint leader;

void main() {
    uint id = gl_LocalInvocationID.x;
    uint word = data.v[id] & 0xffffu;
    uint seen = 0u;
    partial[id] = word;
    barrier();
    [[unroll]] for (uint reach = 32u; reach > 0u; reach >>= 1) {
        if (id < reach) partial[id] += partial[id + reach];
        barrier();
    }
    for (uint round = 0u; round < (partial[0] & 3u) + 2u; round++) {
        if (id == round) leader = word;
        barrier();
        seen = seen * 3u + leader;
        barrier();
    }
    uint votes = subgroupAdd(word);
    for (uint i = 0u; i < (word & 3u); i++) {
        votes += subgroupAdd(word);  // Fewer invocations take part each time.
    }
    data.v[128u + id] = seen + partial[0];
    data.v[192u + id] = votes;
}
