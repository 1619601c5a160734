//! The textures of a glTF material, and how the mesh shader takes each.

use tickstone_assets::{Material, Texture};

use super::color_space::ColorSpace;

/// How `mesh.frag` takes one of a material's textures.
pub(crate) struct TextureSlot {
    pub space: ColorSpace,
    /// The macro that is defined as the index of the texture's set of coordinates.
    pub define: &'static str,
    /// The names of its uniforms.
    pub sampler: &'static str,
    pub transform: &'static str,
}

/// The textures that a material has.
pub(crate) fn texture_slots(material: &Material) -> Vec<(Texture, TextureSlot)> {
    use ColorSpace::{Linear, Srgb};
    let slots = [
        (material.color_texture, Srgb, "COLOR_MAP", "u_color_map", "u_color_map_uv"),
        (material.emissive_texture, Srgb, "EMISSION_MAP", "u_emission_map", "u_emission_map_uv"),
        (material.metallic_roughness_texture, Linear, "METAL_MAP", "u_metal_map", "u_metal_map_uv"),
        (material.normal_texture, Linear, "NORMAL_MAP", "u_normal_map", "u_normal_map_uv"),
        (material.occlusion_texture, Linear, "OCCLUSION_MAP", "u_occlusion_map", "u_occlusion_map_uv"),
    ];
    let mut present = Vec::new();
    for (texture, space, define, sampler, transform) in slots {
        if let Some(texture) = texture {
            present.push((texture, TextureSlot { space, define, sampler, transform }));
        }
    }
    present
}
