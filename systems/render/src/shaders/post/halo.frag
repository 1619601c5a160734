// One step of a halo: picking the bright parts, halving, or enlarging.
#include <view>
uniform sampler2D u_source;
uniform float u_threshold;
uniform float u_share;
in vec2 v_uv;
out vec4 o_color;

// Brighter light spreads no more than this, so that one glint cannot flood the picture.
const float BRIGHTEST = 64.0;

vec3 tap(vec2 offset) {
    vec3 color = textureLod(u_source, v_uv + offset, 0.0).rgb;
#ifdef BRIGHT_PARTS
    // The strongest channel decides, so that a blue light blooms as readily as a green one.
    float peak = max(max(color.r, color.g), max(color.b, 1e-6));
    // It fades in above the threshold, so that a pixel near it does not flicker.
    color *= clamp((peak - u_threshold) / (0.5 * u_threshold + 1e-3), 0.0, 1.0) * min(BRIGHTEST / peak, 1.0);
#endif
    return color;
}

vec3 square(vec2 reach) {
    return 0.25 * (tap(reach) + tap(-reach) + tap(vec2(reach.x, -reach.y)) + tap(vec2(-reach.x, reach.y)));
}

void main() {
    // Reaches are in pixels of the target. Each tap is bilinear, so four of them cover sixteen texels.
#if defined(BRIGHT_PARTS)
    o_color = vec4(square(0.25 / u_resolution), 1.0);
#elif defined(HALVE)
    o_color = vec4(square(0.45 / u_resolution), 1.0);
#else
    o_color = vec4(square(1.2 / u_resolution), 1.0) * u_share;
#endif
}
