//! Which clips an entity has, and which entities they move.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, Model};
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::Sim;

/// One placing of a model file in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Instance {
    pub file: Arc<str>,
    /// Its first animated entity. The handle stays unique after that has gone.
    first: Entity,
}

/// Says which node of which instance this entity is. Only nodes that a clip moves have one.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct AnimatedNode {
    instance: Instance,
    node: usize,
}

/// Lets the clips of `model`, read from `file`, find the entities that were just made of its nodes.
pub(crate) fn bind_nodes(sim: &mut Sim, file: &Arc<str>, model: &Model, entity_of: impl Fn(usize) -> Option<Entity>) {
    let moved: BTreeSet<usize> =
        model.clips.iter().flat_map(|clip| &clip.channels).map(|channel| channel.node).collect();
    let mut instance = None;
    for (node, entity) in moved.into_iter().filter_map(|node| Some((node, entity_of(node)?))) {
        let instance = instance.get_or_insert_with(|| Instance { file: file.clone(), first: entity }).clone();
        let _ = sim.world.insert_one(entity, AnimatedNode { instance, node });
    }
}

pub fn animation_clips(sim: &Sim, entity: Entity) -> Vec<Arc<str>> {
    Cast::below(sim, entity).iter().flat_map(|cast| cast.clips().map(|clip| cast.name_of(clip))).collect()
}

/// A clip, bound to the entities that it moves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BoundClip {
    pub instance: Instance,
    pub index: usize,
    pub name: Arc<str>,
    pub duration: f32,
    /// One for each channel.
    pub targets: Arc<[Option<Entity>]>,
}

impl BoundClip {
    /// The entity's clip of this name, or else the first whose name contains it in any case. `""` is the first of all.
    pub fn find(sim: &Sim, entity: Entity, name: &str) -> Result<Self, Diagnostic> {
        let casts = Cast::below(sim, entity);
        let all: Vec<_> =
            casts.iter().flat_map(|cast| cast.clips().map(move |clip| (cast.name_of(clip), cast, clip))).collect();
        let lower = name.to_lowercase();
        let found = (all.iter().find(|(own, ..)| &**own == name))
            .or_else(|| all.iter().find(|(own, ..)| own.to_lowercase() == lower))
            .or_else(|| all.iter().find(|(own, ..)| own.to_lowercase().contains(&lower)));
        let label = || sim.label(entity);
        match found {
            Some(&(_, cast, clip)) => Ok(cast.bind(sim, clip)),
            None if all.is_empty() => Err(Diagnostic::error(format!("entity {} has no animation clips", label()))
                .help("a clip belongs to the nodes that it moves and to those above them; export the model with its animations")),
            None => Err(Diagnostic::error(format!("entity {} has no clip \"{name}\"", label()))
                .help(suggestion(name, "clips", all.iter().map(|(own, ..)| own)))),
        }
    }
}

/// The animated nodes of one instance that lie at or below some entity.
struct Cast {
    instance: Instance,
    model: Arc<Model>,
    nodes: BTreeMap<usize, Entity>,
}

impl Cast {
    fn below(sim: &Sim, entity: Entity) -> Vec<Self> {
        let mut casts: Vec<Self> = Vec::new();
        for entity in [entity].into_iter().chain(sim.descendants(entity)) {
            let Some(AnimatedNode { instance, node }) = sim.get(entity) else { continue };
            if let Some(cast) = casts.iter_mut().rev().find(|cast| cast.instance == instance) {
                cast.nodes.insert(node, entity);
            } else if let Some(model) = model_of(sim, &instance) {
                casts.push(Self { instance, model, nodes: [(node, entity)].into() });
            }
        }
        casts
    }

    fn clips(&self) -> impl Iterator<Item = usize> {
        let moves_us = |&clip: &usize| {
            self.model.clips[clip].channels.iter().any(|channel| self.nodes.contains_key(&channel.node))
        };
        (0..self.model.clips.len()).filter(moves_us)
    }

    fn name_of(&self, clip: usize) -> Arc<str> {
        match self.model.clips[clip].name.as_str() {
            "" => clip.to_string().into(),
            name => name.into(),
        }
    }

    /// A clip plays whole, so it may also move nodes of the instance that are not ours.
    fn bind(&self, sim: &Sim, index: usize) -> BoundClip {
        let clip = &self.model.clips[index];
        let mut nodes = self.nodes.clone();
        if clip.channels.iter().any(|channel| !nodes.contains_key(&channel.node)) {
            let mut all = sim.world.query::<(Entity, &AnimatedNode)>();
            let others = all.iter().filter(|(_, other)| other.instance == self.instance);
            nodes.extend(others.map(|(entity, other)| (other.node, entity)));
        }
        let targets = clip.channels.iter().map(|channel| nodes.get(&channel.node).copied()).collect();
        let (instance, name) = (self.instance.clone(), self.name_of(index));
        BoundClip { instance, index, name, duration: clip.duration, targets }
    }
}

/// The instance's model. One that cannot be read is reported once.
pub(super) fn model_of(sim: &Sim, instance: &Instance) -> Option<Arc<Model>> {
    sim.service::<Assets>().model(&instance.file).map_err(|error| sim.report_once(error)).ok()
}
