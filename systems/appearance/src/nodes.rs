//! Searching the model nodes under an entity, where exporters put its mesh, light or camera.

use hecs::{Component, Entity};
use tickstone_sim::{Identity, Sim};

/// `owner` and the plain geometry below it, breadth first. A descendant that has an id is an entity in its own right,
/// so it is left out with everything under it.
pub fn owned_nodes(sim: &Sim, owner: Entity) -> Vec<Entity> {
    let mut nodes = vec![owner];
    let mut visited = 0;
    while let Some(&node) = nodes.get(visited) {
        for child in sim.children(node) {
            if is_plain_geometry(sim, child) {
                nodes.push(child);
            }
        }
        visited += 1;
    }
    nodes
}

fn is_plain_geometry(sim: &Sim, entity: Entity) -> bool {
    sim.is_alive(entity) && sim.world.get::<&Identity>(entity).is_ok_and(|identity| identity.id().is_empty())
}

/// `entity` if it has a `T`, or else its first descendant that has one.
pub(crate) fn find_at_or_below<T: Component>(sim: &Sim, entity: Entity) -> Option<Entity> {
    if sim.world.satisfies::<&T>(entity) {
        return Some(entity);
    }
    sim.descendants(entity).into_iter().find(|&descendant| sim.world.satisfies::<&T>(descendant))
}
