// The body of a 3D button.
#include <fog>
in vec3 v_position;
in vec4 v_color;
out vec4 o_color;

// A button must be readable in the dark, so no light reaches it. Faces that turn away are dimmed, to show its shape.
void main() {
    vec3 normal = normalize(cross(dFdx(v_position), dFdy(v_position)));
    float facing = 0.4 + 0.6 * abs(dot(normal, towards_eye(v_position)));
    o_color = vec4(apply_fog(v_color.rgb * facing, v_position), 1.0) * v_color.a;
#ifdef EMISSIVE_ONLY
    o_color.rgb = vec3(0.0);
#endif
}
