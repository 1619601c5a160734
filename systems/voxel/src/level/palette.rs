//! Reading the `palette` and `atlas` fields of a `VOXELS` row.

use glam::{Vec3, Vec4, uvec2};
use serde::Deserialize;
use tickstone_assets::{Assets, color_from_value, gate};
use tickstone_data::{Diagnostic, Severity, Step, Value};
use tickstone_sim::{Row, Sim};

use super::row::resolve_path;
use crate::{
    Atlas, Block, BlockType, Face, Opacity, Palette, Record, TileGrid, WorldFile, WorldFormat, palette::InvalidField,
};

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
pub(super) fn read_palette(sim: &Sim, row: &Row, world: Option<&WorldFile>) -> Option<Palette> {
    let mut palette = world.map(|world| world.palette.clone()).unwrap_or_default();
    let mut tiles = None;
    if let Some(mut part) = row.part("atlas") {
        let atlas = read_atlas(sim, &mut part)?;
        tiles = fit_atlas(sim, &part, &atlas);
        if !world.is_some_and(has_own_colors) {
            replace_colors_with_tiles(&mut palette);
        }
        palette.set_atlas(Some(atlas));
    }

    let Some(mut entries) = row.part("palette") else { return Some(palette) };
    // Each entry's key in the row, and the block type that it stands for. A list starts at type 1.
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
        if let Some(message) = missing_tile(&description, &palette, tiles) {
            entry.report(sim, "", Diagnostic::warning(message));
        }
        palette.set(block, description);
    }
    Some(palette)
}

/// Whether the world's colours come from its file. Those of an Eggbert world only stand in for its tiles.
fn has_own_colors(world: &WorldFile) -> bool {
    world.format == WorldFormat::Vox || world.info.records().iter().any(|record| record.kind == Record::PALETTE)
}

/// Gives each described type the tile of its own number. It keeps its name, and glows if it did.
fn replace_colors_with_tiles(palette: &mut Palette) {
    for (block, colored) in palette.clone().descriptions() {
        let emissive = Vec3::splat(colored.emissive.max_element().min(1.0));
        palette.set(block, BlockType { name: colored.name.clone(), emissive, ..BlockType::tiled(block.kind()) });
    }
}

/// The warning for a block type that uses a tile which the atlas lacks. `tiles` is `None` if the image did not load.
fn missing_tile(description: &BlockType, palette: &Palette, tiles: Option<TileGrid>) -> Option<String> {
    let highest = description.tiles.into_iter().flatten().max()?;
    if palette.atlas().is_none() {
        return Some("this block type has tiles, but the row has no atlas".to_owned());
    }
    let tiles = tiles?;
    if tiles.corner(highest).is_some() {
        return None;
    }
    Some(format!("there is no tile {highest}: the atlas has tiles 0 to {}", tiles.count() - 1))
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
    atlas.file = resolve_path(part, &atlas.file);
    if let Some(reach) = part.reach()
        && let Err(refusal) = gate::check_file(sim, reach, &atlas.file)
    {
        part.fail(sim, "", refusal);
        return None;
    }
    Some(atlas)
}

/// The image only affects pictures, so what is wrong with it is a warning.
fn fit_atlas(sim: &Sim, part: &Row, atlas: &Atlas) -> Option<TileGrid> {
    let problem = match sim.service::<Assets>().image(&atlas.file) {
        Ok(image) => match atlas.tiles(uvec2(image.width, image.height)) {
            Ok(tiles) => return Some(tiles),
            Err(reason) => {
                Diagnostic::error(reason).help("check tileSize, columns, margin and spacing, which are in pixels")
            }
        },
        Err(problem) => problem,
    };
    part.report(sim, "", problem.with_severity(Severity::Warning));
    None
}

fn read_entry(sim: &Sim, part: &mut Row, before: BlockType) -> Option<BlockType> {
    let entry = match part.data() {
        Value::Map(_) => part.parse(sim)?,
        color => Entry { color: color.clone(), ..Entry::default() },
    };
    match describe(entry, before) {
        Ok(description) => Some(description),
        Err(InvalidField { field, wanted }) => {
            part.fail(sim, field, Diagnostic::error(format!("{field} must be {wanted}")));
            None
        }
    }
}

/// Applies an entry to the description that its block type had before.
fn describe(entry: Entry, before: BlockType) -> Result<BlockType, InvalidField> {
    let new_color = read_color("color", &entry.color)?;
    let own_tiles = Face::ALL.map(|face| entry.tiles.of(face).or(entry.tile));
    // A face with no tile of its own takes that of the sides, or else the first that is given.
    let fallback_tile = entry.tiles.side.or(own_tiles.into_iter().flatten().next());

    // Colour, tiles and grain make up one appearance, so a new colour or a new tile replaces all three.
    let (color, tiles, grain) = if new_color.is_none() && fallback_tile.is_none() {
        (before.color, before.tiles, before.grain)
    } else {
        (new_color.unwrap_or(Vec4::ONE), own_tiles.map(|tile| tile.or(fallback_tile)), 0.0)
    };

    // A number or a flag multiplies the block's colour. Anything else is a colour of its own.
    let emissive = match entry.emissive.as_f64().or(entry.emissive.as_bool().map(f64::from)) {
        Some(strength) => color.truncate() * strength as f32,
        None => read_color("emissive", &entry.emissive)?.map_or(before.emissive, Vec4::truncate),
    };

    let description = BlockType {
        name: entry.name.or(before.name),
        color,
        tiles,
        emissive,
        metallic: entry.metallic.unwrap_or(before.metallic),
        roughness: entry.roughness.unwrap_or(before.roughness),
        grain: entry.grain.unwrap_or(grain),
        opacity: entry.opacity.unwrap_or(if color.w < 1.0 { Opacity::Translucent } else { before.opacity }),
        solid: entry.solid.unwrap_or(before.solid),
    };
    description.check()?;
    Ok(description)
}

/// Returns `None` if the field is absent.
fn read_color(field: &'static str, value: &Value) -> Result<Option<Vec4>, InvalidField> {
    if value.is_null() {
        return Ok(None);
    }
    match color_from_value(value) {
        Some(color) => Ok(Some(color)),
        None => Err(InvalidField { field, wanted: "three or four linear numbers, or sRGB as \"#rrggbb\"" }),
    }
}
