//! Decoding a whole MagicaVoxel file.

use tickstone_data::Diagnostic;

use super::{error::unreadable, outline::Outline, palette::read_palette, scene::place_models};
use crate::{Record, Vwr, WorldFile, WorldFormat, formats::format::VOX_MAGIC};

pub(crate) fn read(bytes: &[u8]) -> Result<WorldFile, Diagnostic> {
    if !bytes.starts_with(VOX_MAGIC) {
        return Err(Diagnostic::error("this is not a MagicaVoxel file: it does not start with \"VOX \"")
            .help("save it from MagicaVoxel as .vox"));
    }
    let outline = Outline::of(bytes).map_err(unreadable)?;
    let data = dot_vox::load_bytes(bytes).map_err(unreadable)?;
    outline.agrees_with(&data).map_err(unreadable)?;
    let blocks = place_models(&data, &outline.node_ids)?;
    let palette = read_palette(&data);

    // The colours go into the header, so that they survive a conversion to VWR. Their record lies among the blocks,
    // so that it never makes that file's cube larger.
    let mut header = Vwr::new(1);
    let origin = header.origin();
    let record_cell = blocks.bounds().map_or(origin, |(min, _)| min) - origin;
    header.records = Record::from_palette(&palette);
    for record in &mut header.records {
        record.cell = record_cell;
    }

    let mut world = WorldFile::new(WorldFormat::Vox, blocks, header, origin);
    world.models = data.models.len();
    world.stored_blocks = data.models.iter().map(|model| model.voxels.len() as u64).sum();
    world.palette = palette;
    Ok(world)
}
