// Rippling water. It lets a little through, so that the lanterns' reflections under it can be seen.
alpha blend;

input float opacity = 0.88;
input float choppiness = 0.05;

// The slope of one train of waves, `pitch` radians to the metre.
vec2 waves(vec2 place, vec2 pitch, float speed) {
    return normalize(pitch) * cos(dot(place, pitch) + u_time * speed);
}

void surface(inout Surface s) {
    vec2 place = s.position.xz;
    vec2 swell = waves(place, vec2(0.5, 0.9), 0.9) + waves(place, vec2(-0.7, 0.45), 0.7);
    place += 0.35 * swell;
    vec2 ripples = waves(place, vec2(1.3, 4.1), 1.9) + waves(place, vec2(-2.9, 3.3), -1.6);

    // Waves that are smaller than a pixel would only flicker: far off, they become roughness.
    float far = distance(s.position, u_camera_position);
    vec2 slope = choppiness * (0.5 * swell / (1.0 + far / 60.0) + ripples / (1.0 + far * far / 900.0));
    s.normal = vec3(slope.x, 1.0, slope.y);
    s.roughness = mix(0.1, 0.42, min(far / 110.0, 1.0));
    s.alpha = opacity;
}
