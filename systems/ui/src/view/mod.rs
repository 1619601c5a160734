//! The presentation side: what is where on the screen, and what the player is pointing at.

mod event;
mod focus;
mod input;
mod layouts;
mod media;
mod pick;
mod ray;
mod world;

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Mat4, Vec2};
use hecs::Entity;
use tickstone_sim::Sim;

pub use event::{Response, UiEvent, UiKey};
pub use world::{Facing, MeshScreen, Sheet, Solid, WorldUi};

use crate::gui::{Attention, DESIGN_SIZE, covering};
use crate::loading::LoadingScreens;
use crate::{Canvas, Caption, ControlId, LoadView, LoadingScreen, Rect};
use layouts::Layout;

/// The picture that the player is looking at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Its size, in the pixels that pointer events use.
    pub size: Vec2,
    /// From the world to clip space, with depth from -1 to 1.
    pub view_projection: Mat4,
    /// The camera's layer mask.
    pub layer_mask: u32,
}

impl Default for View {
    fn default() -> Self {
        Self { size: DESIGN_SIZE, view_projection: Mat4::IDENTITY, layer_mask: u32::MAX }
    }
}

/// The service that turns a simulation's controls into things to draw, and the player's events into commands.
///
/// The window and the renderer share it, so a click lands on what was last drawn. It never changes the simulation.
#[derive(Default)]
pub struct Ui {
    presenter: RefCell<Presenter>,
    loading: RefCell<LoadingScreens>,
}

/// Something that the player can use.
#[derive(Clone, Debug, PartialEq)]
enum Target {
    Control(ControlId),
    Button3d(Entity),
}

#[derive(Default)]
struct Presenter {
    view: View,
    media: media::MediaCache,
    /// Every visible GUI, back to front.
    layouts: Vec<Layout>,
    labels: world::LabelCanvases,
    pointer: Option<Vec2>,
    hovered: Option<Target>,
    pressed: Option<Target>,
    focused: Option<Target>,
    /// The modal panel that focus was last moved into.
    menu: Option<ControlId>,
    /// For each axis of the left stick, the side that it is held to: -1, 0 or 1.
    stick_sides: [f32; 2],
}

impl Ui {
    /// Says what is being drawn. The renderer calls this; a picture with no area is ignored.
    pub fn set_view(&self, view: View) {
        if view.size.min_element() >= 1.0 {
            self.presenter.borrow_mut().view = view;
        }
    }

    /// Takes one of the player's events.
    pub fn handle(&self, sim: &Sim, event: UiEvent) -> Response {
        self.synced(sim).handle(sim, event)
    }

    /// Whether there is something on the screen to point at, so that a captured cursor should be released.
    pub fn wants_pointer(&self, sim: &Sim) -> bool {
        self.synced(sim)
            .layouts
            .iter()
            .filter(|layout| layout.is_on_screen())
            .any(|layout| layout.usable().next().is_some())
    }

    /// The pixels that a visible control of a full-screen GUI covers.
    pub fn locate(&self, sim: &Sim, name: &str) -> Option<Rect> {
        let presenter = self.synced(sim);
        presenter
            .layouts
            .iter()
            .filter(|layout| layout.is_on_screen())
            .find_map(|layout| Some(layout.to_pixels(layout.find(name)?.rect, presenter.view.size)))
    }

    /// The full-screen GUIs that lie behind the scene, back to front. Each canvas covers the picture.
    pub fn background(&self, sim: &Sim) -> Vec<Rc<Canvas>> {
        self.synced(sim).paint_screens(false)
    }

    /// What lies over the scene, back to front: the loading screen, full-screen GUIs and the caption.
    pub fn foreground(&self, sim: &Sim) -> Vec<Rc<Canvas>> {
        let mut canvases = self.synced(sim).paint_screens(true);
        let mut under = Canvas::new(covering(self.presenter.borrow().view.size, DESIGN_SIZE));
        let mut over = under.clone();
        self.loading.borrow_mut().draw(&mut under);
        sim.resource::<Caption>().paint(&mut over);
        canvases.insert(0, Rc::new(under));
        canvases.push(Rc::new(over));
        canvases.retain(|canvas| !canvas.quads().is_empty());
        canvases
    }

    /// The labels, 3D buttons and GUIs on meshes.
    pub fn world(&self, sim: &Sim) -> WorldUi {
        let mut presenter = self.synced(sim);
        // Things move under a pointer that is still.
        presenter.hovered = presenter.pick(sim);
        presenter.paint_world(sim)
    }

    /// Tells, once a frame, which scene is loading. `now` is in seconds from any fixed moment.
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

    fn synced(&self, sim: &Sim) -> std::cell::RefMut<'_, Presenter> {
        let mut presenter = self.presenter.borrow_mut();
        presenter.refresh_layouts(sim);
        presenter.settle_focus(sim);
        presenter
    }
}

impl Presenter {
    fn attention(&self, target: &Target) -> Attention {
        let is = |held: &Option<Target>| held.as_ref() == Some(target);
        Attention { hovered: is(&self.hovered), pressed: is(&self.pressed), focused: is(&self.focused) }
    }
}
