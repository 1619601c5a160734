//! The inspector: the game's state, its timeline and its costs, drawn with egui over the picture.
//!
//! It changes the game only as a player could: by queueing commands, and by moving along the session's history.

mod details;
mod drawing;
mod edits;
mod panels;
mod problems;
#[cfg(test)]
mod tests;
mod timeline;
mod timing;
mod tree;
mod value;

use egui::{Pos2, Rect, pos2};
use egui_glium::EguiGlium;
use tickstone_render::Renderer;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::NamedKey;

use panels::{Panels, Subject};
pub(crate) use problems::Problems;

use crate::play::Play;
use crate::report::Console;
use crate::window::Surface;

const OPEN_KEY: NamedKey = NamedKey::F1;

/// What joins the [`Panels`] to a window.
pub(crate) struct Inspector {
    egui: EguiGlium,
    panels: Panels,
    is_open: bool,
    /// In pixels, as is `uncovered`.
    pointer: Pos2,
    /// The part of the window that no panel covers.
    uncovered: Rect,
}

impl Inspector {
    pub(crate) fn new(event_loop: &ActiveEventLoop, surface: &Surface) -> Self {
        let egui = EguiGlium::new(egui::ViewportId::ROOT, &surface.display, &surface.window, event_loop);
        egui.egui_ctx().set_theme(egui::Theme::Dark);
        // The theme's own red is hard to read on its grey.
        egui.egui_ctx().all_styles_mut(|style| style.visuals.error_fg_color = egui::Color32::LIGHT_RED);
        Self { egui, panels: Panels::default(), is_open: false, pointer: Pos2::ZERO, uncovered: Rect::EVERYTHING }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether the timeline holds the clock.
    pub(crate) fn is_paused(&self) -> bool {
        self.panels.timeline.is_paused()
    }

    /// Takes the ticks to run although it is paused.
    pub(crate) fn take_steps(&mut self) -> u32 {
        self.panels.timeline.take_steps()
    }

    /// Pauses if it is open, and says whether it is.
    pub(crate) fn pause_if_open(&mut self) -> bool {
        if self.is_open {
            self.panels.timeline.pause();
        }
        self.is_open
    }

    /// Takes one of the window's events, and says whether to keep it from the game.
    pub(crate) fn handle(&mut self, surface: &Surface, event: &WindowEvent) -> bool {
        let mut offer = || self.is_open && self.egui.on_event(&surface.window, event).consumed;
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if event.logical_key == OPEN_KEY => {
                self.is_open ^= event.state.is_pressed() && !event.repeat && !is_synthetic;
                true
            }
            // The game sees every release, or what was down when the inspector opened would stick.
            WindowEvent::KeyboardInput { event, .. } => offer() && event.state.is_pressed(),
            // egui judges by where the pointer was in the last frame, which a quick click has left.
            WindowEvent::MouseInput { state, .. } => {
                (offer() || self.is_open && !self.uncovered.contains(self.pointer)) && state.is_pressed()
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = pos2(position.x as f32, position.y as f32);
                offer()
            }
            WindowEvent::Focused(_) | WindowEvent::ModifiersChanged(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.egui.on_event(&surface.window, event).consumed
            }
            _ => offer(),
        }
    }

    /// Does what the user asks of the panels. It comes before the game is drawn, so a seek shows in the same frame.
    pub(crate) fn update(
        &mut self,
        surface: &Surface,
        play: &mut dyn Play,
        renderer: &mut Renderer,
        console: &mut Console,
    ) {
        let takes_commands = play.takes_commands();
        let mut subject =
            Subject { session: play.session(), renderer, problems: &mut console.problems, takes_commands };
        if !self.is_open {
            return self.panels.close(&mut subject);
        }
        self.egui.run(&surface.window, |context| {
            self.panels.show(context, &mut subject);
            self.uncovered = context.available_rect() * context.pixels_per_point();
        });
    }

    pub(crate) fn paint(&mut self, surface: &Surface, frame: &mut glium::Frame) {
        if self.is_open {
            self.egui.paint(&surface.display, frame);
        }
    }
}
