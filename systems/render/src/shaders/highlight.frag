// Draws a line around each patch of the highlights' mask, and a faint tint inside it.
#include <view>
uniform sampler2D u_highlights;
uniform float u_width;  // in pixels
in vec2 v_uv;
out vec4 o_color;

const float TINT = 0.12;
const int TAPS = 8;

void main() {
    // It is not filtered, since the least trace of a neighbour would put a pixel of the line inside the patch.
    vec4 here = texelFetch(u_highlights, ivec2(v_uv * vec2(textureSize(u_highlights, 0))), 0);
    vec4 sum = vec4(0.0);
    float strongest = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        float angle = 6.2831853 * float(tap) / float(TAPS);
        vec4 near = textureLod(u_highlights, v_uv + vec2(cos(angle), sin(angle)) * u_width / u_resolution, 0.0);
        sum += near;
        strongest = max(strongest, near.a);
    }
    // Filtering makes the strongest tap fade out over a pixel, which smooths the outer edge.
    vec4 outline = sum * (strongest / max(sum.a, 1e-4));
    o_color = here.a > 0.0 ? here * TINT : outline;
}
