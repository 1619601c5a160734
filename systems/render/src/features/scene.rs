//! The passes in which every feature's items are drawn.

use crate::item::LAST_GROUP;
use crate::{COLOR, DEPTH, Feature, Frame, Graph, Phase, Stage, Target};

/// What earlier passes publish for lit shaders.
const LIGHTING: [&str; 4] = ["lights", "shadow-maps", "environment", "fog"];

/// Samples per pixel in a level that says nothing of post-processing.
const DEFAULT_SAMPLES: u32 = 4;

pub(super) struct Scene;

impl Feature for Scene {
    fn name(&self) -> &str {
        "scene"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let samples = frame.scene.post_processing.as_ref().map_or(DEFAULT_SAMPLES, |post| post.msaa_samples);
        let samples = if frame.settings.costly_effects { samples } else { 1 };
        let color = Target::HDR.with_samples(samples);
        let depth = Target::DEPTH.with_samples(samples);

        let opaque = graph.add("opaque", Stage::Opaque).creates(COLOR, color).creates(DEPTH, depth);
        for name in LIGHTING {
            opaque.reads_if_written(name);
        }
        opaque.run(|pass| {
            pass.clear(Some(pass.frame.scene.clear_color.with_w(1.0).to_array()), Some(1.0));
            pass.draw_items(0, Phase::Opaque);
            Ok(())
        });
        graph.add("transparent", Stage::Transparent).draws_on(COLOR).draws_on(DEPTH).run(|pass| {
            pass.draw_items(0, Phase::Transparent);
            Ok(())
        });

        // Each higher group starts with empty depth, in a target of its own so that effects keep the world's.
        for group in 1..=LAST_GROUP {
            if frame.items().iter().any(|item| item.drawing.group.min(LAST_GROUP) == group) {
                let pass = graph.add(format!("group-{group}"), Stage::Transparent);
                pass.draws_on(COLOR).creates("group-depth", depth).run(move |pass| {
                    pass.clear(None, Some(1.0));
                    pass.draw_items(group, Phase::Opaque);
                    pass.draw_items(group, Phase::Transparent);
                    Ok(())
                });
            }
        }
    }
}
