//! A wide blur, for bloom and glow. It halves a target several times, and then enlarges it again.

use glium::DrawParameters;

use crate::{Format, Frame, Graph, PREMULTIPLIED, Shader, Size, Stage, Target, UniformSet};

const MAX_HALVINGS: f32 = 7.0;
/// The share of each level's result that comes from the smaller, blurrier levels.
const SPREAD: f32 = 0.7;

/// Linear light at the size of the scene divided by `divisor`.
pub(super) fn hdr_target(divisor: u32) -> Target {
    Target::new(Format::Hdr, Size::Scene(divisor))
}

pub(super) struct Blur {
    pub shader: Shader,
}

impl Default for Blur {
    fn default() -> Self {
        Self { shader: Shader::fullscreen("halo", include_str!("../../shaders/post/halo.frag")) }
    }
}

impl Blur {
    /// Declares the passes that blur the [`hdr_target`] `name` in place, over about `width` pixels of the output.
    pub fn declare(&self, frame: &Frame, graph: &mut Graph, name: &'static str, divisor: u32, width: f32) {
        // The blur is about four of the smallest level's texels wide.
        let halvings = (width * frame.scene_scale() / (4 * divisor) as f32).log2().clamp(1.0, MAX_HALVINGS);
        let last = halvings.ceil() as u32;
        let level_name = |index: u32| if index == 0 { name.to_owned() } else { format!("{name}-{index}") };

        for index in 1..=last {
            let shader = self.shader.clone().define("HALVE", 1);
            let uniforms = UniformSet::new().with("u_share", 1.0);
            graph
                .add(format!("{name}-down-{index}"), Stage::Hdr)
                .reads_as(level_name(index - 1), "u_source")
                .creates(level_name(index), hdr_target(divisor << index))
                .run(move |pass| pass.fullscreen(&shader, &uniforms));
        }

        for index in (0..last).rev() {
            let shader = self.shader.clone();
            // The last level fades in, so that the width changes smoothly.
            let uniforms = UniformSet::new().with("u_share", SPREAD * (halvings - index as f32).min(1.0));
            let parameters = DrawParameters { blend: PREMULTIPLIED, ..DrawParameters::default() };
            graph
                .add(format!("{name}-up-{index}"), Stage::Hdr)
                .reads_as(level_name(index + 1), "u_source")
                .draws_on(level_name(index))
                .run(move |pass| pass.fullscreen_with(&shader, &uniforms, &parameters));
        }
    }
}
