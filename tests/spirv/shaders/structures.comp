#version 450
// Local structures, arrays, matrices and vectors, accessed by member and as a whole.
layout(local_size_x = 64) in;
layout(std430, set = 0, binding = 0) buffer Data { uint v[]; } data;

struct Range { uint low; uint high; };
struct Walker { Range range; uvec3 place; uint steps[2]; bool is_done; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint word = data.v[id];
    Walker walker = Walker(Range(word & 15u, word & 255u), uvec3(1u, 2u, id), uint[](3u, 5u), false);
    mat2 turn = mat2(0.0, 1.0, -1.0, 0.0);
    vec2 heading = vec2(1.0, 2.0);
    for (uint i = 0u; i < (word & 3u) + 2u; i++) {
        Range before = walker.range;
        walker.range.low += walker.steps[0];
        if ((word >> i & 1u) != 0u) {
            walker.range = Range(before.high, before.low);
            walker.is_done = !walker.is_done;
            turn[1].x = -turn[1].x;
        }
        walker.place.y += walker.place.z;
        walker.place[i % 3u] ^= walker.range.low;
        walker.steps[0] += walker.steps[1];
        heading = turn * heading;
    }
    Walker last = walker;
    data.v[128u + id] = last.range.low + 3u * last.range.high + uint(last.is_done);
    data.v[192u + id] = last.place.x + last.place.y * last.place.z + uint(heading.x + 8.0);
}
