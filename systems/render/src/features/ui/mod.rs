//! Draws what `tickstone-ui` has laid out: on the screen, and in the world.

mod painter;
mod screen;
mod surfaces;
mod world;

use std::rc::Rc;

use tickstone_level::{Camera, active_camera};
use tickstone_ui::{Ui, View};

pub(super) use painter::Painter;
pub(super) use screen::ScreenUi;
pub(super) use world::WorldUi;

use crate::Frame;

/// The game's UI, if it has one, told of this frame's picture so that a click lands on what is drawn.
fn ui_for(frame: &Frame) -> Option<Rc<Ui>> {
    let ui = frame.sim.registry().get_service::<Ui>()?;
    let camera = active_camera(frame.sim, 0).and_then(|camera| frame.sim.get::<Camera>(camera)).unwrap_or_default();
    let (size, view_projection) = (frame.size.as_vec2(), frame.camera.view_projection);
    ui.set_view(View { size, view_projection, layer_mask: camera.layer_mask });
    Some(ui)
}
