//! From linear light to the display: exposure, a curve and contrast.

use glium::uniform;
use tickstone_level::ToneMapping;

use crate::{COLOR, Feature, Frame, Graph, Pass, Result, Shader, Stage, Target};

pub(super) struct ToneMap {
    shader: Shader,
}

impl Default for ToneMap {
    fn default() -> Self {
        Self { shader: Shader::fullscreen("tone-map", include_str!("../shaders/tone_map.frag")) }
    }
}

impl Feature for ToneMap {
    fn name(&self) -> &str {
        "tone-map"
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        graph.add("tone-map", Stage::ToneMap).reads(COLOR).creates(COLOR, Target::DISPLAY);
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let post = pass.frame.scene.post_processing.as_ref();
        let curve = match post.map(|post| post.tone_mapping.then_some(post.tone_mapping_type)) {
            Some(None) => 0,
            // Like Blender's standard view, but for highlights, which roll off rather than clip.
            None => 1,
            Some(Some(ToneMapping::Standard)) => 2,
            Some(Some(ToneMapping::Aces)) => 3,
            Some(Some(ToneMapping::KhrPbrNeutral)) => 4,
        };
        let (exposure, contrast) = post.map_or((1.0, 1.0), |post| (post.exposure, post.contrast));
        let uniforms = uniform! { u_exposure: exposure.max(0.0), u_contrast: contrast.max(0.0) };
        pass.fullscreen(&self.shader.clone().define("TONE_CURVE", curve), &uniforms)
    }
}
