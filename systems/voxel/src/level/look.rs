//! The `palette` and `atlas` of a `VOXELS` row, as people write them.

use glam::{Vec3, Vec4, uvec2};
use serde::Deserialize;
use tickstone_assets::{Assets, color_from_value};
use tickstone_data::{Diagnostic, Severity, Step, Value};
use tickstone_sim::{Row, Sim};

use super::path_in;
use crate::{Atlas, Block, BlockType, Face, Opacity, Palette, Record, TileGrid, WorldFile, WorldFormat};

/// One entry of a palette. What it leaves out keeps the value that the type had.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: Option<String>,
    color: Value,
    tile: Option<u16>,
    tiles: Tiles,
    emissive: Value,
    metallic: Option<f32>,
    roughness: Option<f32>,
    grain: Option<f32>,
    opacity: Option<Opacity>,
    solid: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tiles {
    top: Option<u16>,
    bottom: Option<u16>,
    /// The four upright faces.
    side: Option<u16>,
    north: Option<u16>,
    south: Option<u16>,
    east: Option<u16>,
    west: Option<u16>,
}

impl Tiles {
    fn of(&self, face: Face) -> Option<u16> {
        match face {
            Face::Top => self.top,
            Face::Bottom => self.bottom,
            Face::North => self.north.or(self.side),
            Face::South => self.south.or(self.side),
            Face::East => self.east.or(self.side),
            Face::West => self.west.or(self.side),
        }
    }
}

