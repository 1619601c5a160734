//! MagicaVoxel's colours and materials, as block types.

use dot_vox::{DotVoxData, Material};

use crate::{Block, BlockType, Opacity, Palette, palette::linear_from_srgb};

/// A voxel's block type is its colour's number in MagicaVoxel, from 1 to 255.
pub(super) fn read_palette(data: &DotVoxData) -> Palette {
    let mut palette = Palette::new();
    for (color, kind) in data.palette.iter().zip(1..=255) {
        let srgb = u32::from_be_bytes([0, color.r, color.g, color.b]);
        let mut description = BlockType::colored(linear_from_srgb(srgb));
        if let Some(material) = data.materials.iter().find(|material| material.id == u32::from(kind)) {
            apply_material(material, &mut description);
        }
        palette.set(Block::new(kind), description);
    }
    palette
}

fn apply_material(material: &Material, description: &mut BlockType) {
    // Older files keep the strength of whichever kind of material it is in `_weight`.
    let strength = |amount: Option<f32>| fraction(amount.or(material.weight())).unwrap_or(0.0);
    let transparency = material.transparency().or(material.opacity());

    let (metallic, transparency) = match material.material_type() {
        Some("_emit") => {
            // MagicaVoxel's power runs from 0 to 4.
            let power = 1.0 + 4.0 * fraction(material.radiant_flux().map(|flux| flux / 4.0)).unwrap_or(0.0);
            description.emissive = description.color.truncate() * strength(material.emission()) * power;
            return;
        }
        Some("_metal") => (strength(material.metalness()), 0.0),
        Some("_glass") => (0.0, strength(transparency)),
        Some("_blend") => (fraction(material.metalness()).unwrap_or(0.0), fraction(transparency).unwrap_or(0.0)),
        Some("_media") => (0.0, 0.7),
        _ => return,
    };

    description.metallic = metallic;
    description.roughness = fraction(material.roughness()).unwrap_or(description.roughness);
    if transparency > 0.0 {
        // Without refraction, perfectly clear glass could not be seen at all.
        description.opacity = Opacity::Translucent;
        description.color.w = 1.0 - 0.85 * transparency;
    }
}

/// A material's property, clamped between 0 and 1. One that is not finite counts as absent.
fn fraction(amount: Option<f32>) -> Option<f32> {
    let amount = amount?;
    if amount.is_finite() { Some(amount.clamp(0.0, 1.0)) } else { None }
}
