// Unpacks one quad, whose layout is that of `tickstone_voxel::Quad`, into a strip of four corners.
#include <view>

uniform vec3 u_chunk_from_eye;  // the chunk's lowest corner
uniform ivec3 u_chunk;          // its coordinates

in uvec2 a_quad;

#ifdef BLOCK_LOOK
// Four texels a type: colour; (emissive, roughness); (tiles facing -X -Y -Z, metallic); (tiles facing +X +Y +Z, grain).
uniform samplerBuffer u_block_types;

out vec3 v_position;
out vec2 v_cells;                // across the quad, from its lowest corner
flat out vec4 v_extent;          // width and height in cells, then the signs that set a tile upright and unmirrored
flat out vec4 v_normal_tile;
flat out vec4 v_color;
flat out vec4 v_emissive_roughness;
flat out vec4 v_openness;        // of the four corners
flat out vec2 v_metallic_grain;
flat out ivec3 v_first_cell;     // along the width, the height and the normal
#endif

// Where a long edge meets two short ones, rounding can leave a pixel to none of them. Each quad is grown in its own
// plane by this much of a pixel, which closes such cracks and is too little to see.
const float OVERLAP = 0.1;

void main() {
    uint shape = a_quad.x;
    vec3 cell = vec3(uvec3(shape, shape >> 10, shape >> 5) & 31u);
    vec2 size = vec2(uvec2(shape >> 15, shape >> 20) & 31u) + 1.0;
    int face = int(shape >> 25);
    int axis = face % 3;
    float outwards = face < 3 ? -1.0 : 1.0;
    vec3 normal = vec3(axis == 0, axis == 1, axis == 2) * outwards;
    vec3 along = axis == 0 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0);
    vec3 up = axis == 1 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0);
    float handedness = dot(cross(along, up), normal);

    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    // Swapping the coordinates reverses the winding, so that every face is anticlockwise from outside.
    corner = handedness > 0.0 ? corner : corner.yx;
    vec3 from_eye = u_chunk_from_eye + (cell + max(normal, 0.0) + along * (corner.x * size.x) + up * (corner.y * size.y));
#ifndef TRANSLUCENT
    // `pixel` is the width of a pixel, in metres, at this corner's distance. Blended quads must not overlap.
    float w = (u_projection * vec4(mat3(u_view) * from_eye, 1.0)).w;
    float pixel = 2.0 * abs(w) / (u_projection[1][1] * u_resolution.y);
    from_eye += (along * (corner.x - 0.5) + up * (corner.y - 0.5)) * (2.0 * OVERLAP * pixel);
#endif
    gl_Position = u_projection * vec4(mat3(u_view) * from_eye, 1.0);

#ifdef BLOCK_LOOK
    int first_texel = int(a_quad.y >> 4 & 4095u) * 4;
    vec4 backward = texelFetch(u_block_types, first_texel + 2);
    vec4 forward = texelFetch(u_block_types, first_texel + 3);
    ivec3 world_cell = u_chunk * 32 + ivec3(cell);

    v_position = u_camera_position + from_eye;
    v_cells = corner * size;
    v_extent = vec4(size, axis == 1 ? vec2(1.0, outwards) : vec2(handedness, -1.0));
    v_normal_tile = vec4(normal, dot(face < 3 ? backward.xyz : forward.xyz, abs(normal)));
    v_color = texelFetch(u_block_types, first_texel);
    v_emissive_roughness = texelFetch(u_block_types, first_texel + 1);
    v_openness = 1.0 - vec4(uvec4(a_quad.y) >> uvec4(16u, 18u, 20u, 22u) & 3u) / 3.0;
    v_metallic_grain = vec2(backward.w, forward.w);
    v_first_cell = axis == 0 ? world_cell.zyx : axis == 1 ? world_cell.xzy : world_cell;
#endif
}
