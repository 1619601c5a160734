//! The things that can be hovered, pressed and focused.

use hecs::Entity;

use crate::activation::Activation;
use crate::gui::ControlId;

/// Something that the player can use.
#[derive(Clone, PartialEq)]
pub(super) enum Target {
    Control(ControlId),
    Button3d(Entity),
}

impl Target {
    pub fn into_click(self) -> Activation {
        match self {
            Self::Control(id) => Activation::Click(id),
            Self::Button3d(entity) => Activation::Click3d(entity),
        }
    }
}
