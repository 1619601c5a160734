//! The level that a world file makes when it is played or viewed on its own.

use glam::{IVec3, Vec3, vec3};
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Transform;

use crate::{Layout, Placement, WorldFile, WorldFormat, find_world};

/// The depth given to an upright world, so that it reads as terrain and not as a wall.
const THICKNESS: u8 = 3;
/// The tile sheet that is used if it lies beside an Eggbert world.
const TILE_SHEET: &str = "object-m.png";
/// Eggbert's corridors are one block high, so the player is smaller than a block.
const PLAYER_HEIGHT: f32 = 0.85;
const PLAYER_RADIUS: f32 = 0.3;
/// Together they give a brisk jump that clears two blocks.
const JUMP_SPEED: f32 = 10.0;
const GRAVITY_SCALE: f32 = 2.2;
/// The camera's vertical field of view, in radians.
const FIELD_OF_VIEW: f32 = 0.7;

/// What a level made of a bare world is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A character stands at the spawn point, followed by the camera. A `.vox` model is only viewed.
    Play,
    /// The camera frames the whole world.
    View,
}

macro_rules! map {
    ($($key:literal: $value:expr),* $(,)?) => { Value::map([$(($key, Value::from($value))),*]) };
}

/// Whether a level's name is one for [`bare_level`]: a world's file, a world's number, or a stem that is `worldNNN` or
/// has a file. Any other stem is more likely a mistake than a wish for the arena.
pub fn is_world(assets: &Assets, name: &str) -> bool {
    if !path::extension(name).is_empty() || path::is_url(name) {
        return WorldFormat::from_path(name).is_some();
    }
    let stem = path::file_name(name);
    stem.strip_prefix("world").unwrap_or(stem).parse::<u32>().is_ok() || find_world(assets, name).is_some()
}

/// The manifest of a level that holds one world, with a sun, a sky and a camera. Its paths are relative to the folder
/// of `file`, which may also be a stem or a number.
///
/// The player is a `CHARACTER` with an `Explorer` row, which the `tickstone` crate registers.
pub fn bare_level(assets: &Assets, file: &str, purpose: Purpose) -> Result<Value, Diagnostic> {
    let is_file = !path::extension(file).is_empty() || path::is_url(file);
    let found = if is_file { Some(file.to_owned()) } else { find_world(assets, file) };
    let placement = Placement { thickness: THICKNESS, ..Placement::default() };
    let world = match &found {
        Some(file) => WorldFile::load(assets, file, placement)?,
        None => WorldFile::arena().into(),
    };

    let named = if path::is_url(file) { file } else { path::file_name(file) };
    let mut voxels = vec![("type", "VOXELS".into()), ("file", named.into()), ("sky", true.into())];
    if world.layout == Some(Layout::Upright) {
        voxels.push(("thickness", THICKNESS.into()));
    }
    if world.format != WorldFormat::Vox && !path::is_url(file) && assets.exists(&path::join(file, TILE_SHEET)) {
        voxels.push(("atlas", TILE_SHEET.into()));
    }
    let sun = map! {"type": "SUN", "color": vec3(1.0, 0.96, 0.88), "energy": 2.8_f32, "castShadows": true};
    let mut entities = vec![
        map! {"id": "world", "name": "World", "components": vec![Value::map(voxels)]},
        map! {"id": "sun", "name": "Sun", "transform": looking(vec3(-3.0, 6.0, 7.0), Vec3::ZERO), "light": sun, "components": Vec::new()},
    ];

    let (min, max) = world.blocks.bounds().unwrap_or_default();
    let is_side_view = world.layout == Some(Layout::Upright)
        || world.format == WorldFormat::Vwr && max.z - min.z < THICKNESS.into() && max.y - min.y > THICKNESS.into();
    let start = (purpose == Purpose::Play && world.format != WorldFormat::Vox).then(|| start(&world, min, max));
    match start {
        Some(cell) => entities.extend(player_and_camera(&world, cell, is_side_view.then_some([min.z, max.z]), min.y)),
        None => entities.push(framing_camera(min, max, is_side_view)),
    }
    let scene = map! {"ambientColor": vec3(0.34, 0.37, 0.44)};
    Ok(map! {"version": 5, "scene": scene, "entities": entities})
}

