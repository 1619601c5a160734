// Every shadow map is a square tile of one atlas. A tile is (left, bottom, side) in the atlas's coordinates.
#if defined(SUN_SHADOWS) || defined(LAMP_SHADOWS)
uniform sampler2DShadow u_shadow_atlas;
uniform vec2 u_shadow_texel;

const int FILTER_NONE = 0, FILTER_PCF = 1, FILTER_POISSON = 2, FILTER_BLUR = 3, FILTER_PCSS = 4;

// One hardware comparison, kept inside `limits` so that it never reads a neighbouring tile.
float shadow_tap(vec3 at, vec2 texels, vec4 limits) {
    return textureLod(u_shadow_atlas, vec3(clamp(at.xy + texels * u_shadow_texel, limits.xy, limits.zw), at.z), 0.0);
}

// Four bilinear taps, which make a smooth 3 x 3 filter at a spread of half a texel.
float shadow_square(vec3 at, float spread, vec4 limits) {
    return 0.25 * (shadow_tap(at, vec2(-spread, -spread), limits) + shadow_tap(at, vec2(spread, -spread), limits)
        + shadow_tap(at, vec2(-spread, spread), limits) + shadow_tap(at, vec2(spread, spread), limits));
}

// Points that cover the unit disc evenly, each a golden angle on from the last.
vec2 disc_point(int index, int count) {
    float angle = float(index) * 2.3999632;
    return vec2(cos(angle), sin(angle)) * sqrt((float(index) + 0.5) / float(count));
}
#endif

#ifdef SUN_SHADOWS
struct SunMaps {
    mat4 space;     // to metres across the light, and depth from 0 to 1
    vec4 bias;      // depth bias, normal bias, darkness, width of the fade at the edge
    vec3 softness;  // metres of depth, tangent of the sun's radius, texels of a tile
};
uniform SunMaps u_sun_maps[SUN_SHADOWS];
uniform vec3 u_cascade[SUN_SHADOWS * 4];      // middle, 1 / radius
uniform vec2 u_cascade_tile[SUN_SHADOWS * 4];
#ifdef SOFT_SHADOWS
uniform sampler2D u_shadow_depths;
#endif

// `slope` is the receiver's change of depth for each texel, which keeps a wide filter from shadowing its own surface.
float shadow_disc(vec3 at, float radius, vec2 slope, vec4 limits, int count) {
    float lit = 0.0;
    for (int index = 0; index < count; index++) {
        vec2 offset = disc_point(index, count) * radius;
        lit += shadow_tap(vec3(at.xy, min(at.z + dot(slope, offset), 1.0)), offset, limits);
    }
    return lit / float(count);
}

