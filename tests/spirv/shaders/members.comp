#version 450
// Local arrays and structures, a second view of the buffer, and an address that outlives its loop.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(std430, set = 0, binding = 0) buffer Data { uint v[]; } data;
layout(std430, set = 0, binding = 0) readonly buffer View { uint v[]; } view;

struct Tally { uint total; uint bins[4]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint word = data.v[id];
    Tally tally = Tally(word & 255u, uint[](0u, 1u, 2u, 3u));
    uint unread[4];
    data.v[192u + id] = 1u;
    [[dont_unroll]] for (uint i = 0u; i < 5u; i++) {
        tally.bins[word >> i & 3u] += tally.total + tally.bins[1];
        unread[i & 3u] = word * i;
        data.v[192u + id] = view.v[192u + id] * 3u + i;
    }
    uint k = 0u;
    [[unroll]] do {
        k++;
        tally.bins[k] ^= k;
    } while (k < 3u);
    int steps = 7;
    for (int i = -3; i < int(word & 7u); i++) steps += 5;
    data.v[128u + id] = tally.bins[k] + tally.bins[0] * uint(steps);
}
