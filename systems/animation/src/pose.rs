//! Mixing tracks into the transforms and morph weights of entities.

use hecs::{Entity, World};
use tickstone_appearance::MorphWeights;
use tickstone_assets::{Channel, Model, Node, Property};
use tickstone_sim::Transform;

use crate::track::Track;

/// Scratch space for cross-fades. It is a service so that ticks need not allocate; nothing in it outlives a call.
#[derive(Default)]
pub(crate) struct PoseMixer {
    /// For each node, one bit for each property that has been mixed for the current track.
    mixed: Vec<u8>,
    /// The morph weights of the channel that is being sampled.
    weights: Vec<f32>,
}

impl PoseMixer {
    /// Writes the mix of `tracks`, which are ordered oldest first. A property that none of them drives is not touched.
    pub fn pose(&mut self, world: &World, model: &Model, tracks: &[Track]) {
        // Outside a cross-fade there is nothing to mix.
        if let [track] = tracks
            && track.weight() == 1.0
        {
            for (channel, entity) in track.channels(model) {
                write_sample(world, entity, channel, track.time);
            }
            return;
        }

        // Start from the rest pose, so that the result does not depend on the last tick's.
        for track in tracks {
            for (channel, entity) in track.channels(model) {
                blend_to_rest(world, entity, channel.property, &model.nodes[channel.node], 1.0);
            }
        }
        for (index, track) in tracks.iter().enumerate() {
            self.mix_track(world, model, track, &tracks[..index]);
        }
    }

    /// Blends `track` over the pose that the `older` tracks have made.
    fn mix_track(&mut self, world: &World, model: &Model, track: &Track, older: &[Track]) {
        let weight = track.weight();
        self.mixed.clear();
        self.mixed.resize(model.nodes.len(), 0);

        for (channel, entity) in track.channels(model) {
            self.mark_mixed(channel);
            let mut sample = Transform::IDENTITY;
            self.weights.resize(channel.width(), 0.0);
            channel.apply(track.time, &mut sample, &mut self.weights);
            blend(world, entity, channel.property, &sample, &self.weights, weight);
        }

        // What only older tracks drive fades to the rest pose, once, however many of them drive it.
        for older_track in older {
            for (channel, entity) in older_track.channels(model) {
                if self.mark_mixed(channel) {
                    blend_to_rest(world, entity, channel.property, &model.nodes[channel.node], weight);
                }
            }
        }
    }

    /// Marks the channel's property as mixed. Returns false if it already was.
    fn mark_mixed(&mut self, channel: &Channel) -> bool {
        let bit = 1 << channel.property as u8;
        let bits = &mut self.mixed[channel.node];
        let is_new = *bits & bit == 0;
        *bits |= bit;
        is_new
    }
}

fn write_sample(world: &World, entity: Entity, channel: &Channel, time: f32) {
    if channel.property == Property::Weights {
        if let Ok(mut morph) = world.get::<&mut MorphWeights>(entity) {
            channel.sample(time, &mut morph.weights);
        }
    } else if let Ok(mut transform) = world.get::<&mut Transform>(entity) {
        channel.apply(time, &mut transform, &mut []);
    }
}

fn blend_to_rest(world: &World, entity: Entity, property: Property, node: &Node, amount: f32) {
    blend(world, entity, property, &node.transform, &node.weights, amount);
}

/// Moves one property of the entity `amount` of the way to its value in `target` or `target_weights`.
fn blend(world: &World, entity: Entity, property: Property, target: &Transform, target_weights: &[f32], amount: f32) {
    // Interpolating by 1 can miss the target by a rounding error, so the value is copied instead.
    let is_full = amount >= 1.0;

    if property == Property::Weights {
        let Ok(mut morph) = world.get::<&mut MorphWeights>(entity) else { return };
        for (weight, &wanted) in morph.weights.iter_mut().zip(target_weights) {
            *weight = if is_full { wanted } else { *weight + (wanted - *weight) * amount };
        }
        return;
    }

    let Ok(mut transform) = world.get::<&mut Transform>(entity) else { return };
    match property {
        Property::Position if is_full => transform.position = target.position,
        Property::Position => transform.position = transform.position.lerp(target.position, amount),
        Property::Rotation if is_full => transform.rotation = target.rotation,
        Property::Rotation => transform.rotation = transform.rotation.slerp(target.rotation, amount).normalize(),
        Property::Scale if is_full => transform.scale = target.scale,
        Property::Scale => transform.scale = transform.scale.lerp(target.scale, amount),
        Property::Weights => {}
    }
}
