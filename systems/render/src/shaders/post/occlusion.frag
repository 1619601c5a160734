// The three steps of ambient occlusion. `u_shade` is 0 in the open.
#include <fog>
uniform sampler2D u_depth;
uniform sampler2D u_shade;
uniform float u_radius, u_strength, u_farthest;
uniform int u_samples;
in vec2 v_uv;
out vec4 o_color;

// What one pixel of the scene shows, in view space.
vec3 point_at(ivec2 pixel) {
    ivec2 size = textureSize(u_depth, 0);
    return view_position((vec2(pixel) + 0.5) / vec2(size), texelFetch(u_depth, clamp(pixel, ivec2(0), size - 1), 0).r);
}

// The step to a neighbouring pixel, on the side where the surface goes on.
vec3 tangent(vec3 point, ivec2 pixel, ivec2 step) {
    vec3 ahead = point_at(pixel + step) - point, behind = point - point_at(pixel - step);
    ivec2 size = textureSize(u_depth, 0);
    bool first = any(lessThan(pixel - step, ivec2(0))), last = any(greaterThanEqual(pixel + step, size));
    return first || (!last && abs(ahead.z) < abs(behind.z)) ? ahead : behind;
}

float search(ivec2 pixel) {
    ivec2 size = textureSize(u_depth, 0);
    vec3 point = point_at(pixel);
    vec3 normal = normalize(cross(tangent(point, pixel, ivec2(1, 0)), tangent(point, pixel, ivec2(0, 1))));
    // The radius in pixels. It is held to a quarter of the picture's height, for surfaces close to the eye.
    float reach = 0.5 * float(size.y) * min(u_radius * u_projection[1][1] / mix(1.0, -point.z, u_eye.w), 0.5);

    // Each pixel of a 4 x 4 block looks in other directions, and the blur then averages one such block.
    ivec2 place = ivec2(gl_FragCoord.xy) & 3;
    float turn = float(place.x * 4 + place.y) / 16.0, start = (float((place.x * 7 + place.y * 10) & 15) + 0.5) / 16.0;
    float hidden = 0.0;
    for (int index = 0; index < u_samples; index++) {
        float angle = turn * 2.0 * PI + float(index) * 2.3999632, share = (float(index) + start) / float(u_samples);
        ivec2 other = pixel + ivec2(vec2(cos(angle), sin(angle)) * (2.0 + reach * share * sqrt(share)));
        vec3 offset = point_at(clamp(other, ivec2(0), size - 1)) - point;
        float squared = dot(offset, offset) + 1e-8;
        // The sine of the sample's angle above the surface, less a bias for depth's loss of precision with distance.
        float rise = (dot(offset, normal) + 0.002 * point.z) * inversesqrt(squared);
        hidden += max(rise - 0.1, 0.0) * max(1.0 - squared / (u_radius * u_radius), 0.0);
    }
    // The shade fades out in fog, and over the last quarter of its greatest distance.
    float shown = fog_clearness((u_inverse_view * vec4(point, 1.0)).xyz) * clamp(4.0 + 4.0 * point.z / u_farthest, 0.0, 1.0);
    return texelFetch(u_depth, pixel, 0).r < 1.0 ? (1.0 - exp(-4.0 * u_strength * hidden / float(u_samples))) * shown : 0.0;
}

// Averages a 4 x 4 block, leaving out pixels at another depth so that shade does not leak across an outline.
float smooth_out(ivec2 place) {
    float depth = point_at(place * 2).z;
    vec2 sum = vec2(0.0);
    for (int index = 0; index < 16; index++) {
        ivec2 other = clamp(place + ivec2(index & 3, index >> 2) - 2, ivec2(0), ivec2(u_resolution) - 1);
        float alike = clamp(1.5 - 15.0 * abs(point_at(other * 2).z / depth - 1.0), 0.0, 1.0);
        sum += vec2(texelFetch(u_shade, other, 0).r, 1.0) * alike;
    }
    return sum.x / sum.y;
}

void main() {
#if defined(SEARCH)
    o_color = vec4(search(ivec2(gl_FragCoord.xy) * 2));
#elif defined(SMOOTH_OUT)
    o_color = vec4(smooth_out(ivec2(gl_FragCoord.xy)));
#else
    o_color = vec4(0.0, 0.0, 0.0, textureLod(u_shade, v_uv, 0.0).r);
#endif
}
