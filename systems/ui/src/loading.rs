//! What covers the screen while a scene loads.

use std::collections::BTreeMap;

use glam::vec2;
use tickstone_appearance::Color;

use crate::{Canvas, Rect};

/// How long a scene takes to fade in once it has started.
const FADE_SECONDS: f64 = 0.3;

/// How a scene's load stands.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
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
            bar: crate::gui::ACCENT,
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
        canvas.fill(canvas.bounds().grown(1.0), 0.0, self.background);
        canvas.fill(track, 5.0, self.track);
        canvas.fill(track.left_part(load.progress.clamp(0.0, 1.0)), 5.0, self.bar);
        canvas.text(
            center + vec2(0.0, 40.0),
            20.0,
            if load.label.is_empty() { "Loading" } else { &load.label },
            self.text,
        );
    }

    fn fade_color(&self) -> Color {
        self.background
    }
}

/// Chooses the screen for each load, and times its hooks.
pub(crate) struct LoadingScreens {
    pub default: Box<dyn LoadingScreen>,
    pub by_scene: BTreeMap<String, Box<dyn LoadingScreen>>,
    phase: Phase,
    now: f64,
}

enum Phase {
    Idle,
    Loading { load: LoadView, began: f64, shown: bool },
    Fading { began: f64, color: Color },
}

impl Default for LoadingScreens {
    fn default() -> Self {
        Self { default: Box::new(ProgressScreen::default()), by_scene: BTreeMap::new(), phase: Phase::Idle, now: 0.0 }
    }
}

impl LoadingScreens {
    pub fn update(&mut self, current: Option<LoadView>, now: f64) {
        self.now = now;
        let (mut began, mut shown) = (now, false);
        match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Loading { load, began: since, shown: was_shown } => {
                if current.as_ref().is_some_and(|current| current.scene == load.scene) {
                    (began, shown) = (since, was_shown);
                } else {
                    let screen = self.screen(&load.scene);
                    if was_shown {
                        screen.hide();
                    }
                    self.phase = Phase::Fading { began: now, color: screen.fade_color() };
                }
            }
            Phase::Fading { began, color } if now - began < FADE_SECONDS => self.phase = Phase::Fading { began, color },
            Phase::Fading { .. } | Phase::Idle => {}
        }
        if let Some(load) = current {
            let screen = self.screen(&load.scene);
            if !shown && now - began >= screen.delay().into() {
                screen.show(&load);
                shown = true;
            }
            self.phase = Phase::Loading { load, began, shown };
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        match &self.phase {
            Phase::Loading { load, shown: true, .. } => {
                let load = load.clone();
                self.screen(&load.scene).draw(canvas, &load);
            }
            Phase::Fading { began, color } => {
                canvas.fill(
                    canvas.bounds().grown(1.0),
                    0.0,
                    color.faded((1.0 - (self.now - began) / FADE_SECONDS) as f32),
                );
            }
            Phase::Loading { .. } | Phase::Idle => {}
        }
    }

    /// A scene's screen may be filed under its whole path or under any tail of it, such as the file's name.
    fn screen(&mut self, scene: &str) -> &mut dyn LoadingScreen {
        let names_scene =
            |key: &str| scene.strip_suffix(key).is_some_and(|head| head.is_empty() || head.ends_with('/'));
        let own = self.by_scene.iter_mut().filter(|(key, _)| names_scene(key)).max_by_key(|(key, _)| key.len());
        own.map_or(&mut self.default, |(_, screen)| screen).as_mut()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use super::*;

    fn frame(screens: &mut LoadingScreens, load: Option<(&str, f32)>, now: f64) -> Canvas {
        screens.update(load.map(|(scene, progress)| LoadView::new(scene, progress, "l")), now);
        let mut canvas = Canvas::new(vec2(1280.0, 720.0));
        screens.draw(&mut canvas);
        canvas
    }

    #[test]
    fn the_default_waits_a_quarter_of_a_second_then_shows_the_progress() {
        let mut screens = LoadingScreens::default();
        assert!(frame(&mut screens, Some(("a", 0.0)), 10.0).quads().is_empty());
        assert!(frame(&mut screens, Some(("a", 0.1)), 10.24).quads().is_empty());
        let canvas = frame(&mut screens, Some(("a", 0.25)), 10.26);
        let width = |color| canvas.quads().iter().find(|quad| quad.fill == color).unwrap().rect.size().x;
        assert_eq!(width(ProgressScreen::default().bar) / width(ProgressScreen::default().track), 0.25);
    }

    #[test]
    fn a_scene_fades_in_after_its_load() {
        let mut screens = LoadingScreens::default();
        frame(&mut screens, Some(("a", 0.0)), 0.0);
        let mut cover = |now| frame(&mut screens, None, now).quads().first().map(|quad| quad.fill.alpha());
        assert_eq!(cover(1.0), Some(1.0));
        assert!((cover(1.0 + FADE_SECONDS / 2.0).unwrap() - 0.5).abs() < 1e-6);
        assert_eq!(cover(2.0), None);
    }

    #[test]
    fn a_scenes_own_screen_is_shown_drawn_and_hidden_for_that_scene_alone() {
        struct Logging(Rc<RefCell<Vec<&'static str>>>);
        impl LoadingScreen for Logging {
            fn show(&mut self, _: &LoadView) {
                self.0.borrow_mut().push("show");
            }
            fn draw(&mut self, _: &mut Canvas, _: &LoadView) {
                self.0.borrow_mut().push("draw");
            }
            fn hide(&mut self) {
                self.0.borrow_mut().push("hide");
            }
        }
        let (mut screens, log) = (LoadingScreens::default(), Rc::default());
        screens.by_scene.insert("cave.scene.json".into(), Box::new(Logging(Rc::clone(&log))));
        for scene in ["big-cave.scene.json", "levels/cave.scene.json", "levels/cave.scene.json", "hill.scene.json"] {
            frame(&mut screens, Some((scene, 0.5)), 0.0);
        }
        assert_eq!(*log.borrow(), ["show", "draw", "draw", "hide"]);
    }
}
