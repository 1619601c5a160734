//! MagicaVoxel files, with their palette, materials and scene graph.

mod outline;
mod scene;

use dot_vox::{DotVoxData, Material};
use tickstone_data::Diagnostic;

use super::{WorldFile, WorldFormat};
use crate::{Block, BlockType, Opacity, Palette, Record, Vwr, palette::linear_from_srgb};

pub(super) const MAGIC: &[u8; 4] = b"VOX ";

pub(super) fn read(bytes: &[u8]) -> Result<WorldFile, Diagnostic> {
    if !bytes.starts_with(MAGIC) {
        return Err(Diagnostic::error("this is not a MagicaVoxel file: it does not start with \"VOX \"")
            .help("save it from MagicaVoxel as .vox"));
    }
    let outline = outline::Outline::of(bytes).map_err(unreadable)?;
    let data = dot_vox::load_bytes(bytes).map_err(unreadable)?;
    outline.agrees_with(&data).map_err(unreadable)?;

    let (blocks, colors, mut header) = (scene::place_models(&data, &outline.node_ids)?, palette(&data), Vwr::new(1));
    let origin = header.origin();
    // The record lies among the blocks, so that it never makes a VWR file's cube larger.
    let cell = blocks.bounds().map_or(origin, |(min, _)| min) - origin;
    header.records = Record::from_palette(&colors).into_iter().map(|record| Record { cell, ..record }).collect();
    let mut world = WorldFile::new(WorldFormat::Vox, blocks, header, origin);
    world.models = data.models.len();
    world.stored_blocks = data.models.iter().map(|model| model.voxels.len() as u64).sum();
    world.palette = colors;
    Ok(world)
}

fn unreadable(problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read this MagicaVoxel file: {problem}"))
        .help("if the file is damaged or cut short, copy or save it again")
}

/// A voxel's block type is its colour's number in MagicaVoxel, from 1 to 255.
fn palette(data: &DotVoxData) -> Palette {
    let mut palette = Palette::new();
    for (color, kind) in data.palette.iter().zip(1..=255) {
        let mut look = BlockType::colored(linear_from_srgb(u32::from_be_bytes([0, color.r, color.g, color.b])));
        if let Some(material) = data.materials.iter().find(|material| material.id == u32::from(kind)) {
            apply_material(material, &mut look);
        }
        palette.set(Block::new(kind), look);
    }
    palette
}

fn apply_material(material: &Material, look: &mut BlockType) {
    let share = |amount: Option<f32>| amount.filter(|amount| amount.is_finite()).map(|amount| amount.clamp(0.0, 1.0));
    // Older files keep the strength of whichever kind of material it is in `_weight`.
    let strength = |amount: Option<f32>| share(amount.or(material.weight())).unwrap_or(0.0);
    let clearness = material.transparency().or(material.opacity());
    let (metallic, clearness) = match material.material_type() {
        Some("_emit") => {
            let power = 1.0 + 4.0 * share(material.radiant_flux().map(|flux| flux / 4.0)).unwrap_or(0.0);
            look.emissive = look.color.truncate() * strength(material.emission()) * power;
            return;
        }
        Some("_metal") => (strength(material.metalness()), 0.0),
        Some("_glass") => (0.0, strength(clearness)),
        Some("_blend") => (share(material.metalness()).unwrap_or(0.0), share(clearness).unwrap_or(0.0)),
        Some("_media") => (0.0, 0.7),
        _ => return,
    };
    look.metallic = metallic;
    look.roughness = share(material.roughness()).unwrap_or(look.roughness);
    if clearness > 0.0 {
        // Without refraction, perfectly clear glass could not be seen at all.
        (look.opacity, look.color.w) = (Opacity::Translucent, 1.0 - 0.85 * clearness);
    }
}
