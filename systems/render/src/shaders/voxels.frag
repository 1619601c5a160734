// Shades a voxel quad from its block type's colour and tile.
#ifndef SHADOW_PASS
#include <lighting>
out vec4 o_color;
#endif

#ifdef BLOCK_LOOK
in vec3 v_position;
in vec2 v_cells;
flat in vec4 v_extent;
flat in vec4 v_normal_tile;
flat in vec4 v_color;
flat in vec4 v_emissive_roughness;
flat in vec4 v_openness;
flat in vec2 v_metallic_grain;
flat in ivec3 v_first_cell;

#ifdef TILED
uniform sampler2DArray u_tiles;
#endif

vec4 tile_color(vec2 cells) {
#ifdef TILED
    // The derivatives are of the unclamped coordinates, or the mipmap level would jump at a quad's edge.
    vec2 across = dFdx(v_cells), down = dFdy(v_cells);
    vec4 color = textureGrad(u_tiles, vec3(cells * v_extent.zw, max(v_normal_tile.w, 0.0)), across, down);
#ifdef CUTOUT
    // Mipmaps average alpha down, which would thin distant leaves to nothing.
    float texels = max(length(across), length(down)) * float(textureSize(u_tiles, 0).x);
    color.a *= 1.0 + 0.25 * max(log2(texels), 0.0);
#endif
    return v_normal_tile.w < 0.0 ? vec4(1.0) : color;
#else
    return vec4(1.0);
#endif
}

// From 0 to 1, and the same on every face of a block.
float block_noise(vec2 cells) {
    ivec3 swizzled = v_first_cell + ivec3(cells, 0);
    uvec3 cell = uvec3(v_normal_tile.x != 0.0 ? swizzled.zyx : v_normal_tile.y != 0.0 ? swizzled.xzy : swizzled);
    uint bits = cell.x * 0x9e3779b1u ^ cell.y * 0x85ebca77u ^ cell.z * 0xc2b2ae3du;
    return float((bits ^ bits >> 15) * 0x2c1b3c6du >> 24) / 255.0;
}
#endif

void main() {
#ifdef BLOCK_LOOK
    // With multisampling a pixel's centre can lie outside the quad, where the tile would wrap to its far edge.
    vec2 cells = clamp(v_cells, vec2(0.001), v_extent.xy - 0.001);
    vec4 tile = tile_color(cells);
    vec4 color = v_color * tile;
#ifdef CUTOUT
    if (color.a < 0.5) {
        discard;
    }
#endif

#ifndef SHADOW_PASS
    // Ambient occlusion is blended bilinearly here. Between vertices, the quad's diagonal would show.
    vec2 share = cells / v_extent.xy;
    vec2 edges = mix(v_openness.xz, v_openness.yw, share.x);
    float openness = mix(edges.x, edges.y, share.y);
    // Corners dim direct light a little too, or the lights would wash out the shape of the ground.
    color.rgb *= (0.6 + 0.4 * openness) * (1.0 - v_metallic_grain.y * block_noise(cells));

    Surface s = surface_at(v_position, gl_FrontFacing ? v_normal_tile.xyz : -v_normal_tile.xyz, color.rgb);
    s.metallic = v_metallic_grain.x;
    s.roughness = v_emissive_roughness.w;
    s.occlusion = 0.4 + 0.6 * openness;
    s.emissive = v_emissive_roughness.rgb * tile.rgb;
    o_color = vec4(apply_fog(shade(s), v_position), 1.0);
#ifdef TRANSLUCENT
    o_color *= color.a;
#endif
#endif
#endif
}
