//! Buttons that stand in the world, and the panels that arrange them.

mod arrange;
mod button;
mod face;
mod panel;
mod rows;
mod slots;

pub(crate) use arrange::{Arranged, arrange_panels};
pub(crate) use button::BUTTON_SIZE;
pub use button::{Button3d, ButtonKind, ClickMessage};
pub(crate) use face::FACE_UNITS;
pub(crate) use panel::Panel3d;
pub use rows::GUI3D_PREFIX;
pub(crate) use rows::{ButtonRows, PanelRows};
