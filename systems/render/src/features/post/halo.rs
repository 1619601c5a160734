//! Bloom and glow. Each fills a small target, and blurs it by halving it several times and enlarging it again.

use glium::{DrawParameters, uniform};

use super::{costly_effects, effects};
use crate::item::LAST_GROUP;
use crate::{COLOR, Feature, Format, Frame, Graph, PREMULTIPLIED, Pass, Phase, Result, Shader, Size, Stage, Target};

const MAX_HALVINGS: f32 = 7.0;
/// The share of each level's halo that comes from the wider ones below it.
const SPREAD: f32 = 0.7;

fn target(divisor: u32) -> Target {
    Target::new(Format::Hdr, Size::Scene(divisor))
}

/// The passes that blur a target in place.
struct Blur(Shader);

impl Default for Blur {
    fn default() -> Self {
        Self(Shader::fullscreen("halo", include_str!("../../shaders/post/halo.frag")))
    }
}

impl Blur {
    /// Spreads `name`, a `divisor`th of the scene's size, over about `width` pixels of the output.
    fn declare(&self, frame: &Frame, graph: &mut Graph, name: &'static str, divisor: u32, width: f32) {
        // The halo is about four of the smallest level's texels wide.
        let halvings = (width * frame.scene_scale() / (4 * divisor) as f32).log2().clamp(1.0, MAX_HALVINGS);
        let level = |index: u32| if index == 0 { name.to_owned() } else { format!("{name}-{index}") };
        let last = halvings.ceil() as u32;
        for index in 1..=last {
            let (shader, source) = (self.0.clone().define("HALVE", 1), level(index - 1));
            let pass = graph.add(format!("{name}-down-{index}"), Stage::Hdr).reads_as(source, "u_source");
            pass.creates(level(index), target(divisor << index))
                .run(move |pass| pass.fullscreen(&shader, &uniform! { u_share: 1f32 }));
        }
        for index in (0..last).rev() {
            // The last level fades in, so that the width changes smoothly.
            let (shader, share) = (self.0.clone(), SPREAD * (halvings - index as f32).min(1.0));
            let pass = graph.add(format!("{name}-up-{index}"), Stage::Hdr).reads_as(level(index + 1), "u_source");
            pass.draws_on(level(index)).run(move |pass| {
                let over = DrawParameters { blend: PREMULTIPLIED, ..DrawParameters::default() };
                pass.fullscreen_with(&shader, &uniform! { u_share: share }, &over)
            });
        }
    }
}

/// A halo around whatever is brighter than a threshold.
#[derive(Default)]
pub(super) struct Bloom(Blur);

impl Feature for Bloom {
    fn name(&self) -> &str {
        "bloom"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(bloom) = effects(frame).map(|post| post.bloom).filter(|bloom| bloom.enabled) else { return };
        let finest = if frame.settings.costly_effects { 1 } else { 4 };
        let divisor = (bloom.scale.recip().round() as u32).clamp(finest, 4);
        graph.add("bloom", Stage::Hdr).reads_as(COLOR, "u_source").creates("bloom", target(divisor));
        self.0.declare(frame, graph, "bloom", divisor, bloom.kernel);
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(post) = effects(pass.frame) else { return Ok(()) };
        pass.publish_define("BLOOM", 1);
        pass.publish("u_bloom_intensity", post.bloom.intensity.max(0.0));
        let threshold = post.bloom.threshold.max(0.0) / post.exposure.max(1e-6);
        pass.fullscreen(&self.0.0.clone().define("BRIGHT_PARTS", 1), &uniform! { u_threshold: threshold })
    }
}

/// A halo around emissive surfaces, however dim. The world is drawn again, with `EMISSIVE_ONLY` defined.
#[derive(Default)]
pub(super) struct Glow(Blur);

impl Feature for Glow {
    fn name(&self) -> &str {
        "glow"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(glow) = costly_effects(frame).map(|post| post.glow).filter(|glow| glow.enabled) else { return };
        let depth = Target::new(Format::Depth, Size::Scene(2));
        graph.add("glow", Stage::Hdr).creates("glow", target(2)).creates("glow-depth", depth);
        // The manifest counts the kernel in pixels of the glow's own target.
        self.0.declare(frame, graph, "glow", 2, glow.blur_kernel_size * 2.0);
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        pass.publish_define("GLOW", 1);
        pass.publish("u_glow_intensity", effects(pass.frame).map_or(0.0, |post| post.glow.intensity.max(0.0)));
        pass.define("EMISSIVE_ONLY", 1);
        pass.clear(Some([0.0; 4]), None);
        for group in 0..=LAST_GROUP {
            pass.clear(None, Some(1.0));
            pass.draw_items(group, Phase::Opaque);
            pass.draw_items(group, Phase::Transparent);
        }
        Ok(())
    }
}
