//! The glyphs of one font file, of either kind.

use std::rc::Rc;
use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::Diagnostic;

use super::bitmap::BitmapFont;
use super::glyph::{AtlasPage, Glyph, ShapedGlyph};
use super::outline::OutlineFont;
use super::runs::Run;

/// Manifests measure text in a BMFont's pixels. An outline font counts as one of the usual size.
const OUTLINE_UNITS_PER_EM: f32 = 42.0;
/// The ems that the distance field of an outline font covers beyond an outline.
const OUTLINE_REACH: f32 = 0.125;
/// The ems by which a bold letter grows on each side.
pub(super) const BOLD_GROWTH: f32 = 0.025;
/// The most of its field that boldness may use up. The rest is for a stroke and for smooth edges.
const MAX_BOLD_THICKNESS: f32 = 0.5;

/// Its glyphs are distance fields, and so are sharp at any size.
pub(crate) struct Typeface {
    kind: TypefaceKind,
    weight: f32,
}

enum TypefaceKind {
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

    pub fn to_typeface(&self) -> Typeface {
        let kind = match self {
            Self::Outline(file) => TypefaceKind::outline(file.bytes()),
            Self::Bitmap(font) => TypefaceKind::Bitmap(font.clone(), font.pages()),
        };
        Typeface { kind, weight: 0.0 }
    }
}

impl TypefaceKind {
    /// `bytes` must be known to parse.
    fn outline(bytes: &[u8]) -> Self {
        let font = OutlineFont::new(bytes.into()).expect("the font parsed when it was loaded");
        Self::Outline(Box::new(font))
    }
}

impl Typeface {
    /// Ubuntu Light, drawn a little bolder so that it reads over a scene. It has Latin, Greek and Cyrillic.
    pub fn built_in() -> Rc<Self> {
        thread_local! {
            static TYPEFACE: Rc<Typeface> = Rc::new(Typeface {
                kind: TypefaceKind::outline(epaint_default_fonts::UBUNTU_LIGHT),
                weight: 0.08,
            });
        }
        TYPEFACE.with(Rc::clone)
    }

    /// The ems from one baseline to the next.
    pub(super) fn line_height(&self) -> f32 {
        match &self.kind {
            TypefaceKind::Outline(font) => font.line_height,
            TypefaceKind::Bitmap(font, _) => font.line_height,
        }
    }

    /// The ems from the top of a line to its baseline.
    pub(super) fn ascent(&self) -> f32 {
        match &self.kind {
            TypefaceKind::Outline(font) => font.ascent,
            TypefaceKind::Bitmap(font, _) => font.ascent,
        }
    }

    /// How many of a manifest's font units make an em.
    pub(super) fn units_per_em(&self) -> f32 {
        match &self.kind {
            TypefaceKind::Outline(_) => OUTLINE_UNITS_PER_EM,
            TypefaceKind::Bitmap(font, _) => font.size,
        }
    }

    /// What is added to the thickness of its letters, as a fraction of what its field covers beyond an outline.
    pub fn weight(&self, is_bold: bool) -> f32 {
        if !is_bold {
            return self.weight;
        }
        let reach = match &self.kind {
            TypefaceKind::Outline(_) => OUTLINE_REACH,
            TypefaceKind::Bitmap(font, _) => font.reach(),
        };
        self.weight + (BOLD_GROWTH / reach).min(MAX_BOLD_THICKNESS)
    }

    pub(super) fn has(&self, character: char) -> bool {
        match &self.kind {
            TypefaceKind::Outline(font) => font.has(character),
            TypefaceKind::Bitmap(font, _) => font.has(character),
        }
    }

    /// The glyphs of one run of `paragraph`, from left to right.
    pub(super) fn shape(&self, paragraph: &str, run: &Run) -> Vec<ShapedGlyph> {
        match &self.kind {
            TypefaceKind::Outline(font) => font.shape(paragraph, run),
            TypefaceKind::Bitmap(font, _) => font.shape(paragraph, run),
        }
    }

    /// `id` is what [`shape`](Self::shape) gave.
    pub fn glyph(&self, id: Option<u32>) -> Glyph {
        let Some(id) = id else { return Glyph::Missing };
        match &self.kind {
            TypefaceKind::Outline(font) => font.glyph(id),
            TypefaceKind::Bitmap(font, pages) => font.glyph(id, pages),
        }
    }
}
