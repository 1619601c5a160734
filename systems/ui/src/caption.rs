//! The line of text near the bottom of the screen.

use std::sync::Arc;

use glam::vec2;
use serde::{Deserialize, Serialize};
use tickstone_appearance::Color;
use tickstone_sim::Sim;

use crate::canvas::{Canvas, TextStyle};
use crate::text::{Font, TextAlign, TextOptions};

// In design units.
const FONT_SIZE: f32 = 28.0;
const BOTTOM_MARGIN: f32 = 72.0;

/// The resource behind [`show_text`](crate::SimUi::show_text): one text near the bottom of the screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Caption {
    /// What it says. Nothing is shown while it is empty.
    pub text: Arc<str>,
    /// The tick at which it is emptied.
    pub until: Option<u64>,
    /// The generation of the scene that showed it. It is emptied when another scene starts.
    pub scene: Option<u64>,
}

impl Caption {
    /// Empties the caption when its time is up, or another scene has started.
    pub(crate) fn expire(sim: &mut Sim) {
        let now = sim.time.tick;
        let current_scene = sim.scene_status().generation;
        let caption = sim.resource_mut::<Self>();

        let is_time_up = caption.until.is_some_and(|until| until <= now);
        let is_from_another_scene = caption.scene.is_some_and(|scene| scene != current_scene);
        if is_time_up || is_from_another_scene {
            *caption = Self::default();
        }
    }

    /// One caption with the lines of both, for the game's and the player's own.
    pub(crate) fn above(&self, other: &Self) -> Self {
        let separator = if self.text.is_empty() || other.text.is_empty() { "" } else { "\n" };
        Self { text: format!("{}{separator}{}", self.text, other.text).into(), ..Self::default() }
    }

    pub(crate) fn paint(&self, canvas: &mut Canvas) {
        let font = Font::built_in();
        let screen = canvas.bounds().size();
        let options = TextOptions {
            max_width: Some(screen.x * 0.8 / FONT_SIZE),
            align: TextAlign::Center,
            ..TextOptions::default()
        };
        let block = font.layout(&self.text, &options);

        let spare = screen - block.size() * FONT_SIZE;
        let corner = vec2(spare.x * 0.5, spare.y - BOTTOM_MARGIN);
        canvas.text_block(corner, FONT_SIZE, &font, &block, TextStyle::outlined(Color::WHITE, Color::BLACK));
    }
}
