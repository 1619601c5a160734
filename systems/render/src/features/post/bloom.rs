//! Bloom: a halo around whatever is brighter than a threshold.

use super::blur::{Blur, hdr_target};
use super::settings::effects;
use crate::{COLOR, Feature, Frame, Graph, Pass, Result, Stage, UniformSet};

#[derive(Default)]
pub(super) struct Bloom {
    blur: Blur,
}

impl Feature for Bloom {
    fn name(&self) -> &str {
        "bloom"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(post) = effects(frame) else { return };
        if !post.bloom.enabled {
            return;
        }
        let smallest_divisor = if frame.settings.costly_effects { 1 } else { 4 };
        let divisor = (post.bloom.scale.recip().round() as u32).clamp(smallest_divisor, 4);
        graph.add("bloom", Stage::Hdr).reads_as(COLOR, "u_source").creates("bloom", hdr_target(divisor));
        self.blur.declare(frame, graph, "bloom", divisor, post.bloom.kernel);
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(post) = effects(pass.frame) else { return Ok(()) };
        pass.publish_define("BLOOM", 1);
        pass.publish("u_bloom_intensity", post.bloom.intensity.max(0.0));

        // The threshold is meant after exposure, which has not been applied yet.
        let threshold = post.bloom.threshold.max(0.0) / post.exposure.max(1e-6);
        let shader = self.blur.shader.clone().define("BRIGHT_PARTS", 1);
        pass.fullscreen(&shader, &UniformSet::new().with("u_threshold", threshold))
    }
}
