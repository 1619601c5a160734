//! The voxel world, for scripts.

use glam::{IVec3, Vec3};
use tickstone_data::Value;
use tickstone_script::{Api, Fault, FilePath, FromVal, Outcome, Scripts, Text, Type, Val};
use tickstone_sim::Sim;
use tickstone_voxel::{Block, BlockHit, Voxels, cell_at, charge_fill, check_cell_range, raycast_blocks};

pub(super) fn bind(api: &mut Api) {
    api.section("Voxels");
    bind_cells(api);
    bind_boxes(api);
    bind_world(api);
}

fn bind_cells(api: &mut Api) {
    let doc = "The type of the block in a cell; 0 is air.";
    api.function("block_at(x, y, z)", doc, |sim: &Sim, x: Coord, y: Coord, z: Coord| {
        block_at(sim, cell(x, y, z)).kind()
    });
    api.function("block_at(point)", doc, |sim: &Sim, point: Vec3| block_at(sim, cell_at(point)).kind());

    let doc = "Puts a block in a cell, by its type's number or name; 0 digs.";
    api.function("set_block(x, y, z, type)", doc, |sim: &mut Sim, x: Coord, y: Coord, z: Coord, kind: Val| {
        set_block(sim, cell(x, y, z), &kind)
    });
    api.function("set_block(point, type)", doc, |sim: &mut Sim, point: Vec3, kind: Val| {
        set_block(sim, cell_at(point), &kind)
    });

    let doc = "The number from 0 to 15 that a block holds for the game's own use.";
    api.function("block_state(x, y, z)", doc, |sim: &Sim, x: Coord, y: Coord, z: Coord| {
        block_at(sim, cell(x, y, z)).state()
    });
    let doc = "Sets that number. Air has none.";
    api.function("set_block_state(x, y, z, state)", doc, |sim: &mut Sim, x: Coord, y: Coord, z: Coord, state: i64| {
        set_state(sim, cell(x, y, z), state)
    });
}

fn bind_boxes(api: &mut Api) {
    let doc = "Fills the box between two cells, both included.";
    api.function(
        "fill_blocks(x0, y0, z0, x1, y1, z1, type)",
        doc,
        |sim: &mut Sim, x0: Coord, y0: Coord, z0: Coord, x1: Coord, y1: Coord, z1: Coord, kind: Val| {
            fill(sim, cell(x0, y0, z0), cell(x1, y1, z1), &kind)
        },
    );
    api.function(
        "fill_blocks(corner, opposite, type)",
        doc,
        |sim: &mut Sim, corner: Vec3, opposite: Vec3, kind: Val| fill(sim, cell_at(corner), cell_at(opposite), &kind),
    );
}

fn bind_world(api: &mut Api) {
    let doc = "The first solid block along a ray, or `()`. A hit has `x`, `y`, `z`, `cell`, `block`, `face`, `normal`, \
               `adjacent`, `point` and `distance`.";
    api.function(
        "raycast_blocks(origin, direction, max)",
        doc,
        |sim: &Sim, origin: Vec3, direction: Vec3, max: f32| {
            raycast_blocks(sim, origin, direction, max).map(describe_hit)
        },
    );
    api.function("block_type(name)", "The number of a named block type.", |sim: &Sim, name: Text| {
        block_of(sim, &Val::Text(name)).map(Block::kind)
    });
    api.function("spawn_point()", "Where the world's file starts the player, or `()`.", |sim: &Sim| {
        sim.resource::<Voxels>().info.spawn().map(|cell| cell.as_vec3())
    });
    let doc = "Replaces the world by a file, a stem or a number, and keeps the other fields of its VOXELS row.";
    api.function("load_world(number)", doc, |sim: &mut Sim, number: u32| load_world(sim, &number.to_string()));
    api.function("load_world(file)", doc, |sim: &mut Sim, file: Text| load_world(sim, &file));
}

/// One coordinate of a cell. A script may give a float, which stands for the cell that contains it.
struct Coord(i32);

impl FromVal for Coord {
    const TYPE: Type = Type::Float;

    fn from_val(value: &Val) -> Option<Self> {
        match *value {
            Val::Float(position) => Some(Self(cell_at(Vec3::splat(position)).x)),
            _ => value.to().map(Self),
        }
    }
}

fn cell(x: Coord, y: Coord, z: Coord) -> IVec3 {
    IVec3::new(x.0, y.0, z.0)
}

fn block_at(sim: &Sim, cell: IVec3) -> Block {
    sim.resource::<Voxels>().get(cell)
}

/// The block of a type that a script gave by number or by name.
fn block_of(sim: &Sim, kind: &Val) -> Outcome<Block> {
    let kind = match kind {
        Val::Int(number) => Value::from(*number),
        Val::Float(number) => Value::from(*number),
        Val::Text(name) => Value::from(&**name),
        other => return Err(format!("a block type is a number or a name, not {}", other.type_name()).into()),
    };
    Ok(sim.resource::<Voxels>().palette.resolve(&kind)?)
}

fn set_block(sim: &mut Sim, cell: IVec3, kind: &Val) -> Outcome<()> {
    fill(sim, cell, cell, kind)
}

fn fill(sim: &mut Sim, corner: IVec3, opposite: IVec3, kind: &Val) -> Outcome<()> {
    let corner = check_cell_range(corner)?;
    let opposite = check_cell_range(opposite)?;
    let block = block_of(sim, kind)?;
    charge_fill(sim, &sim.resource::<Voxels>().grid, corner, opposite, block)?;
    Ok(sim.resource_mut::<Voxels>().fill(corner, opposite, block).map_err(|error| error.to_string())?)
}

fn set_state(sim: &mut Sim, cell: IVec3, state: i64) -> Outcome<()> {
    if !(0..=i64::from(Block::MAX_STATE)).contains(&state) {
        return Err(format!("a block's state is from 0 to {}, not {state}", Block::MAX_STATE).into());
    }
    let block = block_at(sim, cell);
    if block == Block::AIR {
        return Err(Fault::new(format!("there is no block at {cell}")).help("set a block first"));
    }
    let block = block.with_state(state as u8);
    charge_fill(sim, &sim.resource::<Voxels>().grid, cell, cell, block)?;
    sim.resource_mut::<Voxels>().set(cell, block);
    Ok(())
}

fn describe_hit(hit: BlockHit) -> Val {
    Val::map([
        ("x", Val::Int(hit.cell.x.into())),
        ("y", Val::Int(hit.cell.y.into())),
        ("z", Val::Int(hit.cell.z.into())),
        ("cell", Val::Vec3(hit.cell.as_vec3())),
        ("block", Val::Int(hit.block.kind().into())),
        ("face", Val::Text(hit.face.name().into())),
        ("normal", Val::Vec3(hit.face.normal().as_vec3())),
        ("adjacent", Val::Vec3(hit.adjacent().as_vec3())),
        ("point", Val::Vec3(hit.point)),
        ("distance", Val::Float(hit.distance)),
    ])
}

fn load_world(sim: &mut Sim, name: &str) -> Outcome<()> {
    let file = FilePath(name.into()).resolve(sim)?;
    let reach = sim.resource::<Scripts>().reach_of_caller();
    Ok(tickstone_voxel::load_world_within(sim, &file, Some(&reach))?)
}
