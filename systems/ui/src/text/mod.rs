//! Fonts, the setting of text, and text in the world and on the screen.

mod atlas;
mod bitmap;
mod caption;
mod font;
mod label;
mod layout;
mod outline;

pub use atlas::AtlasPage;
pub(crate) use caption::Caption;
pub(crate) use font::{Font, FontSource, Glyph};
pub use label::{Label, Labels};
pub use layout::TextAlign;
pub(crate) use layout::{TextBlock, TextOptions};
