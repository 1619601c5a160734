//! Turns a glyph's outline into a multi-channel distance field, with fdsm.

use fdsm::bezier::scanline::FillRule;
use fdsm::bezier::{Order, Point, Segment};
use fdsm::correct_error::{ErrorCorrectionConfig, correct_error_mtsdf};
use fdsm::generate::generate_mtsdf;
use fdsm::render::correct_sign_mtsdf;
use fdsm::shape::{Contour, Shape};
use glam::{UVec2, Vec2, vec2};
use ttf_parser::{Face, GlyphId};

use super::packer::Packer;
use crate::rect::Rect;
use crate::text::glyph::Glyph;

const TEXELS_PER_EM: f32 = 48.0;
/// The texels between a field value of 0 and one of 1. The field covers half of that, an eighth of an em, on each side
/// of an outline, and no stroke can be wider.
const RANGE: f32 = 12.0;
// A glyph beyond either limit is drawn as missing: its field would take too long to make.
const MAX_GLYPH_EMS: f32 = 5.0;
const MAX_GLYPH_SEGMENTS: usize = 2000;
/// The sine of the smallest turn that counts as a corner.
const CORNER_SINE: f64 = 0.05;

/// The pages that one font's glyphs are generated into.
#[derive(Default)]
pub(crate) struct GlyphAtlas {
    packer: Packer,
}

impl GlyphAtlas {
    /// Generates a glyph's field and stores it.
    pub fn add(&mut self, face: &Face, id: GlyphId) -> Glyph {
        let Some(bounds) = face.glyph_bounding_box(id) else { return Glyph::Blank };
        let Some(mut shape) = fdsm_ttf_parser::load_shape_from_face(face, id) else { return Glyph::Blank };

        // A font's Y grows upwards and a texture's downwards. The field is whole texels, with a margin for its range.
        let to_texels = vec2(1.0, -1.0) * TEXELS_PER_EM / f32::from(face.units_per_em());
        let top_left = (vec2(bounds.x_min.into(), bounds.y_max.into()) * to_texels - RANGE / 2.0).floor();
        let bottom_right = (vec2(bounds.x_max.into(), bounds.y_min.into()) * to_texels + RANGE / 2.0).ceil();
        let size = bottom_right - top_left;

        let segment_count: usize = shape.contours.iter().map(|contour| contour.segments.len()).sum();
        if size.min_element() < 1.0
            || size.max_element() > MAX_GLYPH_EMS * TEXELS_PER_EM
            || segment_count > MAX_GLYPH_SEGMENTS
        {
            return Glyph::Missing;
        }

        for contour in &mut shape.contours {
            contour.segments.retain(|segment| !is_point(segment));
            for segment in &mut contour.segments {
                *segment = transformed(segment, to_texels, top_left);
            }
        }
        shape.contours.retain(|contour| !contour.segments.is_empty());
        if shape.contours.is_empty() {
            return Glyph::Blank;
        }

        let texels = distance_field(shape, size.as_uvec2());
        let (page, uv) = self.packer.add(size.as_uvec2(), &texels, RANGE);
        Glyph::Field { page, bounds: Rect::new(top_left / TEXELS_PER_EM, size / TEXELS_PER_EM), uv }
    }
}

/// The RGBA bytes of the field of a shape that is measured in texels.
fn distance_field(shape: Shape<Contour>, size: UVec2) -> Vec<u8> {
    // Edges that meet at a corner go into different channels, which is what keeps the corner sharp.
    let shape = Shape::edge_coloring_simple(shape, CORNER_SINE, 0);
    let prepared = shape.prepare();

    let mut field = image::Rgba32FImage::new(size.x, size.y);
    generate_mtsdf(&prepared, RANGE.into(), &mut field);
    correct_error_mtsdf(&mut field, &shape, &prepared, RANGE.into(), &ErrorCorrectionConfig::default());
    // Contours may overlap or run either way round, so the fill rule has the last word on what is inside.
    correct_sign_mtsdf(&mut field, &prepared, FillRule::Nonzero);

    field.iter().map(|value| (value * 255.0).round() as u8).collect()
}

/// A segment that is only a point has no direction, and would spoil the field.
fn is_point(segment: &Segment) -> bool {
    segment.start() == segment.end() && segment.start() == segment.control_point(1)
}

/// The segment multiplied by `scale`, and then measured from `origin`.
fn transformed(segment: &Segment, scale: Vec2, origin: Vec2) -> Segment {
    let point = |index| {
        let point: Point = segment.control_point(index);
        Point::new(
            point.x * f64::from(scale.x) - f64::from(origin.x),
            point.y * f64::from(scale.y) - f64::from(origin.y),
        )
    };
    match segment.order() {
        Order::Linear => Segment::line(point(0), point(1)),
        Order::Quadratic => Segment::quad(point(0), point(1), point(2)),
        Order::Cubic => Segment::cubic(point(0), point(1), point(2), point(3)),
    }
}
