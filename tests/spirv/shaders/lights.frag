#version 450
// Uniforms to hoist, and a derivative, a sample and a discard that must stay in their loop.
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform Lights { int count; float gain; vec4 colors[8]; } lights;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(0.0);
    for (int i = 0; i < lights.count; i++) {
        vec4 texel = texture(picture, uv);
        if (texel.a < float(i) * lights.gain) discard;
        color += texel * lights.colors[i] * lights.colors[7] * fwidth(uv.x);
    }
}
