// Lines are drawn on the finished picture, so that no effect changes them. Hidden parts show faintly.
#include <view>
#include <color>
uniform sampler2D u_depth;
uniform vec2 u_corner;  // of the viewport, in the target
in vec3 v_position;
flat in vec3 v_color;
out vec4 o_color;

void main() {
    vec2 uv = (gl_FragCoord.xy - u_corner) / u_resolution;
    float surface = -view_position(uv, textureLod(u_depth, uv, 0.0).r).z;
    float own = -(u_view * vec4(v_position, 1.0)).z;
    // The margin keeps a wireframe in front of the very surface that it outlines.
    o_color = vec4(linear_to_srgb(v_color), 1.0) * (own * 0.98 < surface ? 1.0 : 0.3);
}
