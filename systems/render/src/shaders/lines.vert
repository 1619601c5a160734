// The ends of debug lines.
#include <view>
in vec3 a_position;
in vec3 a_color;
out vec3 v_position;
flat out vec3 v_color;

void main() {
    v_position = a_position;
    v_color = a_color;
    gl_Position = u_view_projection * vec4(a_position, 1.0);
}
