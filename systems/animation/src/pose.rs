//! From clips and their weights to transforms and morph weights.

use hecs::{Entity, World};
use tickstone_assets::{Channel, Model, Node, Property};
use tickstone_sim::Transform;
use tickstone_appearance::MorphWeights;

use crate::clips::BoundClip;

/// One clip at one moment. Its `weight`, from 0 to 1, is its share against all the layers before it.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub clip: &'a BoundClip,
    pub time: f32,
    pub weight: f32,
}

impl<'a> Layer<'a> {
    fn channels(self, model: &'a Model) -> impl Iterator<Item = (&'a Channel, Entity)> {
        let channels = model.clips.get(self.clip.index).into_iter().flat_map(|clip| &clip.channels);
        channels.zip(self.clip.targets.iter()).filter_map(|(channel, target)| Some((channel, (*target)?)))
    }
}

/// Room for cross-fades to work in. It holds nothing between calls, so one serves every tick as a service.
#[derive(Default)]
pub(super) struct Poser {
    /// For each node, a bit for each property that the layer being mixed has dealt with.
    mixed: Vec<u8>,
    weights: Vec<f32>,
}

impl Poser {
    /// Writes the mix of `layers`, starting from the rest pose. Only properties that one of them drives are touched.
    pub fn pose<'a>(&mut self, world: &World, model: &'a Model, layers: impl Iterator<Item = Layer<'a>> + Clone) {
        let mut upper = layers.clone().skip(1);
        if let (Some(only), None) = (layers.clone().next().filter(|layer| layer.weight == 1.0), upper.next()) {
            return only.channels(model).for_each(|(channel, entity)| sample(world, entity, channel, only.time));
        }
        for (channel, entity) in layers.clone().flat_map(|layer| layer.channels(model)) {
            rest(world, entity, channel.property, &model.nodes[channel.node], 1.0);
        }
        for (place, layer) in layers.clone().enumerate() {
            self.mixed.clear();
            self.mixed.resize(model.nodes.len(), 0);
            for (channel, entity) in layer.channels(model) {
                self.claim(channel);
                let mut pose = Transform::IDENTITY;
                self.weights.resize(channel.width(), 0.0);
                channel.apply(layer.time, &mut pose, &mut self.weights);
                mix(world, entity, channel.property, &pose, &self.weights, layer.weight);
            }
            for (channel, entity) in layers.clone().take(place).flat_map(|lower| lower.channels(model)) {
                if self.claim(channel) {
                    rest(world, entity, channel.property, &model.nodes[channel.node], layer.weight);
                }
            }
        }
    }

    /// Marks the channel's property as mixed, and returns whether it was not yet.
    fn claim(&mut self, channel: &Channel) -> bool {
        let (mixed, bit) = (&mut self.mixed[channel.node], 1 << channel.property as u8);
        std::mem::replace(mixed, *mixed | bit) & bit == 0
    }
}

fn sample(world: &World, entity: Entity, channel: &Channel, time: f32) {
    if channel.property == Property::Weights {
        if let Ok(mut morph) = world.get::<&mut MorphWeights>(entity) {
            channel.sample(time, &mut morph.weights);
        }
    } else if let Ok(mut transform) = world.get::<&mut Transform>(entity) {
        channel.apply(time, &mut transform, &mut []);
    }
}

fn rest(world: &World, entity: Entity, property: Property, node: &Node, share: f32) {
    mix(world, entity, property, &node.transform, &node.weights, share);
}

/// Moves one property of the entity a `share` of the way to `pose` or `weights`; a whole share arrives exactly.
fn mix(world: &World, entity: Entity, property: Property, pose: &Transform, weights: &[f32], share: f32) {
    let is_whole = share >= 1.0;
    if property == Property::Weights {
        let Ok(mut morph) = world.get::<&mut MorphWeights>(entity) else { return };
        for (own, &wanted) in morph.weights.iter_mut().zip(weights) {
            *own = if is_whole { wanted } else { *own + (wanted - *own) * share };
        }
        return;
    }
    let Ok(mut own) = world.get::<&mut Transform>(entity) else { return };
    match property {
        Property::Position if is_whole => own.position = pose.position,
        Property::Position => own.position = own.position.lerp(pose.position, share),
        Property::Rotation if is_whole => own.rotation = pose.rotation,
        Property::Rotation => own.rotation = own.rotation.slerp(pose.rotation, share).normalize(),
        Property::Scale if is_whole => own.scale = pose.scale,
        Property::Scale => own.scale = own.scale.lerp(pose.scale, share),
        Property::Weights => {}
    }
}
