//! The inspector: the game's state, its timeline and its costs, drawn with egui over the picture.
//!
//! It changes the game only as a player could: by queueing commands, and by moving along the session's history.

mod details;
mod drawing;
mod edits;
mod local;
mod panels;
mod problems;
mod target;
#[cfg(test)]
mod tests;
mod timeline;
mod timing;
mod tree;
mod value;

use egui::{Pos2, Rect, pos2};
use egui_glium::EguiGlium;
use tickstone_gl::Surface;
use tickstone_render::Renderer;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::NamedKey;

use super::console::Console;
use crate::runtime::play::TickDriver;
use panels::Panels;
use target::InspectorTarget;

const OPEN_KEY: NamedKey = NamedKey::F1;

/// Connects the [`Panels`] to a window.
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
    pub(crate) const IS_AVAILABLE: bool = true;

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

    /// Whether the timeline has stopped the window's clock.
    pub(crate) fn is_paused(&self) -> bool {
        self.panels.timeline.is_paused()
    }

    /// Takes the ticks to run although it is paused.
    pub(crate) fn take_steps(&mut self) -> u32 {
        self.panels.timeline.take_steps()
    }

    pub(crate) fn pause(&mut self) {
        self.panels.timeline.pause();
    }

    /// Takes one of the window's events, and says whether to keep it from the game.
    pub(crate) fn handle(&mut self, surface: &Surface, event: &WindowEvent) -> bool {
        match event {
            WindowEvent::KeyboardInput { event: key, is_synthetic, .. } if key.logical_key == OPEN_KEY => {
                if key.state.is_pressed() && !key.repeat && !is_synthetic {
                    self.is_open = !self.is_open;
                }
                true
            }
            WindowEvent::KeyboardInput { event: key, .. } => {
                // The game sees every release, or a key that was down when the inspector opened would stick.
                let is_consumed = self.offer_to_egui(surface, event);
                is_consumed && key.state.is_pressed()
            }
            WindowEvent::MouseInput { state, .. } => {
                // egui goes by where the pointer was in the last frame, which is out of date for a quick click.
                let is_consumed = self.offer_to_egui(surface, event);
                let is_over_panel = self.is_open && !self.uncovered.contains(self.pointer);
                (is_consumed || is_over_panel) && state.is_pressed()
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = pos2(position.x as f32, position.y as f32);
                self.offer_to_egui(surface, event)
            }
            // egui needs these even while it is closed, to be up to date when it opens.
            WindowEvent::Focused(_) | WindowEvent::ModifiersChanged(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.egui.on_event(&surface.window, event).consumed
            }
            _ => self.offer_to_egui(surface, event),
        }
    }

    /// Says whether the inspector is open and used the event.
    fn offer_to_egui(&mut self, surface: &Surface, event: &WindowEvent) -> bool {
        self.is_open && self.egui.on_event(&surface.window, event).consumed
    }

    /// Does what the user asks of the panels. It comes before the game is drawn, so a seek shows in the same frame.
    pub(crate) fn update(
        &mut self,
        surface: &Surface,
        driver: &mut dyn TickDriver,
        renderer: &mut Renderer,
        console: &mut Console,
    ) {
        let takes_commands = driver.takes_commands();
        let mut target =
            InspectorTarget { session: driver.session(), renderer, problems: &mut console.problems, takes_commands };
        if !self.is_open {
            self.panels.close(&mut target);
            return;
        }
        self.egui.run(&surface.window, |context| {
            self.panels.show(context, &mut target);
            self.uncovered = context.available_rect() * context.pixels_per_point();
        });
    }

    pub(crate) fn paint(&mut self, surface: &Surface, frame: &mut glium::Frame) {
        if self.is_open {
            self.egui.paint(&surface.display, frame);
        }
    }
}
