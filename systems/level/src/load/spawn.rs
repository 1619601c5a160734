//! Spawning planned entities, with their hierarchy and what their model's nodes hold.

use std::sync::Arc;

use hecs::{Entity, EntityBuilder};
use tickstone_animation::bind_nodes;
use tickstone_appearance::{Camera, Drawing, Hidden, MorphWeights, Skeleton, light_from_model};
use tickstone_assets::{MeshRef, Model};
use tickstone_sim::{Identity, Sim};

use crate::persistent::is_persistent;
use crate::plan::{Plan, PlannedEntity};

/// The group of ids that a level's own entities are in. Each instance of an assembly gets another.
const LEVEL_GROUP: u32 = 0;

/// What a plan is spawned as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SpawnAs {
    Level,
    /// An instance with ids of its own, under this entity or at the top.
    Assembly(Option<Entity>),
    /// The plain geometry of this entity. Its cameras are left out, so that a prop never takes over the view.
    Geometry(Entity),
}

/// Returns an entity for each of `planned`, or `None` where a persistent entity from an earlier scene replaces it.
pub(crate) fn spawn_entities(
    sim: &mut Sim,
    plan: &Plan,
    planned: &[Arc<PlannedEntity>],
    spawn_as: SpawnAs,
) -> Vec<Option<Entity>> {
    let (group, root_parent) = match spawn_as {
        SpawnAs::Level => (LEVEL_GROUP, None),
        SpawnAs::Assembly(parent) => (sim.new_group(), parent),
        SpawnAs::Geometry(owner) => (sim.new_group(), Some(owner)),
    };
    let is_replaced = if spawn_as == SpawnAs::Level && !sim.world.is_empty() {
        replaced_by_survivors(sim, planned)
    } else {
        vec![false; planned.len()]
    };

    let mut entities = vec![None; planned.len()];
    let mut builder = EntityBuilder::new();
    for (index, description) in planned.iter().enumerate() {
        if is_replaced[index] {
            continue;
        }
        add_components(&mut builder, description, plan, spawn_as);
        let entity = sim.world.spawn(builder.build());

        // The top nodes of a bare model keep their ids only in a level. Elsewhere they are their holder's geometry.
        let id = if description.is_authored || spawn_as == SpawnAs::Level { &*description.id } else { "" };
        sim.identify(entity, id, &description.name, group);
        entities[index] = Some(entity);
    }

    // A parent may come later in the list than its child, so this needs a second pass.
    for (description, &entity) in planned.iter().zip(&entities) {
        let parent = match description.parent {
            Some(index) => entities[index],
            None => root_parent,
        };
        if let (Some(entity), Some(parent)) = (entity, parent)
            && let Err(too_deep) = sim.set_parent(entity, Some(parent))
        {
            sim.report(too_deep.in_file(&plan.path));
            sim.destroy(entity);
        }
    }

    if let Some((file, model)) = &plan.model
        && !(model.skins.is_empty() && model.clips.is_empty())
    {
        let mut node_entities = vec![None; model.nodes.len()];
        for (description, &entity) in planned.iter().zip(&entities) {
            if let Some(node) = description.node {
                node_entities[node] = entity;
            }
        }
        bind_skins(sim, model, &node_entities);
        bind_nodes(sim, file, model, &node_entities);
    }
    entities
}

/// For each planned entity, whether it or one of its ancestors survives from the last scene.
fn replaced_by_survivors(sim: &Sim, planned: &[Arc<PlannedEntity>]) -> Vec<bool> {
    let survives: Vec<bool> = planned.iter().map(|description| has_survivor(sim, &description.id)).collect();

    let mut is_replaced = Vec::with_capacity(planned.len());
    for start in 0..planned.len() {
        let mut index = start;
        while !survives[index]
            && let Some(parent) = planned[index].parent
        {
            index = parent;
        }
        is_replaced.push(survives[index]);
    }
    is_replaced
}

/// Whether a persistent entity of an earlier level has this id.
fn has_survivor(sim: &Sim, id: &str) -> bool {
    let Some(entity) = sim.find(id) else { return false };

    // `find` also matches names, and ids inside assemblies, and those do not count.
    is_persistent(sim, entity)
        && sim.get::<Identity>(entity).is_some_and(|identity| identity.group() == LEVEL_GROUP && **identity.id() == *id)
}

fn add_components(builder: &mut EntityBuilder, planned: &PlannedEntity, plan: &Plan, spawn_as: SpawnAs) {
    builder.add(planned.transform);
    if planned.is_hidden {
        builder.add(Hidden {});
    }
    if planned.is_shadowless {
        builder.add(Drawing::default().with_cast_shadows(false));
    }

    let (Some(index), Some((file, model))) = (planned.node, &plan.model) else { return };
    let node = &model.nodes[index];
    if let Some(mesh) = node.mesh {
        builder.add(MeshRef::file(file.clone(), mesh as u32).with_node(index as u32));
    }
    if !node.weights.is_empty() {
        builder.add(MorphWeights::default().with_weights(node.weights.clone()));
    }
    if let Some(light) = node.light {
        builder.add(light_from_model(&model.lights[light]));
    }
    if let Some(camera) = node.camera
        && !matches!(spawn_as, SpawnAs::Geometry(_))
    {
        builder.add(Camera::from(&model.cameras[camera]));
    }
}

/// Gives each skinned mesh its [`Skeleton`].
fn bind_skins(sim: &mut Sim, model: &Model, node_entities: &[Option<Entity>]) {
    // A skin with a joint that was not spawned gets `None`, and its meshes stay in their rest pose.
    let mut joints_of_skin: Vec<Option<Arc<[Entity]>>> = Vec::with_capacity(model.skins.len());
    for skin in &model.skins {
        joints_of_skin.push(skin.joints.iter().map(|&joint| node_entities[joint]).collect());
    }

    for (node, &entity) in model.nodes.iter().zip(node_entities) {
        if node.mesh.is_some()
            && let (Some(skin), Some(entity)) = (node.skin, entity)
            && let Some(joints) = &joints_of_skin[skin]
        {
            let _ = sim.world.insert_one(entity, Skeleton { skin: skin as u32, joints: joints.clone() });
        }
    }
}
