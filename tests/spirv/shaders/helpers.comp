#version 450
// Structures that reach helpers by value, as results, and as out and inout parameters.
layout(local_size_x = 64) in;
layout(std430, set = 0, binding = 0) buffer Data { uint v[]; } data;

struct Ray { ivec2 origin; ivec2 step; };
struct Hit { uint distance; uint values[2]; bool is_found; };
struct Random { uint state; };

uint next(inout Random random) {
    random.state = random.state * 1664525u + 1013904223u;
    return random.state >> 24;
}

Ray aim(inout Random random) {
    ivec2 origin = ivec2(next(random), next(random));
    return Ray(origin, ivec2(1, next(random) & 3u));
}

uint cell(ivec2 place) { return data.v[(place.x + 11 * place.y) & 127]; }

bool trace(Ray ray, uint limit, out Hit hit) {
    hit = Hit(0u, uint[](0u, 0u), false);
    if (limit == 0u) return false;
    for (uint i = 0u; i < limit; i++) {
        ray.origin += ray.step;
        if (cell(ray.origin) % 5u == 0u) {
            hit = Hit(i, uint[](cell(ray.origin), ray.origin.x), true);
            return true;
        }
    }
    return false;
}

void order(inout uint low, inout uint high) {
    if (low <= high) return;
    uint saved = low;
    low = high;
    high = saved;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    Random random = Random(data.v[id]);
    uint total = 0u;
    for (uint i = 0u; i < (data.v[id + 64u] & 7u); i++) {
        Hit hit;
        if (!trace(aim(random), next(random) & 7u, hit)) continue;
        order(hit.values[0], hit.values[1]);
        total += hit.distance + hit.values[0] - 3u * hit.values[1];
    }
    data.v[128u + id] = total;
    data.v[192u + id] = random.state;
}
