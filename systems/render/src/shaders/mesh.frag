// Shades a mesh with its glTF material, which a material file may then change.
#include <lighting>
#include <color>
in vec3 v_position;
in vec3 v_local_position;
centroid in vec3 v_normal;
in vec4 v_uv;
centroid in vec4 v_color;
in vec4 v_tangent;
flat in vec4 v_emissive;
flat in float v_roughness;
out vec4 o_color;

uniform sampler2D u_color_map, u_emission_map, u_metal_map, u_normal_map, u_occlusion_map, u_paint;
uniform mat3 u_color_map_uv, u_emission_map_uv, u_metal_map_uv, u_normal_map_uv, u_occlusion_map_uv;
uniform float u_normal_scale, u_occlusion_strength, u_alpha_cutoff;
uniform bool u_mirrored;

// A material file's text is appended to this one.
#ifdef MATERIAL_FILE
void surface(inout Surface s);
#endif

vec4 read_map(sampler2D map, int set, mat3 transform) {
    vec2 uv = set == 0 ? v_uv.xy : v_uv.zw;
#ifdef UV_TRANSFORMS
    uv = (transform * vec3(uv, 1.0)).xy;
#endif
    return texture(map, uv);
}

Surface gltf_surface() {
    vec4 color = v_color;
#if defined(PAINTED)
    // The picture is stored bottom row first, in sRGB, with premultiplied alpha.
    color = texture(u_paint, vec2(v_uv.x, 1.0 - v_uv.y));
    color.rgb = srgb_to_linear(color.rgb / max(color.a, 1e-3));
#elif defined(COLOR_MAP)
    color *= read_map(u_color_map, COLOR_MAP, u_color_map_uv);
#endif
    Surface s = surface_at(v_position, normalize(v_normal), color.rgb);
    s.alpha = color.a;
    s.metallic = v_emissive.w;
    s.roughness = v_roughness;
    s.emissive = v_emissive.rgb;
#ifdef METAL_MAP
    vec4 metal = read_map(u_metal_map, METAL_MAP, u_metal_map_uv);
    s.roughness *= metal.g;
    s.metallic *= metal.b;
#endif
#ifdef EMISSION_MAP
    s.emissive *= read_map(u_emission_map, EMISSION_MAP, u_emission_map_uv).rgb;
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, read_map(u_occlusion_map, OCCLUSION_MAP, u_occlusion_map_uv).r, u_occlusion_strength);
#endif
#if defined(NORMAL_MAP) && defined(HAS_TANGENTS)
    vec3 bump = read_map(u_normal_map, NORMAL_MAP, u_normal_map_uv).xyz * 2.0 - 1.0;
    vec3 sideways = bump.x * v_tangent.xyz + bump.y * cross(s.normal, v_tangent.xyz) * v_tangent.w;
    s.normal = normalize(sideways * u_normal_scale + max(bump.z, 1e-3) * s.normal);
#endif
#ifdef DOUBLE_SIDED
    // The back is lit as if it faced the viewer. A mirror swaps the winding, and so which side GL calls the front.
    float side = gl_FrontFacing != u_mirrored ? 1.0 : -1.0;
    s.normal *= side;
    s.geometric_normal *= side;
#endif
    return s;
}

void main() {
    Surface s = gltf_surface();
#if defined(MATERIAL_FILE) && !defined(PAINTED)
    surface(s);
    s.normal = normalize(s.normal);
#endif
#if defined(ALPHA_MASK) || defined(SHADOW_PASS)
    if (s.alpha < u_alpha_cutoff) {
        discard;
    }
#endif

#if defined(SHADOW_PASS)
    o_color = vec4(0.0);
#else
#if defined(UNLIT) && defined(EMISSIVE_ONLY)
    vec3 light = vec3(0.0);
#elif defined(UNLIT)
    vec3 light = s.color;
#else
    vec3 light = shade(s);
#endif
#ifndef ALPHA_BLEND
    s.alpha = 1.0;
#endif
    o_color = vec4(apply_fog(light, s.position), 1.0) * clamp(s.alpha, 0.0, 1.0);
#endif
}
