#version 450
// Returns from branches, switches and nested loops, and calls in every part of a loop.
layout(local_size_x = 64) in;
layout(std430, set = 0, binding = 0) buffer Data { uint v[]; } data;

uint clamped(uint x) {
    if (x > 200u) return 200u;
    if (x < 20u) return 20u;
    return x;
}

uint either(uint x) {
    if ((x & 1u) == 0u) return x >> 1;
    else return x * 3u + 1u;
}

uint kind(uint x) {
    switch (x & 3u) {
    case 0u: return 7u;
    case 1u: x += 2u;
    case 2u: if (x > 100u) return x; break;
    }
    return x ^ 5u;
}

uint search(uint start) {
    uint sum = 0u;
    for (uint i = 0u; i < 4u; i++) {
        uint j = 0u;
        do {
            sum += data.v[(start + 4u * i + j) & 127u] & 63u;
            if (sum % 11u == 0u) return 4u * i + j;
        } while (++j < 4u);
        if (sum > 400u) break;
    }
    return clamped(sum);
}

uint until_small(uint x) {
    while (true) {
        if (x < 9u) return x;
        x /= 3u;
    }
}

void bump(inout uint counter, uint x) {
    if (x == 7u) return;
    counter += x;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint total = 0u;
    for (uint i = 0u; i < clamped(data.v[id] & 31u); i += kind(i) % 3u + 1u) {
        bump(total, kind(data.v[i] & 255u));
        total += either(total) + search(id + i);
    }
    data.v[128u + id] = total;
    data.v[192u + id] = until_small(data.v[id]);
}
