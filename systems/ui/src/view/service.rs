//! The service through which the window and the renderer use the UI.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use hecs::Entity;
use tickstone_sim::Sim;

use super::drawables::{Sheet, WorldUi};
use super::event::{Response, TextEvent, UiEvent};
use super::following::DrawnPositions;
use super::gui_layout::GuiLayer;
use super::loading::LoadingScreens;
use super::presenter::Presenter;
use super::side::LocalUi;
use super::viewport::View;
use crate::canvas::Canvas;
use crate::caption::Caption;
use crate::error_panel::paint_errors;
use crate::field::{Clipboard, Modifiers};
use crate::gui::{DESIGN_SIZE, PlacedControl, size_in_design_units};
use crate::loading_screen::{LoadView, LoadingScreen};
use crate::rect::Rect;

/// The service that turns a simulation's controls into things to draw, and the player's events into commands.
///
/// The window and the renderer share it, so a click lands on what was last drawn. It never changes the simulation.
#[derive(Default)]
pub struct Ui {
    presenter: RefCell<Presenter>,
    loading: RefCell<LoadingScreens>,
    errors: RefCell<Vec<String>>,
}

impl Ui {
    /// Says what is being drawn. The renderer calls this; a picture with no area is ignored.
    pub fn set_view(&self, view: View) {
        if view.size.min_element() >= 1.0 {
            self.presenter.borrow_mut().view = view;
        }
    }

    /// Says what else is on a split screen, later views on top, so that the pointer reaches the world through those.
    pub fn set_further_views(&self, views: Vec<View>) {
        self.presenter.borrow_mut().further_views = views;
    }

    /// Takes the GUIs and the caption of the player's own `Sim`, to show over the game's. Call it after each change.
    pub fn show_local(&self, own: &Sim) {
        self.presenter.borrow_mut().local = LocalUi::of(own);
    }

    /// Takes one of the player's events.
    pub fn handle(&self, sim: &Sim, event: UiEvent) -> Response {
        self.synced(sim).handle(sim, event)
    }

    /// Offers an event to the text field that has the focus. With no such field, nothing is consumed.
    pub fn handle_text(&self, sim: &Sim, event: TextEvent) -> Response {
        self.synced(sim).handle_text(sim, event).into_response(sim)
    }

    /// Says which modifier keys are held, for the keys and the clicks that follow.
    pub fn set_modifiers(&self, modifiers: Modifiers) {
        self.presenter.borrow_mut().modifiers = modifiers;
    }

    /// Replaces the clipboard, which at first is only in this service's memory.
    pub fn set_clipboard(&self, clipboard: Box<dyn Clipboard>) {
        self.presenter.borrow_mut().clipboard = clipboard;
    }

    /// The pixels of the caret, while a text field other than a password has the focus: where an input method belongs.
    pub fn caret(&self, sim: &Sim) -> Option<Rect> {
        self.synced(sim).caret_pixels(sim)
    }

    /// Says where entities are drawn in this frame, for the controls that follow them. The renderer calls this.
    pub fn set_drawn_positions(&self, sim: &Sim, position_of: &dyn Fn(Entity) -> Vec3) {
        let mut presenter = self.synced(sim);
        let mut positions = BTreeMap::new();
        for layout in &presenter.layouts {
            for follow in layout.arrangement.followers.iter().filter_map(|(control, _)| control.follow.as_ref()) {
                if let Some(entity) = follow.resolve(sim, layout.source.owner) {
                    positions.insert(entity, position_of(entity));
                }
            }
        }
        presenter.drawn = DrawnPositions { tick: sim.time.tick, positions };
    }

    /// Whether there is something on the screen to point at, so that a captured cursor should be released.
    pub fn wants_pointer(&self, sim: &Sim) -> bool {
        let presenter = self.synced(sim);
        // A log that scrolls in a corner of the HUD is no reason to stop aiming.
        let is_in_menu = presenter.is_in_menu();
        let is_for_pointer = |placed: &PlacedControl| {
            placed.control.is_interactive() || placed.control.is_draggable() || is_in_menu && placed.scroll.overflows()
        };
        let mut fullscreen = presenter.layouts.iter().filter(|layout| layout.is_fullscreen());
        fullscreen.any(|layout| layout.reachable_controls().any(|(_, placed)| is_for_pointer(placed)))
    }

