//! Text in the world, and the `MSDF_TEXT` rows that make it.

use std::sync::Arc;

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_appearance::Color;
use tickstone_assets::file_rows::{self, Attached};
use tickstone_data::range::{MAX_LENGTH, within};
use tickstone_data::{Severity, Value, ValueError, ValuePath};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::canvas::{Canvas, TextStyle};
use crate::text::{Font, FontFiles, FontSource, Span, TextAlign, TextOptions};
use crate::text::{check_fallback_fonts, check_spans, font_paths};

/// The component that holds an entity's MSDF_TEXT rows.
pub type Labels = Attached<Label>;

/// Text in the world, centred on its entity, in the entity's XY plane, and read from +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias = "text")]
pub struct Label {
    /// What it says.
    pub text: Arc<str>,
    /// Pieces in other colours or in bold, which come after `text`.
    #[serde(serialize_with = "tickstone_data::added")]
    pub spans: Vec<Span>,
    /// The metres in an em, before the entity's scale.
    pub size: f32,
    /// The path of a TTF, OTF or BMFont JSON file. Without one, the built-in font.
    #[serde(alias = "fontJson", deserialize_with = "tickstone_data::file_path")]
    pub font: Option<Arc<str>>,
    /// The path of a BMFont's texture, if not the one that its JSON names.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub font_texture: Option<Arc<str>>,
    /// The paths of fonts to try, in this order, for letters that `font` lacks.
    #[serde(deserialize_with = "font_paths", serialize_with = "tickstone_data::added")]
    pub fallback_fonts: Vec<Arc<str>>,
    /// The colour of the letters.
    pub color: Color,
    /// From -0.5, thinnest, to 0.5.
    pub thickness: f32,
    /// Whether it turns to face the camera.
    pub billboard: bool,
    /// Whether it faces the camera and keeps its size on the screen.
    pub billboard_screen_projected: bool,
    /// Whether it shows through what is in front of it.
    pub ignore_depth: bool,
    /// The colour of the stroke along its outline.
    pub stroke_color: Color,
    /// How far the stroke reaches inwards, from 0 to 1.
    pub stroke_inset: f32,
    /// How far the stroke reaches outwards, from 0 to 1.
    pub stroke_outset: f32,
    /// Where short lines lie.
    pub text_align: TextAlign,
    /// The width at which lines wrap, in font units: a BMFont's pixels, or else 42 to the em. 0 never wraps.
    pub max_width: f32,
    /// Multiplies the distance between lines.
    pub line_height: f32,
    /// Font units added between characters.
    pub letter_spacing: f32,
    /// The handle of its attachment row.
    pub(crate) row: u32,
}

impl Default for Label {
    fn default() -> Self {
        Self {
            text: Arc::default(),
            spans: Vec::new(),
            size: 1.0,
            font: None,
            font_texture: None,
            fallback_fonts: Vec::new(),
            color: Color::WHITE,
            thickness: 0.0,
            billboard: false,
            billboard_screen_projected: false,
            ignore_depth: false,
            stroke_color: Color::CLEAR,
            stroke_inset: 0.0,
            stroke_outset: 0.0,
            text_align: TextAlign::Center,
            max_width: 0.0,
            line_height: 1.0,
            letter_spacing: 1.0,
            row: 0,
        }
    }
}

impl Label {
    /// White text with an em of one metre. Spawn it in [`Labels`].
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Sets [`size`](Self::size).
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets [`color`](Self::color).
    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets [`spans`](Self::spans).
    pub fn with_spans(self, spans: impl IntoIterator<Item = Span>) -> Self {
        Self { spans: spans.into_iter().collect(), ..self }
    }

    pub(crate) fn font_files(&self) -> FontFiles {
        FontFiles {
            path: self.font.clone(),
            texture: self.font_texture.clone(),
            fallbacks: self.fallback_fonts.clone(),
        }
    }

    /// The text on a canvas just large enough for it, whose unit is the em.
    pub(crate) fn paint(&self, font: &Font) -> Canvas {
        let units_per_em = font.units_per_em();
        let options = TextOptions {
            max_width: if self.max_width > 0.0 { Some(self.max_width / units_per_em) } else { None },
            align: self.text_align,
            line_height: self.line_height,
            letter_spacing: self.letter_spacing / units_per_em,
        };
        let style = TextStyle {
            color: self.color,
            thickness: self.thickness,
            stroke: self.stroke_color,
            stroke_inset: self.stroke_inset,
            stroke_outset: self.stroke_outset,
        };

        let block = font.layout_spans(&self.text, &self.spans, &options);
        let mut canvas = Canvas::new(block.size());
        canvas.text_block(Vec2::ZERO, 1.0, font, &block, style);
        canvas
    }

    fn check(&self) -> Result<(), ValueError> {
        within("size", self.size, 1e-4..=MAX_LENGTH)?;
        check_spans(&self.spans)?;
        check_fallback_fonts(&self.fallback_fonts)?;
        self.color.check("color")?;
        self.stroke_color.check("strokeColor")?;
        within("thickness", self.thickness, -MAX_LENGTH..=MAX_LENGTH)?;
        within("letterSpacing", self.letter_spacing, -MAX_LENGTH..=MAX_LENGTH)?;
        within("strokeInset", self.stroke_inset, 0.0..=MAX_LENGTH)?;
        within("strokeOutset", self.stroke_outset, 0.0..=MAX_LENGTH)?;
        within("maxWidth", self.max_width, 0.0..=MAX_LENGTH)?;
        within("lineHeight", self.line_height, 0.0..=MAX_LENGTH)
    }
}

/// The handler of `MSDF_TEXT` rows.
pub struct LabelRows;

impl Handler for LabelRows {
    fn types(&self) -> Vec<&str> {
        vec!["MSDF_TEXT"]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        file_rows::attach_new_rows(sim, entity, rows, |label: &Label| label.row, build_label);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        file_rows::detach_row(sim, entity, row, |label: &Label| label.row);
    }

    fn files(&self, row: &Row) -> Vec<String> {
        let mut files = file_rows::named_files(row, &["font", "fontJson", "fontTexture"]);
        if let Some(fallbacks) = row.data().get("fallbackFonts").and_then(Value::as_list) {
            files.extend(fallbacks.iter().filter_map(Value::as_str).filter(|file| !file.is_empty()).map(String::from));
        }
        files
    }
}

fn build_label(sim: &Sim, _entity: Entity, row: &mut Row, handle: u32) -> Option<Label> {
    let mut label: Label = row.parse(sim)?;
    if let Err(error) = label.check() {
        file_rows::report_invalid(sim, row, &error);
        return None;
    }

    label.row = handle;
    label.font = file_rows::resolve_path(row, label.font.as_deref());
    label.font_texture = file_rows::resolve_path(row, label.font_texture.as_deref());
    if let Some(font) = &label.font
        && let Err(problem) = FontSource::load(&sim.service(), font, label.font_texture.as_deref())
    {
        let field = if row.data().get("font").is_some() { "font" } else { "fontJson" };
        file_rows::report_warning(sim, row, field, problem);
        return None;
    }

    // Text can do without a fallback, so one that does not load only warns.
    for (index, written) in std::mem::take(&mut label.fallback_fonts).iter().enumerate() {
        let Some(path) = file_rows::resolve_path(row, Some(written)) else { continue };
        match FontSource::load(&sim.service(), &path, None) {
            Ok(_) => label.fallback_fonts.push(path),
            Err(problem) => {
                let field = ValuePath::from("fallbackFonts").then(index);
                row.report(sim, field, problem.with_severity(Severity::Warning));
            }
        }
    }
    Some(label)
}
