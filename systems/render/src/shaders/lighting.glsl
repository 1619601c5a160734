// Physically based shading, for any fragment shader:
//
//     Surface s = surface_at(position, normal, color);
//     o_color = vec4(apply_fog(shade(s), position), 1.0);
//
// Define MATTE first for a surface with no highlights, which is much cheaper.
// In the names here, a "lamp" is a point or spot light.
#include <view>
#include <fog>
#include <environment>
#include <shadows>

// A point to be lit, in world space and linear colour.
struct Surface {
    vec3 position;
    vec3 normal;
    vec3 geometric_normal;  // before any normal map; shadows are looked up along it
    vec3 color;
    float alpha;
    float metallic;
    float roughness;
    float occlusion;        // 1 is open; it dims only the light from the surroundings
    vec3 emissive;
};

Surface surface_at(vec3 position, vec3 normal, vec3 color) {
    return Surface(position, normal, normal, color, 1.0, 0.0, 1.0, 1.0, vec3(0.0));
}

#ifdef SUN_COUNT
// Arrays that may have one element are of structs: glium panics on a plain one of that length.
struct Sun {
    vec3 direction;  // towards it
    vec3 color;
};
uniform Sun u_suns[SUN_COUNT];
#endif

#ifdef LAMP_LIGHTS
// Three texels for each light: (position, 1 / range^2), (colour, cone offset), (direction * cone scale, unused).
// Those with shadows come first, then the rest of those that every pixel visits, then the clustered ones.
uniform samplerBuffer u_lamps;
uniform int u_shadowed_lamps;
uniform int u_unclustered_lamps;
#endif

#ifdef CLUSTERED_LAMPS
uniform usamplerBuffer u_cluster_cells;
uniform usamplerBuffer u_cluster_lists;
uniform vec3 u_cluster_size;
uniform vec3 u_cluster_slicing;

// The start and length of the list of lights that may reach a point.
ivec2 cluster_at(vec3 position) {
    vec4 seen = u_view * vec4(position, 1.0);
    vec4 clip = u_projection * seen;
    // This must agree with `lights/clusters.rs`, which fills the cells.
    float slice = log2(max(u_cluster_slicing.z - seen.z, 1e-6)) * u_cluster_slicing.x + u_cluster_slicing.y;
    vec3 cell = vec3((clip.xy / clip.w * 0.5 + 0.5) * u_cluster_size.xy, slice);
    cell = floor(clamp(cell, vec3(0.0), u_cluster_size - 0.5));
    return ivec2(texelFetch(u_cluster_cells, int((cell.z * u_cluster_size.y + cell.y) * u_cluster_size.x + cell.x)).xy);
}
#endif

#ifdef BUDGETED_LAMPS
uniform int u_chosen_lamps[BUDGETED_LAMPS + 1];  // the strongest for this draw
uniform int u_chosen_count;
#endif

// The terms of a surface that are the same for every light.
struct Response {
    vec3 normal;
    vec3 to_eye;
    float facing;
    float spread;     // roughness squared
    vec3 diffuse;
    vec3 reflective;  // reflectance when seen head on
};

// What reaches the eye for each unit of light that arrives from `to_light`: Lambert, and GGX with Schlick's Fresnel.
vec3 respond(Response r, vec3 to_light) {
    float cosine = dot(r.normal, to_light);
    float lit = max(cosine, 0.0);
#ifdef MATTE
    return r.diffuse * (lit / PI);
#else
    // The half vector's two cosines follow from these dot products, without the vector itself.
    float between = dot(r.to_eye, to_light);
    float scale = inversesqrt(max(2.0 + 2.0 * between, 1e-6));
    // `peak` is the cosine between the half vector and the normal. `grazing` is 1 minus that with the eye.
    float peak = min((cosine + r.facing) * scale, 1.0);
    float grazing = clamp(1.0 - (1.0 + between) * scale, 0.0, 1.0);
    float spread2 = r.spread * r.spread;
    // `lobe` is the denominator of GGX, and `masking` a linear approximation of that of Smith's visibility term.
    float lobe = peak * peak * (spread2 - 1.0) + 1.0;
    float masking = mix(2.0 * lit * r.facing, lit + r.facing, r.spread);
    float grazing2 = grazing * grazing;
    vec3 fresnel = mix(r.reflective, vec3(1.0), grazing2 * grazing2 * grazing);
    return mix(r.diffuse, vec3(0.5 * spread2 / max(lobe * lobe * masking, 1e-9)), fresnel) * (lit / PI);
#endif
}

