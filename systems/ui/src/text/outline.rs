//! TrueType and OpenType fonts. A glyph's metrics and distance field are worked out when they are first needed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};
use ttf_parser::opentype_layout::Lookup;
use ttf_parser::{Face, GlyphId, Tag};

use super::glyph::Glyph;
use super::glyph_atlas::GlyphAtlas;

/// Lengths are in ems.
pub(super) struct OutlineFont {
    bytes: Arc<[u8]>,
    pub ascent: f32,
    pub line_height: f32,
    /// The indices of the lookups in the GPOS table that do kerning.
    kerning_lookups: Vec<u16>,
    advances: RefCell<BTreeMap<char, Option<f32>>>,
    kerning: RefCell<BTreeMap<(char, char), f32>>,
    glyphs: RefCell<BTreeMap<char, Glyph>>,
    atlas: RefCell<GlyphAtlas>,
}

impl OutlineFont {
    pub fn new(bytes: Arc<[u8]>) -> Result<Self, ttf_parser::FaceParsingError> {
        let face = Face::parse(&bytes, 0)?;
        let units_per_em = f32::from(face.units_per_em());
        let ascender = f32::from(face.ascender()) / units_per_em;
        let descender = f32::from(face.descender()) / units_per_em;
        let line_gap = f32::from(face.line_gap()) / units_per_em;

        Ok(Self {
            // Half of the gap between lines goes above each line, as in CSS.
            ascent: ascender + line_gap / 2.0,
            line_height: (ascender - descender + line_gap).max(0.5),
            kerning_lookups: kerning_lookups(&face),
            advances: RefCell::default(),
            kerning: RefCell::default(),
            glyphs: RefCell::default(),
            atlas: RefCell::default(),
            bytes,
        })
    }

    /// How far a character moves the pen, if the font has it.
    pub fn advance(&self, character: char) -> Option<f32> {
        *self.advances.borrow_mut().entry(character).or_insert_with(|| self.read_advance(character))
    }

    /// What is added to the advance between two characters.
    pub fn kerning(&self, left: char, right: char) -> f32 {
        *self.kerning.borrow_mut().entry((left, right)).or_insert_with(|| self.read_kerning(left, right))
    }

    pub fn glyph(&self, character: char) -> Glyph {
        self.glyphs.borrow_mut().entry(character).or_insert_with(|| self.generate_glyph(character)).clone()
    }

    /// Parsing only finds the tables, so it is cheap enough to do again for each thing that is not yet cached.
    fn face(&self) -> Face<'_> {
        Face::parse(&self.bytes, 0).expect("these bytes parsed in `new`")
    }

    fn read_advance(&self, character: char) -> Option<f32> {
        let face = self.face();
        let units = face.glyph_hor_advance(glyph_id(&face, character)?)?;
        Some(f32::from(units) / f32::from(face.units_per_em()))
    }

    fn read_kerning(&self, left: char, right: char) -> f32 {
        let face = self.face();
        let Some(left) = glyph_id(&face, left) else { return 0.0 };
        let Some(right) = glyph_id(&face, right) else { return 0.0 };

        // Older fonts keep their kerning in a `kern` table, and newer ones in GPOS.
        let units = if self.kerning_lookups.is_empty() {
            kern_table_kerning(&face, left, right)
        } else {
            gpos_kerning(&face, &self.kerning_lookups, left, right)
        };
        units / f32::from(face.units_per_em())
    }

    fn generate_glyph(&self, character: char) -> Glyph {
        let face = self.face();
        match glyph_id(&face, character) {
            Some(id) => self.atlas.borrow_mut().add(&face, id),
            None => Glyph::Missing,
        }
    }
}

/// Glyph 0 is the font's own mark for a missing character. It may be invisible, so it does not count.
fn glyph_id(face: &Face, character: char) -> Option<GlyphId> {
    face.glyph_index(character).filter(|id| id.0 != 0)
}

fn kerning_lookups(face: &Face) -> Vec<u16> {
    let Some(gpos) = face.tables().gpos else { return Vec::new() };
    let mut indices = Vec::new();
    for feature in gpos.features {
        if feature.tag == Tag::from_bytes(b"kern") {
            indices.extend(feature.lookup_indices);
        }
    }
    // Each script and language has a `kern` feature of its own, and they share lookups.
    indices.sort_unstable();
    indices.dedup();
    indices
}

/// In font units.
fn kern_table_kerning(face: &Face, left: GlyphId, right: GlyphId) -> f32 {
    let Some(kern) = face.tables().kern else { return 0.0 };
    for subtable in kern.subtables {
        if subtable.horizontal
            && !subtable.variable
            && let Some(units) = subtable.glyphs_kerning(left, right)
        {
            return f32::from(units);
        }
    }
    0.0
}

/// In font units. The adjustments of all lookups add up.
fn gpos_kerning(face: &Face, lookup_indices: &[u16], left: GlyphId, right: GlyphId) -> f32 {
    let Some(gpos) = face.tables().gpos else { return 0.0 };
    let mut units = 0.0;
    for &index in lookup_indices {
        if let Some(lookup) = gpos.lookups.get(index) {
            units += lookup_kerning(lookup, left, right);
        }
    }
    units
}

/// In font units. Within a lookup, the first subtable that knows the pair decides.
fn lookup_kerning(lookup: Lookup, left: GlyphId, right: GlyphId) -> f32 {
    for subtable in lookup.subtables.into_iter::<PositioningSubtable>() {
        if let PositioningSubtable::Pair(pairs) = subtable
            && let Some(units) = pair_kerning(pairs, left, right)
        {
            return f32::from(units);
        }
    }
    0.0
}

fn pair_kerning(pairs: PairAdjustment, left: GlyphId, right: GlyphId) -> Option<i16> {
    let (left_adjustment, _) = match pairs {
        // A list of single pairs.
        PairAdjustment::Format1 { coverage, sets } => sets.get(coverage.get(left)?)?.get(right)?,
        // A table of classes of glyphs.
        PairAdjustment::Format2 { coverage, classes, matrix } => {
            if !coverage.contains(left) {
                return None;
            }
            matrix.get((classes.0.get(left), classes.1.get(right)))?
        }
    };
    Some(left_adjustment.x_advance)
}
