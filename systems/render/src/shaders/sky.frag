// The environment, on the screen or, with CUBE_SIDE, on a face of a cube map.
#include <fog>
#include <panorama>
in vec2 v_uv;
out vec4 o_color;

uniform sampler2D u_panorama;
uniform mat3 u_face;
uniform mat3 u_sky_rotation;
uniform vec3 u_sky_tint;

// Fog lies in a layer this many metres deep, so it hides the horizon and thins overhead.
const float FOG_DEPTH = 60.0;

vec3 sky(vec3 direction, float level) {
#ifdef PANORAMA
    return min(textureLod(u_panorama, panorama_uv(direction), level).rgb, 60000.0);
#else
    // A hazy day, with two bright patches that give metal something to show.
    const vec3 ZENITH = vec3(0.16, 0.31, 0.62), HORIZON = vec3(0.62, 0.68, 0.74), GROUND = vec3(0.17, 0.16, 0.15);
    vec3 light = mix(ZENITH, HORIZON, exp(-3.5 * max(direction.y, 0.0)));
    light += vec3(1.5, 1.3, 1.0) * exp(14.0 * (dot(direction, vec3(0.424, 0.707, 0.566)) - 1.0));
    light += vec3(0.35, 0.33, 0.3) * exp(10.0 * (dot(direction, vec3(-0.8, 0.48, -0.36)) - 1.0));
    return mix(GROUND, light, exp(9.0 * min(direction.y, 0.0)));
#endif
}

void main() {
#ifdef CUBE_SIDE
    float level = 0.0;
#ifdef PANORAMA
    // The panorama goes around four faces, so this level has about one texel for each of theirs.
    level = log2(float(textureSize(u_panorama, 0).x) / float(4 * CUBE_SIDE));
#endif
    o_color = vec4(sky(normalize(u_face * vec3(v_uv * 2.0 - 1.0, 1.0)), level), 1.0);
#else
    vec3 ray = view_ray(v_uv);
    vec3 light = sky(u_sky_rotation * ray, 0.0) * u_sky_tint;
#ifdef SKY_FOG
    light = apply_fog(light, u_camera_position + ray * (FOG_DEPTH / max(ray.y, 0.005)));
#endif
    o_color = vec4(min(light, 60000.0), 1.0);
#endif
}
