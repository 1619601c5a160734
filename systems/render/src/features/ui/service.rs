//! Finds the game's UI for a frame.

use std::rc::Rc;

use glam::uvec2;
use tickstone_ui::{Rect, Ui, View};

use crate::Frame;

/// The game's UI, if it has one. It is given this frame's size and views, so that a click lands on what is drawn.
pub(super) fn ui_for(frame: &Frame) -> Option<Rc<Ui>> {
    let ui = frame.sim.registry().try_service::<Ui>()?;
    let size = frame.size.as_vec2();
    let mut views = frame.screen_eyes.iter().map(|eye| {
        let glium::Rect { left, bottom, width, height } = eye.area;
        let corner = uvec2(left, frame.size.y - bottom - height).as_vec2();
        let area = Rect::new(corner / size, uvec2(width, height).as_vec2() / size);
        View { size, area, view_projection: eye.viewpoint.view_projection, layer_mask: eye.layer_mask }
    });
    let whole_screen = View { size, view_projection: frame.camera.view_projection, ..View::default() };
    ui.set_view(views.next().unwrap_or(whole_screen));
    ui.set_further_views(views.collect());
    Some(ui)
}
