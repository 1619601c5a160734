//! Sheets (labels and the faces of buttons) that are left out of the scene, to be drawn later at full resolution.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Mat4, Vec3};
use tickstone_assets::Bounds;
use tickstone_ui::{Canvas, Sheet};

use crate::{Pass, Phase};

/// The name of the feature that submits sheets.
pub(super) const WORLD_UI: &str = "world-ui";

pub(super) struct DeferredSheet {
    pub canvas: Rc<Canvas>,
    pub to_world: Mat4,
    pub ignore_depth: bool,
}

/// The sheets that wait for the picture of the eye being drawn.
#[derive(Default)]
pub(super) struct DeferredSheets {
    /// Whether this frame has any sheets at all.
    pub has_sheets: Cell<bool>,
    /// Whether this frame has a pass that will draw the deferred ones.
    pub has_pass: Cell<bool>,
    /// Sorted from far to near.
    pub sheets: RefCell<Vec<DeferredSheet>>,
}

impl DeferredSheets {
    pub fn start_frame(&self, has_sheets: bool) {
        self.has_sheets.set(has_sheets);
        self.has_pass.set(false);
        self.sheets.borrow_mut().clear();
    }

    /// Takes over a sheet that `pass` is about to draw. Returns `false` if it must be drawn now after all.
    pub fn try_defer(&self, pass: &Pass, sheet: &Sheet, to_world: Mat4) -> bool {
        if !self.has_pass.get() || pass.name() != "transparent" || pass.is_capture {
            return false;
        }
        let center = to_world.transform_point3(sheet.canvas.bounds().center().extend(0.0));
        if may_be_covered(pass, center) {
            return false;
        }
        let deferred = DeferredSheet { canvas: sheet.canvas.clone(), to_world, ignore_depth: sheet.ignore_depth };
        self.sheets.borrow_mut().push(deferred);
        true
    }
}

/// Whether something that is not in the scene's depth buffer may lie between the eye and `point`. A deferred sheet
/// would wrongly be drawn over that.
fn may_be_covered(pass: &Pass, point: Vec3) -> bool {
    let eye = pass.eye();
    let ahead = (point - eye.position()).dot(eye.forward());
    let from = if eye.is_orthographic() { point - eye.forward() * ahead } else { eye.position() };

    // Only the opaque items of group 0 are in the depth buffer, and they are sorted first.
    let in_depth_buffer = pass.view.list(0, Phase::Opaque).len();
    for entry in &pass.view.visible[in_depth_buffer..] {
        let item = &pass.frame.items[entry.item];
        // Other sheets of group 0 do not count, as they are deferred in the same order.
        let is_sheet = item.transparent && pass.features.name(item.feature) == WORLD_UI;
        if (item.drawing.group > 0 || !is_sheet) && segment_crosses(from, point, item.bounds) {
            return true;
        }
    }
    false
}

/// The slab test: the segment must be between the box's two planes on all three axes at once.
fn segment_crosses(from: Vec3, to: Vec3, bounds: Bounds) -> bool {
    let at_min = (bounds.min - from) / (to - from);
    let at_max = (bounds.max - from) / (to - from);
    let enters = at_min.min(at_max).max_element().max(0.0);
    let leaves = at_min.max(at_max).min_element().min(1.0);
    enters <= leaves
}