    /// Whether a click now would be one on the interface, and not on the scene.
    ///
    /// That is so in an open menu, during a drag, and over any control that responds or has a background or an image.
    /// Plain controls that follow an entity, or that cover the whole picture, do not count.
    pub fn is_pointer_over_control(&self, sim: &Sim) -> bool {
        self.synced(sim).is_pointer_over_control(sim)
    }

    /// The pixels that a visible control of a full-screen GUI covers, unless it is scrolled out of view.
    pub fn locate(&self, sim: &Sim, name: &str) -> Option<Rect> {
        let presenter = self.synced(sim);
        for layout in &presenter.layouts {
            if layout.is_fullscreen()
                && let Some(placed) = layout.find(name).map(|index| &layout.placed()[index])
                && placed.is_in_view()
            {
                return Some(layout.to_pixels(placed.rect, presenter.view.size));
            }
        }
        None
    }

    /// The full-screen GUIs that lie behind the scene, back to front. Each canvas covers the picture.
    pub fn background(&self, sim: &Sim) -> Vec<Rc<Canvas>> {
        self.synced(sim).paint_fullscreen_guis(GuiLayer::Background)
    }

    /// What lies over the scene, back to front: the loading screen, full-screen GUIs, the caption, tooltips, errors.
    pub fn foreground(&self, sim: &Sim) -> Vec<Rc<Canvas>> {
        let mut presenter = self.synced(sim);
        let size = size_in_design_units(presenter.view.size, DESIGN_SIZE);

        let mut loading_screen = Canvas::new(size);
        self.loading.borrow_mut().draw(&mut loading_screen);
        let mut caption = Canvas::new(size);
        sim.resource::<Caption>().above(&presenter.local.caption).paint(&mut caption);
        let mut errors = Canvas::new(size);
        paint_errors(&mut errors, &self.errors.borrow());

        let mut canvases = vec![Rc::new(loading_screen)];
        canvases.extend(presenter.paint_fullscreen_guis(GuiLayer::Foreground));
        canvases.push(Rc::new(caption));
        canvases.extend(presenter.paint_floating(sim));
        canvases.push(Rc::new(errors));
        canvases.retain(|canvas| !canvas.quads().is_empty());
        canvases
    }

    /// The labels, 3D buttons and GUIs on meshes.
    pub fn world(&self, sim: &Sim) -> WorldUi {
        let mut presenter = self.synced(sim);
        presenter.update_hover(sim);
        presenter.paint_world(sim)
    }

    /// The labels of the player's own `Sim`, whose entities place them.
    pub fn local_labels(&self, game: &Sim, own: &Sim) -> Vec<Sheet> {
        self.presenter.borrow_mut().paint_local_labels(game, own)
    }

    /// Says which scene is loading, if any. Call it once a frame. `now` is in seconds from any fixed moment.
    pub fn show_load(&self, load: Option<LoadView>, now: f64) {
        self.loading.borrow_mut().update(load, now);
    }

    /// Says which errors lie over everything else, each as a terminal shows it.
    pub fn show_errors(&self, errors: &[String]) {
        errors.clone_into(&mut self.errors.borrow_mut());
    }

    /// Replaces the default loading screen.
    pub fn set_loading_screen(&self, screen: impl LoadingScreen) {
        self.loading.borrow_mut().default = Box::new(screen);
    }

    /// Gives one scene, by its name or the last parts of its path, a loading screen of its own.
    pub fn set_scene_loading_screen(&self, scene: &str, screen: impl LoadingScreen) {
        self.loading.borrow_mut().by_scene.insert(scene.into(), Box::new(screen));
    }

    /// The number of controls that the GUIs which are now visible have laid out so far.
    #[cfg(test)]
    pub(crate) fn controls_laid_out(&self) -> usize {
        self.presenter.borrow().layouts.iter().map(|layout| layout.arrangement.controls_laid_out()).sum()
    }

    /// The presenter, brought up to date with the simulation.
    fn synced(&self, sim: &Sim) -> RefMut<'_, Presenter> {
        let mut presenter = self.presenter.borrow_mut();
        presenter.refresh(sim);
        presenter
    }
}
