//! Making entities of parts, and working out whose meshes are whose.

use std::sync::Arc;

use hecs::{Entity, EntityBuilder};
use tickstone_assets::{MeshRef, Model, OwnedMeshes};
use tickstone_sim::{Identity, Sim};
use tickstone_appearance::{Camera, Drawing, Hidden, MorphWeights, Skeleton};

use super::lights;
use crate::plan::{Part, Plan};
use crate::{animation, scene};

/// What a plan is spawned as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Level,
    /// Under this entity, or at the top, with ids of its own.
    Assembly(Option<Entity>),
    /// The plain geometry of this entity. Its cameras are left out, so that a prop never takes over the view.
    Geometry(Entity),
}

/// Returns the entity of each part; `None` where a persistent entity from an earlier scene stands in for it.
pub(crate) fn spawn_parts(sim: &mut Sim, plan: &Plan, parts: &[Arc<Part>], role: Role) -> Vec<Option<Entity>> {
    let (group, above) = match role {
        Role::Level => (0, None),
        Role::Assembly(parent) => (sim.new_group(), parent),
        Role::Geometry(owner) => (sim.new_group(), Some(owner)),
    };
    let is_wanted = if role == Role::Level { newcomers(sim, parts) } else { vec![true; parts.len()] };
    let mut builder = EntityBuilder::new();
    let mut spawn = |part: &Part| {
        add_components(&mut builder, part, plan, role);
        let entity = sim.world.spawn(builder.build());
        let id = if part.is_authored || role == Role::Level { &*part.id } else { "" };
        sim.identify(entity, id, &part.name, group);
        entity
    };
    let entities: Vec<_> =
        parts.iter().zip(is_wanted).map(|(part, is_wanted)| is_wanted.then(|| spawn(part))).collect();

    for (part, entity) in parts.iter().zip(&entities) {
        if let (Some(entity), Some(parent)) = (*entity, part.parent.map_or(above, |parent| entities[parent]))
            && let Err(too_deep) = sim.set_parent(entity, Some(parent))
        {
            sim.report(too_deep.in_file(&plan.path));
            sim.destroy(entity);
        }
    }
    if let Some((file, model)) = &plan.model
        && !(model.skins.is_empty() && model.clips.is_empty())
    {
        let mut of_node = vec![None; model.nodes.len()];
        for (part, &entity) in parts.iter().zip(&entities) {
            part.node.into_iter().for_each(|node| of_node[node] = entity);
        }
        bind_skins(sim, model, &of_node);
        animation::bind_nodes(sim, file, model, |node| of_node[node]);
    }
    entities
}

/// Which parts are neither one that outlived the last scene, nor under one.
fn newcomers(sim: &Sim, parts: &[Arc<Part>]) -> Vec<bool> {
    if sim.world.is_empty() {
        return vec![true; parts.len()];
    }
    let is_survivor = |part: &Arc<Part>| {
        let found = sim.find(&part.id).filter(|&entity| scene::is_persistent(sim, entity));
        found.and_then(|entity| sim.get::<Identity>(entity)).is_some_and(|own| own.group() == 0 && *own.id() == part.id)
    };
    let survives: Vec<bool> = parts.iter().map(is_survivor).collect();
    let line = |place| std::iter::successors(Some(place), |&place: &usize| parts[place].parent);
    (0..parts.len()).map(|place| !line(place).any(|above| survives[above])).collect()
}

fn add_components(builder: &mut EntityBuilder, part: &Part, plan: &Plan, role: Role) {
    builder.add(part.transform);
    if part.is_hidden {
        builder.add(Hidden {});
    }
    if part.is_shadowless {
        builder.add(Drawing { cast_shadows: false, ..Drawing::default() });
    }
    let (Some(index), Some((file, model))) = (part.node, &plan.model) else { return };
    let node = &model.nodes[index];
    if let Some(mesh) = node.mesh {
        builder.add(MeshRef::file(file.clone(), mesh as u32).with_node(index as u32));
    }
    if !node.weights.is_empty() {
        builder.add(MorphWeights { weights: node.weights.clone() });
    }
    if let Some(light) = node.light {
        builder.add(lights::from_model(&model.lights[light]));
    }
    if let Some(camera) = node.camera.filter(|_| !matches!(role, Role::Geometry(_))) {
        builder.add(Camera::from(&model.cameras[camera]));
    }
}

/// A skin with a joint outside the scene is left in its rest pose.
fn bind_skins(sim: &mut Sim, model: &Model, of_node: &[Option<Entity>]) {
    let joints_of = |skin: &tickstone_assets::Skin| skin.joints.iter().map(|&joint| of_node[joint]).collect();
    let skins: Vec<Option<Arc<[Entity]>>> = model.skins.iter().map(joints_of).collect();
    for (node, entity) in model.nodes.iter().zip(of_node).filter(|(node, _)| node.mesh.is_some()) {
        if let (Some(skin), Some(entity)) = (node.skin, *entity)
            && let Some(joints) = skins[skin].clone()
        {
            let _ = sim.world.insert_one(entity, Skeleton { skin: skin as u32, joints });
        }
    }
}

/// `owner`, and the plain geometry below it: down to the next entity that has an id.
pub(crate) fn own_nodes(sim: &Sim, owner: Entity) -> Vec<Entity> {
    let is_plain = |entity: &Entity| {
        sim.is_alive(*entity) && sim.world.get::<&Identity>(*entity).is_ok_and(|names| names.id().is_empty())
    };
    let mut nodes = vec![owner];
    let mut visited = 0;
    while let Some(&node) = nodes.get(visited) {
        nodes.extend(sim.children(node).into_iter().filter(is_plain));
        visited += 1;
    }
    nodes
}

/// The entities whose meshes belong to `owner`: itself and those below it, down to the next entity that has an id.
pub(crate) fn owned_meshes(sim: &Sim, owner: Entity) -> Vec<Entity> {
    own_nodes(sim, owner).into_iter().filter(|&node| sim.world.satisfies::<&MeshRef>(node)).collect()
}

/// Brings the entity's [`OwnedMeshes`] up to date. One that owns no mesh but its own needs none.
pub(crate) fn note_owned_meshes(sim: &mut Sim, owner: Entity) {
    let meshes = owned_meshes(sim, owner);
    if meshes.iter().any(|&mesh| mesh != owner) {
        let _ = sim.world.insert_one(owner, OwnedMeshes(meshes.into()));
    } else if sim.world.satisfies::<&OwnedMeshes>(owner) {
        let _ = sim.world.remove_one::<OwnedMeshes>(owner);
    }
}
