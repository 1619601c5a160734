//! The service through which the window and the renderer use the UI.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use tickstone_sim::Sim;

use super::drawables::WorldUi;
use super::event::{Response, UiEvent};
use super::gui_layout::GuiLayer;
use super::loading::LoadingScreens;
use super::presenter::Presenter;
use super::side::LocalUi;
use super::viewport::View;
use crate::canvas::Canvas;
use crate::caption::Caption;
use crate::gui::{DESIGN_SIZE, size_in_design_units};
use crate::loading_screen::{LoadView, LoadingScreen};
use crate::rect::Rect;

/// The service that turns a simulation's controls into things to draw, and the player's events into commands.
///
/// The window and the renderer share it, so a click lands on what was last drawn. It never changes the simulation.
#[derive(Default)]
pub struct Ui {
    presenter: RefCell<Presenter>,
    loading: RefCell<LoadingScreens>,
}

impl Ui {
    /// Says what is being drawn. The renderer calls this; a picture with no area is ignored.
    pub fn set_view(&self, view: View) {
        if view.size.min_element() >= 1.0 {
            self.presenter.borrow_mut().view = view;
        }
    }

    /// Takes the GUIs and the caption of the player's own `Sim`, to show over the game's. Call it after each change.
    pub fn show_local(&self, own: &Sim) {
        self.presenter.borrow_mut().local = LocalUi::of(own);
    }

    /// Takes one of the player's events.
    pub fn handle(&self, sim: &Sim, event: UiEvent) -> Response {
        self.synced(sim).handle(sim, event)
    }

    /// Whether there is something on the screen to point at, so that a captured cursor should be released.
    pub fn wants_pointer(&self, sim: &Sim) -> bool {
        let presenter = self.synced(sim);
        presenter.layouts.iter().any(|layout| layout.is_fullscreen() && layout.usable_controls().next().is_some())
    }

    /// The pixels that a visible control of a full-screen GUI covers.
    pub fn locate(&self, sim: &Sim, name: &str) -> Option<Rect> {
        let presenter = self.synced(sim);
        for layout in &presenter.layouts {
            if layout.is_fullscreen()
                && let Some(placed) = layout.find(name)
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

    /// What lies over the scene, back to front: the loading screen, full-screen GUIs and the caption.
    pub fn foreground(&self, sim: &Sim) -> Vec<Rc<Canvas>> {
        let guis = self.synced(sim).paint_fullscreen_guis(GuiLayer::Foreground);
        let size = size_in_design_units(self.presenter.borrow().view.size, DESIGN_SIZE);

        let mut loading_screen = Canvas::new(size);
        self.loading.borrow_mut().draw(&mut loading_screen);
        let mut caption = Canvas::new(size);
        sim.resource::<Caption>().above(&self.presenter.borrow().local.caption).paint(&mut caption);

        let mut canvases = vec![Rc::new(loading_screen)];
        canvases.extend(guis);
        canvases.push(Rc::new(caption));
        canvases.retain(|canvas| !canvas.quads().is_empty());
        canvases
    }

    /// The labels, 3D buttons and GUIs on meshes.
    pub fn world(&self, sim: &Sim) -> WorldUi {
        let mut presenter = self.synced(sim);
        // Things can move under a pointer that is still, so the hover is found again on each frame.
        presenter.hovered = presenter.pick(sim);
        presenter.paint_world(sim)
    }

    /// Says which scene is loading, if any. Call it once a frame. `now` is in seconds from any fixed moment.
    pub fn show_load(&self, load: Option<LoadView>, now: f64) {
        self.loading.borrow_mut().update(load, now);
    }

    /// Replaces the default loading screen.
    pub fn set_loading_screen(&self, screen: impl LoadingScreen) {
        self.loading.borrow_mut().default = Box::new(screen);
    }

    /// Gives one scene, by its name or the last parts of its path, a loading screen of its own.
    pub fn set_scene_loading_screen(&self, scene: &str, screen: impl LoadingScreen) {
        self.loading.borrow_mut().by_scene.insert(scene.into(), Box::new(screen));
    }

    /// The presenter, brought up to date with the simulation.
    fn synced(&self, sim: &Sim) -> RefMut<'_, Presenter> {
        let mut presenter = self.presenter.borrow_mut();
        presenter.refresh_layouts(sim);
        presenter.update_focus(sim);
        presenter
    }
}