/// The spawn cell if there is ground somewhere under it, and otherwise the nearest cell to stand in.
fn start(world: &WorldFile, min: IVec3, max: IVec3) -> IVec3 {
    let is_solid = |cell: IVec3| world.palette.is_solid(world.blocks.get(cell));
    let wanted = world.info.spawn().unwrap_or(((min + max) / 2).with_y(max.y + 1));
    let has_ground = (min.y..wanted.y).any(|y| is_solid(wanted.with_y(y)));
    let has_lift =
        world.objects.iter().any(|object| object.kind == 1 && object.route.start.distance(wanted.as_vec3()) < 2.0);
    if !is_solid(wanted) && (has_ground || has_lift) {
        return wanted;
    }
    let floors =
        world.blocks.blocks().filter(|&(cell, block)| world.palette.is_solid(block) && !is_solid(cell + IVec3::Y));
    let standing = floors.map(|(cell, _)| cell + IVec3::Y);
    standing.min_by_key(|cell| (*cell - wanted).as_i64vec3().length_squared()).unwrap_or(wanted)
}

/// `lane` is the range of z to keep to in a world that is seen from the side.
fn player_and_camera(world: &WorldFile, cell: IVec3, lane: Option<[i32; 2]>, lowest: i32) -> Vec<Value> {
    let position = cell.as_vec3() + Vec3::Y * (PLAYER_HEIGHT / 2.0 - 0.48);
    let facing = position + if world.faces_left { Vec3::NEG_X } else { Vec3::X };
    let (lowest, range) = (lowest - 20, lane.map(Value::list));
    let explorer =
        map! {"type": "Explorer", "jumpSpeed": JUMP_SPEED, "home": position, "lowest": lowest, "lane": range};
    let character = map! {
        "type": "CHARACTER", "height": PLAYER_HEIGHT, "radius": PLAYER_RADIUS, "stepHeight": 0.2_f32,
        "gravityScale": GRAVITY_SCALE,
    };
    let components = vec![map! {"type": "TAG", "tag": "Player"}, character, explorer];
    let player =
        map! {"id": "player", "name": "Player", "transform": looking(position, facing), "components": components};

    let (offset, rig) = match lane {
        Some(_) => (vec3(0.0, 1.6, 15.0), map! {"type": "CAMERA", "cameraType": "FOLLOW", "target": "player"}),
        None => {
            // The arrows walk, so only the mouse turns it.
            let keys = map! {"scheme": "NONE"};
            let rig =
                map! {"type": "CAMERA", "cameraType": "ARC", "target": "player", "trackTarget": true, "keys": keys};
            (vec3(0.0, 6.5, 9.0), rig)
        }
    };
    let body = part("body", Vec3::ZERO, vec3(0.6, PLAYER_HEIGHT, 0.6), vec3(1.0, 0.72, 0.05));
    let eyes = [("left-eye", -0.11), ("right-eye", 0.11)]
        .map(|(id, x)| part(id, vec3(x, 0.16, -0.24), vec3(0.1, 0.16, 0.1), Vec3::splat(0.01)));
    [player, camera(position + offset, position, 1000.0, rig), body].into_iter().chain(eyes).collect()
}

/// A piece of the player's figure.
fn part(id: &str, position: Vec3, scale: Vec3, color: Vec3) -> Value {
    let model =
        map! {"type": "MODEL", "shape": "SPHERE", "color": Value::list(color.to_array()), "emissive": color * 0.25};
    let (id, transform) = (format!("player-{id}"), map! {"position": position, "scale": scale});
    map! {"id": &*id, "name": &*id, "parent": "player", "transform": transform, "components": vec![model]}
}

fn framing_camera(min: IVec3, max: IVec3, is_side_view: bool) -> Value {
    let (centre, half) = ((min.as_vec3() + max.as_vec3()) / 2.0, (max - min + 1).as_vec3() / 2.0);
    let back = if is_side_view { vec3(0.0, 0.1, 1.0) } else { vec3(0.55, 0.5, 0.8) }.normalize();
    // As near as keeps every corner in a square picture.
    let to_view = Transform::at(back).looking_at(Vec3::ZERO).rotation.inverse();
    let corners =
        (0..8).map(|i| to_view * (half * Vec3::from_array([1, 2, 4].map(|bit| if i & bit == 0 { 1.0 } else { -1.0 }))));
    let reach = |corner: Vec3| corner.z + corner.x.abs().max(corner.y.abs()) * 1.05 / libm::tanf(FIELD_OF_VIEW / 2.0);
    let distance = corners.map(reach).fold(2.0, f32::max);
    let rig = map! {"type": "CAMERA", "cameraType": "ARC", "radius": distance};
    camera(centre + back * distance, centre, distance * 10.0, rig)
}

fn camera(eye: Vec3, target: Vec3, far: f32, rig: Value) -> Value {
    let lens = map! {"type": "PERSP", "fov": FIELD_OF_VIEW, "clipStart": far / 5000.0, "clipEnd": far, "active": true};
    map! {"id": "camera", "name": "Camera", "transform": looking(eye, target), "camera": lens, "components": vec![rig]}
}

fn looking(eye: Vec3, target: Vec3) -> Value {
    map! {"position": eye, "rotation": Transform::at(eye).looking_at(target).rotation}
}
