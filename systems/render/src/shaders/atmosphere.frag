// The atmosphere, on the screen or, with CUBE_SIDE, on a face of a cube map. See `features/atmosphere/scattering.rs`.
#include <fog>
in vec2 v_uv;
out vec4 o_color;

uniform sampler2D u_sky;
uniform sampler2D u_haze;
uniform mat3 u_face;
uniform vec3 u_to_sun;
uniform vec3 u_sunlight;      // above the air
uniform vec4 u_sun_disc;      // its light, and its radius in radians
uniform float u_horizon;      // the sine of its elevation, which is below 0 from a height

// How strongly haze scatters light onwards rather than back: Henyey and Greenstein's g.
const float FORWARDNESS = 0.8;

vec3 sky(vec3 ray) {
    // The tables' columns go by the angle from the sun around the vertical, and their rows by the height above the
    // horizon. The square roots undo the spacing that gives them more texels near the sun and near the horizon.
    float turn = dot(ray.xz, u_to_sun.xz) * inversesqrt(max(dot(ray.xz, ray.xz) * dot(u_to_sun.xz, u_to_sun.xz), 1e-12));
    float rise = (ray.y - u_horizon) / (ray.y > u_horizon ? 1.0 - u_horizon : 1.0 + u_horizon);
    vec2 uv = vec2(sqrt(clamp(0.5 - 0.5 * turn, 0.0, 1.0)), 0.5 + 0.5 * sign(rise) * sqrt(abs(rise)));
    // Haze scatters in too narrow a lobe for the table to hold, so Henyey and Greenstein's lobe is applied here.
    float lobe = 1.0 + FORWARDNESS * (FORWARDNESS - 2.0 * dot(ray, u_to_sun));
    float phase = (1.0 - FORWARDNESS * FORWARDNESS) / (4.0 * PI * lobe * sqrt(lobe));
    return (textureLod(u_sky, uv, 0.0).rgb + textureLod(u_haze, uv, 0.0).rgb * phase) * u_sunlight;
}

void main() {
#ifdef CUBE_SIDE
    o_color = vec4(sky(normalize(u_face * vec3(v_uv * 2.0 - 1.0, 1.0))), 1.0);
#else
    vec3 ray = view_ray(v_uv);
    // The disc has a soft rim, and the horizon cuts it off.
    float disc = smoothstep(-1.2, -0.8, -distance(ray, u_to_sun) / u_sun_disc.w) * step(u_horizon, ray.y);
    vec3 light = sky(ray) + u_sun_disc.rgb * disc;
#ifdef FOG_MODE
    // Fog lies along the horizon, where it meets the fogged ground.
    light = mix(u_fog_color, light, smoothstep(0.0, 0.2, ray.y));
#endif
    o_color = vec4(min(light, 60000.0), 1.0);
#endif
}
