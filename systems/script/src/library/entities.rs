//! Finding entities, and their identity, pose and place in the hierarchy.

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_sim::{Identity, Sim, Transform};

use super::rotations::{look_rotation, unit};
use crate::api::{Api, EntityName, Fault, Outcome};
use crate::call::caller;
use crate::value::Text;

/// The most entities that scripts may bring the world up to.
const MAX_ENTITIES: u32 = 1 << 20;

pub(super) fn bind(api: &mut Api) {
    api.section("Entities");
    let doc = "The living entity with this id or name. A script in an assembly finds its own first.";
    api.function("find(id_or_name)", doc, |sim: &mut Sim, name: EntityName| {
        sim.find_near(caller(sim).unwrap_or(Entity::DANGLING), &name)
    });
    api.function("find_tagged(tag)", "The living entities with this tag, oldest first.", |sim: &mut Sim, tag: Text| {
        sim.find_tagged(&tag)
    });
    api.function("create_entity(name, position)", "Makes an entity with nothing but a pose.", create_entity);
    api.function("==(a, b)", "Whether they are the same entity.", |a: Entity, b: Entity| a == b);
    api.function("!=(a, b)", "", |a: Entity, b: Entity| a != b);
    api.property("id", "Its id in the level; empty once it is gone.", |sim: &mut Sim, entity: Entity| {
        sim.get::<Identity>(entity).map(|identity| identity.id().clone()).unwrap_or_default()
    })
    .allow_dead();
    api.property("name", "Its name; empty once it is gone.", |sim: &mut Sim, entity: Entity| {
        sim.get::<Identity>(entity).map(|identity| identity.name().clone()).unwrap_or_default()
    })
    .allow_dead();
    api.property("tag", "Its tag, or \"Untagged\".", |sim: &mut Sim, entity: Entity| sim.tag(entity)).allow_dead().set(
        |sim: &mut Sim, entity: Entity, tag: Text| {
            if *sim.tag(entity) != *tag.as_str() {
                sim.set_tag(entity, &tag);
            }
        },
    );
    api.property("alive", "False from the moment it is destroyed.", |sim: &mut Sim, entity: Entity| {
        sim.is_alive(entity)
    })
    .allow_dead();
    // So that `target.alive` also covers an entity field that was never set.
    api.property("alive", "", |(): ()| false);
    api.method(
        "destroy()",
        "Removes it and its children at the end of the tick. Harmless if it is dead.",
        Sim::destroy,
    )
    .allow_dead();
    bind_pose(api);
    bind_hierarchy(api);
}

fn create_entity(sim: &mut Sim, name: Text, position: Vec3) -> Outcome<Entity> {
    if sim.world.len() >= MAX_ENTITIES {
        return Err(
            Fault::new(format!("there are {MAX_ENTITIES} entities already")).help("destroy those that are done")
        );
    }
    Ok(sim.spawn(&name, (Transform::at(position),)))
}

