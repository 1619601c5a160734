//! Blur away from the focus, as a thin lens makes it.

use glium::uniform;
use tickstone_appearance::Quality;

use super::costly_effects;
use crate::{COLOR, DEPTH, Feature, Format, Frame, Graph, Pass, Result, Shader, Size, Stage, Target};

const HALF: Target = Target::new(Format::Hdr, Size::Scene(2));

pub(super) struct DepthOfField {
    shader: Shader,
}

impl Default for DepthOfField {
    fn default() -> Self {
        Self { shader: Shader::fullscreen("depth-of-field", include_str!("../../shaders/post/depth_of_field.frag")) }
    }
}

impl Feature for DepthOfField {
    fn name(&self) -> &str {
        "depth-of-field"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if costly_effects(frame).is_some_and(|post| post.depth_of_field.enabled) {
            graph.add("focus", Stage::Hdr).reads(COLOR).reads(DEPTH).creates("circles", HALF);
            graph.add("defocus", Stage::Hdr).reads("circles").creates("blurred", HALF);
            let blend = graph.add("depth-of-field", Stage::Hdr).reads(COLOR).reads(DEPTH).reads("blurred");
            blend.reads("circles").creates(COLOR, Target::HDR);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(lens) = costly_effects(pass.frame).map(|post| post.depth_of_field) else { return Ok(()) };
        let (pixels, samples): (f32, _) = match lens.blur_level {
            Quality::Low => (8.0, 24),
            Quality::Medium => (16.0, 48),
            Quality::High => (26.0, 96),
        };
        let aperture = lens.focal_length / lens.f_stop.max(0.1);
        let uniforms = uniform! {
            u_focus: lens.focus_distance / 1000.0,
            u_far_circle: aperture * lens.focal_length / (lens.focus_distance - lens.focal_length).max(1.0),
            u_widest: pixels * pass.frame.scene_scale(),
            u_samples: samples,
        };
        let shader = self.shader.clone().define_if("MEASURE", pass.name() == "focus");
        pass.fullscreen(&shader.define_if("GATHER", pass.name() == "defocus"), &uniforms)
    }
}
