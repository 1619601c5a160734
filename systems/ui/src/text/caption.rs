use std::sync::Arc;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use tickstone_level::Scene;
use tickstone_sim::Sim;
use tickstone_appearance::Color;

use super::{Font, TextAlign, TextOptions};
use crate::{Canvas, Ink};

/// The resource behind [`show_text`](crate::SimUi::show_text): one text near the bottom of the screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Caption {
    /// What it says. Nothing is shown while it is empty.
    pub text: Arc<str>,
    /// The tick at which it is emptied.
    pub until: Option<u64>,
    /// The [generation](Scene::generation) of the scene with which it ends.
    pub scene: Option<u64>,
}

impl Caption {
    /// Empties the caption when its time is up, or another scene has started.
    pub(crate) fn expire(sim: &mut Sim) {
        let (now, scene) = (sim.time.tick, sim.resource::<Scene>().generation);
        let caption = sim.resource_mut::<Self>();
        if caption.until.is_some_and(|until| until <= now) || caption.scene.is_some_and(|own| own != scene) {
            *caption = Self::default();
        }
    }

    pub(crate) fn paint(&self, canvas: &mut Canvas) {
        const SIZE: f32 = 28.0;
        let (font, room) = (Font::built_in(), canvas.bounds().size());
        let options =
            TextOptions { max_width: Some(room.x * 0.8 / SIZE), align: TextAlign::Center, ..TextOptions::default() };
        let block = font.layout(&self.text, &options);
        let corner = (room - block.size() * SIZE) * vec2(0.5, 1.0) - Vec2::Y * 72.0;
        canvas.block(
            corner,
            SIZE,
            &font,
            &block,
            Ink { stroke: Color::BLACK, stroke_outset: 0.55, ..Color::WHITE.into() },
        );
    }
}
