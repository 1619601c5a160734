//! Buttons that stand in the world, and the panels that arrange them.

mod arrange;
mod button;
mod face;
mod panel;

pub(crate) use button::ButtonRows;
pub use button::{Button3d, ButtonKind, ClickMessage};
pub(crate) use face::{BUTTON_SIZE, FACE_UNITS};
pub(crate) use panel::{Arranged, Panel3d, PanelKind, PanelRows, arrange_panels};
