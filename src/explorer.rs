//! Voxel worlds as levels of their own, and the character that explores them.

use glam::{IVec3, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_appearance::active_camera;
use tickstone_level::{add_bounds, add_importer};
use tickstone_physics::SimPhysics;
use tickstone_sim::{Registry, Sim, Transform};
use tickstone_voxel::{Block, Purpose, Voxels, bare_level, cell_at, is_world};

/// In radians a second.
const TURN_RATE: f32 = 14.0;
/// How far ahead of its middle an explorer opens a door, in metres.
const REACH: f32 = 0.8;

/// Walks a `CHARACTER` by the Move, Sprint and Jump actions, as seen from the camera, with no script.
///
/// It removes any block of a type named "door" that it walks up to: Eggbert's levels have no other way on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explorer {
    /// In metres a second.
    pub speed: f32,
    /// With Sprint held, in metres a second.
    pub sprint_speed: f32,
    /// Upwards at the start of a jump, in metres a second.
    pub jump_speed: f32,
    /// Where it returns to after a fall.
    pub home: Vec3,
    /// The height below which it has fallen out of the world.
    pub lowest: f32,
    /// The least and greatest z that it walks to, in a world that is seen from the side.
    pub lane: Option<[f32; 2]>,
}

impl Default for Explorer {
    fn default() -> Self {
        Self { speed: 4.0, sprint_speed: 7.0, jump_speed: 5.0, home: Vec3::Y, lowest: -100.0, lane: None }
    }
}

/// Lets a world be a level, and a default camera frame its blocks.
pub(crate) fn register(registry: &mut Registry) {
    registry.component::<Explorer>("Explorer");
    add_importer(registry, is_world, |assets, file| bare_level(assets, file, Purpose::Play));
    add_bounds(registry, |sim| sim.resource::<Voxels>().bounds());
}

/// The system that moves every [`Explorer`].
pub(crate) fn explore(sim: &mut Sim) {
    // One at a time, because physics needs the whole `Sim`, and a list of them would be an allocation in every tick.
    let mut last = None;
    while let Some((entity, explorer)) = next_after(sim, last) {
        last = Some(entity);
        if sim.world_position(entity).y < explorer.lowest {
            sim.set_world_pose(entity, explorer.home, sim.world_transform(entity).rotation);
            sim.set_velocity(entity, Vec3::ZERO);
        } else {
            steer(sim, entity, explorer);
        }
    }
}

fn next_after(sim: &mut Sim, last: Option<Entity>) -> Option<(Entity, Explorer)> {
    let later = sim.world.query_mut::<(Entity, &Explorer)>().into_iter().filter(|&(entity, _)| Some(entity) > last);
    later.min_by_key(|&(entity, _)| entity).map(|(entity, &explorer)| (entity, explorer))
}

fn steer(sim: &mut Sim, entity: Entity, explorer: Explorer) {
    let (player, dt) = (sim.player_of(entity), sim.time.dt);
    let input = sim.input.player(player);
    let (stick, jumps) = (input.vector("Move").clamp_length_max(1.0), input.just_pressed("Jump"));
    let speed = if input.pressed("Sprint") { explorer.sprint_speed } else { explorer.speed };

    let camera = active_camera(sim, player.into()).map(|camera| sim.world_transform(camera)).unwrap_or_default();
    let right = (camera.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X);
    let mut velocity = (right * stick.x + Vec3::Y.cross(right) * stick.y) * speed;
    if let Ok(transform) = sim.world.query_one_mut::<&mut Transform>(entity) {
        let heading = Transform { position: Vec3::ZERO, ..*transform }.looking_at(velocity).rotation;
        transform.rotation = transform.rotation.rotate_towards(heading, TURN_RATE * dt).normalize();
    }
    if let Some([back, front]) = explorer.lane {
        let z = sim.world_position(entity).z;
        velocity.z = velocity.z.min((front - z).max(0.0) / dt).max((back - z).min(0.0) / dt);
    }
    let ahead = sim.world_position(entity) + velocity.normalize_or_zero() * REACH;
    open_door(sim.resource_mut(), cell_at(ahead));
    sim.walk(entity, velocity);
    if jumps && sim.is_grounded(entity) {
        sim.jump(entity, explorer.jump_speed);
    }
}

/// A door is one block in the map, and as deep as the world is thick.
fn open_door(voxels: &mut Voxels, cell: IVec3) {
    let door = voxels.get(cell);
    if voxels.palette.described(door).is_some_and(|look| look.name.as_deref() == Some("door")) {
        voxels.set(cell, Block::AIR);
        for step in [IVec3::Z, IVec3::NEG_Z] {
            let mut next = cell.saturating_add(step);
            while voxels.get(next) == door {
                voxels.set(next, Block::AIR);
                next = next.saturating_add(step);
            }
        }
    }
}
