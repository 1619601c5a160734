use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::ValueError;
use tickstone_sim::{Row, Sim};
use tickstone_data::range::{MAX_LENGTH, within};
use tickstone_appearance::Color;

use super::{Font, FontSource, TextAlign, TextOptions};
use crate::rows::{self, Attached, FromRow};
use crate::{Canvas, Ink};

/// The component that holds an entity's MSDF_TEXT rows.
pub type Labels = Attached<Label>;

/// Text in the world, centred on its entity, in the entity's XY plane, and read from +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Label {
    /// What it says.
    pub text: Arc<str>,
    /// The metres in an em, before the entity's scale.
    pub size: f32,
    /// The path of a TTF, OTF or BMFont JSON file. Without one, the built-in font.
    #[serde(alias = "fontJson")]
    pub font: Option<Arc<str>>,
    /// The path of a BMFont's texture, if not the one that its JSON names.
    pub font_texture: Option<Arc<str>>,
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
    /// The width at which lines wrap, in font units: a BMFont's pixels, or else 42 to the em. 0 is never.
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
            size: 1.0,
            font: None,
            font_texture: None,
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

    /// The text on a canvas just large enough for it, whose unit is the em.
    pub(crate) fn paint(&self, font: &Font) -> Canvas {
        let options = TextOptions {
            max_width: (self.max_width > 0.0).then_some(self.max_width / font.units_per_em()),
            align: self.text_align,
            line_height: self.line_height,
            letter_spacing: self.letter_spacing / font.units_per_em(),
        };
        let block = font.layout(&self.text, &options);
        let Self { color, thickness, stroke_color: stroke, stroke_inset, stroke_outset, .. } = *self;
        let mut canvas = Canvas::new(block.size());
        canvas.block(
            glam::Vec2::ZERO,
            1.0,
            font,
            &block,
            Ink { color, thickness, stroke, stroke_inset, stroke_outset },
        );
        canvas
    }

    fn check(&self) -> Result<(), ValueError> {
        within("size", self.size, 1e-4..=MAX_LENGTH)?;
        self.color.check("color").and(self.stroke_color.check("strokeColor"))?;
        let signed = [("thickness", self.thickness), ("letterSpacing", self.letter_spacing)];
        signed.into_iter().try_for_each(|(field, value)| within(field, value, -MAX_LENGTH..=MAX_LENGTH))?;
        let lengths = [
            ("strokeInset", self.stroke_inset),
            ("strokeOutset", self.stroke_outset),
            ("maxWidth", self.max_width),
            ("lineHeight", self.line_height),
        ];
        lengths.into_iter().try_for_each(|(field, value)| within(field, value, 0.0..=MAX_LENGTH))
    }
}

impl FromRow for Label {
    const TYPE: &'static str = "MSDF_TEXT";
    const FILES: &'static [&'static str] = &["font", "fontJson", "fontTexture"];

    fn from_row(sim: &Sim, _: Entity, row: &mut Row, handle: u32) -> Option<Self> {
        let label: Self = row.parse(sim)?;
        rows::checked(sim, row, label.check())?;
        let [font, font_texture] = [&label.font, &label.font_texture].map(|file| rows::file_in(row, file));
        if let Some(font) = &font {
            let field = if row.data().get("font").is_some() { "font" } else { "fontJson" };
            rows::or_warn(sim, row, field, FontSource::load(&sim.service(), font, font_texture.as_deref()))?;
        }
        Some(Self { font, font_texture, row: handle, ..label })
    }

    fn handle(&self) -> u32 {
        self.row
    }
}