#ifdef LAMP_LIGHTS
// One falloff serves every lighting mode: the inverse square, eased to nothing at the light's range.
vec3 lamp_light(int lamp, vec3 position, Response r) {
    vec4 place = texelFetch(u_lamps, lamp * 3);
    vec4 color = texelFetch(u_lamps, lamp * 3 + 1);
    vec3 offset = place.xyz - position;
    float squared = max(dot(offset, offset), 1e-4);
    float nearness = inversesqrt(squared);
    vec3 to_light = offset * nearness;
    float reach = squared * place.w;
    // `strength` is squared below, which makes the inverse square and smooths the fade and the edge of the cone.
    float strength = max(1.0 - reach * reach, 0.0) * nearness;
#ifdef SPOT_LAMPS
    strength *= clamp(color.w - dot(texelFetch(u_lamps, lamp * 3 + 2).xyz, to_light), 0.0, 1.0);
#endif
    return respond(r, to_light) * color.rgb * (strength * strength);
}

vec3 all_lamp_light(Surface s, Response r) {
    vec3 light = vec3(0.0);
#ifdef LAMP_SHADOWS
    for (int lamp = 0; lamp < u_shadowed_lamps; lamp++) {
        vec3 unshadowed = lamp_light(lamp, s.position, r);
        if (unshadowed != vec3(0.0)) {
            vec3 offset = s.position - texelFetch(u_lamps, lamp * 3).xyz;
            // A point light has no axis, and the tiny offset keeps normalising it from dividing by zero.
            vec3 forward = normalize(texelFetch(u_lamps, lamp * 3 + 2).xyz + vec3(0.0, 0.0, 1e-12));
            light += unshadowed * lamp_shadow(lamp, offset, s.geometric_normal, forward);
        }
    }
#endif
#if defined(BUDGETED_LAMPS)
    for (int index = 0; index < u_chosen_count; index++) {
        light += lamp_light(u_chosen_lamps[index], s.position, r);
    }
#elif defined(FORWARD_LAMPS)
    for (int lamp = u_shadowed_lamps; lamp < u_unclustered_lamps; lamp++) {
        light += lamp_light(lamp, s.position, r);
    }
#endif
#ifdef CLUSTERED_LAMPS
    ivec2 list = cluster_at(s.position);
    for (int index = list.x; index < list.x + list.y; index++) {
        light += lamp_light(u_unclustered_lamps + int(texelFetch(u_cluster_lists, index).x), s.position, r);
    }
#endif
    return light;
}
#endif

vec3 surrounding_light(Surface s, Response r) {
    vec3 light = r.diffuse * surrounding_diffuse(r.normal);
#ifndef MATTE
    // Karis's analytic fit to the reflectance integrated over the hemisphere.
    vec4 fit = s.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 split = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * r.facing)) * fit.x + fit.y) + fit.zw;
    vec3 reflected = surrounding_specular(reflect(-r.to_eye, r.normal), s.roughness);
    light = mix(light, reflected, clamp(r.reflective * split.x + split.y, 0.0, 1.0));
#endif
    return light * s.occlusion;
}

// The light that leaves a surface towards the eye, before fog.
vec3 shade(Surface s) {
#ifdef EMISSIVE_ONLY
    return s.emissive;
#endif
    // A smoother surface would have a highlight too small and too bright to sample.
    s.roughness = clamp(s.roughness, 0.045, 1.0);
    Response r;
    r.normal = s.normal;
    r.to_eye = towards_eye(s.position);
    r.facing = max(dot(r.normal, r.to_eye), 1e-3);
    r.spread = s.roughness * s.roughness;
    r.diffuse = s.color * (1.0 - s.metallic);
    // Most things that are not metal reflect 4% head on. Metal reflects its own colour.
    r.reflective = mix(vec3(0.04), s.color, s.metallic);

    vec3 light = s.emissive + surrounding_light(s, r);
#ifdef SUN_COUNT
    for (int sun = 0; sun < SUN_COUNT; sun++) {
        vec3 sunlight = respond(r, u_suns[sun].direction) * u_suns[sun].color;
#ifdef SUN_SHADOWS
        // Suns that cast come first. Each has one octal digit of SUN_FILTERS.
        if (sun < SUN_SHADOWS) {
            sunlight *= sun_shadow(min(sun, SUN_SHADOWS - 1), (SUN_FILTERS >> (sun * 3)) & 7, s.position, s.geometric_normal);
        }
#endif
        light += sunlight;
    }
#endif
#ifdef LAMP_LIGHTS
    light += all_lamp_light(s, r);
#endif
#if defined(CLUSTER_HEAT_MAP) && defined(CLUSTERED_LAMPS)
    // A logarithmic ramp: blue for 1 light, green for 7 and red for 63.
    float heat = log2(1.0 + float(cluster_at(s.position).y)) / 6.0;
    light = 0.15 * min(light, 1.0) + min(heat * 6.0, 1.0) * clamp(1.0 - abs(min(heat, 1.0) - vec3(1.0, 0.5, 0.0)) * 2.0, 0.0, 1.0);
#endif
    // Half floats overflow to infinity, which would spread through every later filter.
    return min(light, 60000.0);
}
