//! Stands in for `gamepad.rs` in a build without the `gamepad` feature.

use tickstone_sim::Control;

#[derive(Default)]
pub(super) struct Gamepads {}

impl Gamepads {
    pub(super) fn changes(&mut self) -> Vec<(Control, f32)> {
        Vec::new()
    }
}
