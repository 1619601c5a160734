// The three steps of depth of field: measuring each pixel's blur, gathering it at half size, and blending it in.
#include <view>
uniform sampler2D u_color, u_depth, u_circles, u_blurred;
uniform float u_focus;       // metres
uniform float u_far_circle;  // millimetres of film that a point on the horizon covers
uniform float u_widest;      // the radius, in pixels of the scene, of a circle of one millimetre or more
uniform int u_samples;
in vec2 v_uv;
out vec4 o_color;

// The radius over which a pixel's light spreads. It is negative in front of the focus.
float circle(ivec2 pixel) {
    float metres = -view_position(v_uv, texelFetch(u_depth, pixel, 0).r).z;
    return clamp(u_far_circle * (1.0 - u_focus / max(metres, 1e-3)), -1.0, 1.0) * u_widest;
}

// Pixels are averaged only with others that are as blurred, or a sharp thing would get a halo.
float likeness(float one, float other) {
    return exp2(-4.0 * abs(one - other)) + 1e-6;
}

ivec2 within(sampler2D image, ivec2 pixel) {
    return clamp(pixel, ivec2(0), textureSize(image, 0) - 1);
}

vec4 measure(ivec2 corner) {
    float own = circle(corner);
    vec4 sum = vec4(0.0);
    for (int index = 0; index < 4; index++) {
        ivec2 pixel = within(u_color, corner + ivec2(index & 1, index >> 1));
        sum += vec4(texelFetch(u_color, pixel, 0).rgb, 1.0) * likeness(own, circle(pixel));
    }
    return vec4(sum.rgb / sum.a, own);
}

// The mean of the pixels whose circles reach this one, and in alpha how much of that comes from in front.
vec4 gather() {
    vec4 own = texelFetch(u_circles, ivec2(gl_FragCoord.xy), 0);
    vec3 sum = own.rgb;
    float covered = 0.0;
    for (int index = 0; index < u_samples; index++) {
        // Samples lie on a golden-angle spiral, which covers the disc evenly.
        float angle = float(index) * 2.3999632, radius = u_widest * sqrt((float(index) + 0.5) / float(u_samples));
        ivec2 place = ivec2(gl_FragCoord.xy + vec2(cos(angle), sin(angle)) * (0.5 * radius));
        vec4 other = texelFetch(u_circles, within(u_circles, place), 0);
        // What lies behind cannot spread over something sharper.
        float size = other.a > own.a ? min(abs(other.a), 2.0 * abs(own.a)) : abs(other.a);
        float reaches = clamp(size - radius + 0.5, 0.0, 1.0);
        // A sample that does not reach counts as the mean so far, so the total needs no separate weight.
        sum += mix(sum / float(index + 1), other.rgb, reaches);
        covered += other.a < own.a - 1.0 ? reaches : 0.0;
    }
    return vec4(sum / float(u_samples + 1), min(4.0 * covered / float(u_samples), 1.0));
}

// Enlarges the blurred picture bilinearly, favouring texels as blurred as this pixel, and mixes it with the sharp one.
vec3 blend(ivec2 pixel) {
    float own = circle(pixel), total = 0.0;
    vec2 place = gl_FragCoord.xy * 0.5 - 0.5;
    vec4 sum = vec4(0.0);
    for (int index = 0; index < 4; index++) {
        vec2 corner = floor(place) + vec2(index & 1, index >> 1), nearness = 1.0 - abs(corner - place);
        ivec2 texel = within(u_blurred, ivec2(corner));
        float weight = nearness.x * nearness.y * likeness(own, texelFetch(u_circles, texel, 0).a);
        sum += texelFetch(u_blurred, texel, 0) * weight;
        total += weight;
    }
    return mix(texelFetch(u_color, pixel, 0).rgb, sum.rgb / total, max(smoothstep(0.5, 2.0, abs(own)), sum.a / total));
}

void main() {
#if defined(MEASURE)
    o_color = measure(ivec2(gl_FragCoord.xy) * 2);
#elif defined(GATHER)
    o_color = gather();
#else
    o_color = vec4(blend(ivec2(gl_FragCoord.xy)), 1.0);
#endif
}
