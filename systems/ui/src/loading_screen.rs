//! What covers the screen while a scene loads.

use glam::vec2;
use tickstone_appearance::Color;

use crate::canvas::Canvas;
use crate::rect::Rect;
use crate::theme::ACCENT;

/// The progress of a scene's load.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "progress")]
pub struct LoadView {
    /// The path or name of the scene.
    pub scene: String,
    /// From 0 to 1.
    pub progress: f32,
    /// What is being done.
    pub label: String,
}

impl LoadView {
    /// The load of `scene`, `progress` of the way through.
    #[doc(hidden)]
    pub fn new(scene: &str, progress: f32, label: &str) -> Self {
        Self { scene: scene.into(), progress, label: label.into() }
    }
}

/// A picture shown while a scene loads. It is presentation: nothing that it does reaches the simulation.
pub trait LoadingScreen: 'static {
    /// The seconds that a load must last before this screen appears.
    fn delay(&self) -> f32 {
        0.0
    }

    /// Called once, before the first `draw` of a load.
    fn show(&mut self, _load: &LoadView) {}

    /// Called for each frame. The canvas is at least 1280 by 720 units, whatever the window's size.
    fn draw(&mut self, canvas: &mut Canvas, load: &LoadView);

    /// Called once when a load ends, if `show` was called for it.
    fn hide(&mut self) {}

    /// The colour from which the scene fades in.
    fn fade_color(&self) -> Color {
        Color::BLACK
    }
}

/// The default loading screen: a bar and a label, shown after a quarter of a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProgressScreen {
    /// Fills the window.
    pub background: Color,
    /// The part of the bar that is done.
    pub bar: Color,
    /// The rest of the bar.
    pub track: Color,
    /// The label.
    pub text: Color,
}

impl Default for ProgressScreen {
    fn default() -> Self {
        Self {
            background: Color::rgb(0.005, 0.006, 0.01),
            bar: ACCENT,
            track: Color::rgb(0.03, 0.035, 0.05),
            text: Color::rgb(0.7, 0.7, 0.75),
        }
    }
}

impl ProgressScreen {
    /// Sets [`background`](Self::background).
    pub fn with_background(self, background: Color) -> Self {
        Self { background, ..self }
    }

    /// Sets [`bar`](Self::bar) and [`track`](Self::track).
    pub fn with_bar(self, bar: Color, track: Color) -> Self {
        Self { bar, track, ..self }
    }

    /// Sets [`text`](Self::text).
    pub fn with_text(self, text: Color) -> Self {
        Self { text, ..self }
    }
}

impl LoadingScreen for ProgressScreen {
    fn delay(&self) -> f32 {
        0.25
    }

    fn draw(&mut self, canvas: &mut Canvas, load: &LoadView) {
        let center = canvas.bounds().center();
        let track = Rect::around(center, vec2(480.0, 10.0));
        let label = if load.label.is_empty() { "Loading" } else { &load.label };

        // The background reaches past the canvas, so that its smoothed edge does not show.
        canvas.fill(canvas.bounds().grown(1.0), 0.0, self.background);
        canvas.fill(track, 5.0, self.track);
        canvas.fill(track.left_part(load.progress.clamp(0.0, 1.0)), 5.0, self.bar);
        canvas.text(center + vec2(0.0, 40.0), 20.0, label, self.text);
    }

    fn fade_color(&self) -> Color {
        self.background
    }
}
