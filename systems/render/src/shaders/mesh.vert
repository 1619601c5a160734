// Morphs, skins and places the vertices of an instanced mesh.
#include <view>
in vec3 a_position;
in vec3 a_normal;
in vec2 a_uv0;
in vec2 a_uv1;
in vec4 a_color;
in vec4 a_tangent;
in uvec4 a_joints;
in vec4 a_weights;

in vec4 i_row_x;
in vec4 i_row_y;
in vec4 i_row_z;
in vec4 i_color;
in vec4 i_emissive;  // and metalness
in vec4 i_extra;     // roughness, first joint, first and end morph weight

uniform samplerBuffer u_palette;
uniform samplerBuffer u_morphs;
uniform int u_morph_count;

#ifndef DEPTH_ONLY
out vec3 v_position;
out vec3 v_local_position;
// With multisampling, values from beyond a triangle's edge would make it sparkle.
centroid out vec3 v_normal;
out vec4 v_uv;
centroid out vec4 v_color;
out vec4 v_tangent;
flat out vec4 v_emissive;
flat out float v_roughness;
#endif

#ifdef SKINNED
mat3x4 joint(uint index) {
    int texel = int(i_extra.y) + int(index) * 3;
    return mat3x4(texelFetch(u_palette, texel), texelFetch(u_palette, texel + 1), texelFetch(u_palette, texel + 2));
}
#endif

void main() {
    vec3 position = a_position;
    vec3 normal = a_normal;
#ifdef HAS_MORPHS
    for (int index = int(i_extra.z); index < int(i_extra.w); index++) {
        // The palette holds a weight and a target's index. A vertex has two texels for each target.
        vec2 morph = texelFetch(u_palette, index).xy;
        int texel = (gl_VertexID * u_morph_count + int(morph.y)) * 2;
        position += texelFetch(u_morphs, texel).xyz * morph.x;
        normal += texelFetch(u_morphs, texel + 1).xyz * morph.x;
    }
#endif

    // Its columns are the rows of the world transform, so vectors are multiplied from the left.
#ifdef SKINNED
    mat3x4 model = joint(a_joints.x) * a_weights.x + joint(a_joints.y) * a_weights.y
        + joint(a_joints.z) * a_weights.z + joint(a_joints.w) * a_weights.w;
#else
    mat3x4 model = mat3x4(i_row_x, i_row_y, i_row_z);
#endif
    vec3 world = vec4(position, 1.0) * model;
    gl_Position = u_view_projection * vec4(world, 1.0);

#ifndef DEPTH_ONLY
    // Cofactors carry normals through any scale, and turn them inside out in a mirror.
    mat3 rows = mat3(model);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    float handedness = dot(rows[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    v_position = world;
    v_local_position = position;
    v_normal = normalize(normal * cofactors) * handedness;
    v_emissive = i_emissive;
    v_roughness = i_extra.x;
    v_color = i_color;
    v_uv = vec4(0.0);
    v_tangent = vec4(0.0);
#ifdef HAS_COLORS
    v_color *= a_color;
#endif
#ifdef HAS_UV0
    v_uv.xy = a_uv0;
#endif
#ifdef HAS_UV1
    v_uv.zw = a_uv1;
#endif
#ifdef HAS_TANGENTS
    v_tangent = vec4(normalize(a_tangent.xyz * rows), a_tangent.w * handedness);
#endif
#endif
}
