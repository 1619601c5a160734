//! `inspect`: prints the figures of a model, world, image, sound or font as JSON.

use clap::Args;
use serde_json::{Value, json};
use tickstone_assets::{AnyAsset, AssetKind, Assets, DownloadOptions, Format, LoadOptions, Loader};
use tickstone_data::Diagnostic;
use tickstone_voxel::{Placement, WorldFile, WorldFormat};

use super::file_kind::FileKind;
use crate::app::console::Console;
use crate::app::progress::finish_loading;

#[derive(Args)]
pub(super) struct Arguments {
    /// A model, voxel world, image, sound or font, by path or URL
    file: String,
    /// Downloads a URL again, even if it is in the cache
    #[arg(long)]
    refresh: bool,
}

pub(super) fn main(arguments: Arguments, console: &mut Console) -> Result<(), Diagnostic> {
    let Arguments { file, refresh } = arguments;
    let options = if refresh { DownloadOptions::default().refresh() } else { DownloadOptions::default() };
    let loader = Loader::new(Assets::default());
    let task = loader.spawn_with(file.clone(), options, move |assets| describe(assets, &file));
    finish_loading(&loader);

    let (figures, warnings) = &*task.result().expect("the loader has finished")?;
    console.report_all(warnings.clone());
    console.print(figures);
    Ok(())
}

/// The figures of the whole decoded file, and what was wrong with it.
fn describe(assets: &Assets, file: &str) -> Result<(Value, Vec<Diagnostic>), Diagnostic> {
    let FileKind::Asset(format) = FileKind::of(assets, file)? else {
        let world = WorldFile::load(assets, file, Placement::default())?;
        return Ok((world_figures(&world), world.warnings.clone()));
    };

    let asset = assets.any(file, &LoadOptions::default())?.expect("its format is known");
    let mut figures = asset.figures();
    if format.kind() == AssetKind::Model {
        figures["kind"] = format.name().to_lowercase().into();
    } else {
        // These decoders go by the content, so a JPEG named `.png` loads, and is reported as a JPEG.
        figures["format"] = Format::from_bytes(&assets.read(file)?).unwrap_or(format).name().into();
    }

    let warnings = match asset {
        AnyAsset::Model(model) => model.warnings.clone(),
        _ => Vec::new(),
    };
    Ok((figures, warnings))
}

fn world_figures(world: &WorldFile) -> Value {
    if world.format == WorldFormat::Vox {
        return json!({"kind": "vox", "models": world.models, "voxels": world.stored_blocks});
    }
    json!({
        "kind": "world",
        "format": world.format.extension(),
        "blocks": world.stored_blocks,
        "objects": world.objects.len(),
        "region": world.info.region(),
        "music": world.info.music(),
    })
}
