// Turns linear light into sRGB, and applies the effects that need no neighbouring pixels.
#include <color>
uniform sampler2D u_color;
uniform float u_exposure;
uniform float u_contrast;
uniform sampler2D u_bloom, u_glow;
uniform float u_bloom_intensity, u_glow_intensity;
uniform vec4 u_vignette;  // scale, centre
uniform float u_vignette_weight;
uniform sampler3D u_grading;
uniform vec3 u_grading_scale, u_grading_offset;
uniform vec4 u_curve_shadows, u_curve_midtones, u_curve_highlights;  // what multiplies the colour, and its saturation
in vec2 v_uv;
out vec4 o_color;

// Leaves colours below `knee` alone, and rolls brighter ones off towards white while keeping their hue.
vec3 shoulder(vec3 color, float knee) {
    float room = 1.0 - knee;
    float peak = max(max(color.r, color.g), max(color.b, knee));
    float rolled = 1.0 - room * room / (peak + room - knee);
    return mix(vec3(rolled), color * (rolled / peak), 1.0 / (0.15 * (peak - rolled) + 1.0));
}

vec3 tone_map(vec3 color) {
#if TONE_CURVE == 1
    return shoulder(color, 0.8);
#elif TONE_CURVE == 2
    return 1.0 - exp2(-1.590579 * color);
#elif TONE_CURVE == 3
    // Hill's fit to the ACES transforms, brightened so that middle grey stays where the other curves leave it.
    color = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777) * (color / 0.66);
    color = (color * (color + 0.0245786) - 0.000090537) / (color * (0.983729 * color + 0.4329510) + 0.238081);
    return mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602) * color;
#elif TONE_CURVE == 4
    // Khronos PBR Neutral: a toe that takes off the 4% that every surface reflects, then the shoulder.
    float darkest = min(min(color.r, color.g), min(color.b, 0.08));
    return shoulder(color - (darkest - 6.25 * darkest * darkest), 0.76);
#else
    return color;
#endif
}

vec3 gathered_light() {
    vec3 light = textureLod(u_color, v_uv, 0.0).rgb;
#ifdef BLOOM
    light += textureLod(u_bloom, v_uv, 0.0).rgb * u_bloom_intensity;
#endif
#ifdef GLOW
    light += textureLod(u_glow, v_uv, 0.0).rgb * u_glow_intensity;
#endif
#ifdef VIGNETTE
    vec2 aside = (v_uv * 2.0 - 1.0) * u_vignette.xy + u_vignette.zw;
    // `aside` is the tangent of the angle from the axis, and 1 + tan^2 is 1 / cos^2.
    light *= pow(1.0 + dot(aside, aside), -2.0 * u_vignette_weight);
#endif
    return clamp(light * u_exposure, 0.0, 60000.0);
}

void main() {
    vec3 color = linear_to_srgb(tone_map(gathered_light()));
    // A contrast below 1 blends towards grey, and one above 1 towards an S curve.
    vec3 softer = mix(vec3(0.5), color, min(u_contrast, 1.0));
    color = mix(softer, smoothstep(0.0, 1.0, color), max(u_contrast - 1.0, 0.0));
#ifdef COLOR_GRADING
    color = textureLod(u_grading, color * u_grading_scale + u_grading_offset, 0.0).rgb;
#endif
#ifdef COLOR_CURVES
    // From -1 in the shadows, through 0 in the middle tones, to 1 in the highlights.
    float range = luminance(color) * 3.0 - 1.5;
    vec4 factors = mix(u_curve_midtones, range > 0.0 ? u_curve_highlights : u_curve_shadows, min(abs(range), 1.0));
    color *= factors.rgb;
    color = mix(vec3(luminance(color)), color, factors.a);
#endif
    o_color = vec4(color, 1.0);
}
