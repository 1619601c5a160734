//! Fonts, and the layout of text. Lengths are in ems.
//!
//! A paragraph is cut into `runs` of one direction, script and typeface. `shape` turns those into clusters of glyphs,
//! `wrap` divides the clusters among lines, and `layout` puts each line in the order in which it is seen.

mod bitmap;
mod font;
mod glyph;
mod glyph_atlas;
mod layout;
mod line;
mod outline;
mod runs;
mod shape;
mod span;
mod typeface;
mod wrap;

pub(crate) use font::{Font, FontFiles, MAX_FALLBACK_FONTS, check_fallback_fonts, font_paths};
pub use glyph::AtlasPage;
pub(crate) use glyph::Glyph;
pub use layout::TextAlign;
pub(crate) use layout::{TextBlock, TextOptions};
pub(crate) use line::TextLine;
pub use span::Span;
pub(crate) use span::check_spans;
pub(crate) use typeface::{FontSource, Typeface};
