//! The glyphs of an outline font, as distance fields. This is the only place that knows of the `glyph-atlas` feature.
//!
//! Generating the fields takes heavy dependencies, and only a renderer ever looks at them. Layout uses the font's
//! metrics alone, so it is the same with the feature and without.

#[cfg(feature = "glyph-atlas")]
mod generator;
#[cfg(feature = "glyph-atlas")]
mod packer;

#[cfg(not(feature = "glyph-atlas"))]
pub(super) use blank::GlyphAtlas;
#[cfg(feature = "glyph-atlas")]
pub(super) use generator::GlyphAtlas;

#[cfg(not(feature = "glyph-atlas"))]
mod blank {
    use ttf_parser::{Face, GlyphId};

    use crate::text::glyph::Glyph;

    /// The atlas of a build that draws nothing.
    #[derive(Default)]
    pub(crate) struct GlyphAtlas {}

    impl GlyphAtlas {
        pub fn add(&mut self, _face: &Face, _id: GlyphId) -> Glyph {
            Glyph::Blank
        }
    }
}
