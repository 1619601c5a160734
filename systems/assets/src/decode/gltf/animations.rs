//! A glTF file's animations.

use gltf_json::{self as json, animation};
use tickstone_data::Diagnostic;

use super::document::{Gltf, name_or_empty, valid};
use crate::{Channel, Clip, Interpolation, Model, Property};

impl Gltf<'_> {
    pub fn read_clips(&self, model: &mut Model) -> Result<(), Diagnostic> {
        for (index, animation) in self.root.animations.iter().enumerate() {
            let mut channels = Vec::new();
            for (number, channel) in animation.channels.iter().enumerate() {
                let place = format!("animations[{index}].channels[{number}]");
                if let Some(channel) = self.read_channel(&place, animation, channel, model)? {
                    channels.push(channel);
                }
            }
            model.clips.push(Clip::new(name_or_empty(&animation.name), channels));
        }
        Ok(())
    }

    /// `None` if there is nothing that it can drive, or, with a warning, if its keys are invalid.
    fn read_channel(
        &self,
        place: &str,
        animation: &json::Animation,
        json: &animation::Channel,
        model: &mut Model,
    ) -> Result<Option<Channel>, Diagnostic> {
        let morph_count = self.lookup(place, "nodes", &model.nodes, json.target.node)?.weights.len();
        let property = match valid(json.target.path) {
            Some(animation::Property::Translation) => Property::Position,
            Some(animation::Property::Rotation) => Property::Rotation,
            Some(animation::Property::Scale) => Property::Scale,
            Some(animation::Property::MorphTargetWeights) if morph_count > 0 => Property::Weights,
            _ => return Ok(None),
        };

        let sampler = self.lookup(place, "samplers", &animation.samplers, json.sampler)?;
        let interpolation = match self.check_enum(place, "interpolation", sampler.interpolation)? {
            animation::Interpolation::Step => Interpolation::Step,
            animation::Interpolation::Linear => Interpolation::Linear,
            animation::Interpolation::CubicSpline => Interpolation::CubicSpline,
        };
        let input = self.accessor(place, sampler.input)?;
        let times: Vec<f32> = input.read(0..input.count)?;
        let are_fractions = matches!(property, Property::Rotation | Property::Weights);
        let values = self.accessor(place, sampler.output)?.read_flat(are_fractions)?;

        let is_finite = times.iter().chain(&values).all(|number| number.is_finite());
        if is_finite
            && let Some(channel) = Channel::new(json.target.node.value(), property, interpolation, times, values)
            && (property != Property::Weights || channel.width() == morph_count)
        {
            return Ok(Some(channel));
        }
        let message = "it is left out, because its keys are out of order, not finite, or too few or many";
        model.warnings.push(self.warning(place, message, "bake the animation and export it again"));
        Ok(None)
    }
}