// How much of a sun reaches a point. `sun` and `kind` are constants, so each call keeps only its own filter.
float sun_shadow(int sun, int kind, vec3 position, vec3 normal) {
    vec3 point = (u_sun_maps[sun].space * vec4(position, 1.0)).xyz;
    // The finest cascade that holds the point wins, with room left for the filter.
    vec3 cascade = u_cascade[sun * 4 + 3];
    vec2 corner = u_cascade_tile[sun * 4 + 3];
    for (int index = 2; index >= 0; index--) {
        vec3 finer = u_cascade[sun * 4 + index];
        vec2 offset = abs(point.xy - finer.xy) * finer.z;
        bool inside = max(offset.x, offset.y) < 0.98;
        cascade = inside ? finer : cascade;
        corner = inside ? u_cascade_tile[sun * 4 + index] : corner;
    }
    vec4 bias = u_sun_maps[sun].bias;
    vec3 softness = u_sun_maps[sun].softness;
    // The width of a texel, in metres.
    float texel = 2.0 / (cascade.z * softness.z);

    // The point moves out along its normal by about a texel, more where the light grazes, so as not to shadow itself.
    vec3 facing = mat3(u_sun_maps[sun].space) * normal;
    point += facing * (bias.y + texel * (0.5 + length(facing.xy)));
    vec2 across = (point.xy - cascade.xy) * cascade.z;
    vec2 side = u_shadow_texel * softness.z;
    vec3 at = vec3(corner + (across * 0.5 + 0.5) * side, min(point.z - bias.x, 1.0));
    vec4 limits = vec4(corner + u_shadow_texel, corner + side - u_shadow_texel);
    // The slope is limited, as it grows without bound on a surface that is edge on to the light.
    vec2 slope = facing.xy * texel / (max(abs(facing.z) * softness.x, 0.2) * softness.x);

    float lit;
    if (kind == FILTER_NONE) {
        lit = shadow_tap(at, vec2(0.0), limits);
    } else if (kind == FILTER_PCF) {
        lit = shadow_square(at, 0.5, limits);
    } else if (kind == FILTER_POISSON) {
        lit = shadow_disc(at, 2.0, slope, limits, 8);
    } else {
        float radius = 4.0;
#ifdef SOFT_SHADOWS
        if (kind == FILTER_PCSS) {
            // The penumbra widens with the mean distance from whatever blocks the light.
            const float WIDEST = 12.0;
            vec2 blockers = vec2(0.0, 1e-4);
            for (int index = 0; index < 12; index++) {
                vec2 offset = disc_point(index, 12) * WIDEST * float(min(index, 1));
                vec2 place = clamp(at.xy + offset * u_shadow_texel, limits.xy, limits.zw);
                float depth = textureLod(u_shadow_depths, place, 0.0).r;
                float gap = point.z + dot(slope, offset) - depth;
                blockers += gap > bias.x && depth < 1.0 ? vec2(gap, 1.0) : vec2(0.0);
            }
            radius = clamp(blockers.x / blockers.y * softness.x * softness.y / texel, 1.0, WIDEST);
        }
#endif
        lit = shadow_disc(at, radius, slope, limits, 20);
    }

    // Only the last cascade fades out, as nothing takes over at its edge.
    float outward = cascade == u_cascade[sun * 4 + 3] ? max(abs(across.x), abs(across.y)) : 0.0;
    float fade = clamp((outward - 1.0) / bias.w + 1.0, 0.0, 1.0);
    return mix(lit, 1.0, max(bias.z, fade));
}
#endif

#ifdef LAMP_SHADOWS
struct LampMaps {
    vec4 tile;  // first tile's corner, texels of a tile, 1 for a cube of 3 x 2 tiles
    vec4 lens;  // tangent of half the field of view, depth = y + z / distance, filter spread
    vec3 bias;  // metres of depth bias and of normal bias, darkness
};
uniform LampMaps u_lamp_maps[LAMP_SHADOWS];

// How much of a point or spot light reaches a point at `offset` from it. It must agree with `lights/local_maps.rs`.
float lamp_shadow(int lamp, vec3 offset, vec3 normal, vec3 forward) {
    vec4 tile = u_lamp_maps[lamp].tile;
    vec4 lens = u_lamp_maps[lamp].lens;
    vec3 bias = u_lamp_maps[lamp].bias;
    // A texel grows with the distance from the light, and so does the offset that keeps a surface from shadowing itself.
    float texel = 2.0 * lens.x * length(offset) / tile.z;
    offset += normal * (bias.y + texel * (1.0 + lens.w));

    // A cube's face is that of the offset's longest axis. A narrow spot has one map, along its own axis.
    vec3 size = abs(offset);
    vec3 axis = size.x >= max(size.y, size.z) ? vec3(1, 0, 0) : size.y >= size.z ? vec3(0, 1, 0) : vec3(0, 0, 1);
    float negative = step(dot(offset, axis), 0.0);
    forward = mix(forward, axis * (1.0 - 2.0 * negative), tile.w);
    vec3 right = normalize(cross(forward, abs(forward.y) > 0.9 ? vec3(0, 0, 1) : vec3(0, 1, 0)));
    float depth = max(dot(offset, forward), 1e-4);
    vec2 across = vec2(dot(offset, right), dot(offset, cross(right, forward))) / (depth * lens.x);

    vec2 side = u_shadow_texel * tile.z;
    vec2 corner = tile.xy + vec2(axis.y + 2.0 * axis.z, negative) * side * tile.w;
    vec3 at = vec3(corner + (across * 0.5 + 0.5) * side, min(lens.y + lens.z / max(depth - bias.x, 1e-4), 1.0));
    float lit = shadow_square(at, lens.w, vec4(corner + u_shadow_texel, corner + side - u_shadow_texel));
    return mix(lit, 1.0, bias.z);
}
#endif
