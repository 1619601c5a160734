//! Blur away from the focus, as a thin lens makes it.

use tickstone_appearance::Quality;

use super::settings::costly_effects;
use crate::{COLOR, DEPTH, Feature, Format, Frame, Graph, Pass, Result, Shader, Size, Stage, Target, UniformSet};

const HALF_SIZE: Target = Target::new(Format::Hdr, Size::Scene(2));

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
            // Measure each pixel's circle of confusion, blur at half size, and blend that with the sharp picture.
            graph.add("focus", Stage::Hdr).reads(COLOR).reads(DEPTH).creates("circles", HALF_SIZE);
            graph.add("defocus", Stage::Hdr).reads("circles").creates("blurred", HALF_SIZE);
            let blend = graph.add("depth-of-field", Stage::Hdr).reads(COLOR).reads(DEPTH).reads("blurred");
            blend.reads("circles").creates(COLOR, Target::HDR);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(post) = costly_effects(pass.frame) else { return Ok(()) };
        let lens = post.depth_of_field;
        let (widest_pixels, samples): (f32, i32) = match lens.blur_level {
            Quality::Low => (8.0, 24),
            Quality::Medium => (16.0, 48),
            Quality::High => (26.0, 96),
        };
        // The thin lens formula, in millimetres, gives the circle on the film of a point at infinity.
        let aperture = lens.focal_length / lens.f_stop.max(0.1);
        let far_circle = aperture * lens.focal_length / (lens.focus_distance - lens.focal_length).max(1.0);
        let uniforms = UniformSet::new()
            .with("u_focus", lens.focus_distance / 1000.0)
            .with("u_far_circle", far_circle)
            .with("u_widest", widest_pixels * pass.frame.scene_scale())
            .with("u_samples", samples);

        let shader = self.shader.clone().define_if("MEASURE", pass.name() == "focus");
        let shader = shader.define_if("GATHER", pass.name() == "defocus");
        pass.fullscreen(&shader, &uniforms)
    }
}
