//! Script functions that find, create and destroy entities, and read their identity.

use glam::Vec3;
use hecs::Entity;
use tickstone_sim::{Identity, Sim, Transform};

use crate::api::Api;
use crate::call::caller;
use crate::fault::{Fault, Outcome};
use crate::names::EntityName;
use crate::value::Text;

/// The most entities that scripts may bring the world up to.
const MAX_ENTITIES: u32 = 1 << 20;

pub(super) fn bind(api: &mut Api) {
    api.section("Entities");
    let doc = "The living entity with this id or name. A script in an assembly finds its own first.";
    api.function("find(id_or_name)", doc, |sim: &Sim, name: EntityName| {
        sim.find_near(caller(sim).unwrap_or(Entity::DANGLING), &name)
    })
    .in_local_scripts(|game: &Sim, own: &mut Sim, name: EntityName| {
        game.find_near(caller(own).map_or(Entity::DANGLING, |twin| own.game_entity(twin)), &name)
    });
    api.function("find_tagged(tag)", "The living entities with this tag, oldest first.", |sim: &Sim, tag: Text| {
        sim.find_tagged(&tag)
    });
    api.function("create_entity(name, position)", "Makes an entity with nothing but a pose.", create_entity);
    api.function("==(a, b)", "Whether they are the same entity.", |a: Entity, b: Entity| a == b);
    api.function("!=(a, b)", "", |a: Entity, b: Entity| a != b);
    api.property("id", "Its id in the level; empty once it is gone.", |sim: &Sim, entity: Entity| {
        sim.get::<Identity>(entity).map(|identity| identity.id().clone()).unwrap_or_default()
    })
    .allow_dead();
    api.property("name", "Its name; empty once it is gone.", |sim: &Sim, entity: Entity| {
        sim.get::<Identity>(entity).map(|identity| identity.name().clone()).unwrap_or_default()
    })
    .allow_dead();
    api.property("tag", "Its tag, or \"Untagged\".", |sim: &Sim, entity: Entity| sim.tag(entity)).allow_dead().set(
        |sim: &mut Sim, entity: Entity, tag: Text| {
            if *sim.tag(entity) != *tag.as_str() {
                sim.set_tag(entity, &tag);
            }
        },
    );
    api.property("alive", "False from the moment it is destroyed.", |sim: &Sim, entity: Entity| sim.is_alive(entity))
        .allow_dead();
    // So that `target.alive` also covers an entity field that was never set.
    api.property("alive", "", |(): ()| false);
    api.method(
        "destroy()",
        "Removes it and its children at the end of the tick. Harmless if it is dead.",
        Sim::destroy,
    )
    .allow_dead();
}

fn create_entity(sim: &mut Sim, name: Text, position: Vec3) -> Outcome<Entity> {
    if sim.world.len() >= MAX_ENTITIES {
        let fault = Fault::new(format!("there are {MAX_ENTITIES} entities already"));
        return Err(fault.help("destroy those that are done"));
    }
    Ok(sim.spawn(&name, (Transform::at(position),)))
}
