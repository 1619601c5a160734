// Whole numbers stand for floats here, as a desktop driver allows and a browser's does not.
input float speed = 1;
texture linear crust = "checks.png";
gradient heat = 0.0: vec3(0.0), 0.6: vec3(1.0, 0.1, 0.0), 1.0: vec3(4.0, 2.0, 0.2);

void surface(inout Surface s) {
    float sample = texture(crust, v_uv.xy / 2 + u_time * speed).r;
    s.color *= 0.1;
    s.metallic = 0;
    s.emissive = heat(pow(sample, 2) * clamp(v_uv.y, 0, 1));
}
