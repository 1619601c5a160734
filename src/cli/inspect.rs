use clap::Args;
use serde_json::{Value, json};
use tickstone_assets::{AnyAsset, AssetKind, Assets, DownloadOptions, Format, LoadOptions, Loader, impostor, path};
use tickstone_data::Diagnostic;
use tickstone_voxel::{Placement, WorldFile, WorldFormat};

use super::Outcome;
use crate::report::{Console, finish_loading};

#[derive(Args)]
pub(super) struct Arguments {
    /// A model, voxel world, image, sound or font, by path or URL
    file: String,
    /// Downloads a URL again, even if it is in the cache
    #[arg(long)]
    refresh: bool,
}

pub(super) fn main(Arguments { file, refresh }: Arguments, console: &mut Console) -> Outcome {
    let options = if refresh { DownloadOptions::default().refresh() } else { DownloadOptions::default() };
    let loader = Loader::new(Assets::default());
    let report = loader.spawn_with(file.clone(), options, move |assets| describe(assets, &file));
    finish_loading(&loader);
    let (figures, warnings) = &*report.result().expect("the loader has finished")?;
    console.report_all(warnings.iter().cloned());
    console.print(figures);
    Ok(())
}

/// What a file is.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Asset(Format),
    World,
}

impl Content {
    /// By the file's extension, else by the Content-Type that it was served with, else by its first bytes.
    pub(super) fn of(assets: &Assets, file: &str) -> Result<Self, Diagnostic> {
        match Format::from_extension(&path::extension(file)) {
            Some(format) => return Ok(Self::Asset(format)),
            None if WorldFormat::from_path(file).is_some() => return Ok(Self::World),
            None => {}
        }
        // As a cached load, so that a download which is nothing of ours does not stay in the cache.
        let sniffed = assets.cached(file, |assets| {
            let bytes = assets.read(file)?;
            let world = WorldFormat::from_bytes(&bytes).map(|_| Self::World);
            let found = world.or_else(|| assets.format_of(file, &bytes).map(Self::Asset));
            found.ok_or_else(|| impostor(&bytes).unwrap_or_else(|| unknown(file)).in_file(assets.display(file)))
        });
        sniffed.map(|content| *content)
    }
}

fn unknown(file: &str) -> Diagnostic {
    Diagnostic::error("the file is not an asset in a format that can be read").help(match &*path::extension(file) {
        "json" | "rhai" => "for a level or a script, use `check` or `run`",
        _ => "the formats are glTF, OBJ, STL, VWR, Eggbert text, VOX, PNG, JPEG, WebP, HDR, WAV, Ogg, TTF and OTF",
    })
}

/// The figures of the whole decoded file, and what was wrong with it.
fn describe(assets: &Assets, file: &str) -> Result<(Value, Vec<Diagnostic>), Diagnostic> {
    let Content::Asset(labelled) = Content::of(assets, file)? else {
        let world = WorldFile::load(assets, file, Placement::default())?;
        return Ok((world_figures(&world), world.warnings.clone()));
    };
    let asset = assets.any(file, &LoadOptions::default())?.expect("its format is known");
    let mut figures = asset.figures();
    if labelled.kind() == AssetKind::Model {
        figures["kind"] = labelled.name().to_lowercase().into();
    } else {
        // Their decoders go by the content, so that a JPEG named `.png` loads.
        figures["format"] = Format::from_bytes(&assets.read(file)?).unwrap_or(labelled).name().into();
    }
    Ok((figures, if let AnyAsset::Model(model) = asset { model.warnings.clone() } else { Vec::new() }))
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
