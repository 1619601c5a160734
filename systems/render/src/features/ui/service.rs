//! Finds the game's UI for a frame.

use std::rc::Rc;

use glam::uvec2;
use tickstone_ui::{Rect, Ui, View};

use crate::Frame;

/// The game's UI, if it has one. It is given this frame's size and camera, so that a click lands on what is drawn.
pub(super) fn ui_for(frame: &Frame) -> Option<Rc<Ui>> {
    let ui = frame.sim.registry().try_service::<Ui>()?;
    let size = frame.size.as_vec2();
    let glium::Rect { left, bottom, width, height } = frame.camera_area;
    let corner = uvec2(left, frame.size.y - bottom - height).as_vec2();
    ui.set_view(View {
        size,
        area: Rect::new(corner / size, uvec2(width, height).as_vec2() / size),
        view_projection: frame.camera.view_projection,
        layer_mask: frame.layer_mask.unwrap_or(u32::MAX),
    });
    Some(ui)
}
