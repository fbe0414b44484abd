#version 450
// Matrices, a specialization constant, a uniform block and a loop that the constant bounds.
layout(constant_id = 0) const int BONES = 4;
layout(set = 0, binding = 0) uniform Skeleton { mat4 view; mat4 bones[16]; } skeleton;
layout(push_constant) uniform Push { float scale; } push;
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 weights;
layout(location = 2) in uvec4 joints;
layout(location = 0) out vec2 uv;

const vec2 corners[3] = vec2[](vec2(0.0), vec2(2.0, -0.0), vec2(0.1, 1e-40));

void main() {
    float shares[BONES + 1];
    precise vec4 total = vec4(0.0);
    for (int i = 0; i < BONES; i++) {
        shares[i] = weights[i] * push.scale;
        total += skeleton.bones[joints[i] & 15u] * vec4(position, 1.0) * shares[i];
    }
    uv = corners[gl_VertexIndex % 3];
    gl_Position = transpose(skeleton.view) * -total;
}
