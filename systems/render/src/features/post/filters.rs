//! Effects that are one shader over the finished picture.

use glam::vec2;
use tickstone_appearance::PostProcessing;

use super::settings::effects;
use crate::{COLOR, Feature, Frame, Graph, Pass, Result, Shader, Stage, Target, UniformSet};

pub(super) struct Filter {
    name: &'static str,
    shader: Shader,
    uniforms: UniformSource,
}

/// Makes an effect's uniforms from the level's settings, or returns `None` while the effect is off.
type UniformSource = fn(&Frame, &PostProcessing) -> Option<UniformSet>;

/// Every filter, in the order in which they apply.
pub(super) fn all() -> [Filter; 4] {
    [
        Filter::new("fxaa", include_str!("../../shaders/post/fxaa.frag"), fxaa),
        Filter::new("sharpen", include_str!("../../shaders/post/sharpen.frag"), sharpen),
        Filter::new("chromatic-aberration", include_str!("../../shaders/post/aberration.frag"), aberration),
        Filter::new("grain", include_str!("../../shaders/post/grain.frag"), grain),
    ]
}

fn fxaa(frame: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    if post.fxaa && frame.settings.costly_effects { Some(UniformSet::new()) } else { None }
}

fn sharpen(_: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    let sharpen = post.sharpen;
    if !sharpen.enabled {
        return None;
    }
    Some(UniformSet::new().with("u_amounts", vec2(sharpen.edge_amount, sharpen.color_amount)))
}

fn aberration(frame: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    let aberration = post.chromatic_aberration;
    if !aberration.enabled {
        return None;
    }
    let uniforms = UniformSet::new()
        .with("u_pixels", aberration.aberration_amount * frame.scene_scale())
        .with("u_growth", aberration.radial_intensity.max(0.0))
        .with("u_direction", vec2(aberration.direction_x, aberration.direction_y));
    Some(uniforms)
}

fn grain(frame: &Frame, post: &PostProcessing) -> Option<UniformSet> {
    if !post.grain.enabled {
        return None;
    }
    let seed = if post.grain.animated { frame.sim.time.tick as i32 } else { 0 };
    Some(UniformSet::new().with("u_strength", post.grain.intensity / 255.0).with("u_seed", seed))
}

impl Filter {
    fn new(name: &'static str, source: &'static str, uniforms: UniformSource) -> Self {
        Self { name, shader: Shader::fullscreen(name, source), uniforms }
    }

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
