//! Mobile Eggbert's text levels: a map of tiles seen from the side, and the objects that move about in it.

mod parse;
mod tiles;

use glam::{IVec2, IVec3, Vec3, ivec3};
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
pub(crate) use tiles::palette;

use super::{Placement, WorldFile, WorldFormat};
use crate::{Block, Grid, Object, PatrolRoute, Record, Vwr};

/// The rows and columns of a real level.
const MAP_EDGE: i32 = 100;
/// The block type of the floor under a flat layout: Eggbert's plain stone.
const BASE_FLOOR: Block = Block::new(18);

/// How a text world's map becomes blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Layout {
    /// The map lies on the ground: a tile is block (column, 0, row), over a floor at y = -1.
    Flat,
    /// The map stands as it is drawn, so floors stay floors: a tile is block (column, 99 - row, 0).
    Upright,
}

/// A level as it is written. Places are (column, row), with rows growing down the screen.
#[derive(Default)]
struct Map {
    /// Whether the file is in the original game's dialect, not the simple one.
    original: bool,
    size: IVec2,
    region: u8,
    music: u8,
    spawn: Option<IVec2>,
    faces_left: bool,
    /// The tiles that are not decoration.
    tiles: Vec<(IVec2, Block)>,
    backdrops: Vec<(IVec2, u16)>,
    /// Each object's two ends, and the object with a route that has only its timing.
    objects: Vec<([IVec2; 2], Object)>,
    warnings: Vec<Diagnostic>,
}

pub(super) fn read(text: &str, placement: Placement) -> Result<WorldFile, Diagnostic> {
    let map = parse::parse(text).map_err(|error| error.quoting(text))?;
    let layout = placement.layout.unwrap_or(if map.original { Layout::Upright } else { Layout::Flat });
    let cell = |place: IVec2| match layout {
        Layout::Flat => ivec3(place.x, 0, place.y),
        Layout::Upright => ivec3(place.x, MAP_EDGE - 1 - place.y, 0),
    };
    let depths = if layout == Layout::Upright { placement.depths() } else { 0..=0 };
    let mut blocks: Grid =
        depths.flat_map(|z| map.tiles.iter().map(move |&(place, block)| (cell(place) + IVec3::Z * z, block))).collect();
    if layout == Layout::Flat && placement.floor {
        let far = cell(map.size.max(map.spawn.unwrap_or_default() + 1) - 1).max(IVec3::ZERO);
        blocks
            .fill(IVec3::NEG_Y, far.with_y(-1), BASE_FLOOR)
            .map_err(|error| Diagnostic::error(format!("cannot lay a floor under this world: {error}")))?;
    }

    // Laid flat, whatever shares a place with a tile stands on top of it.
    let on_tile = |place: IVec2| layout == Layout::Flat && !blocks.get(cell(place)).is_air();
    let raised = |places: &[IVec2]| IVec3::Y * i32::from(places.iter().copied().any(on_tile));
    let objects: Vec<Object> = (map.objects.iter())
        .map(|(ends, object)| {
            let [start, end]: [Vec3; 2] = ends.map(|place| (cell(place) + raised(ends)).as_vec3());
            Object { route: PatrolRoute { start, end, ..object.route }, ..*object }
        })
        .collect();
    let backdrops = map.backdrops.iter().map(|&(place, picture)| Record {
        cell: cell(place),
        kind: Record::BACKDROP,
        payload: picture.to_le_bytes().into(),
    });

    let mut header = Vwr::new((MAP_EDGE / 10) as u8);
    (header.region, header.music) = (map.region, map.music);
    header.spawn = map.spawn.map(|place| cell(place) + raised(&[place]));
    header.records = objects.iter().map(Record::from_object).chain(backdrops).collect();
    let mut world = WorldFile::new(WorldFormat::Text, blocks, header, IVec3::ZERO);
    world.stored_blocks = map.tiles.len() as u64;
    (world.layout, world.faces_left) = (Some(layout), map.faces_left);
    (world.palette, world.objects) = (palette(), objects);
    world.warnings = map.warnings.into_iter().map(|warning| warning.quoting(text)).collect();
    Ok(world)
}
