// Expands each quad of a UI canvas into a strip of four corners.
#include <view>
#include <color>
in vec4 i_rect;
in vec4 i_uv;
in vec4 i_fill;
in vec4 i_edge;
in vec3 i_shape;  // a box's radius, its border and 0; or a glyph's two levels and 1
in vec4 i_clip;

uniform mat4 u_to_clip;
uniform mat4 u_to_world;

out vec2 v_point;  // from the middle of the quad, in the canvas's units
out vec2 v_uv;
out vec3 v_position;
flat out vec2 v_half_size;
flat out vec4 v_fill;
flat out vec4 v_edge;
flat out vec3 v_shape;

vec4 premultiplied(vec4 color) {
#ifdef ENCODE_SRGB
    color.rgb = linear_to_srgb(color.rgb);
#endif
    return vec4(color.rgb, 1.0) * min(color.a, 1.0);
}

// The pixels that one unit along an axis of the canvas covers.
float pixels_along(vec4 axis, vec4 clip) {
    return length((axis.xy * clip.w - clip.xy * axis.w) * u_resolution) / max(2.0 * clip.w * clip.w, 1e-12);
}

void main() {
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec2 middle = (i_rect.xy + i_rect.zw) / 2.0;
    v_half_size = max(i_rect.zw - middle, 0.0);

    // A box grows by a pixel, for the outer half of its soft edge. A glyph's quad has that room already.
    vec4 clip = u_to_clip * vec4(middle + side * v_half_size, 0.0, 1.0);
    vec2 pixel = 1.0 / max(vec2(pixels_along(u_to_clip[0], clip), pixels_along(u_to_clip[1], clip)), 1e-9);
    v_point = side * (v_half_size + min(pixel, 2.0 * v_half_size) * (1.0 - i_shape.z));

    // Clipping moves the corners in. All else follows from them, so what is left of the quad looks as it did.
    vec2 corner = middle + v_point;
    vec4 point = vec4(clamp(corner, i_clip.xy, i_clip.zw), 0.0, 1.0);
    v_point += point.xy - corner;

    gl_Position = u_to_clip * point;
    v_position = (u_to_world * point).xyz;
    v_uv = mix(i_uv.xy, i_uv.zw, 0.5 + 0.5 * v_point / max(v_half_size, 1e-9));
    v_fill = premultiplied(i_fill);
    v_edge = premultiplied(i_edge);
    v_shape = i_shape;
}
