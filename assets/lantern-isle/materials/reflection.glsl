// A lantern's reflection: a wavering streak, painted on an upright prism as far under the sea as the lantern is above.
// The prism is one unit in radius, and reaches one unit up and down.
alpha mask;

input float brightness = 14.0;

void surface(inout Surface s) {
    vec2 sight = normalize((s.position - u_camera_position).xz);
    float across = sight.x * v_local_position.z - sight.y * v_local_position.x;
    float ripple = s.position.y * 17.0 + 2.0 * sin(s.position.y * 6.0 - u_time) + u_time * 2.5;
    across += 0.16 * sin(0.6 * ripple);

    float along = 1.0 - v_local_position.y * v_local_position.y;
    float glow = exp(-9.0 * across * across) * along * along * (0.62 + 0.38 * sin(ripple));
    s.emissive = s.color * (brightness * glow);
    s.color = vec3(0.0);
    s.alpha = step(0.01, glow);
}
