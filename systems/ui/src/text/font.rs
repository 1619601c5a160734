//! A font of either kind, and the files that it is made from.

use std::rc::Rc;
use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::Diagnostic;

use super::bitmap::BitmapFont;
use super::glyph::{AtlasPage, Glyph};
use super::outline::OutlineFont;

/// The ems that the box of a missing glyph takes.
const MISSING_ADVANCE: f32 = 0.6;
/// Manifests measure text in a BMFont's pixels. An outline font counts as one of the usual size.
const OUTLINE_UNITS_PER_EM: f32 = 42.0;

/// A typeface, whose glyphs are distance fields and so are sharp at any size.
pub(crate) struct Font {
    kind: FontKind,
    weight: f32,
}

enum FontKind {
    Outline(Box<OutlineFont>),
    Bitmap(Arc<BitmapFont>, Vec<Rc<AtlasPage>>),
}

/// A font's files, decoded and checked. Loading a level goes no further than this, so a headless game makes no glyphs.
pub(crate) enum FontSource {
    Outline(Arc<tickstone_assets::Font>),
    Bitmap(Arc<BitmapFont>),
}

impl FontSource {
    /// `texture` replaces the first page that a BMFont names.
    pub fn load(assets: &Assets, path: &str, texture: Option<&str>) -> Result<Self, Diagnostic> {
        if path::extension(path) == "json" {
            BitmapFont::load(assets, path, texture).map(Self::Bitmap)
        } else {
            assets.font(path).map(Self::Outline)
        }
    }

    /// Whether both are the same cache entry, so that the file was not reloaded between them.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Outline(a), Self::Outline(b)) => Arc::ptr_eq(a, b),
            (Self::Bitmap(a), Self::Bitmap(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn to_font(&self) -> Font {
        let kind = match self {
            Self::Outline(file) => FontKind::outline(file.bytes()),
            Self::Bitmap(font) => FontKind::Bitmap(font.clone(), font.pages()),
        };
        Font { kind, weight: 0.0 }
    }
}

impl FontKind {
    /// `bytes` must be known to parse.
    fn outline(bytes: &[u8]) -> Self {
        let font = OutlineFont::new(bytes.into()).expect("the font parsed when it was loaded");
        Self::Outline(Box::new(font))
    }
}

impl Font {
    /// Ubuntu Light, drawn a little bolder so that it reads over a scene. It has Latin, Greek and Cyrillic.
    pub fn built_in() -> Rc<Self> {
        thread_local! {
            static FONT: Rc<Font> = Rc::new(Font {
                kind: FontKind::outline(epaint_default_fonts::UBUNTU_LIGHT),
                weight: 0.08,
            });
        }
        FONT.with(Rc::clone)
    }

    /// The ems from one baseline to the next.
    pub fn line_height(&self) -> f32 {
        match &self.kind {
            FontKind::Outline(font) => font.line_height,
            FontKind::Bitmap(font, _) => font.line_height,
        }
    }

    /// The ems from the top of a line to its baseline.
    pub fn ascent(&self) -> f32 {
        match &self.kind {
            FontKind::Outline(font) => font.ascent,
            FontKind::Bitmap(font, _) => font.ascent,
        }
    }

    /// How many of a manifest's font units make an em.
    pub fn units_per_em(&self) -> f32 {
        match &self.kind {
            FontKind::Outline(_) => OUTLINE_UNITS_PER_EM,
            FontKind::Bitmap(font, _) => font.size,
        }
    }

    /// Added to the thickness of all text in this font.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// The ems by which a character moves the pen.
    pub fn advance(&self, character: char) -> f32 {
        let advance = match &self.kind {
            FontKind::Outline(font) => font.advance(character),
            FontKind::Bitmap(font, _) => font.advance(character),
        };
        match advance {
            Some(advance) => advance,
            None if character.is_whitespace() => MISSING_ADVANCE / 2.0,
            None => MISSING_ADVANCE,
        }
    }

    /// The ems added between two characters.
    pub fn kerning(&self, left: char, right: char) -> f32 {
        match &self.kind {
            FontKind::Outline(font) => font.kerning(left, right),
            FontKind::Bitmap(font, _) => font.kerning(left, right),
        }
    }

    pub fn glyph(&self, character: char) -> Glyph {
        match &self.kind {
            FontKind::Outline(font) => font.glyph(character),
            FontKind::Bitmap(font, pages) => font.glyph(character, pages),
        }
    }
}
