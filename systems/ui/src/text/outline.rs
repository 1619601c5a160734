//! TrueType and OpenType fonts, whose distance fields are made when a glyph is first drawn.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use fdsm::bezier::scanline::FillRule;
use fdsm::bezier::{Order, Point, Segment};
use fdsm::correct_error::{ErrorCorrectionConfig, correct_error_mtsdf};
use fdsm::generate::generate_mtsdf;
use fdsm::render::correct_sign_mtsdf;
use fdsm::shape::Shape;
use glam::{Vec2, vec2};
use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};
use ttf_parser::{Face, GlyphId, Tag};

use super::Glyph;
use super::atlas::Packer;
use crate::Rect;

const TEXELS_PER_EM: f32 = 48.0;
/// The field covers an eighth of an em on each side of an outline, which bounds strokes.
const RANGE: f32 = 12.0;
/// A glyph beyond either limit is drawn as missing: its field would take too long to make.
const MAX_GLYPH_EMS: f32 = 5.0;
const MAX_GLYPH_SEGMENTS: usize = 2000;
/// The sine of the smallest turn that counts as a corner.
const CORNER_SINE: f64 = 0.05;

pub(super) struct OutlineFont {
    bytes: Arc<[u8]>,
    pub ascent: f32,
    pub line_height: f32,
    kerning_lookups: Vec<u16>,
    advances: RefCell<BTreeMap<char, Option<f32>>>,
    kerning: RefCell<BTreeMap<(char, char), f32>>,
    glyphs: RefCell<BTreeMap<char, Glyph>>,
    packer: RefCell<Packer>,
}

impl OutlineFont {
    pub fn new(bytes: Arc<[u8]>) -> Result<Self, ttf_parser::FaceParsingError> {
        let face = Face::parse(&bytes, 0)?;
        let ems = |units: i16| f32::from(units) / f32::from(face.units_per_em());
        let features = face.tables().gpos.into_iter().flat_map(|table| table.features);
        let mut kerning_lookups: Vec<u16> = features
            .filter(|feature| feature.tag == Tag::from_bytes(b"kern"))
            .flat_map(|feature| feature.lookup_indices)
            .collect();
        kerning_lookups.sort_unstable();
        kerning_lookups.dedup();
        Ok(Self {
            ascent: ems(face.ascender()) + ems(face.line_gap()) / 2.0,
            line_height: (ems(face.ascender()) - ems(face.descender()) + ems(face.line_gap())).max(0.5),
            kerning_lookups,
            advances: RefCell::default(),
            kerning: RefCell::default(),
            glyphs: RefCell::default(),
            packer: RefCell::default(),
            bytes,
        })
    }

    pub fn advance(&self, character: char) -> Option<f32> {
        *self.advances.borrow_mut().entry(character).or_insert_with(|| {
            let face = self.face();
            Some(f32::from(face.glyph_hor_advance(find(&face, character)?)?) / f32::from(face.units_per_em()))
        })
    }

    pub fn kerning(&self, left: char, right: char) -> f32 {
        *self.kerning.borrow_mut().entry((left, right)).or_insert_with(|| {
            let face = self.face();
            let units = find(&face, left)
                .zip(find(&face, right))
                .and_then(|(left, right)| self.pair_kerning(&face, left, right));
            units.unwrap_or(0.0) / f32::from(face.units_per_em())
        })
    }

    pub fn glyph(&self, character: char) -> Glyph {
        self.glyphs.borrow_mut().entry(character).or_insert_with(|| self.make_field(character)).clone()
    }

