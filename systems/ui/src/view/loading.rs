//! Chooses the loading screen for each load, calls its hooks, and fades the scene in afterwards.

use std::collections::BTreeMap;

use tickstone_appearance::Color;

use crate::canvas::Canvas;
use crate::loading_screen::{LoadView, LoadingScreen, ProgressScreen};

/// How long a scene takes to fade in once it has started.
const FADE_SECONDS: f64 = 0.3;

/// A game's loading screens, and how far the current one has got. Times are in seconds.
pub(super) struct LoadingScreens {
    pub default: Box<dyn LoadingScreen>,
    /// By a scene's whole path, or by its last parts.
    pub by_scene: BTreeMap<String, Box<dyn LoadingScreen>>,
    phase: ScreenPhase,
    now: f64,
}

#[derive(Clone)]
enum ScreenPhase {
    Idle,
    Loading { load: LoadView, began: f64, is_shown: bool },
    FadingIn { began: f64, color: Color },
}

impl Default for LoadingScreens {
    fn default() -> Self {
        Self {
            default: Box::new(ProgressScreen::default()),
            by_scene: BTreeMap::new(),
            phase: ScreenPhase::Idle,
            now: 0.0,
        }
    }
}

impl LoadingScreens {
    /// Takes the load that is under way in this frame, if any.
    pub fn update(&mut self, current: Option<LoadView>, now: f64) {
        self.now = now;
        self.end_finished_phase(current.as_ref());
        let Some(load) = current else { return };

        // If the phase is still `Loading`, it is for this same scene.
        let (began, mut is_shown) = match self.phase {
            ScreenPhase::Loading { began, is_shown, .. } => (began, is_shown),
            ScreenPhase::Idle | ScreenPhase::FadingIn { .. } => (now, false),
        };
        let screen = self.screen_for(&load.scene);
        if !is_shown && now - began >= screen.delay().into() {
            screen.show(&load);
            is_shown = true;
        }
        self.phase = ScreenPhase::Loading { load, began, is_shown };
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        match self.phase.clone() {
            ScreenPhase::Loading { load, is_shown: true, .. } => self.screen_for(&load.scene).draw(canvas, &load),
            ScreenPhase::FadingIn { began, color } => {
                let opacity = 1.0 - (self.now - began) / FADE_SECONDS;
                canvas.fill(canvas.bounds().grown(1.0), 0.0, color.faded(opacity as f32));
            }
            ScreenPhase::Loading { is_shown: false, .. } | ScreenPhase::Idle => {}
        }
    }

    /// Ends a load that is no longer the current one, or a fade that has run its time.
    fn end_finished_phase(&mut self, current: Option<&LoadView>) {
        match &self.phase {
            ScreenPhase::Loading { load, is_shown, .. } => {
                if current.is_some_and(|current| current.scene == load.scene) {
                    return;
                }
                let was_shown = *is_shown;
                let scene = load.scene.clone();
                let screen = self.screen_for(&scene);
                if was_shown {
                    screen.hide();
                }
                let color = screen.fade_color();
                self.phase = ScreenPhase::FadingIn { began: self.now, color };
            }
            ScreenPhase::FadingIn { began, .. } if self.now - began < FADE_SECONDS => {}
            ScreenPhase::FadingIn { .. } | ScreenPhase::Idle => self.phase = ScreenPhase::Idle,
        }
    }

    /// The screen that is filed under the longest tail of the scene's path, or else the default.
    fn screen_for(&mut self, scene: &str) -> &mut dyn LoadingScreen {
        let matching = self.by_scene.iter_mut().filter(|(key, _)| is_path_tail(key, scene));
        match matching.max_by_key(|(key, _)| key.len()) {
            Some((_, screen)) => screen.as_mut(),
            None => self.default.as_mut(),
        }
    }
}

/// Whether `tail` is the last whole parts of `path`, or all of it.
fn is_path_tail(tail: &str, path: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use glam::vec2;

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

        let mut screens = LoadingScreens::default();
        let log = Rc::default();
        screens.by_scene.insert("cave.scene.json".into(), Box::new(Logging(Rc::clone(&log))));
        for scene in ["big-cave.scene.json", "levels/cave.scene.json", "levels/cave.scene.json", "hill.scene.json"] {
            frame(&mut screens, Some((scene, 0.5)), 0.0);
        }
        assert_eq!(*log.borrow(), ["show", "draw", "draw", "hide"]);
    }
}
