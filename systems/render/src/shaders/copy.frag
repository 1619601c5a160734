// Copies a picture, stretching it to the viewport.
#include <color>
uniform sampler2D u_color;
in vec2 v_uv;
out vec4 o_color;

void main() {
    vec3 color = textureLod(u_color, v_uv, 0.0).rgb;
#ifdef ENCODE_SRGB
    color = linear_to_srgb(color);
#endif
    o_color = vec4(color, 1.0);
}