    /// Parsing only finds the tables, so it is done again for each thing that is not yet cached.
    fn face(&self) -> Face<'_> {
        Face::parse(&self.bytes, 0).expect("these bytes parsed in `new`")
    }

    fn pair_kerning(&self, face: &Face, left: GlyphId, right: GlyphId) -> Option<f32> {
        if self.kerning_lookups.is_empty() {
            let mut tables =
                face.tables().kern?.subtables.into_iter().filter(|table| table.horizontal && !table.variable);
            return tables.find_map(|table| table.glyphs_kerning(left, right)).map(f32::from);
        }
        let lookups = face.tables().gpos?.lookups;
        // Within a lookup the first subtable that knows the pair decides; the lookups add up.
        let adjustments = self.kerning_lookups.iter().filter_map(|&index| {
            lookups.get(index)?.subtables.into_iter().find_map(|subtable| match subtable {
                PositioningSubtable::Pair(PairAdjustment::Format1 { coverage, sets }) => {
                    sets.get(coverage.get(left)?)?.get(right)
                }
                PositioningSubtable::Pair(PairAdjustment::Format2 { coverage, classes, matrix })
                    if coverage.contains(left) =>
                {
                    matrix.get((classes.0.get(left), classes.1.get(right)))
                }
                _ => None,
            })
        });
        Some(adjustments.map(|(first, _)| f32::from(first.x_advance)).sum())
    }

    fn make_field(&self, character: char) -> Glyph {
        let face = self.face();
        let Some(id) = find(&face, character) else { return Glyph::Missing };
        let (Some(bounds), Some(mut shape)) =
            (face.glyph_bounding_box(id), fdsm_ttf_parser::load_shape_from_face(&face, id))
        else {
            return Glyph::Blank;
        };
        let to_texels = vec2(1.0, -1.0) * TEXELS_PER_EM / f32::from(face.units_per_em());
        let corner = (vec2(bounds.x_min.into(), bounds.y_max.into()) * to_texels - RANGE / 2.0).floor();
        let size = (vec2(bounds.x_max.into(), bounds.y_min.into()) * to_texels + RANGE / 2.0).ceil() - corner;
        let segments: usize = shape.contours.iter().map(|contour| contour.segments.len()).sum();
        if size.min_element() < 1.0
            || size.max_element() > MAX_GLYPH_EMS * TEXELS_PER_EM
            || segments > MAX_GLYPH_SEGMENTS
        {
            return Glyph::Missing;
        }
        for contour in &mut shape.contours {
            contour.segments =
                contour.segments.iter().filter_map(|segment| moved(segment, to_texels, corner)).collect();
        }
        shape.contours.retain(|contour| !contour.segments.is_empty());
        if shape.contours.is_empty() {
            return Glyph::Blank;
        }

        let shape = Shape::edge_coloring_simple(shape, CORNER_SINE, 0);
        let prepared = shape.prepare();
        let mut field = image::Rgba32FImage::new(size.x as u32, size.y as u32);
        generate_mtsdf(&prepared, RANGE.into(), &mut field);
        correct_error_mtsdf(&mut field, &shape, &prepared, RANGE.into(), &ErrorCorrectionConfig::default());
        correct_sign_mtsdf(&mut field, &prepared, FillRule::Nonzero);

        let texels: Vec<u8> = field.iter().map(|value| (value * 255.0).round() as u8).collect();
        let (page, uv) = self.packer.borrow_mut().add(size.as_uvec2(), &texels, RANGE);
        Glyph::Field { page, plane: Rect::new(corner / TEXELS_PER_EM, size / TEXELS_PER_EM), uv }
    }
}

/// Glyph 0 is the font's own mark for a missing character, which may be invisible.
fn find(face: &Face, character: char) -> Option<GlyphId> {
    face.glyph_index(character).filter(|id| id.0 != 0)
}

/// The segment in texels, unless it is a point: that has no direction, and would spoil the field.
fn moved(segment: &Segment, scale: Vec2, origin: Vec2) -> Option<Segment> {
    let point = |index| {
        let point: Point = segment.control_point(index);
        Point::new(
            point.x * f64::from(scale.x) - f64::from(origin.x),
            point.y * f64::from(scale.y) - f64::from(origin.y),
        )
    };
    if segment.start() == segment.end() && segment.start() == segment.control_point(1) {
        return None;
    }
    Some(match segment.order() {
        Order::Linear => Segment::line(point(0), point(1)),
        Order::Quadratic => Segment::quad(point(0), point(1), point(2)),
        Order::Cubic => Segment::cubic(point(0), point(1), point(2), point(3)),
    })
}
