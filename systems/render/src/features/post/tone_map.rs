//! From linear light to the display: exposure, a curve and contrast.
//!
//! Effects that need no neighbouring pixels have no pass over the picture of their own. They publish a definition
//! and some uniforms, and `tone_map.frag` applies them on its way.

use tickstone_appearance::{PostProcessing, ToneMapping};

use super::settings::effects;
use crate::{COLOR, Feature, Frame, Graph, Pass, Result, Shader, Stage, Target, UniformSet};

/// What the other effects write for `tone_map.frag` to apply.
const APPLIED_EFFECTS: [&str; 5] = ["bloom", "glow", "vignette", "color-grading", "color-curves"];

pub(super) struct ToneMap {
    shader: Shader,
}

impl Default for ToneMap {
    fn default() -> Self {
        Self { shader: Shader::fullscreen("tone-map", include_str!("../../shaders/post/tone_map.frag")) }
    }
}

impl Feature for ToneMap {
    fn name(&self) -> &str {
        "tone-map"
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        let pass = graph.add("tone-map", Stage::ToneMap).reads(COLOR).creates(COLOR, Target::DISPLAY);
        for name in APPLIED_EFFECTS {
            pass.reads_if_written(name);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let post = effects(pass.frame);
        let exposure = post.map_or(1.0, |post| post.exposure);
        let contrast = post.map_or(1.0, |post| post.contrast);
        let uniforms = UniformSet::new().with("u_exposure", exposure.max(0.0)).with("u_contrast", contrast.max(0.0));
        pass.fullscreen(&self.shader.clone().define("TONE_CURVE", tone_curve(post)), &uniforms)
    }
}

/// The value of `TONE_CURVE` that selects the level's curve in the shader.
fn tone_curve(post: Option<&PostProcessing>) -> i32 {
    // With no settings, it is like Blender's standard view, except that highlights roll off rather than clip.
    let Some(post) = post else { return 1 };
    if !post.tone_mapping {
        return 0;
    }
    match post.tone_mapping_type {
        ToneMapping::Aces => 3,
        ToneMapping::KhrPbrNeutral => 4,
        _ => 2,
    }
}