fn bind_pose(api: &mut Api) {
    api.section("Poses");
    api.property("position", "Relative to its parent.", |sim: &mut Sim, entity: Entity| {
        read(sim, entity, |it| it.position)
    })
    .set(|sim: &mut Sim, entity: Entity, position: Vec3| change(sim, entity, |it| it.position = position));
    api.property("rotation", "Relative to its parent.", |sim: &mut Sim, entity: Entity| {
        read(sim, entity, |it| it.rotation)
    })
    .set(|sim: &mut Sim, entity: Entity, rotation: Quat| {
        unit(rotation).map(|rotation| change(sim, entity, |it| it.rotation = rotation))
    });
    api.property("scale", "Along its own axes.", |sim: &mut Sim, entity: Entity| read(sim, entity, |it| it.scale))
        .set(|sim: &mut Sim, entity: Entity, scale: Vec3| change(sim, entity, |it| it.scale = scale));
    api.property("world_position", "Where it is in the world.", |sim: &mut Sim, entity: Entity| {
        sim.world_position(entity)
    })
    .set(|sim: &mut Sim, entity: Entity, position: Vec3| {
        let position = in_parent_space(sim, entity, Transform::at(position)).position;
        change(sim, entity, |it| it.position = position);
    });
    api.property("world_rotation", "How it is turned in the world.", world_rotation).set(
        |sim: &mut Sim, entity: Entity, rotation: Quat| unit(rotation).map(|it| set_world_rotation(sim, entity, it)),
    );
    for (name, doc, axis) in [
        ("forward", "Its -Z, in the world.", Vec3::NEG_Z),
        ("right", "Its +X, in the world.", Vec3::X),
        ("up", "Its +Y, in the world.", Vec3::Y),
    ] {
        api.property(name, doc, move |sim: &mut Sim, entity: Entity| world_rotation(sim, entity) * axis);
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
            unit(read(sim, entity, |it| it.rotation) * turn)
                .map(|rotation| change(sim, entity, |it| it.rotation = rotation))
        },
    );
    api.method(
        "to_world(point)",
        "Where a point of its own lies in the world.",
        |sim: &mut Sim, entity: Entity, point: Vec3| sim.world_transform(entity).transform_point(point),
    );
    api.method("to_local(point)", "The reverse of `to_world`.", |sim: &mut Sim, entity: Entity, point: Vec3| {
        sim.world_transform(entity).localize(&Transform::at(point)).position
    });
}

fn bind_hierarchy(api: &mut Api) {
    api.section("Parents and children");
    let doc = "Its parent. Assigning one keeps the local pose, so the entity moves.";
    api.property("parent", doc, |sim: &mut Sim, entity: Entity| sim.parent(entity)).set(Sim::set_parent);
    let doc = "Gives it a parent, or none, and keeps it where it is in the world.";
    api.method("reparent(parent)", doc, |sim: &mut Sim, entity: Entity, parent: Option<Entity>| -> Outcome<()> {
        let in_world = sim.world_transform(entity);
        sim.set_parent(entity, parent)?;
        let local = in_parent_space(sim, entity, in_world);
        change(sim, entity, |it| *it = local);
        Ok(())
    });
    api.property("children", "Its living children, in the order added.", |sim: &mut Sim, entity: Entity| {
        sim.children(entity).into_iter().filter(|&child| sim.is_alive(child)).collect::<Vec<_>>()
    });
    let doc = "The first living entity below it with this id or name.";
    api.method("find_child(id_or_name)", doc, |sim: &mut Sim, entity: Entity, name: Text| {
        let is_named = |identity: Identity| [identity.id(), identity.name()].iter().any(|own| ***own == *name.as_str());
        sim.descendants(entity).into_iter().find(|&below| sim.is_alive(below) && sim.get(below).is_some_and(is_named))
    });
}

#[inline]
fn read<T>(sim: &mut Sim, entity: Entity, part: impl FnOnce(&Transform) -> T) -> T {
    part(sim.world.query_one_mut::<&Transform>(entity).unwrap_or(&Transform::IDENTITY))
}

#[inline]
fn change(sim: &mut Sim, entity: Entity, edit: impl FnOnce(&mut Transform)) {
    if let Ok(transform) = sim.world.query_one_mut::<&mut Transform>(entity) {
        return edit(transform);
    }
    let mut transform = Transform::IDENTITY;
    edit(&mut transform);
    let _ = sim.world.insert_one(entity, transform);
}

fn in_parent_space(sim: &Sim, entity: Entity, in_world: Transform) -> Transform {
    let line: Vec<Entity> = sim.ancestors(entity).collect();
    line.into_iter().rev().fold(in_world, |outer, ancestor| sim.transform(ancestor).localize(&outer))
}

fn world_rotation(sim: &mut Sim, entity: Entity) -> Quat {
    sim.world_transform(entity).rotation
}

fn set_world_rotation(sim: &mut Sim, entity: Entity, rotation: Quat) {
    let rotation = in_parent_space(sim, entity, Transform { rotation, ..Transform::IDENTITY }).rotation;
    change(sim, entity, |it| it.rotation = rotation);
}
