//! TrueType and OpenType fonts, shaped by HarfBuzz's rules. A glyph's distance field is made when it is first drawn.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::vec2;
use harfrust::{Buffer, Direction, Feature, ShapeOptions, ShapePlan, ShaperFont, Tag};
use ttf_parser::{Face, FaceParsingError, GlyphId};
use unicode_script::Script;

use super::glyph::{Glyph, ShapedGlyph};
use super::glyph_atlas::GlyphAtlas;
use super::runs::Run;

/// The features that only decorate Latin, Greek and Cyrillic. They would spoil letter spacing, and a colour for each letter.
const OPTIONAL_LIGATURES: [&[u8; 4]; 3] = [b"liga", b"clig", b"calt"];

/// Lengths are in ems.
pub(super) struct OutlineFont {
    /// The outlines are read from these by ttf-parser, which is what the generator of distance fields takes.
    bytes: Arc<Vec<u8>>,
    /// The same file, as the shaper reads it. A file that it refuses has no characters.
    shaping: Option<harfrust::Font>,
    units_per_em: f32,
    pub ascent: f32,
    pub line_height: f32,
    /// By script, and by whether it runs from right to left. Making one takes longer than shaping a sentence.
    plans: RefCell<BTreeMap<(Tag, bool), ShapePlan>>,
    coverage: RefCell<BTreeMap<char, bool>>,
    glyphs: RefCell<BTreeMap<u32, Glyph>>,
    atlas: RefCell<GlyphAtlas>,
}

impl OutlineFont {
    pub fn new(bytes: Vec<u8>) -> Result<Self, FaceParsingError> {
        let bytes = Arc::new(bytes);
        let face = Face::parse(&bytes, 0)?;
        let units_per_em = f32::from(face.units_per_em());
        let ascender = f32::from(face.ascender()) / units_per_em;
        let descender = f32::from(face.descender()) / units_per_em;
        let line_gap = f32::from(face.line_gap()) / units_per_em;

        Ok(Self {
            shaping: harfrust::Font::new(bytes.clone() as Arc<dyn AsRef<[u8]> + Send + Sync>, 0),
            bytes,
            units_per_em,
            // Half of the gap between lines goes above each line, as in CSS.
            ascent: ascender + line_gap / 2.0,
            line_height: (ascender - descender + line_gap).max(0.5),
            plans: RefCell::default(),
            coverage: RefCell::default(),
            glyphs: RefCell::default(),
            atlas: RefCell::default(),
        })
    }

    /// Glyph 0 is the font's own mark for a missing character. It may be invisible, so it does not count.
    pub fn has(&self, character: char) -> bool {
        let Some(font) = &self.shaping else { return false };
        let look_up = || ShaperFont::new(font).nominal_glyph(character.into()).is_some_and(|id| id.to_u32() != 0);
        *self.coverage.borrow_mut().entry(character).or_insert_with(look_up)
    }

    pub fn shape(&self, paragraph: &str, run: &Run) -> Vec<ShapedGlyph> {
        let Some(shaped) = self.run_shaper(paragraph, run) else {
            return vec![ShapedGlyph::missing(run.text.start)];
        };
        let mut glyphs = Vec::with_capacity(shaped.len());
        for (info, position) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let byte = run.text.start + info.cluster as usize;
            glyphs.push(match info.glyph_id {
                0 => ShapedGlyph::missing(byte),
                id => ShapedGlyph {
                    id: Some(id),
                    byte,
                    advance: position.x_advance as f32 / self.units_per_em,
                    // A font's Y grows upwards.
                    offset: vec2(position.x_offset as f32, -(position.y_offset as f32)) / self.units_per_em,
                },
            });
        }
        glyphs
    }

    pub fn glyph(&self, id: u32) -> Glyph {
        let generate = || {
            // Parsing only finds the tables, so it is cheap beside the making of a field.
            let face = Face::parse(&self.bytes, 0).expect("these bytes parsed in `new`");
            self.atlas.borrow_mut().add(&face, GlyphId(id as u16))
        };
        self.glyphs.borrow_mut().entry(id).or_insert_with(generate).clone()
    }

    /// The shaper gives up on a font whose rules take too long, or make too many glyphs.
    fn run_shaper(&self, paragraph: &str, run: &Run) -> Option<Buffer> {
        let font = self.shaping.as_ref()?;
        let tag = Tag::new_checked(run.script.short_name().as_bytes()).ok()?;
        let script = harfrust::Script::from_iso15924_tag(tag);
        let direction = if run.level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };

        let mut buffer = Buffer::new();
        buffer.set_script(script);
        buffer.set_direction(direction);
        buffer.push_str(&paragraph[run.text.clone()]);
        // An Arabic letter takes its form from its neighbours, even those in another typeface.
        buffer.set_pre_context(&paragraph[..run.text.start]);
        buffer.set_post_context(&paragraph[run.text.end..]);

        let features = features_for(run.script);
        let mut plans = self.plans.borrow_mut();
        let plan = plans
            .entry((tag, run.level.is_rtl()))
            .or_insert_with(|| ShapePlan::new(font, direction, script, None, &features));
        let options = ShapeOptions::new().plan(Some(plan)).features(&features);
        harfrust::shape(&ShaperFont::new(font), &mut buffer, options).ok()?;
        Some(buffer)
    }
}

fn features_for(script: Script) -> Vec<Feature> {
    if !matches!(script, Script::Latin | Script::Greek | Script::Cyrillic) {
        return Vec::new();
    }
    OPTIONAL_LIGATURES.iter().map(|name| Feature::new(Tag::new(name), 0, ..)).collect()
}
