// A highlighted mesh in its highlight's colour: sRGB, with premultiplied alpha.
#include <color>
flat in vec4 v_emissive;
out vec4 o_color;

void main() {
    o_color = vec4(linear_to_srgb(clamp(v_emissive.rgb, 0.0, 1.0)), 1.0) * clamp(v_emissive.a, 0.0, 1.0);
}
