//! Finding the clips that an entity can play, and the entities that each clip moves.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, Model};
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::{Sim, Work};

/// Identifies one copy of a model file in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelInstance {
    file: Arc<str>,
    /// The copy's first animated entity. The handle stays unique even after that entity is destroyed.
    first: Entity,
}

impl ModelInstance {
    /// The model, from the asset cache. If it cannot be read, that is reported once.
    pub fn model(&self, sim: &Sim) -> Option<Arc<Model>> {
        match sim.service::<Assets>().model(&self.file) {
            Ok(model) => Some(model),
            Err(error) => {
                sim.report_once(error);
                None
            }
        }
    }
}

/// Says which node of which model instance this entity is. Only the nodes that a clip moves have one.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AnimatedNode {
    instance: ModelInstance,
    node: usize,
}

/// Marks the newly spawned nodes of `model`, which was read from `file`, so that its clips can find them.
///
/// `node_entities` has one item for each of the model's nodes: its entity, or `None` if it was not spawned.
pub fn bind_nodes(sim: &mut Sim, file: &Arc<str>, model: &Model, node_entities: &[Option<Entity>]) {
    let mut moved_nodes = BTreeSet::new();
    for clip in &model.clips {
        for channel in &clip.channels {
            moved_nodes.insert(channel.node);
        }
    }

    let Some(first) = moved_nodes.iter().find_map(|&node| node_entities[node]) else { return };
    let instance = ModelInstance { file: file.clone(), first };
    for node in moved_nodes {
        if let Some(entity) = node_entities[node] {
            let _ = sim.world.insert_one(entity, AnimatedNode { instance: instance.clone(), node });
        }
    }
}

/// The names of the clips that move the entity or something below it. A clip with no name goes by its number.
pub fn animation_clips(sim: &Sim, entity: Entity) -> Vec<Arc<str>> {
    let models = AnimatedModel::at_or_below(sim, entity);
    available_clips(&models).into_iter().map(|clip| clip.name).collect()
}

/// A clip, bound to the entities that it moves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BoundClip {
    pub instance: ModelInstance,
    /// Its index in the model's clips.
    pub index: usize,
    pub name: Arc<str>,
    pub duration: f32,
    /// The entity that each channel moves.
    pub targets: Arc<[Option<Entity>]>,
}

impl BoundClip {
    /// Finds one of the entity's clips. An exact name is preferred, then the same name in another letter case, then
    /// the first name that contains `name`. So `""` finds the first clip.
    pub fn find(sim: &Sim, entity: Entity, name: &str) -> Result<Self, Diagnostic> {
        let models = AnimatedModel::at_or_below(sim, entity);
        let clips = available_clips(&models);
        if clips.is_empty() {
            let help = "a clip belongs to the nodes that it moves and to those above them; \
                        export the model with its animations";
            return Err(Diagnostic::error(format!("entity {} has no animation clips", sim.label(entity))).help(help));
        }

        let lowercase = name.to_lowercase();
        let found = clips
            .iter()
            .find(|clip| &*clip.name == name)
            .or_else(|| clips.iter().find(|clip| clip.name.to_lowercase() == lowercase))
            .or_else(|| clips.iter().find(|clip| clip.name.to_lowercase().contains(&lowercase)));
        let Some(clip) = found else {
            let help = suggestion(name, "clips", clips.iter().map(|clip| &clip.name));
            return Err(Diagnostic::error(format!("entity {} has no clip \"{name}\"", sim.label(entity))).help(help));
        };
        Ok(clip.bind(sim))
    }
}

/// The animated nodes of one model instance that lie at or below some entity.
struct AnimatedModel {
    instance: ModelInstance,
    model: Arc<Model>,
    /// The entities, by the index of their node.
    nodes: BTreeMap<usize, Entity>,
}

impl AnimatedModel {
    fn at_or_below(sim: &Sim, root: Entity) -> Vec<Self> {
        let mut models: Vec<Self> = Vec::new();
        let mut index_by_first_node: BTreeMap<Entity, usize> = BTreeMap::new();
        for entity in once(root).chain(sim.descendants(root)) {
            let Some(AnimatedNode { instance, node }) = sim.get(entity) else { continue };
            sim.charge(Work::Copy, 1);

            if let Some(&index) = index_by_first_node.get(&instance.first) {
                models[index].nodes.insert(node, entity);
            } else if let Some(model) = instance.model(sim) {
                // Every caller goes on to list the model's clips.
                sim.charge(Work::Copy, 4 + 2 * model.clips.len());
                index_by_first_node.insert(instance.first, models.len());
                models.push(Self { instance, model, nodes: BTreeMap::from([(node, entity)]) });
            }
        }
        models
    }
}

/// A clip that moves at least one node of its `owner`.
struct AvailableClip<'a> {
    owner: &'a AnimatedModel,
    index: usize,
    name: Arc<str>,
}

fn available_clips(models: &[AnimatedModel]) -> Vec<AvailableClip<'_>> {
    let mut clips = Vec::new();
    for owner in models {
        for (index, clip) in owner.model.clips.iter().enumerate() {
            if clip.channels.iter().any(|channel| owner.nodes.contains_key(&channel.node)) {
                let name = if clip.name.is_empty() { index.to_string().into() } else { clip.name.as_str().into() };
                clips.push(AvailableClip { owner, index, name });
            }
        }
    }
    clips
}

impl AvailableClip<'_> {
    fn bind(&self, sim: &Sim) -> BoundClip {
        let instance = &self.owner.instance;
        let clip = &self.owner.model.clips[self.index];

        // A clip always plays whole, so it may also move nodes that are not below the entity that plays it.
        // Finding those takes a search of the world, which is skipped when it is not needed.
        let mut nodes = self.owner.nodes.clone();
        sim.charge(Work::Lookup, 2 * clip.channels.len());
        if clip.channels.iter().any(|channel| !nodes.contains_key(&channel.node)) {
            for (entity, animated) in &mut sim.world.query::<(Entity, &AnimatedNode)>() {
                sim.charge(Work::Scan, 2);
                if animated.instance == *instance {
                    nodes.insert(animated.node, entity);
                }
            }
        }

        BoundClip {
            instance: instance.clone(),
            index: self.index,
            name: self.name.clone(),
            duration: clip.duration,
            targets: clip.channels.iter().map(|channel| nodes.get(&channel.node).copied()).collect(),
        }
    }
}
