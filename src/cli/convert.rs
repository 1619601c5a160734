//! `convert`: writes a voxel world as a VWR file.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, write_atomically};
use tickstone_voxel::{Layout, Placement, WorldFile, WorldFormat};

use crate::app::console::Console;

#[derive(Args)]
pub(super) struct Arguments {
    /// An Eggbert .txt, a MagicaVoxel .vox or a .vwr file
    world: String,
    /// The .vwr file to write
    output: PathBuf,
    /// How a text world's map becomes blocks [default: upright, or flat for the simple dialect]
    #[arg(long, ignore_case = true)]
    layout: Option<MapLayout>,
    /// The depth in blocks of an upright text world
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u8).range(1..=i64::from(Placement::MAX_THICKNESS)))]
    thickness: u8,
}

#[derive(Clone, Copy, ValueEnum)]
enum MapLayout {
    Upright,
    Flat,
}

pub(super) fn main(arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { world, output, layout, thickness } = arguments;

    // This also keeps swapped arguments from overwriting the source.
    if WorldFormat::from_path(&output.to_string_lossy()) != Some(WorldFormat::Vwr) {
        let problem = Diagnostic::error("`convert` writes only VWR").in_file(output.display());
        return Err(problem.help("name the world to read first, and then a file that ends in .vwr"));
    }

    let mut placement = Placement::default();
    placement.thickness = thickness;
    placement.layout = layout.map(|layout| match layout {
        MapLayout::Upright => Layout::Upright,
        MapLayout::Flat => Layout::Flat,
    });
    let source = WorldFile::load(&Assets::folder(""), &world, placement)?;
    console.report_all(source.warnings.clone());

    let is_layout_ignored = layout.is_some() && source.layout.is_none();
    let is_thickness_ignored = thickness > 1 && source.layout != Some(Layout::Upright);
    if is_layout_ignored || is_thickness_ignored {
        let problem = Diagnostic::warning("--layout is for text worlds and --thickness for upright ones");
        console.report(problem.in_file(&world).help("leave the option out: it has no effect here"));
    }

    let bytes = source.to_vwr().and_then(|vwr| vwr.write()).map_err(|problem| problem.in_file(&world))?;
    write_atomically(&output, &bytes)?;

    let blocks = source.blocks.block_count();
    let objects = source.objects.len();
    let plural = if objects == 1 { "" } else { "s" };
    console.note(format!(
        "wrote {}: {blocks} blocks and {objects} object{plural} in {} bytes",
        output.display(),
        bytes.len()
    ));
    Ok(())
}
