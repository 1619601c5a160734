//! TrueType and OpenType fonts, shaped by HarfBuzz's rules. A glyph's distance field is made when it is first drawn.

use std::cell::RefCell;
use std::collections::BTreeMap;

use glam::vec2;
use rustybuzz::{Direction, Face, Feature, ShapePlan, UnicodeBuffer};
use ttf_parser::{FaceParsingError, GlyphId, Tag};
use unicode_script::Script;

use super::glyph::{Glyph, ShapedGlyph};
use super::glyph_atlas::GlyphAtlas;
use super::runs::Run;

/// The features that only decorate Latin, Greek and Cyrillic. They would spoil letter spacing, and a colour for each letter.
const OPTIONAL_LIGATURES: [&[u8; 4]; 3] = [b"liga", b"clig", b"calt"];

self_cell::self_cell! {
    /// A font's bytes, with the tables that borrow from them.
    struct ParsedFile {
        owner: Box<[u8]>,
        #[covariant]
        dependent: Face,
    }
}

/// Lengths are in ems.
pub(super) struct OutlineFont {
    file: ParsedFile,
    pub ascent: f32,
    pub line_height: f32,
    /// By script, and by whether it runs from right to left. Making one takes longer than shaping a sentence.
    plans: RefCell<BTreeMap<(Tag, bool), ShapePlan>>,
    glyphs: RefCell<BTreeMap<u32, Glyph>>,
    atlas: RefCell<GlyphAtlas>,
}

impl OutlineFont {
    pub fn new(bytes: Box<[u8]>) -> Result<Self, FaceParsingError> {
        let file = ParsedFile::try_new(bytes, |bytes| ttf_parser::Face::parse(bytes, 0).map(Face::from_face))?;
        let face = file.borrow_dependent();
        let units_per_em = face.units_per_em() as f32;
        let ascender = f32::from(face.ascender()) / units_per_em;
        let descender = f32::from(face.descender()) / units_per_em;
        let line_gap = f32::from(face.line_gap()) / units_per_em;

        Ok(Self {
            file,
            // Half of the gap between lines goes above each line, as in CSS.
            ascent: ascender + line_gap / 2.0,
            line_height: (ascender - descender + line_gap).max(0.5),
            plans: RefCell::default(),
            glyphs: RefCell::default(),
            atlas: RefCell::default(),
        })
    }

    /// Glyph 0 is the font's own mark for a missing character. It may be invisible, so it does not count.
    pub fn has(&self, character: char) -> bool {
        self.file.borrow_dependent().glyph_index(character).is_some_and(|id| id.0 != 0)
    }

    pub fn shape(&self, paragraph: &str, run: &Run) -> Vec<ShapedGlyph> {
        let face = self.file.borrow_dependent();
        let tag = Tag::from_bytes_lossy(run.script.short_name().as_bytes());
        let script = rustybuzz::Script::from_iso15924_tag(tag).unwrap_or(rustybuzz::script::UNKNOWN);
        let direction = if run.level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };

        let mut buffer = UnicodeBuffer::new();
        buffer.set_script(script);
        buffer.set_direction(direction);
        buffer.push_str(&paragraph[run.text.clone()]);
        // An Arabic letter takes its form from its neighbours, even those in another typeface.
        buffer.set_pre_context(&paragraph[..run.text.start]);
        buffer.set_post_context(&paragraph[run.text.end..]);

        let mut plans = self.plans.borrow_mut();
        let plan = plans
            .entry((tag, run.level.is_rtl()))
            .or_insert_with(|| ShapePlan::new(face, direction, Some(script), None, &features_for(run.script)));
        let shaped = rustybuzz::shape_with_plan(face, plan, buffer);

        let units_per_em = face.units_per_em() as f32;
        let mut glyphs = Vec::with_capacity(shaped.len());
        for (info, position) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let byte = run.text.start + info.cluster as usize;
            glyphs.push(match info.glyph_id {
                0 => ShapedGlyph::missing(byte),
                id => ShapedGlyph {
                    id: Some(id),
                    byte,
                    advance: position.x_advance as f32 / units_per_em,
                    // A font's Y grows upwards.
                    offset: vec2(position.x_offset as f32, -(position.y_offset as f32)) / units_per_em,
                },
            });
        }
        glyphs
    }

    pub fn glyph(&self, id: u32) -> Glyph {
        let generate = || self.atlas.borrow_mut().add(self.file.borrow_dependent(), GlyphId(id as u16));
        self.glyphs.borrow_mut().entry(id).or_insert_with(generate).clone()
    }
}

fn features_for(script: Script) -> Vec<Feature> {
    if !matches!(script, Script::Latin | Script::Greek | Script::Cyrillic) {
        return Vec::new();
    }
    OPTIONAL_LIGATURES.iter().map(|name| Feature::new(Tag::from_bytes(name), 0, ..)).collect()
}
