//! What the player can be in the middle of.

use glam::Vec2;

use super::target::ControlKey;
use crate::gui::PlacedControl;

/// What a move of the pointer does while its button is down.
pub(super) enum Gesture {
    /// Nothing yet. If the pointer goes far from `start`, in pixels, it drags the one control or else scrolls the other.
    Undecided { start: Vec2, draggable: Option<ControlKey>, panel: Option<ControlKey> },
    /// It pulls a panel's content along. `last` is where the pointer was, in the GUI's units.
    Pull { panel: ControlKey, last: Vec2 },
    /// It moves the thumb of a panel's bar, which it holds `grip` units from its start.
    Thumb { panel: ControlKey, axis: usize, grip: f32 },
    /// It moves the [`Carried`] control.
    Carry,
}

impl Gesture {
    /// The panel that it scrolls.
    pub fn panel(&self) -> Option<&ControlKey> {
        match self {
            Self::Pull { panel, .. } | Self::Thumb { panel, .. } => Some(panel),
            Self::Undecided { .. } | Self::Carry => None,
        }
    }
}

/// A control that has been picked up, to be dropped on another.
pub(super) struct Carried {
    pub key: ControlKey,
    /// Its `drag`.
    pub kind: String,
    /// It and its descendants as they looked, measured from the point by which it is held.
    pub picture: Vec<PlacedControl>,
    /// The size of the screen in that picture's units.
    pub screen_size: Vec2,
}

/// Where the player's attention is, for a tooltip.
#[derive(Default)]
pub(super) struct Attention {
    /// Whether a key was used more recently than the pointer.
    pub is_on_focus: bool,
    /// When it last moved, in seconds.
    pub since: f64,
    /// The tooltip that was last shown. It stays while the pointer moves within its control.
    pub shown: Option<String>,
}
