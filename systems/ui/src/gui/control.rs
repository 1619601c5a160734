//! One element of a GUI.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_appearance::Color;
use tickstone_data::ValueError;
use tickstone_data::range::{MAX_LENGTH, all_within, field_error, within};

use super::style::{Align, Anchor, Direction, Edges, Justify, Length, number_or_bool};
use crate::text::TextAlign;

/// The greatest size of a slider's or progress bar's numbers. It leaves room to subtract them without overflow.
const MAX_VALUE: f32 = 1e30;

/// What a [`Control`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ControlKind {
    /// Holds other controls.
    #[default]
    Panel,
    /// Shows `text`.
    Text,
    /// Shows `image`, in its own proportions.
    Image,
    /// Sends its message when clicked.
    Button,
    /// Switches `value` between 0 and 1.
    Toggle,
    /// Moves `value` between `min` and `max`.
    Slider,
    /// Shows where `value` lies between `min` and `max`.
    Progress,
}

/// One element of a GUI, with all that is inside it. Lengths are in the GUI's design units.
///
/// `color`, `accent`, `outline`, `font` and `font_size` are inherited where they are `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias = "widget")]
pub struct Control {
    /// What it is.
    #[serde(rename = "type")]
    pub kind: ControlKind,
    /// How code and recordings find it.
    pub name: String,
    /// A hidden control takes no room, and hides its children.
    pub visible: bool,
    /// A disabled control and its children are dimmed, and ignore the player.
    pub enabled: bool,
    /// The words on it.
    pub text: String,
    /// The path of its picture, from the game's root.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub image: Option<Arc<str>>,
    /// Where a slider or progress bar stands; for a toggle, 0 or 1.
    #[serde(deserialize_with = "number_or_bool")]
    pub value: f32,
    /// The value at the left end.
    pub min: f32,
    /// The value at the right end.
    pub max: f32,
    /// A slider moves in multiples of this from `min`; 0 is smooth.
    pub step: f32,
    /// What it sends when it is used, if not its name.
    pub message: Option<String>,
    /// The id or name of the entity that gets the message, if not the GUI's own.
    pub target: Option<String>,
    /// While visible it is the only part of any GUI that responds, and it takes the arrow keys.
    pub modal: bool,

    /// Pins it to a place in its parent, outside the flow of its siblings.
    pub anchor: Option<Anchor>,
    /// Moves it after layout, to the right and down.
    pub offset: Vec2,
    /// Its outer width.
    pub width: Length,
    /// Its outer height.
    pub height: Length,
    /// Its share of the room that its siblings leave.
    pub grow: f32,
    /// Room outside its border.
    pub margin: Edges,
    /// Room inside its border.
    pub padding: Option<Edges>,
    /// The way its children follow each other.
    pub direction: Direction,
    /// Whether children that do not fit start a new row or column.
    pub wrap: bool,
    /// Room between children.
    pub gap: f32,
    /// Where children lie across `direction`.
    pub align: Align,
    /// Where children lie along `direction`.
    pub justify: Justify,

    /// The colour of text and knobs, or an image's tint.
    pub color: Option<Color>,
    /// The colour of filled bars and of the focus ring.
    pub accent: Option<Color>,
    /// The colour of a stroke around text.
    pub outline: Option<Color>,
    /// The colour behind it.
    pub background: Option<Color>,
    /// The width of its border.
    pub border: f32,
    /// The colour of its border, if not `color`.
    pub border_color: Option<Color>,
    /// The radius of its corners.
    pub radius: Option<f32>,
    /// Fades it and its children.
    pub opacity: f32,
    /// The path of a TTF, OTF or BMFont JSON file.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub font: Option<Arc<str>>,
    /// The height of an em.
    pub font_size: Option<f32>,
    /// Where its text lies.
    pub text_align: Option<TextAlign>,

    /// The controls inside it. Each is shared between snapshots until it is changed.
    pub children: Vec<Arc<Control>>,
}

impl Default for Control {
    fn default() -> Self {
        Self {
            kind: ControlKind::Panel,
            name: String::new(),
            visible: true,
            enabled: true,
            text: String::new(),
            image: None,
            value: 0.0,
            min: 0.0,
            max: 1.0,
            step: 0.0,
            message: None,
            target: None,
            modal: false,
            anchor: None,
            offset: Vec2::ZERO,
            width: Length::Auto,
            height: Length::Auto,
            grow: 0.0,
            margin: Edges::default(),
            padding: None,
            direction: Direction::default(),
            wrap: false,
            gap: 0.0,
            align: Align::default(),
            justify: Justify::default(),
            color: None,
            accent: None,
            outline: None,
            background: None,
            border: 0.0,
            border_color: None,
            radius: None,
            opacity: 1.0,
            font: None,
            font_size: None,
            text_align: None,
            children: Vec::new(),
        }
    }
}

