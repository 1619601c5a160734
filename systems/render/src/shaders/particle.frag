// Shades a particle with its texture, or else as a soft disc.
in vec2 v_corner;
flat in vec4 v_color;
flat in vec3 v_fog;
out vec4 o_color;

uniform sampler2D u_image;

void main() {
#ifdef HAS_IMAGE
    vec4 color = v_color * texture(u_image, v_corner * vec2(0.5, -0.5) + 0.5);
#else
    float falloff = max(1.0 - dot(v_corner, v_corner), 0.0);
    vec4 color = v_color * vec4(1.0, 1.0, 1.0, falloff * falloff);
#endif
#ifdef ADDITIVE
    // Blending is premultiplied, so an alpha of 0 adds light and hides nothing.
    o_color = vec4(color.rgb * color.a, 0.0);
#elif defined(EMISSIVE_ONLY)
    o_color = vec4(0.0, 0.0, 0.0, color.a);
#else
    o_color = vec4(color.rgb + v_fog, 1.0) * color.a;
#endif
}
