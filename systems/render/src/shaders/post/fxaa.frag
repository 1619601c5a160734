// Fast approximate anti-aliasing, after Lottes: find the edge through a pixel, walk to its two ends, and shift the
// sample across it by as much as a straight line between those ends would cover.
#include <view>
uniform sampler2D u_color;
in vec2 v_uv;
out vec4 o_color;

const vec3 LUMA = vec3(0.299, 0.587, 0.114);
const int STEPS = 8;

float luma(vec2 pixels) {
    return dot(textureLod(u_color, v_uv + pixels / u_resolution, 0.0).rgb, LUMA);
}

// The distance to where the edge ends, and how the brightness there differs from `level`.
vec2 walk(vec2 start, vec2 along, float level, float tolerance) {
    vec2 end = vec2(0.0);
    for (int index = 0; index < STEPS && abs(end.y) < tolerance; index++) {
        end.x += 1.0 + 0.5 * float(index);
        end.y = luma(start + along * end.x) - level;
    }
    return end;
}

void main() {
    o_color = vec4(texelFetch(u_color, ivec2(v_uv * u_resolution), 0).rgb, 1.0);
    float middle = dot(o_color.rgb, LUMA);
    vec4 sides = vec4(luma(vec2(-1, 0)), luma(vec2(1, 0)), luma(vec2(0, -1)), luma(vec2(0, 1)));
    float brightest = max(middle, max(max(sides.x, sides.y), max(sides.z, sides.w)));
    float range = brightest - min(middle, min(min(sides.x, sides.y), min(sides.z, sides.w)));
    // It fades in with contrast, so that a slight change of the picture is a slight change of the result.
    float strength = clamp(range / max(0.04, 0.1 * brightest) - 1.0, 0.0, 1.0);
    if (strength > 0.0) {
        vec4 corners = vec4(luma(vec2(-1, -1)), luma(vec2(1, -1)), luma(vec2(-1, 1)), luma(vec2(1, 1)));
        // The edge is horizontal if the brightness bends more going up than going across.
        const vec3 WEIGHTS = vec3(1.0, 2.0, 1.0);
        vec3 bends_up = vec3(corners.x + corners.z, sides.z + sides.w, corners.y + corners.w);
        vec3 bends_across = vec3(corners.x + corners.y, sides.x + sides.y, corners.z + corners.w);
        bool level_edge = dot(abs(bends_up - 2.0 * vec3(sides.x, middle, sides.y)), WEIGHTS)
            >= dot(abs(bends_across - 2.0 * vec3(sides.z, middle, sides.w)), WEIGHTS);

        // It lies between this pixel and whichever neighbour across it differs more.
        vec2 along = level_edge ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
        vec2 steps = (level_edge ? sides.zw : sides.xy) - middle;
        bool backwards = abs(steps.x) >= abs(steps.y);
        float jump = backwards ? steps.x : steps.y;
        vec2 across = backwards ? -along.yx : along.yx;

        float level = middle + 0.5 * jump, tolerance = 0.25 * abs(jump) + 1e-4;
        vec2 one = walk(0.5 * across, along, level, tolerance), other = walk(0.5 * across, -along, level, tolerance);
        vec2 nearer = one.x < other.x ? one : other;
        // Only the half of the edge that slopes towards this pixel covers any of it.
        float shift = nearer.y * jump > 0.0 ? 0.5 - nearer.x / (one.x + other.x) : 0.0;

        // A lone pixel has no edge to walk, and is blended by how far it stands out.
        float around = (2.0 * dot(sides, vec4(1.0)) + dot(corners, vec4(1.0))) / 12.0;
        float lone = smoothstep(0.0, 1.0, abs(around - middle) / range);
        shift = max(shift, 0.5 * lone * lone) * strength;
        o_color.rgb = textureLod(u_color, v_uv + across * shift / u_resolution, 0.0).rgb;
    }
}
