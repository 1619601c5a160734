//! Draws what `tickstone-ui` has laid out: on the screen, and in the world.

mod painter;
mod screen;
mod sharp;
mod surfaces;
mod world;

use std::rc::Rc;

use tickstone_ui::{Ui, View};

use painter::Painter;
use screen::ScreenUi;
use sharp::{SharpText, Waiting};
use world::WorldUi;

use crate::Frame;

const WORLD_UI: &str = "world-ui";

/// The features that share the GPU's copies of canvases. Each has its own place in the order.
pub(super) fn features() -> (WorldUi, ScreenUi, SharpText) {
    let (painter, waiting) = (Rc::<Painter>::default(), Rc::<Waiting>::default());
    let world = WorldUi::new(painter.clone(), waiting.clone());
    (world, ScreenUi::new(painter.clone()), SharpText::new(painter, waiting))
}

/// The game's UI, if it has one, told of this frame's picture so that a click lands on what is drawn.
fn ui_for(frame: &Frame) -> Option<Rc<Ui>> {
    let ui = frame.sim.registry().try_service::<Ui>()?;
    let (size, view_projection) = (frame.size.as_vec2(), frame.camera.view_projection);
    ui.set_view(View { size, view_projection, layer_mask: frame.layer_mask.unwrap_or(u32::MAX) });
    Some(ui)
}
