//! Screen-space ambient occlusion: creases are found from depth alone, at half size, and darken what is opaque.

use glium::DrawParameters;

use super::settings::costly_effects;
use crate::{
    COLOR, DEPTH, Feature, Format, Frame, Graph, PREMULTIPLIED, Pass, Result, Shader, Size, Stage, Target, UniformSet,
};

const SHADE: Target = Target::new(Format::R8, Size::Scene(2));

pub(super) struct Occlusion {
    shader: Shader,
}

impl Default for Occlusion {
    fn default() -> Self {
        Self { shader: Shader::fullscreen("ssao", include_str!("../../shaders/post/occlusion.frag")) }
    }
}

impl Feature for Occlusion {
    fn name(&self) -> &str {
        "ssao"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if costly_effects(frame).is_some_and(|post| post.ssao) {
            graph.add("ssao", Stage::AfterOpaque).reads(DEPTH).creates("shade", SHADE);
            graph.add("ssao-blur", Stage::AfterOpaque).reads(DEPTH).reads("shade").creates("shade", SHADE);
            graph.add("ssao-apply", Stage::AfterOpaque).reads("shade").draws_on(COLOR);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(post) = costly_effects(pass.frame) else { return Ok(()) };
        let ssao = post.ssao_settings;
        let uniforms = UniformSet::new()
            .with("u_radius", ssao.radius.max(1e-3))
            .with("u_strength", ssao.total_strength.max(0.0))
            .with("u_samples", ssao.samples.clamp(1, 64) as i32)
            .with("u_farthest", ssao.max_z);

        let shader = self.shader.clone();
        match pass.name() {
            "ssao" => pass.fullscreen(&shader.define("SEARCH", 1), &uniforms),
            "ssao-blur" => pass.fullscreen(&shader.define("SMOOTH_OUT", 1), &uniforms),
            _ => {
                // Blending black over the picture darkens it in place, and keeps its samples for later passes.
                let parameters = DrawParameters { blend: PREMULTIPLIED, ..DrawParameters::default() };
                pass.fullscreen_with(&shader, &uniforms, &parameters)
            }
        }
    }
}
