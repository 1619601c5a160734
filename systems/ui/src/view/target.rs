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
