//! From linear light to the display: exposure, a curve and contrast.
//!
//! Effects that need no neighbouring pixels have no pass over the picture of their own. They publish a definition
//! and some uniforms, and `tone_map.frag` applies them on its way.

use glam::vec2;
use glium::uniform;
use tickstone_appearance::ToneMapping;

use super::effects;
use crate::{COLOR, Feature, Frame, Graph, Pass, Result, Shader, Stage, Target};

const FOLDED_IN: [&str; 5] = ["bloom", "glow", "vignette", "color-grading", "color-curves"];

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
        FOLDED_IN.into_iter().fold(pass, |pass, name| pass.reads_if_written(name));
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let post = effects(pass.frame);
        let curve = match post.map(|post| post.tone_mapping.then_some(post.tone_mapping_type)) {
            Some(None) => 0,
            // Like Blender's standard view, but for highlights, which roll off rather than clip.
            None => 1,
            Some(Some(ToneMapping::Aces)) => 3,
            Some(Some(ToneMapping::KhrPbrNeutral)) => 4,
            Some(Some(_)) => 2,
        };
        let (exposure, contrast) = post.map_or((1.0, 1.0), |post| (post.exposure, post.contrast));
        let uniforms = uniform! { u_exposure: exposure.max(0.0), u_contrast: contrast.max(0.0) };
        pass.fullscreen(&self.shader.clone().define("TONE_CURVE", curve), &uniforms)
    }
}

/// Darkens corners as a lens does: by a power of the cosine of the angle from its axis.
pub(super) struct Vignette;

impl Feature for Vignette {
    fn name(&self) -> &str {
        "vignette"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        /// The tangent of that angle at the top of the picture.
        const SPREAD: f32 = 0.255;
        let Some(vignette) = effects(frame).map(|post| post.vignette).filter(|vignette| vignette.enabled) else {
            return;
        };
        graph.add("vignette", Stage::Hdr).writes("vignette").run(move |pass| {
            let aspect = pass.size().x as f32 / pass.size().y as f32;
            let scale = vec2(aspect, 1.0).lerp(glam::Vec2::splat(aspect.sqrt()), vignette.stretch) * SPREAD;
            pass.publish_define("VIGNETTE", 1);
            pass.publish("u_vignette", scale.extend(vignette.center_x).extend(vignette.center_y));
            pass.publish("u_vignette_weight", vignette.weight.max(0.0));
            Ok(())
        });
    }
}
