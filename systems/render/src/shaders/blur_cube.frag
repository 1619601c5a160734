// Averages a cube map over the GGX lobe of one roughness. Each sample reads the mipmap level whose texels are as
// wide as the gaps between samples, so a few are enough.
in vec2 v_uv;
out vec4 o_color;

uniform samplerCube u_sharp;
uniform mat3 u_face;
uniform float u_sharp_side, u_finest_level, u_roughness;
uniform int u_samples;

void main() {
    vec3 normal = normalize(u_face * vec3(v_uv * 2.0 - 1.0, 1.0));
    // The viewer is assumed to look along the normal, so one blur serves every angle of view.
    vec3 right = normalize(cross(abs(normal.y) < 0.999 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), normal));
    mat3 frame = mat3(right, cross(normal, right), normal);
    float spread2 = max(pow(u_roughness, 4.0), 1e-12);

    vec4 sum = vec4(0.0);
    for (int index = 0; index < u_samples; index++) {
        // Half vectors are spread as GGX spreads them, and each is turned by the golden angle from the one before.
        float share = (float(index) + 0.5) / float(u_samples);
        float cosine2 = (1.0 - share) / (1.0 - share + spread2 * share);
        float angle = float(index) * 2.3999632;
        vec3 half_way = vec3(vec2(cos(angle), sin(angle)) * sqrt(max(1.0 - cosine2, 0.0)), sqrt(cosine2));
        vec3 to_light = 2.0 * half_way.z * half_way - vec3(0.0, 0.0, 1.0);

        // A sample in an unlikely direction stands for more of the sphere, and so for more texels.
        float lobe = 1.0 - cosine2 + cosine2 * spread2;
        float texels = 6.0 * u_sharp_side * u_sharp_side * lobe * lobe / (spread2 * float(u_samples));
        float level = max(0.5 * log2(max(texels, 1e-6)) + 0.5, u_finest_level);
        sum += vec4(textureLod(u_sharp, frame * to_light, level).rgb, 1.0) * max(to_light.z, 0.0);
    }
    o_color = vec4(sum.rgb / sum.a, 1.0);
}
