//! The default look that GUIs, 3D buttons, captions and loading screens share.

use tickstone_appearance::Color;

/// The default colour of filled bars and of the focus ring.
pub(crate) const ACCENT: Color = Color::rgb(1.0, 0.45, 0.08);
/// The opacity of a disabled control.
pub(crate) const DISABLED_OPACITY: f32 = 0.4;
/// How far the outline around text on the screen reaches, as a fraction of what the font's distance field covers.
pub(crate) const TEXT_OUTLINE_OUTSET: f32 = 0.55;

/// What the player is doing with a control.
#[derive(Clone, Copy, Default)]
pub(crate) struct InteractionState {
    pub hovered: bool,
    pub pressed: bool,
    pub focused: bool,
}

impl InteractionState {
    /// Mixes `accent` into `color`: a little for a hovered or focused control, and more for a pressed one.
    pub fn highlight(self, color: Color, accent: Color) -> Color {
        let amount = if self.pressed {
            0.4
        } else if self.hovered || self.focused {
            0.12
        } else {
            0.0
        };
        color.mix(accent, amount)
    }
}
