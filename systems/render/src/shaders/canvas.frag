// Shades the quads of a UI canvas: rounded boxes, images, and glyphs from distance fields.
#include <fog>
#include <color>
in vec2 v_point;
in vec2 v_uv;
in vec3 v_position;
flat in vec2 v_half_size;
flat in vec4 v_fill;
flat in vec4 v_edge;
flat in vec3 v_shape;
out vec4 o_color;

uniform sampler2D u_image;
uniform sampler2D u_glyphs;
uniform vec2 u_range;  // the distance between field values 0 and 1, in texture coordinates

// How much a value changes from one pixel to the next, whichever way the canvas is turned.
float per_pixel(vec2 value) {
    return max(length(vec4(dFdx(value), dFdy(value))) * 0.7071, 1e-9);
}

vec4 box() {
    float radius = clamp(v_shape.x, 0.0, min(v_half_size.x, v_half_size.y));
    // `outside` is the signed distance to the rounded rectangle.
    vec2 beyond = abs(v_point) - v_half_size + radius;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - radius;
    // How much of this pixel is inside the outline (x), and inside the border's inner edge (y).
    vec2 covered = clamp(0.5 - (outside + vec2(0.0, v_shape.y)) / per_pixel(v_point), 0.0, 1.0);
    float border = covered.x - covered.y;
    return v_edge * border + v_fill * (covered.x - v_edge.a * border);
}

vec4 glyph() {
    vec4 field = textureLod(u_glyphs, v_uv, 0.0);
    float median = max(min(field.r, field.g), min(max(field.r, field.g), field.b));
#ifdef TRUE_DISTANCE
    // The median keeps corners sharp, but is only right near the outline.
    vec2 values = vec2(median, field.a);
#else
    vec2 values = vec2(median);
#endif
    // However small the glyph is drawn, its soft edge must end inside its quad.
    vec2 sharpness = max(vec2(1.0 / per_pixel(v_uv / u_range)), 0.5 / max(v_shape.xy, 0.01));
    vec2 pixels_inside = (values - v_shape.xy) * sharpness;
    vec2 covered = clamp(pixels_inside + 0.5, 0.0, 1.0);
    // The stroke goes on for a pixel under the fill, or the background would show in the seam.
    float stroke = covered.y * clamp(1.5 - pixels_inside.x, 0.0, 1.0);
    return v_fill * covered.x + v_edge * stroke * (1.0 - v_fill.a * covered.x);
}

#ifdef ON_PICTURE
uniform sampler2D u_depth;
uniform vec2 u_corner;  // of the viewport, in the target
uniform bool u_ignore_depth;

// The scene's depth is coarser than this picture. Going by the farthest texel around keeps text out of its own wall.
bool is_hidden() {
    vec2 uv = (gl_FragCoord.xy - u_corner) / u_resolution;
    vec2 reach = 0.5 / vec2(textureSize(u_depth, 0));
    vec2 across = reach * vec2(1.0, -1.0);
    float one = max(textureLod(u_depth, uv - reach, 0.0).r, textureLod(u_depth, uv + reach, 0.0).r);
    float other = max(textureLod(u_depth, uv - across, 0.0).r, textureLod(u_depth, uv + across, 0.0).r);
    return !u_ignore_depth && gl_FragCoord.z > max(one, other) + 2e-7;
}
#endif

void main() {
    vec4 color = box();
#ifdef HAS_GLYPHS
    color = mix(color, glyph(), v_shape.z);
#endif
#ifdef HAS_IMAGE
    vec4 texel = texture(u_image, v_uv);
#ifdef ENCODE_SRGB
    texel.rgb = linear_to_srgb(texel.rgb);
#endif
    color *= vec4(texel.rgb, 1.0) * texel.a;
#endif
#ifdef IN_WORLD
    // Fog applies to the plain colour, so alpha is divided out and multiplied back in.
    color.rgb = apply_fog(color.rgb / max(color.a, 1e-4), v_position) * color.a;
#endif
#ifdef ON_PICTURE
    color = vec4(linear_to_srgb(color.rgb / max(color.a, 1e-4)), 1.0) * (is_hidden() ? 0.0 : color.a);
#endif
#ifdef EMISSIVE_ONLY
    color.rgb = vec3(0.0);
#endif
    o_color = color;
}
