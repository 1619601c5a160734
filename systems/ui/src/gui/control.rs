//! One element of a GUI.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tickstone_appearance::Color;

use super::follow::Follow;
use super::style::{Align, Anchor, Direction, Edges, Justify, Length, Overflow, number_or_bool};
use crate::text::{Span, TextAlign, font_paths};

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
    /// Shows the one of its `options` that `value` counts to, and opens a list of them all.
    #[doc(alias("select", "combo box"))]
    Dropdown,
    /// Lets the player edit `text`, on one line, and sends it on Enter.
    #[serde(rename = "textField")]
    #[doc(alias("input", "text box", "line edit"))]
    TextField,
}

/// One element of a GUI, with all that is inside it. Lengths are in the GUI's design units.
///
/// `color`, `accent`, `outline`, `font`, `fallback_fonts` and `font_size` are inherited where they are unset.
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
    /// Pieces in other colours or in bold, which come after `text`.
    #[serde(serialize_with = "tickstone_data::added")]
    pub spans: Vec<Span>,
    /// What a text field shows, faintly, while it is empty.
    #[serde(serialize_with = "tickstone_data::added")]
    pub placeholder: String,
    /// The most characters that the player can put in a text field, if not 1,024.
    #[serde(serialize_with = "tickstone_data::added")]
    pub max_length: Option<u32>,
    /// Whether a text field shows dots, and keeps its text from the clipboard.
    #[serde(serialize_with = "tickstone_data::added")]
    pub password: bool,
    /// The path of its picture, from the game's root.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub image: Option<Arc<str>>,
    /// Where a slider or progress bar stands; for a toggle, 0 or 1; for a drop-down list, an index into `options`.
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
    /// What a drop-down list offers.
    #[serde(serialize_with = "tickstone_data::added")]
    pub options: Arc<[String]>,
    /// Shown when the pointer or the focus rests on it.
    #[serde(serialize_with = "tickstone_data::added")]
    pub tooltip: String,
    /// Any word for the kind of thing that it is, which lets the player drag it to a control that `accepts` that kind.
    #[serde(serialize_with = "tickstone_data::added")]
    pub drag: String,
    /// The kinds of `drag` that can be dropped on it.
    #[serde(serialize_with = "tickstone_data::added")]
    pub accepts: Vec<String>,

    /// Pins it to a place in its parent, outside the flow of its siblings.
    pub anchor: Option<Anchor>,
    /// Moves it after layout, to the right and down.
    pub offset: Vec2,
    /// Puts the place on it that `anchor` names, or else the middle of its bottom edge, where an entity is drawn.
    #[serde(serialize_with = "tickstone_data::added")]
    pub follow: Option<Follow>,
    /// From the followed entity to the point that is followed, in metres along the world's axes.
    #[serde(serialize_with = "tickstone_data::added")]
    pub follow_offset: Option<Vec3>,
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
    /// Unless it is 0, children fill a grid of this many equal columns, whatever `direction` and `wrap` say.
    #[serde(serialize_with = "tickstone_data::added")]
    #[doc(alias = "grid")]
    pub columns: u32,
    /// What becomes of children that do not fit.
    #[serde(serialize_with = "tickstone_data::added")]
    pub overflow: Overflow,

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
    /// The pixels along each edge of `image` that keep their size while the rest stretches.
    #[serde(serialize_with = "tickstone_data::added")]
    #[doc(alias("nine-patch", "nine-slice"))]
    pub slice: Option<Edges>,
    /// The design units that each of those pixels covers, if not 1.
    #[serde(serialize_with = "tickstone_data::added")]
    pub slice_scale: Option<f32>,
    /// Fades it and its children.
    pub opacity: f32,
    /// The path of a TTF, OTF or BMFont JSON file.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub font: Option<Arc<str>>,
    /// The paths of fonts to try, in this order, for letters that `font` lacks.
    #[serde(deserialize_with = "font_paths", serialize_with = "tickstone_data::added")]
    pub fallback_fonts: Vec<Arc<str>>,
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
            spans: Vec::new(),
            placeholder: String::new(),
            max_length: None,
            password: false,
            image: None,
            value: 0.0,
            min: 0.0,
            max: 1.0,
            step: 0.0,
            message: None,
            target: None,
            modal: false,
            options: Arc::default(),
            tooltip: String::new(),
            drag: String::new(),
            accepts: Vec::new(),
            anchor: None,
            offset: Vec2::ZERO,
            follow: None,
            follow_offset: None,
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
            columns: 0,
            overflow: Overflow::default(),
            color: None,
            accent: None,
            outline: None,
            background: None,
            border: 0.0,
            border_color: None,
            radius: None,
            slice: None,
            slice_scale: None,
            opacity: 1.0,
            font: None,
            fallback_fonts: Vec::new(),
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

    /// Sets [`spans`](Self::spans).
    pub fn with_spans(self, spans: impl IntoIterator<Item = Span>) -> Self {
        Self { spans: spans.into_iter().collect(), ..self }
    }

    /// Sets [`placeholder`](Self::placeholder).
    pub fn with_placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: placeholder.into(), ..self }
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

    /// Sets [`options`](Self::options).
    pub fn with_options(self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { options: options.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets [`overflow`](Self::overflow).
    pub fn with_overflow(self, overflow: Overflow) -> Self {
        Self { overflow, ..self }
    }

    /// Sets [`follow`](Self::follow) and [`follow_offset`](Self::follow_offset).
    pub fn with_follow(self, follow: impl Into<Follow>, offset: Vec3) -> Self {
        Self { follow: Some(follow.into()), follow_offset: Some(offset), ..self }
    }

    /// Sets [`children`](Self::children).
    pub fn with_children(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: children.into_iter().map(Arc::new).collect(), ..self }
    }

    /// Whether a toggle is switched on.
    pub fn is_on(&self) -> bool {
        self.value != 0.0
    }

    /// The option that a drop-down list stands at, unless `value` is the index of none.
    pub fn chosen(&self) -> Option<&str> {
        if self.value < 0.0 {
            return None;
        }
        self.options.get(self.value as usize).map(String::as_str)
    }

    /// Whether the player can use a control of this kind.
    pub(crate) fn is_interactive(&self) -> bool {
        use ControlKind::{Button, Dropdown, Slider, TextField, Toggle};
        matches!(self.kind, Button | Toggle | Slider | Dropdown | TextField)
    }

    pub(crate) fn has_text(&self) -> bool {
        !self.text.is_empty() || !self.spans.is_empty()
    }

    pub(crate) fn scrolls(&self) -> bool {
        self.overflow == Overflow::Scroll
    }

    pub(crate) fn is_draggable(&self) -> bool {
        !self.drag.is_empty()
    }

    /// Whether it takes the pointer's presses.
    pub(crate) fn responds(&self) -> bool {
        self.is_interactive() || self.scrolls() || self.is_draggable()
    }

    /// Recordings, the focus and scroll positions know a control only by its name.
    pub(crate) fn needs_name(&self) -> bool {
        self.responds() || !self.accepts.is_empty()
    }

    /// A copy that leaves its children out, and so costs the same however many it has.
    pub(crate) fn without_children(&self) -> Self {
        Self {
            name: self.name.clone(),
            text: self.text.clone(),
            spans: self.spans.clone(),
            placeholder: self.placeholder.clone(),
            image: self.image.clone(),
            message: self.message.clone(),
            target: self.target.clone(),
            options: self.options.clone(),
            tooltip: self.tooltip.clone(),
            drag: self.drag.clone(),
            accepts: self.accepts.clone(),
            follow: self.follow.clone(),
            font: self.font.clone(),
            fallback_fonts: self.fallback_fonts.clone(),
            children: Vec::new(),
            ..*self
        }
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

    /// The index among its siblings of each control on the way to the first of this name.
    pub(crate) fn path_to(&self, name: &str) -> Option<Vec<usize>> {
        if self.name == name {
            return Some(Vec::new());
        }
        for (index, child) in self.children.iter().enumerate() {
            if let Some(mut path) = child.path_to(name) {
                path.insert(0, index);
                return Some(path);
            }
        }
        None
    }

    /// This control, and each one along a path that starts at it.
    pub(crate) fn along(&self, path: &[usize]) -> Vec<&Self> {
        let mut controls = vec![self];
        for (depth, &index) in path.iter().enumerate() {
            controls.push(&controls[depth].children[index]);
        }
        controls
    }

    /// Calls `visit` on this control, and then on all inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        for child in &self.children {
            child.walk(visit);
        }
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
}
