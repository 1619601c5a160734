//! Menus and HUDs. The tree of controls is simulation state; where they fall on the screen is not.
//!
//! The state is a [`Control`] in a [`Gui`], which `lookup`, `editor` and `tween` change, with the help of an `index`.
//! To show it, `layout` places blocks of controls, `arrangement` puts those together, and `paint` draws each control.

mod arrangement;
mod block_cache;
mod check;
mod component;
mod control;
mod defaults;
mod dropdown;
mod easing;
mod editor;
mod fields;
mod file;
mod flexbox;
mod follow;
mod hash;
mod index;
mod layout;
mod lookup;
mod merge;
mod merge_ids;
mod names;
mod nine_patch;
mod paint;
mod patch;
mod placed;
pub(crate) mod reload;
mod requests;
mod rows;
mod scroll;
mod scroll_bar;
mod style;
mod text_field;
mod tween;
mod tween_field;
mod versions;

pub(crate) use arrangement::{Arrangement, Surroundings};
pub(crate) use component::{DESIGN_SIZE, size_in_design_units};
pub use component::{Gui, GuiMode, Guis};
pub use control::{Control, ControlKind};
pub(crate) use dropdown::OpenDropdown;
pub use easing::Easing;
pub(crate) use file::GuiFile;
pub use follow::Follow;
pub(crate) use hash::hash_guis;
pub(crate) use layout::Media;
pub use lookup::ControlId;
pub(crate) use lookup::living_guis;
pub(crate) use paint::{paint_control, paint_ring};
pub use patch::GuiFiles;
pub(crate) use placed::PlacedControl;
pub(crate) use requests::Requests;
pub use rows::GuiRows;
pub(crate) use scroll::ScrollList;
pub(crate) use scroll_bar::ScrollBar;
pub use style::{Align, Anchor, Direction, Edges, Justify, Length, Overflow};
pub(crate) use text_field::paint_edited_field;
pub(crate) use tween::Tweens;
