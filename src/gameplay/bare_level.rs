//! The level that a world file makes when it is played or viewed on its own.

use glam::{IVec3, Vec3, vec3};
use tickstone_assets::{Assets, path};
use tickstone_camera::CAMERA;
use tickstone_data::{Diagnostic, Value};
use tickstone_physics::character_row;
use tickstone_sim::{Row, Transform};
use tickstone_voxel::{Layout, Placement, VOXELS, WorldFile, WorldFormat, find_world};

use super::{
    explorer::EXPLORER,
    object_rows::{shape_row, tag_row},
};

/// The depth given to an upright world, so that it looks like terrain and not like a wall.
const THICKNESS: u8 = 3;
/// The tile sheet that is used if it lies beside an Eggbert world.
const TILE_SHEET: &str = "object-m.png";
/// Eggbert's number for a lift.
const LIFT: u8 = 1;
/// Eggbert's corridors are one block high, so the player is smaller than a block.
const PLAYER_HEIGHT: f32 = 0.85;
const PLAYER_RADIUS: f32 = 0.3;
const PLAYER_STEP_HEIGHT: f32 = 0.2;
/// Together these two give a brisk jump that clears two blocks.
const JUMP_SPEED: f32 = 10.0;
const GRAVITY_SCALE: f32 = 2.2;
/// The camera's vertical field of view, in radians.
const FIELD_OF_VIEW: f32 = 0.7;

/// What a level made of a bare world is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A character stands at the spawn point, followed by the camera. A `.vox` model is only viewed.
    Play,
    /// The camera frames the whole world.
    View,
}

macro_rules! map {
    ($($key:literal: $value:expr),* $(,)?) => { Value::map([$(($key, Value::from($value))),*]) };
}

/// Whether a level's name is one for [`bare_level`]: a world's file, a world's number, or a stem that is `worldNNN` or
/// has a file. Any other stem is more likely a mistake than a wish for the demo arena.
pub(super) fn is_world(assets: &Assets, name: &str) -> bool {
    if is_file_name(name) {
        return WorldFormat::from_path(name).is_some();
    }
    let stem = path::file_name(name);
    let is_numbered = stem.strip_prefix("world").unwrap_or(stem).parse::<u32>().is_ok();
    is_numbered || find_world(assets, name).is_some()
}

/// False for a stem or a number.
fn is_file_name(name: &str) -> bool {
    !path::extension(name).is_empty() || path::is_url(name)
}

/// The manifest of a level that holds one world, with a sun, a sky and a camera. Its paths are relative to the folder
/// of `file`, which may also be a stem or a number.
pub(crate) fn bare_level(assets: &Assets, file: &str, purpose: Purpose) -> Result<Value, Diagnostic> {
    let found = if is_file_name(file) { Some(file.to_owned()) } else { find_world(assets, file) };
    let mut placement = Placement::default();
    placement.thickness = THICKNESS;
    let world = match &found {
        Some(file) => WorldFile::load(assets, file, placement)?,
        None => WorldFile::arena().into(),
    };

    // A VWR file does not say that it was converted from an upright map, but it is then thin and tall.
    let (min, max) = world.blocks.bounds().unwrap_or_default();
    let is_thin_and_tall = max.z - min.z < i32::from(THICKNESS) && max.y - min.y > i32::from(THICKNESS);
    let is_side_view = world.layout == Some(Layout::Upright) || (world.format == WorldFormat::Vwr && is_thin_and_tall);

    let mut entities = vec![world_entity(assets, file, &world), sun()];
    if purpose == Purpose::Play && world.format != WorldFormat::Vox {
        // The player's feet are two centimetres above the bottom of its cell.
        let position = start_cell(&world, min, max).as_vec3() + Vec3::Y * (PLAYER_HEIGHT / 2.0 - 0.48);
        let lane = if is_side_view { Some([min.z, max.z]) } else { None };
        entities.push(player(position, world.faces_left, lane, min.y));
        entities.push(following_camera(position, is_side_view));
        entities.extend(player_figure());
    } else {
        entities.push(framing_camera(min, max, is_side_view));
    }

    let scene = map! {"ambientColor": vec3(0.34, 0.37, 0.44)};
    Ok(map! {"version": 5, "scene": scene, "entities": entities})
}

fn world_entity(assets: &Assets, file: &str, world: &WorldFile) -> Value {
    let name = if path::is_url(file) { file } else { path::file_name(file) };
    let mut voxels = vec![("type", VOXELS.into()), ("file", name.into()), ("sky", true.into())];
    if world.layout == Some(Layout::Upright) {
        voxels.push(("thickness", THICKNESS.into()));
    }
    if world.format != WorldFormat::Vox && !path::is_url(file) && assets.exists(&path::join(file, TILE_SHEET)) {
        voxels.push(("atlas", TILE_SHEET.into()));
    }
    map! {"id": "world", "name": "World", "components": vec![Value::map(voxels)]}
}

fn sun() -> Value {
    let light = map! {"type": "SUN", "color": vec3(1.0, 0.96, 0.88), "energy": 2.8_f32, "castShadows": true};
    let transform = looking_at(vec3(-3.0, 6.0, 7.0), Vec3::ZERO);
    map! {"id": "sun", "name": "Sun", "transform": transform, "light": light, "components": Vec::new()}
}

