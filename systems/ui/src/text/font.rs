use std::rc::Rc;
use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::Diagnostic;

use super::AtlasPage;
use super::bitmap::BitmapFont;
use super::outline::OutlineFont;
use crate::Rect;

/// The ems that the box of a missing glyph takes.
const MISSING_ADVANCE: f32 = 0.6;
/// Manifests measure text in a BMFont's pixels. An outline font counts as one of the usual size.
const OUTLINE_UNITS_PER_EM: f32 = 42.0;

/// A typeface, whose glyphs are distance fields and so are sharp at any size.
pub(crate) struct Font {
    kind: Kind,
    weight: f32,
}

enum Kind {
    Outline(Box<OutlineFont>),
    Bitmap(Arc<BitmapFont>, Vec<Rc<AtlasPage>>),
}

#[derive(Clone)]
pub(crate) enum Glyph {
    Blank,
    Missing,
    /// `plane` is in ems from the pen.
    Field {
        page: Rc<AtlasPage>,
        plane: Rect,
        uv: Rect,
    },
}

/// A font's files, decoded and checked. Loading a level goes this far, so a headless game makes no glyphs.
#[derive(Clone)]
pub(crate) enum FontSource {
    Outline(Arc<tickstone_assets::Font>),
    Bitmap(Arc<BitmapFont>),
}

impl FontSource {
    pub fn load(assets: &Assets, path: &str, texture: Option<&str>) -> Result<Self, Diagnostic> {
        if path::extension(path) == "json" {
            BitmapFont::load(assets, path, texture).map(Self::Bitmap)
        } else {
            assets.font(path).map(Self::Outline)
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Outline(a), Self::Outline(b)) => Arc::ptr_eq(a, b),
            (Self::Bitmap(a), Self::Bitmap(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn to_font(&self) -> Font {
        let kind = match self {
            Self::Outline(file) => Kind::outline(file.bytes()),
            Self::Bitmap(font) => Kind::Bitmap(font.clone(), font.pages()),
        };
        Font { kind, weight: 0.0 }
    }
}

impl Kind {
    fn outline(checked: &[u8]) -> Self {
        Self::Outline(Box::new(OutlineFont::new(checked.into()).expect("the font parsed when it was loaded")))
    }
}

impl Font {
    /// Ubuntu Light, drawn a little bolder so that it reads over a scene. It has Latin, Greek and Cyrillic.
    pub fn built_in() -> Rc<Self> {
        thread_local! {
            static FONT: Rc<Font> = Rc::new(Font { kind: Kind::outline(epaint_default_fonts::UBUNTU_LIGHT), weight: 0.08 });
        }
        FONT.with(Rc::clone)
    }

    /// The ems from one baseline to the next.
    pub fn line_height(&self) -> f32 {
        match &self.kind {
            Kind::Outline(font) => font.line_height,
            Kind::Bitmap(font, _) => font.line_height,
        }
    }

    /// The ems from the top of a line to its baseline.
    pub fn ascent(&self) -> f32 {
        match &self.kind {
            Kind::Outline(font) => font.ascent,
            Kind::Bitmap(font, _) => font.ascent,
        }
    }

    /// How many of a manifest's font units make an em.
    pub fn units_per_em(&self) -> f32 {
        match &self.kind {
            Kind::Outline(_) => OUTLINE_UNITS_PER_EM,
            Kind::Bitmap(font, _) => font.size,
        }
    }

    /// Added to every [`Ink::thickness`](crate::Ink::thickness).
    pub(crate) fn weight(&self) -> f32 {
        self.weight
    }

    pub(crate) fn advance(&self, character: char) -> f32 {
        let advance = match &self.kind {
            Kind::Outline(font) => font.advance(character),
            Kind::Bitmap(font, _) => font.advance(character),
        };
        advance.unwrap_or(if character.is_whitespace() { MISSING_ADVANCE / 2.0 } else { MISSING_ADVANCE })
    }

    pub(crate) fn kerning(&self, left: char, right: char) -> f32 {
        match &self.kind {
            Kind::Outline(font) => font.kerning(left, right),
            Kind::Bitmap(font, _) => font.kerning(left, right),
        }
    }

    pub(crate) fn glyph(&self, character: char) -> Glyph {
        match &self.kind {
            Kind::Outline(font) => font.glyph(character),
            Kind::Bitmap(font, pages) => font.glyph(character, pages),
        }
    }
}
