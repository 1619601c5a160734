//! Glow: a halo around emissive surfaces, however dim. The world is drawn again, with `EMISSIVE_ONLY` defined.

use super::blur::{Blur, hdr_target};
use super::settings::{costly_effects, effects};
use crate::item::LAST_GROUP;
use crate::{Feature, Format, Frame, Graph, Pass, Phase, Result, Size, Stage, Target};

/// The world is drawn at the size of the scene divided by this.
const DIVISOR: u32 = 2;

#[derive(Default)]
pub(super) struct Glow {
    blur: Blur,
}

impl Feature for Glow {
    fn name(&self) -> &str {
        "glow"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(post) = costly_effects(frame) else { return };
        if !post.glow.enabled {
            return;
        }
        let depth = Target::new(Format::Depth, Size::Scene(DIVISOR));
        graph.add("glow", Stage::Hdr).creates("glow", hdr_target(DIVISOR)).creates("glow-depth", depth);
        // The manifest counts the kernel in pixels of the glow's own target.
        self.blur.declare(frame, graph, "glow", DIVISOR, post.glow.blur_kernel_size * DIVISOR as f32);
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        pass.publish_define("GLOW", 1);
        pass.publish("u_glow_intensity", effects(pass.frame).map_or(0.0, |post| post.glow.intensity.max(0.0)));

        // Things that emit nothing are drawn too, in black, so that they hide what glows behind them.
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
