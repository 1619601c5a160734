//! Draws what `tickstone-ui` has laid out: on the screen, and in the world.

mod deferred;
mod painter;
mod screen;
mod service;
mod sharp;
mod surfaces;
mod world;

use std::rc::Rc;

use deferred::DeferredSheets;
use painter::Painter;
use screen::ScreenUi;
use sharp::SharpText;
use world::WorldUi;

/// The features that share the GPU's copies of canvases. Each has its own place in the order.
pub(super) fn features() -> (WorldUi, ScreenUi, SharpText) {
    let painter = Rc::new(Painter::default());
    let deferred = Rc::new(DeferredSheets::default());
    let world = WorldUi::new(painter.clone(), deferred.clone());
    let screen = ScreenUi::new(painter.clone());
    (world, screen, SharpText::new(painter, deferred))
}