/// The spawn cell if there is ground or a lift under it, and otherwise the nearest cell to stand in.
fn start_cell(world: &WorldFile, min: IVec3, max: IVec3) -> IVec3 {
    let is_solid = |cell: IVec3| world.palette.is_solid(world.blocks.get(cell));
    let wanted = world.info.spawn().unwrap_or(((min + max) / 2).with_y(max.y + 1));
    let has_ground = (min.y..wanted.y).any(|y| is_solid(wanted.with_y(y)));
    let has_lift =
        world.objects.iter().any(|object| object.kind == LIFT && object.route.start.distance(wanted.as_vec3()) < 2.0);
    if !is_solid(wanted) && (has_ground || has_lift) {
        return wanted;
    }

    let mut nearest = wanted;
    let mut nearest_distance = i64::MAX;
    for (cell, block) in world.blocks.blocks() {
        let above = cell + IVec3::Y;
        if !world.palette.is_solid(block) || is_solid(above) {
            continue;
        }
        let distance = (above - wanted).as_i64vec3().length_squared();
        if distance < nearest_distance {
            nearest = above;
            nearest_distance = distance;
        }
    }
    nearest
}

/// `lane` is the range of z to keep to in a world that is seen from the side. `bottom` is the y of the lowest block.
fn player(position: Vec3, faces_left: bool, lane: Option<[i32; 2]>, bottom: i32) -> Value {
    let explorer = map! {
        "type": EXPLORER, "jumpSpeed": JUMP_SPEED, "home": position, "lowest": bottom - 20,
        "lane": lane.map(Value::list),
    };
    let character = character_row(PLAYER_RADIUS, PLAYER_HEIGHT, PLAYER_STEP_HEIGHT, GRAVITY_SCALE);
    let components = vec![component(&tag_row("Player")), component(&character), explorer];

    let forward = if faces_left { Vec3::NEG_X } else { Vec3::X };
    let transform = looking_at(position, position + forward);
    map! {"id": "player", "name": "Player", "transform": transform, "components": components}
}

/// The player's children: a yellow body and two eyes.
fn player_figure() -> [Value; 3] {
    let eye_size = vec3(0.1, 0.16, 0.1);
    let eye_color = Vec3::splat(0.01);
    [
        figure_part("player-body", Vec3::ZERO, vec3(0.6, PLAYER_HEIGHT, 0.6), vec3(1.0, 0.72, 0.05)),
        figure_part("player-left-eye", vec3(-0.11, 0.16, -0.24), eye_size, eye_color),
        figure_part("player-right-eye", vec3(0.11, 0.16, -0.24), eye_size, eye_color),
    ]
}

fn figure_part(id: &str, position: Vec3, scale: Vec3, color: Vec3) -> Value {
    let model = component(&shape_row("SPHERE", color, 0.25));
    let transform = map! {"position": position, "scale": scale};
    map! {"id": id, "name": id, "parent": "player", "transform": transform, "components": vec![model]}
}

fn following_camera(player: Vec3, is_side_view: bool) -> Value {
    if is_side_view {
        let rig = map! {"type": CAMERA, "cameraType": "FOLLOW", "target": "player"};
        return camera(player + vec3(0.0, 1.6, 15.0), player, 1000.0, rig);
    }
    // The arrow keys walk, so only the mouse turns the camera.
    let keys = map! {"scheme": "NONE"};
    let rig = map! {"type": CAMERA, "cameraType": "ARC", "target": "player", "trackTarget": true, "keys": keys};
    camera(player + vec3(0.0, 6.5, 9.0), player, 1000.0, rig)
}

/// A camera that is as near as it can be with every corner of the world in a square picture.
fn framing_camera(min: IVec3, max: IVec3, is_side_view: bool) -> Value {
    let centre = (min.as_vec3() + max.as_vec3()) / 2.0;
    let half_size = (max - min + 1).as_vec3() / 2.0;
    let back = if is_side_view { vec3(0.0, 0.1, 1.0) } else { vec3(0.55, 0.5, 0.8) }.normalize();
    let to_view = Transform::at(back).looking_at(Vec3::ZERO).rotation.inverse();

    let mut distance = 2.0_f32;
    for z in [1.0, -1.0] {
        for y in [1.0, -1.0] {
            for x in [1.0, -1.0] {
                // The camera must stand this far behind a corner to see it, with a margin of five per cent.
                let corner = to_view * (half_size * vec3(x, y, z));
                let behind = corner.x.abs().max(corner.y.abs()) * 1.05 / libm::tanf(FIELD_OF_VIEW / 2.0);
                distance = distance.max(corner.z + behind);
            }
        }
    }
    let rig = map! {"type": CAMERA, "cameraType": "ARC", "radius": distance};
    camera(centre + back * distance, centre, distance * 10.0, rig)
}

fn camera(eye: Vec3, target: Vec3, far: f32, rig: Value) -> Value {
    let lens = map! {"type": "PERSP", "fov": FIELD_OF_VIEW, "clipStart": far / 5000.0, "clipEnd": far, "active": true};
    let transform = looking_at(eye, target);
    map! {"id": "camera", "name": "Camera", "transform": transform, "camera": lens, "components": vec![rig]}
}

fn looking_at(eye: Vec3, target: Vec3) -> Value {
    map! {"position": eye, "rotation": Transform::at(eye).looking_at(target).rotation}
}

/// A row as a manifest writes it: its type, and then its fields.
fn component(row: &Row) -> Value {
    let mut entries = vec![("type", Value::from(row.kind()))];
    if let Some(fields) = row.data().as_map() {
        for (name, value) in fields.iter() {
            entries.push((&**name, value.clone()));
        }
    }
    Value::map(entries)
}
