//! Fonts, and the layout of text.

mod bitmap;
mod font;
mod glyph;
mod glyph_atlas;
mod layout;
mod outline;

pub(crate) use font::{Font, FontSource};
pub use glyph::AtlasPage;
pub(crate) use glyph::Glyph;
pub use layout::TextAlign;
pub(crate) use layout::{TextBlock, TextOptions};
