// Red and blue are shifted in opposite directions, as by a cheap lens.
#include <view>
uniform sampler2D u_color;
uniform float u_pixels;
uniform float u_growth;
uniform vec2 u_direction;  // zero for outwards
in vec2 v_uv;
out vec4 o_color;

void main() {
    vec2 outward = v_uv - 0.5;
    float radius = max(length(outward), 1e-5);
    vec2 direction = u_direction == vec2(0.0) ? outward / radius : u_direction;
    vec2 shift = direction * (0.3 * u_pixels * pow(radius, u_growth)) / u_resolution;
    float red = textureLod(u_color, v_uv - shift, 0.0).r, blue = textureLod(u_color, v_uv + shift, 0.0).b;
    o_color = vec4(red, textureLod(u_color, v_uv, 0.0).g, blue, 1.0);
}
