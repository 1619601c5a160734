//! Darkens corners as a lens does: by a power of the cosine of the angle from its axis.

use glam::{Vec2, vec2};

use super::settings::effects;
use crate::{Feature, Frame, Graph, Stage};

/// The tangent of that angle at the top of the picture.
const SPREAD: f32 = 0.255;

pub(super) struct Vignette;

impl Feature for Vignette {
    fn name(&self) -> &str {
        "vignette"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(post) = effects(frame) else { return };
        let vignette = post.vignette;
        if !vignette.enabled {
            return;
        }
        graph.add("vignette", Stage::Hdr).writes("vignette").run(move |pass| {
            // With no stretch it is a circle, and with a stretch of 1 it has the shape of the picture.
            let aspect = pass.size().x as f32 / pass.size().y as f32;
            let scale = vec2(aspect, 1.0).lerp(Vec2::splat(aspect.sqrt()), vignette.stretch) * SPREAD;
            pass.publish_define("VIGNETTE", 1);
            pass.publish("u_vignette", scale.extend(vignette.center_x).extend(vignette.center_y));
            pass.publish("u_vignette_weight", vignette.weight.max(0.0));
            Ok(())
        });
    }
}