impl Control {
    /// A control with every other field at its default.
    pub fn new(kind: ControlKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), ..Self::default() }
    }

    /// Sets [`text`](Self::text).
    pub fn with_text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    /// Sets [`value`](Self::value).
    pub fn with_value(self, value: f32) -> Self {
        Self { value, ..self }
    }

    /// Sets [`anchor`](Self::anchor) and [`offset`](Self::offset).
    pub fn with_anchor(self, anchor: Anchor, offset: Vec2) -> Self {
        Self { anchor: Some(anchor), offset, ..self }
    }

    /// Sets [`width`](Self::width) and [`height`](Self::height).
    pub fn with_size(self, width: Length, height: Length) -> Self {
        Self { width, height, ..self }
    }

    /// Sets [`children`](Self::children).
    pub fn with_children(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: children.into_iter().map(Arc::new).collect(), ..self }
    }

    /// Whether a toggle is switched on.
    pub fn is_on(&self) -> bool {
        self.value != 0.0
    }

    /// Whether the player can use a control of this kind.
    pub(crate) fn is_interactive(&self) -> bool {
        matches!(self.kind, ControlKind::Button | ControlKind::Toggle | ControlKind::Slider)
    }

    /// How far `value` is from `min` to `max`, from 0 to 1.
    pub(crate) fn fraction(&self) -> f32 {
        if self.max > self.min {
            let fraction = (self.value - self.min) / (self.max - self.min);
            fraction.clamp(0.0, 1.0)
        } else {
            0.0
        }
    }

    /// The first control of this name: this one, or one inside it.
    pub fn find(&self, name: &str) -> Option<&Self> {
        if self.name == name {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(name))
    }

    /// As [`find`](Self::find). Only the controls on the way to it stop being shared with snapshots.
    pub fn find_mut(&mut self, name: &str) -> Option<&mut Self> {
        if self.name == name {
            return Some(self);
        }
        let child = self.children.iter_mut().find(|child| child.find(name).is_some())?;
        Arc::make_mut(child).find_mut(name)
    }

    /// Calls `visit` on this control, and then on all inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        for child in &self.children {
            child.walk(visit);
        }
    }

    /// The control of this name, if it is interactive and neither it nor anything around it is hidden or disabled.
    pub(crate) fn find_usable(&self, name: &str) -> Option<&Self> {
        if !self.visible || !self.enabled {
            return None;
        }
        if self.name == name {
            return if self.is_interactive() { Some(self) } else { None };
        }
        self.children.iter().find_map(|child| child.find_usable(name))
    }

    /// The nearest value that a slider can take.
    pub(crate) fn snapped(&self, mut value: f32) -> f32 {
        if self.step > 0.0 {
            let steps = ((value - self.min) / self.step).round();
            value = self.min + steps * self.step;
        }
        // Unlike `clamp`, this turns NaN into `min`, and cannot panic.
        value.max(self.min).min(self.max)
    }

    /// Checks this control's own numbers.
    pub(crate) fn check(&self) -> Result<(), ValueError> {
        within("value", self.value, -MAX_VALUE..=MAX_VALUE)?;
        within("min", self.min, -MAX_VALUE..=MAX_VALUE)?;
        within("max", self.max, -MAX_VALUE..=MAX_VALUE)?;
        if self.max < self.min {
            return Err(field_error("max", &format!("is {}, which is below \"min\", {}", self.max, self.min)));
        }

        all_within("margin", &self.margin.0, -MAX_LENGTH..=MAX_LENGTH)?;
        all_within("offset", &self.offset.to_array(), -MAX_LENGTH..=MAX_LENGTH)?;
        within("step", self.step, 0.0..=MAX_LENGTH)?;
        within("width", self.width.number(), 0.0..=MAX_LENGTH)?;
        within("height", self.height.number(), 0.0..=MAX_LENGTH)?;
        within("grow", self.grow, 0.0..=MAX_LENGTH)?;
        within("gap", self.gap, 0.0..=MAX_LENGTH)?;
        within("border", self.border, 0.0..=MAX_LENGTH)?;
        if let Some(radius) = self.radius {
            within("radius", radius, 0.0..=MAX_LENGTH)?;
        }
        if let Some(padding) = self.padding {
            all_within("padding", &padding.0, 0.0..=MAX_LENGTH)?;
        }

        let colors = [
            ("color", self.color),
            ("accent", self.accent),
            ("outline", self.outline),
            ("background", self.background),
            ("borderColor", self.border_color),
        ];
        for (field, color) in colors {
            if let Some(color) = color {
                color.check(field)?;
            }
        }

        within("opacity", self.opacity, 0.0..=1.0)?;
        if let Some(font_size) = self.font_size {
            within("fontSize", font_size, 1.0..=MAX_LENGTH)?;
        }
        Ok(())
    }
}
