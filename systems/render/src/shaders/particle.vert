// Expands each particle into a square that faces the eye.
#include <fog>
in vec3 i_position;
in float i_size;
in float i_angle;
in float i_life;

uniform mat4 u_to_world;
uniform samplerBuffer u_curves;
uniform ivec4 u_keys;  // the first and last colour, then the first and last size

out vec2 v_corner;  // from -1 to 1, upwards
flat out vec4 v_color;
flat out vec3 v_fog;  // the light that fog adds in front of it

vec4 over_life(ivec2 keys) {
    float place = clamp(i_life, 0.0, 1.0) * float(keys.y - keys.x);
    int before = keys.x + int(place);
    return mix(texelFetch(u_curves, before), texelFetch(u_curves, min(before + 1, keys.y)), fract(place));
}

void main() {
    vec4 middle = u_to_world * vec4(i_position, 1.0);
    v_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec2 turned = mat2(cos(i_angle), sin(i_angle), -sin(i_angle), cos(i_angle)) * v_corner;
    // The corner is added in view space, which is what makes the square face the eye.
    gl_Position = u_projection * (u_view * middle + vec4(turned * i_size * over_life(u_keys.zw).x / 2.0, 0.0, 0.0));
    vec4 color = over_life(u_keys.xy);
    v_color = vec4(color.rgb * fog_clearness(middle.xyz), min(color.a, 1.0));
    v_fog = apply_fog(vec3(0.0), middle.xyz);
}
