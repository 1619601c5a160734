//! A character that walks and jumps with no script.

use glam::{IVec3, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_appearance::active_camera;
use tickstone_physics::SimPhysics;
use tickstone_sim::{Sim, Transform};
use tickstone_voxel::{Block, Voxels, cell_at};

/// The component's registered name, which is also the type of its row.
pub(super) const EXPLORER: &str = "Explorer";

/// How fast an explorer turns to face the way that it walks, in radians a second.
const TURN_RATE: f32 = 14.0;
/// How far ahead of its middle an explorer opens a door, in metres.
const DOOR_REACH: f32 = 0.8;

/// Walks a `CHARACTER` by the Move, Sprint and Jump actions, as seen from the camera, with no script.
///
/// It removes any block of a type named "door" that it walks up to: Eggbert's levels cannot be finished otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explorer {
    /// The walking speed, in metres a second.
    pub speed: f32,
    /// The speed with Sprint held, in metres a second.
    pub sprint_speed: f32,
    /// The upward speed at the start of a jump, in metres a second.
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

/// The explorer with the lowest entity after `last`.
fn next_after(sim: &mut Sim, last: Option<Entity>) -> Option<(Entity, Explorer)> {
    let mut next: Option<(Entity, Explorer)> = None;
    for (entity, &explorer) in sim.world.query_mut::<(Entity, &Explorer)>() {
        if last.is_none_or(|last| entity > last) && next.is_none_or(|(lowest, _)| entity < lowest) {
            next = Some((entity, explorer));
        }
    }
    next
}

fn steer(sim: &mut Sim, entity: Entity, explorer: Explorer) {
    let dt = sim.time.dt;
    let player = sim.player_of(entity);
    let input = sim.input.player(player);
    let stick = input.vector("Move").clamp_length_max(1.0);
    let jumps = input.just_pressed("Jump");
    let speed = if input.pressed("Sprint") { explorer.sprint_speed } else { explorer.speed };

    // Forward comes from the camera's right, which stays horizontal even when the camera looks straight down.
    let camera = active_camera(sim, player.into()).map(|camera| sim.world_transform(camera)).unwrap_or_default();
    let right = (camera.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X);
    let mut velocity = (right * stick.x + Vec3::Y.cross(right) * stick.y) * speed;
    if let Ok(transform) = sim.world.query_one_mut::<&mut Transform>(entity) {
        let heading = Transform { position: Vec3::ZERO, ..*transform }.looking_at(velocity).rotation;
        transform.rotation = transform.rotation.rotate_towards(heading, TURN_RATE * dt).normalize();
    }

    if let Some([back, front]) = explorer.lane {
        // It walks no further than the lane's edge in this tick. From outside the lane, it may only walk back in.
        let z = sim.world_position(entity).z;
        velocity.z = velocity.z.min((front - z).max(0.0) / dt).max((back - z).min(0.0) / dt);
    }

    let ahead = sim.world_position(entity) + velocity.normalize_or_zero() * DOOR_REACH;
    open_door(sim.resource_mut(), cell_at(ahead));
    sim.walk(entity, velocity);
    if jumps && sim.is_grounded(entity) {
        sim.jump(entity, explorer.jump_speed);
    }
}

/// Removes the door at a cell, if there is one. A door is one tile of the map, and as deep as the world is thick.
fn open_door(voxels: &mut Voxels, cell: IVec3) {
    let door = voxels.get(cell);
    let Some(description) = voxels.palette.described(door) else { return };
    if description.name.as_deref() != Some("door") {
        return;
    }

    voxels.set(cell, Block::AIR);
    for step in [IVec3::Z, IVec3::NEG_Z] {
        let mut next = cell.saturating_add(step);
        while voxels.get(next) == door {
            voxels.set(next, Block::AIR);
            next = next.saturating_add(step);
        }
    }
}
