//! Effects that are one shader over the finished picture.

use glam::vec2;
use tickstone_appearance::PostProcessing;

use super::effects;
use crate::{COLOR, Feature, Frame, Graph, Pass, Result, Shader, Stage, Target, UniformSet};

pub(super) struct Filter {
    name: &'static str,
    shader: Shader,
    /// `None` while the effect is off.
    uniforms: fn(&Frame, &PostProcessing) -> Option<UniformSet>,
}

/// In the order in which they apply.
pub(super) fn all() -> [Filter; 4] {
    let filter =
        |name, source: &'static str, uniforms| Filter { name, shader: Shader::fullscreen(name, source), uniforms };
    [
        filter("fxaa", include_str!("../../shaders/post/fxaa.frag"), fxaa as fn(&Frame, &PostProcessing) -> _),
        filter("sharpen", include_str!("../../shaders/post/sharpen.frag"), sharpen),
        filter("chromatic-aberration", include_str!("../../shaders/post/aberration.frag"), aberration),
        filter("grain", include_str!("../../shaders/post/grain.frag"), grain),
    ]
}

fn fxaa(frame: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    (post.fxaa && frame.settings.costly_effects).then(UniformSet::new)
}

fn sharpen(_: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    let sharpen = post.sharpen;
    sharpen.enabled.then(|| UniformSet::new().with("u_amounts", vec2(sharpen.edge_amount, sharpen.color_amount)))
}

fn aberration(frame: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    let fringes = post.chromatic_aberration;
    fringes.enabled.then(|| {
        UniformSet::new()
            .with("u_pixels", fringes.aberration_amount * frame.scene_scale())
            .with("u_growth", fringes.radial_intensity.max(0.0))
            .with("u_direction", vec2(fringes.direction_x, fringes.direction_y))
    })
}

fn grain(frame: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    let seed = if post.grain.animated { frame.sim.time.tick as i32 } else { 0 };
    post.grain.enabled.then(|| UniformSet::new().with("u_strength", post.grain.intensity / 255.0).with("u_seed", seed))
}

impl Filter {
    fn uniforms(&self, frame: &Frame) -> Option<UniformSet> {
        (self.uniforms)(frame, effects(frame)?)
    }
}

impl Feature for Filter {
    fn name(&self) -> &str {
        self.name
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if self.uniforms(frame).is_some() {
            graph.add(self.name, Stage::Display).reads(COLOR).creates(COLOR, Target::DISPLAY);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        pass.fullscreen(&self.shader, &self.uniforms(pass.frame).unwrap_or_default())
    }
}