/// The world's own palette with the row's atlas and entries over it, or `None` once an error has been reported.
pub(super) fn palette(sim: &Sim, row: &Row, world: Option<&WorldFile>) -> Option<Palette> {
    let mut palette = world.map(|world| world.palette.clone()).unwrap_or_default();
    let mut tiles = None;
    if let Some(mut part) = row.part("atlas") {
        let atlas = read_atlas(sim, &mut part)?;
        tiles = fit_atlas(sim, &part, &atlas);
        // Eggbert's colours only stand in for tiles, whereas colours from a file are its own.
        let has_colors = |world: &WorldFile| {
            world.format == WorldFormat::Vox || world.info.records().iter().any(|record| record.kind == Record::PALETTE)
        };
        if !world.is_some_and(has_colors) {
            for (block, known) in palette.clone().descriptions() {
                let emissive = Vec3::splat(known.emissive.max_element().min(1.0));
                palette.set(block, BlockType { name: known.name.clone(), emissive, ..BlockType::tiled(block.kind()) });
            }
        }
        palette.set_atlas(Some(atlas));
    }

    let Some(mut entries) = row.part("palette") else { return Some(palette) };
    let keys: Vec<(Step, Option<i64>)> = match entries.data() {
        Value::Map(map) => map.keys().map(|key| (Step::from(&**key), key.trim().parse().ok())).collect(),
        Value::List(list) => (0..list.len()).map(|index| (Step::from(index), Some(index as i64 + 1))).collect(),
        other => {
            let problem = Diagnostic::error(format!("{other} is not a palette"));
            entries.fail(sim, "", problem.help(r#"describe block types by number: {"1": {"color": [0.2, 0.5, 0.1]}}"#));
            return None;
        }
    };
    for (key, number) in keys {
        let Some(mut entry) = entries.part(key) else { continue };
        let Some(block) = number.and_then(Block::checked).filter(|block| !block.is_air()) else {
            let help = "a palette's keys are numbers from 1 to 4095; 0 is air, and a name goes in the entry's \"name\"";
            entry.fail(sim, "", Diagnostic::error("this is not the number of a block type").help(help));
            return None;
        };
        let description = read_entry(sim, &mut entry, palette.get(block))?;
        let highest = description.tiles.into_iter().flatten().max();
        let missing = match (highest, palette.atlas(), tiles) {
            (Some(_), None, _) => Some("this block type has tiles, but the row has no atlas".to_owned()),
            (Some(tile), _, Some(tiles)) if tiles.corner(tile).is_none() => {
                Some(format!("there is no tile {tile}: the atlas has tiles 0 to {}", tiles.count() - 1))
            }
            _ => None,
        };
        missing.into_iter().for_each(|message| entry.report(sim, "", Diagnostic::warning(message)));
        palette.set(block, description);
    }
    Some(palette)
}

fn read_atlas(sim: &Sim, part: &mut Row) -> Option<Atlas> {
    let mut atlas = match part.data().as_str() {
        Some(file) => Atlas { file: file.to_owned(), ..Atlas::default() },
        None => part.parse(sim)?,
    };
    if atlas.file.is_empty() || atlas.tile_size == Some(0) || atlas.columns == Some(0) {
        let problem = Diagnostic::error("an atlas needs a file, and its tileSize and columns cannot be 0");
        part.fail(sim, "", problem.help(r#"write it as {"file": "tiles.png", "tileSize": 16}"#));
        return None;
    }
    atlas.file = path_in(part, &atlas.file);
    Some(atlas)
}

/// The image only affects pictures, so what is wrong with it is a warning.
fn fit_atlas(sim: &Sim, part: &Row, atlas: &Atlas) -> Option<TileGrid> {
    let tiles = sim.service::<Assets>().image(&atlas.file).and_then(|image| {
        let help = "check tileSize, columns, margin and spacing, which are in pixels";
        atlas.tiles(uvec2(image.width, image.height)).map_err(|problem| Diagnostic::error(problem).help(help))
    });
    tiles.map_err(|problem| part.report(sim, "", problem.with_severity(Severity::Warning))).ok()
}

fn read_entry(sim: &Sim, part: &mut Row, before: BlockType) -> Option<BlockType> {
    let entry = match part.data() {
        Value::Map(_) => part.parse(sim)?,
        color => Entry { color: color.clone(), ..Entry::default() },
    };
    let described = describe(entry, before).and_then(|description| description.check().map(|()| description));
    let refuse = |(field, wanted)| part.fail(sim, field, Diagnostic::error(format!("{field} must be {wanted}")));
    described.map_err(refuse).ok()
}

fn describe(entry: Entry, before: BlockType) -> Result<BlockType, (&'static str, &'static str)> {
    const COLOR: &str = "three or four linear numbers, or sRGB as \"#rrggbb\"";
    let color = read_color(&entry.color).ok_or(("color", COLOR))?;
    let own_tiles = Face::ALL.map(|face| entry.tiles.of(face).or(entry.tile));
    let fallback = entry.tiles.side.or(own_tiles.into_iter().flatten().next());
    let (color, tiles, grain) = match (color, fallback) {
        (None, None) => (before.color, before.tiles, before.grain),
        (color, _) => (color.unwrap_or(Vec4::ONE), own_tiles.map(|tile| tile.or(fallback)), 0.0),
    };
    let emissive = match entry.emissive.as_f64().or(entry.emissive.as_bool().map(f64::from)) {
        Some(strength) => color.truncate() * strength as f32,
        None => read_color(&entry.emissive).ok_or(("emissive", COLOR))?.map_or(before.emissive, Vec4::truncate),
    };
    Ok(BlockType {
        name: entry.name.or(before.name),
        color,
        tiles,
        emissive,
        metallic: entry.metallic.unwrap_or(before.metallic),
        roughness: entry.roughness.unwrap_or(before.roughness),
        grain: entry.grain.unwrap_or(grain),
        opacity: entry.opacity.unwrap_or(if color.w < 1.0 { Opacity::Translucent } else { before.opacity }),
        solid: entry.solid.unwrap_or(before.solid),
    })
}

/// `None` if it is malformed, and `Some(None)` if it is absent.
fn read_color(value: &Value) -> Option<Option<Vec4>> {
    if value.is_null() { Some(None) } else { color_from_value(value).map(Some) }
}
