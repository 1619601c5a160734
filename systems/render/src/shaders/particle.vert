#include <fog>
in vec4 i_place;  // the middle, then the width
in vec4 i_color;
in float i_angle;

out vec2 v_corner;  // from -1 to 1, upwards
flat out vec4 v_color;
flat out vec3 v_fog;  // the light that fog adds in front of it

void main() {
    v_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec2 turned = mat2(cos(i_angle), sin(i_angle), -sin(i_angle), cos(i_angle)) * v_corner;
    gl_Position = u_projection * (u_view * vec4(i_place.xyz, 1.0) + vec4(turned * i_place.w / 2.0, 0.0, 0.0));
    v_color = vec4(i_color.rgb * fog_clearness(i_place.xyz), min(i_color.a, 1.0));
    v_fog = apply_fog(vec3(0.0), i_place.xyz);
}
