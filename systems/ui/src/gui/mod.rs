//! Menus and HUDs. The tree of controls is simulation state; where they fall on the screen is not.

mod activate;
mod component;
mod control;
mod fields;
mod file;
mod layout;
mod lookup;
mod paint;
mod style;

pub use activate::{Activation, ControlUsed};
pub(crate) use activate::{COMMAND, activate, can_be_used};
pub(crate) use component::{DESIGN_SIZE, covering};
pub use component::{Gui, GuiMode, Guis};
pub use control::{Control, ControlKind};
pub(crate) use layout::{Media, Placed, lay_out};
pub use lookup::ControlId;
pub(crate) use lookup::living_guis;
pub(crate) use paint::{Attention, paint, slider_travel};
pub use style::{Align, Anchor, Direction, Edges, Justify, Length};

/// The default colour of filled bars and of the focus ring.
pub(crate) const ACCENT: tickstone_appearance::Color = tickstone_appearance::Color::rgb(1.0, 0.45, 0.08);
