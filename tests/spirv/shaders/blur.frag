#version 450
// Samples, derivatives, a discard, a switch with a negative case, and coherent memory.
layout(set = 0, binding = 0) uniform texture2D picture;
layout(set = 0, binding = 1) uniform sampler filtering;
layout(set = 0, binding = 2) coherent buffer Counter { uint hits; uint last; } counter;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int mode;
layout(location = 0) out mediump vec4 color;

void main() {
    vec2 stride = dFdx(uv);
    mediump vec4 sum = vec4(0.0);
    for (int i = -2; i <= 2; i++) {
        sum += texture(sampler2D(picture, filtering), uv + stride * float(i));
    }
    if (!(sum.a > 0.01) || isnan(sum.r)) {
        discard;
    }
    float whole;
    switch (~mode) {
    case -1: sum.rgb = mix(sum.bgr, vec3(0.5), 0.25); break;
    case 2: sum = textureLodOffset(sampler2D(picture, filtering), uv, 1.0, ivec2(1, -1));
    default: sum.g = modf(sum.g, whole) + float(min(-mode, 3));
    }
    counter.last = atomicAdd(counter.hits, 1u);
    color = sum / 5.0;
}
