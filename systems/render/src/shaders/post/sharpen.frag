// Sharpens the picture by adding each pixel's difference from its four neighbours.
#include <view>
uniform sampler2D u_color;
uniform vec2 u_amounts;  // of edge, and of the picture itself
in vec2 v_uv;
out vec4 o_color;

vec3 tap(float x, float y) {
    return textureLod(u_color, v_uv + vec2(x, y) / u_resolution, 0.0).rgb;
}

void main() {
    vec3 color = tap(0.0, 0.0);
    vec3 edge = 4.0 * color - tap(-1.0, 0.0) - tap(1.0, 0.0) - tap(0.0, -1.0) - tap(0.0, 1.0);
    o_color = vec4(edge * u_amounts.x + color * u_amounts.y, 1.0);
}
