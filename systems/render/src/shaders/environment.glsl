// Light that comes from all around: the ambient colour, the environment image and reflection probes.
uniform vec3 u_ambient;

#ifdef ENVIRONMENT_MAP
uniform samplerCube u_environment;  // each level is blurred for a greater roughness
uniform vec2 u_environment_scale;   // intensity, last level
uniform mat3 u_environment_rotation;
uniform vec3 u_harmonics[9];
#endif

#ifdef REFLECTION_PROBE
uniform samplerCube u_probe;
uniform float u_probe_last_level;
#endif

// What a white matte surface with this normal sends back.
vec3 surrounding_diffuse(vec3 normal) {
    vec3 light = u_ambient;
#ifdef ENVIRONMENT_MAP
    vec3 n = u_environment_rotation * normal;
    // Spherical harmonics up to the second order. Their constant factors are already in the coefficients.
    vec3 sum = u_harmonics[0] + u_harmonics[1] * n.y + u_harmonics[2] * n.z + u_harmonics[3] * n.x
        + u_harmonics[4] * (n.x * n.y) + u_harmonics[5] * (n.y * n.z) + u_harmonics[6] * (3.0 * n.z * n.z - 1.0)
        + u_harmonics[7] * (n.x * n.z) + u_harmonics[8] * (n.x * n.x - n.y * n.y);
    light += max(sum, 0.0) * u_environment_scale.x;
#endif
    return light;
}

// What a perfect reflector of this roughness shows in a direction.
vec3 surrounding_specular(vec3 direction, float roughness) {
#if defined(REFLECTION_PROBE)
    return textureLod(u_probe, direction, roughness * u_probe_last_level).rgb;
#elif defined(ENVIRONMENT_MAP) && !defined(SIMPLE_SHADING)
    vec3 blurred = textureLod(u_environment, u_environment_rotation * direction, roughness * u_environment_scale.y).rgb;
    return u_ambient + blurred * u_environment_scale.x;
#else
    return surrounding_diffuse(direction);
#endif
}
