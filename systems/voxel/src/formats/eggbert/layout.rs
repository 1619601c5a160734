//! Laying a text level's map out as blocks, upright or flat.

use glam::{IVec2, IVec3, ivec3};
use tickstone_data::Diagnostic;

use super::{
    map::{MAP_EDGE, MapObject, TileMap},
    parse::parse,
    tiles::palette,
};
use crate::{Block, Grid, Layout, Object, Placement, Record, Vwr, WorldFile, WorldFormat};

/// The block type of the floor under a flat layout: Eggbert's plain stone.
const BASE_FLOOR: Block = Block::new(18);

pub(crate) fn read(text: &str, placement: Placement) -> Result<WorldFile, Diagnostic> {
    let map = parse(text).map_err(|error| error.quoting(text))?;
    let layout = placement.layout.unwrap_or(if map.is_original_dialect { Layout::Upright } else { Layout::Flat });
    let blocks = place_tiles(&map, layout, placement)?;
    let objects: Vec<Object> = map.objects.iter().map(|object| place_object(object, layout, &blocks)).collect();

    // The header is what a conversion to VWR will keep.
    let mut header = Vwr::new((MAP_EDGE / 10) as u8);
    header.region = map.region;
    header.music = map.music;
    if let Some(spawn) = map.spawn {
        let lift = if is_on_flat_tile(spawn, layout, &blocks) { IVec3::Y } else { IVec3::ZERO };
        header.spawn = Some(cell_of(spawn, layout) + lift);
    }
    header.records = objects.iter().map(Record::from_object).collect();
    for &(position, picture) in &map.backdrops {
        let payload = picture.to_le_bytes().into();
        header.records.push(Record { cell: cell_of(position, layout), kind: Record::BACKDROP, payload });
    }

    let mut world = WorldFile::new(WorldFormat::Text, blocks, header, IVec3::ZERO);
    world.stored_blocks = map.tiles.len() as u64;
    world.layout = Some(layout);
    world.faces_left = map.faces_left;
    world.palette = palette();
    world.objects = objects;
    world.warnings = map.warnings.into_iter().map(|warning| warning.quoting(text)).collect();
    Ok(world)
}

/// The cell of a position on the map. Rows grow downwards and Y grows upwards, so an upright map is flipped.
fn cell_of(position: IVec2, layout: Layout) -> IVec3 {
    match layout {
        Layout::Flat => ivec3(position.x, 0, position.y),
        Layout::Upright => ivec3(position.x, MAP_EDGE - 1 - position.y, 0),
    }
}

fn place_tiles(map: &TileMap, layout: Layout, placement: Placement) -> Result<Grid, Diagnostic> {
    let mut blocks = Grid::new();
    let depths = if layout == Layout::Upright { placement.depths() } else { 0..=0 };
    for z in depths {
        blocks.extend(map.tiles.iter().map(|&(position, block)| (cell_of(position, layout) + IVec3::Z * z, block)));
    }

    if layout == Layout::Flat && placement.floor {
        // The floor reaches under the spawn point too, even if that is beyond the last tile.
        let size = map.size.max(map.spawn.unwrap_or_default() + 1);
        let far_corner = cell_of(size - 1, layout).max(IVec3::ZERO);
        if let Err(error) = blocks.fill(IVec3::NEG_Y, far_corner.with_y(-1), BASE_FLOOR) {
            return Err(Diagnostic::error(format!("cannot lay a floor under this world: {error}")));
        }
    }
    Ok(blocks)
}

fn place_object(&MapObject { start, end, mut object }: &MapObject, layout: Layout, blocks: &Grid) -> Object {
    // Both ends are lifted together, so that the route stays level.
    let is_on_tile = is_on_flat_tile(start, layout, blocks) || is_on_flat_tile(end, layout, blocks);
    let lift = if is_on_tile { IVec3::Y } else { IVec3::ZERO };
    object.route.start = (cell_of(start, layout) + lift).as_vec3();
    object.route.end = (cell_of(end, layout) + lift).as_vec3();
    object
}

/// In a flat layout, whatever shares a position with a tile must stand on top of it.
fn is_on_flat_tile(position: IVec2, layout: Layout, blocks: &Grid) -> bool {
    layout == Layout::Flat && !blocks.get(cell_of(position, layout)).is_air()
}
