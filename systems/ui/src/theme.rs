//! The default look that GUIs, 3D buttons, captions and loading screens share.

use tickstone_appearance::Color;

/// The default colour of filled bars and of the focus ring.
pub(crate) const ACCENT: Color = Color::rgb(1.0, 0.45, 0.08);
/// The default colour behind a button or a drop-down list.
pub(crate) const BUTTON_COLOR: Color = Color::rgb(0.035, 0.045, 0.075);
/// The colour of the unfilled part of a slider, a progress bar or a toggle.
pub(crate) const TRACK_COLOR: Color = Color([0.08, 0.09, 0.12, 0.9]);
/// The default colour behind a text field.
pub(crate) const FIELD_COLOR: Color = Color::rgb(0.01, 0.013, 0.022);
/// The colours of what floats over a GUI: a tooltip, or the options of a drop-down list.
pub(crate) const POPUP_COLOR: Color = Color::rgb(0.018, 0.023, 0.04);
pub(crate) const POPUP_BORDER_COLOR: Color = Color([1.0, 1.0, 1.0, 0.25]);
/// The height of an em in a GUI that sets none, in design units.
pub(crate) const DEFAULT_FONT_SIZE: f32 = 22.0;
/// How far the focus ring reaches out of its control, in design units.
pub(crate) const FOCUS_RING_MARGIN: f32 = 4.0;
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
    /// Whether the player is dragging something that it accepts.
    pub awaits_drop: bool,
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
