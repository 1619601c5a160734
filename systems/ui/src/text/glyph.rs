//! A glyph as it is drawn, and the texture that holds it.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use glam::{UVec2, Vec2};

use crate::rect::Rect;

/// The ems that the box of a missing glyph takes.
const MISSING_ADVANCE: f32 = 0.6;

/// One of the glyphs that a typeface chose for some text. Lengths are in ems.
#[derive(Clone, Copy)]
pub(super) struct ShapedGlyph {
    /// Its number in the typeface, unless that lacks the character.
    pub id: Option<u32>,
    /// The byte of the paragraph at which its cluster starts.
    pub byte: usize,
    /// How far it moves the pen to the right.
    pub advance: f32,
    /// From the pen to where it is drawn.
    pub offset: Vec2,
}

impl ShapedGlyph {
    pub fn missing(byte: usize) -> Self {
        Self { id: None, byte, advance: MISSING_ADVANCE, offset: Vec2::ZERO }
    }
}

/// What a typeface draws for one glyph.
#[derive(Clone)]
pub(crate) enum Glyph {
    /// Nothing, as for a space.
    Blank,
    /// The font does not have the character.
    Missing,
    /// A distance field.
    Field {
        page: Rc<AtlasPage>,
        /// Where its quad lies, in ems from the pen.
        bounds: Rect,
        /// Where it lies in the page, from 0 to 1.
        uv: Rect,
    },
}

/// A texture of glyphs as distance fields. Its texels are linear RGBA bytes, top row first.
pub struct AtlasPage {
    size: UVec2,
    range: f32,
    true_distance: bool,
    pub(super) texels: RefCell<Vec<u8>>,
    pub(super) revision: Cell<u32>,
}

impl AtlasPage {
    pub(super) fn new(size: UVec2, texels: Vec<u8>, range: f32, true_distance: bool) -> Rc<Self> {
        Rc::new(Self { size, range, true_distance, texels: RefCell::new(texels), revision: Cell::new(0) })
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The distance, in texels, between a field value of 0 and one of 1.
    pub fn range(&self) -> f32 {
        self.range
    }

    /// Whether alpha is the true distance to the outline, which gives strokes round corners.
    pub fn has_true_distance(&self) -> bool {
        self.true_distance
    }

    /// The texels as they are now.
    pub fn texels(&self) -> Ref<'_, [u8]> {
        Ref::map(self.texels.borrow(), Vec::as_slice)
    }

    /// Rises whenever a glyph is added, so that a copy knows when it is stale.
    pub fn revision(&self) -> u32 {
        self.revision.get()
    }
}
