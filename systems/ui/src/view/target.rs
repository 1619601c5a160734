//! The things that can be hovered, pressed and focused.

use hecs::Entity;

use super::side::Side;
use crate::gui::ControlId;

/// Names one control of either side.
#[derive(Clone, PartialEq)]
pub(super) struct ControlKey {
    pub side: Side,
    pub id: ControlId,
}

/// Something that the player can use.
#[derive(Clone, PartialEq)]
pub(super) enum Target {
    Control(ControlKey),
    Button3d(Entity),
}

impl Target {
    pub fn as_control(&self) -> Option<&ControlKey> {
        match self {
            Self::Control(key) => Some(key),
            Self::Button3d(_) => None,
        }
    }
}

/// A control in this frame's layouts. It holds until a GUI is next arranged.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Slot {
    /// The index of its GUI among the layouts.
    pub layout: usize,
    /// Its index among that GUI's placed controls.
    pub index: usize,
}
