// A dome that is a gradient, or a picture that stands around the horizon.
#include <view>
#include <fog>

uniform vec3 u_zenith;
uniform vec3 u_horizon;
uniform vec3 u_depths;
#ifdef BACKDROP
uniform sampler2D u_backdrop;
#endif

in vec2 v_uv;
out vec4 o_color;

void main() {
    vec3 ray = view_ray(v_uv);
#ifdef BACKDROP
    // The picture is seen whole along -Z, and is mirrored from there on, so that its edges need not match.
    float around = atan(ray.x, -ray.z) * 2.0 / PI + 0.5;
    vec2 uv = vec2(1.0 - abs(mod(around, 2.0) - 1.0), 0.5 - asin(clamp(ray.y, -1.0, 1.0)) * 0.85);
    // Towards the poles, where its rows would pinch, it fades to one colour.
    vec3 pole = textureLod(u_backdrop, vec2(0.5, step(ray.y, 0.0)), 0.0).rgb;
    vec3 color = mix(textureLod(u_backdrop, uv, 0.0).rgb, pole, smoothstep(0.5, 0.75, abs(ray.y)));
#else
    float haze = 1.0 - abs(ray.y);
    haze *= haze;
    vec3 color = mix(ray.y > 0.0 ? u_zenith : u_depths, u_horizon, haze * haze);
#endif
#ifdef FOG_MODE
    color = mix(u_fog_color, color, smoothstep(0.0, 0.3, ray.y));
#endif
    o_color = vec4(color, 1.0);
}
