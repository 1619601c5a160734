//! Fonts, the setting of text, and text in the world and on the screen.

mod atlas;
mod bitmap;
mod caption;
mod font;
mod label;
mod layout;
mod outline;

pub use atlas::AtlasPage;
pub use caption::Caption;
pub use font::Font;
pub(crate) use font::{FontSource, Glyph};
pub use label::{Label, Labels};
pub use layout::{MAX_TEXT_LENGTH, PlacedGlyph, TextAlign, TextBlock, TextOptions};
