//! Finds the game's UI for a frame.

use std::rc::Rc;

use tickstone_ui::{Ui, View};

use crate::Frame;

/// The game's UI, if it has one. It is given this frame's size and camera, so that a click lands on what is drawn.
pub(super) fn ui_for(frame: &Frame) -> Option<Rc<Ui>> {
    let ui = frame.sim.registry().try_service::<Ui>()?;
    ui.set_view(View {
        size: frame.size.as_vec2(),
        view_projection: frame.camera.view_projection,
        layer_mask: frame.layer_mask.unwrap_or(u32::MAX),
    });
    Some(ui)
}
