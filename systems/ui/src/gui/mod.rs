//! Menus and HUDs. The tree of controls is simulation state; where they fall on the screen is not.

mod component;
mod control;
mod fields;
mod file;
mod flexbox;
mod layout;
mod lookup;
mod paint;
mod placed;
mod rows;
mod style;
mod tree;

pub(crate) use component::{DESIGN_SIZE, size_in_design_units};
pub use component::{Gui, GuiMode, Guis};
pub use control::{Control, ControlKind};
pub(crate) use file::GuiFile;
pub(crate) use layout::{Media, lay_out};
pub use lookup::ControlId;
pub(crate) use lookup::living_guis;
pub(crate) use paint::paint_control;
pub(crate) use placed::PlacedControl;
pub use rows::GuiRows;
pub use style::{Align, Anchor, Direction, Edges, Justify, Length};
