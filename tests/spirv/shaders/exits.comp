#version 450
// Breaks, continues and returns at several depths, and loops whose ends cannot be reached.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(std430, set = 0, binding = 0) buffer Data { uint v[]; } data;

uint search(uint word, uint limit) {
    for (uint i = 0u; i < limit; i++) {
        for (uint j = i; ; j++) {
            if (j * 3u > (word & 31u)) break;
            switch (j + i) {
            case 5u: return i * 16u + j;
            case 2u: if ((word & 64u) != 0u) break; continue;
            default: word ^= j << 8;
            }
            word += limit * limit << 9;
        }
        if ((word & 256u) != 0u) { word >>= 1; continue; } else if (i == 4u) { word++; break; }
    }
    while (true) {
        if (word < 100u) return word; else if (word % 7u == 0u) return 7u;
        word /= 3u;
    }
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint x = data.v[id], y = 1u;
    do {
        if ((x & 1u) != 0u) { y = 5u; break; }
        y = x >> 4;
        break;
    } while (x != 3u);
    do { y += 3u; } while (false);
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        if ((x >> i & 3u) == 0u) { y *= 3u; break; }
        y += i;
    }
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        if ((x >> i & 3u) == 1u) continue;
        y ^= x + i;
    }
    uint k = 0u;
    [[unroll]] while (true) {
        if (k == 3u) { y -= 9u; break; }
        switch (k++) {
        case 0u: if (x > y) break; y++;
        case 1u: y *= 7u; break;
        }
    }
    uint idle = 0u;
    for (int i = 0; i < int(x & 15u); i++) idle += 4u;
    data.v[128u + id] = search(x, 1u + (y & 7u));
    data.v[192u + id] = y + idle;
}
