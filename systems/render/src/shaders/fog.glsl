// Fog by distance from the eye: linear (mode 0), exponential (1) or squared exponential (2).
#include <view>
#ifdef FOG_MODE
uniform vec3 u_fog_color;
uniform vec3 u_fog;  // density, start, 1 / (end - start)
#endif

// The share of a point's light that reaches the eye. Additive things are multiplied by it.
float fog_clearness(vec3 position) {
#ifdef FOG_MODE
    float range = distance(position, u_camera_position);
#if FOG_MODE == 0
    return clamp(1.0 - (range - u_fog.y) * u_fog.z, 0.0, 1.0);
#elif FOG_MODE == 1
    return exp(-range * u_fog.x);
#else
    return exp(-range * range * u_fog.x * u_fog.x);
#endif
#else
    return 1.0;
#endif
}

vec3 apply_fog(vec3 color, vec3 position) {
#if defined(EMISSIVE_ONLY)
    return color * fog_clearness(position);
#elif defined(FOG_MODE)
    return mix(u_fog_color, color, fog_clearness(position));
#else
    return color;
#endif
}
