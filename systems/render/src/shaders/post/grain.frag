// Film grain.
#include <view>
#include <color>
uniform sampler2D u_color;
uniform float u_strength;
uniform int u_seed;
in vec2 v_uv;
out vec4 o_color;

// From -1 to 1. Whole-number arithmetic gives the same grain on every GPU.
float noise(uvec2 pixel) {
    uint bits = pixel.x * 0x9E3779B1u ^ pixel.y * 0x85EBCA77u ^ uint(u_seed) * 0xC2B2AE3Du;
    bits = (bits ^ bits >> 16u) * 0x7FEB352Du;
    bits = (bits ^ bits >> 15u) * 0x846CA68Bu;
    return float(bits >> 16u) / 32767.5 - 1.0;
}

void main() {
    ivec2 pixel = ivec2(v_uv * u_resolution);
    vec3 color = texelFetch(u_color, pixel, 0).rgb;
    // Film shows its grain most in the middle tones.
    float shown = mix(0.25, 1.0, sin(luminance(color) * PI));
    o_color = vec4(color + noise(uvec2(pixel)) * u_strength * shown, 1.0);
}
