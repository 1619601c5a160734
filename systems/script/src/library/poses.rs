//! Script functions for an entity's pose, and for its place in the hierarchy.

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_sim::{Identity, Sim, Transform};

use super::rotations::{look_rotation, normalized};
use crate::api::Api;
use crate::fault::Outcome;
use crate::value::Text;

pub(super) fn bind(api: &mut Api) {
    bind_pose(api);
    bind_hierarchy(api);
}

fn bind_pose(api: &mut Api) {
    api.section("Poses");
    api.property("position", "Relative to its parent.", |sim: &mut Sim, entity: Entity| {
        local_pose(sim, entity).position
    })
    .in_local_scripts(|game: &Sim, entity: Entity| game.transform(entity).position)
    .set(set_position);
    api.property("rotation", "Relative to its parent.", |sim: &mut Sim, entity: Entity| {
        local_pose(sim, entity).rotation
    })
    .in_local_scripts(|game: &Sim, entity: Entity| game.transform(entity).rotation)
    .set(set_rotation);
    api.property("scale", "Along its own axes.", |sim: &mut Sim, entity: Entity| local_pose(sim, entity).scale)
        .in_local_scripts(|game: &Sim, entity: Entity| game.transform(entity).scale)
        .set(|sim: &mut Sim, entity: Entity, scale: Vec3| edit_pose(sim, entity, |pose| pose.scale = scale));
    api.property("world_position", "Where it is in the world.", |sim: &Sim, entity: Entity| sim.world_position(entity))
        .set(set_world_position);
    api.property("world_rotation", "How it is turned in the world.", world_rotation).set(
        |sim: &mut Sim, entity: Entity, rotation: Quat| -> Outcome<()> {
            set_world_rotation(sim, entity, normalized(rotation)?);
            Ok(())
        },
    );
    for (name, doc, axis) in [
        ("forward", "Its -Z, in the world.", Vec3::NEG_Z),
        ("right", "Its +X, in the world.", Vec3::X),
        ("up", "Its +Y, in the world.", Vec3::Y),
    ] {
        api.property(name, doc, move |sim: &Sim, entity: Entity| world_rotation(sim, entity) * axis);
    }
    api.method(
        "look_at(point)",
        "Turns its forward to a point in the world.",
        |sim: &mut Sim, entity: Entity, point: Vec3| {
            if let Some(rotation) = look_rotation(point - sim.world_position(entity)) {
                set_world_rotation(sim, entity, rotation);
            }
        },
    );
    api.method(
        "rotate(rotation)",
        "Turns it further, about its own axes.",
        |sim: &mut Sim, entity: Entity, turn: Quat| {
            let rotation = local_pose(sim, entity).rotation * turn;
            set_rotation(sim, entity, rotation)
        },
    );
    api.method(
        "to_world(point)",
        "Where a point of its own lies in the world.",
        |sim: &Sim, entity: Entity, point: Vec3| sim.world_transform(entity).transform_point(point),
    );
    api.method("to_local(point)", "The reverse of `to_world`.", |sim: &Sim, entity: Entity, point: Vec3| {
        sim.world_transform(entity).localize(&Transform::at(point)).position
    });
}

fn bind_hierarchy(api: &mut Api) {
    api.section("Parents and children");
    let doc = "Its parent. Assigning one keeps the local pose, so the entity moves.";
    api.property("parent", doc, |sim: &Sim, entity: Entity| sim.parent(entity)).set(Sim::set_parent);
    let doc = "Gives it a parent, or none, and keeps it where it is in the world.";
    api.method("reparent(parent)", doc, |sim: &mut Sim, entity: Entity, parent: Option<Entity>| -> Outcome<()> {
        let in_world = sim.world_transform(entity);
        sim.set_parent(entity, parent)?;
        let local = in_parent_space(sim, entity, in_world);
        edit_pose(sim, entity, |pose| *pose = local);
        Ok(())
    });
    api.property("children", "Its living children, in the order added.", |sim: &Sim, entity: Entity| {
        sim.children(entity).into_iter().filter(|&child| sim.is_alive(child)).collect::<Vec<_>>()
    });
    let doc = "The first living entity below it with this id or name.";
    api.method("find_child(id_or_name)", doc, find_child);
}

fn find_child(sim: &Sim, entity: Entity, name: Text) -> Option<Entity> {
    for descendant in sim.descendants(entity) {
        if sim.is_alive(descendant)
            && let Some(identity) = sim.get::<Identity>(descendant)
            && (**identity.id() == *name.as_str() || **identity.name() == *name.as_str())
        {
            return Some(descendant);
        }
    }
    None
}

/// Its pose relative to its parent. An entity without a `Transform` has the identity.
///
/// It takes `&mut` only because that spares the world an atomic count of borrows.
#[inline]
fn local_pose(sim: &mut Sim, entity: Entity) -> &Transform {
    sim.world.query_one_mut::<&Transform>(entity).unwrap_or(&Transform::IDENTITY)
}

/// Changes its pose relative to its parent. An entity without a `Transform` gains one.
#[inline]
fn edit_pose(sim: &mut Sim, entity: Entity, edit: impl FnOnce(&mut Transform)) {
    if let Ok(transform) = sim.world.query_one_mut::<&mut Transform>(entity) {
        edit(transform);
        return;
    }
    let mut transform = Transform::IDENTITY;
    edit(&mut transform);
    // This fails only for a despawned entity, which no native that changes a pose is called with.
    let _ = sim.world.insert_one(entity, transform);
}

#[inline]
fn set_position(sim: &mut Sim, entity: Entity, position: Vec3) {
    edit_pose(sim, entity, |pose| pose.position = position);
}

#[inline]
fn set_rotation(sim: &mut Sim, entity: Entity, rotation: Quat) -> Outcome<()> {
    let rotation = normalized(rotation)?;
    edit_pose(sim, entity, |pose| pose.rotation = rotation);
    Ok(())
}

/// Converts a pose in the world to one relative to the entity's parent, by undoing each ancestor from the root down.
fn in_parent_space(sim: &Sim, entity: Entity, in_world: Transform) -> Transform {
    let ancestors: Vec<Entity> = sim.ancestors(entity).collect();
    let mut pose = in_world;
    for &ancestor in ancestors.iter().rev() {
        pose = sim.transform(ancestor).localize(&pose);
    }
    pose
}

fn set_world_position(sim: &mut Sim, entity: Entity, position: Vec3) {
    let position = in_parent_space(sim, entity, Transform::at(position)).position;
    set_position(sim, entity, position);
}

fn world_rotation(sim: &Sim, entity: Entity) -> Quat {
    sim.world_transform(entity).rotation
}

fn set_world_rotation(sim: &mut Sim, entity: Entity, rotation: Quat) {
    let rotation = in_parent_space(sim, entity, Transform { rotation, ..Transform::IDENTITY }).rotation;
    edit_pose(sim, entity, |pose| pose.rotation = rotation);
}
