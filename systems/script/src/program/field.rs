//! One field that a script exposes, and how it is read from what `fields()` returns.

use tickstone_data::suggestion;

use crate::fault::{Fault, Outcome};
use crate::handles::{Declaration, Input};
use crate::value::{IntoVal, Text, Val};

/// One field that `fields()` declares.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// What it holds.
    pub kind: FieldKind,
    /// Its value unless a level gives another.
    pub default: Val,
    /// The least that its numbers should be.
    pub min: Option<f32>,
    /// The most that its numbers should be.
    pub max: Option<f32>,
    /// By how much an editor changes it.
    pub step: Option<f32>,
    /// What an editor calls it.
    pub label: Option<Text>,
}

/// What a [`Field`] holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldKind {
    /// A value of its default's type; anything, if that is `()`.
    LikeDefault,
    /// One of these strings.
    Choice(Vec<Text>),
    /// An entity, or `()`.
    Entity,
    /// A list of these.
    List(Box<Field>),
    /// Input from a named map.
    InputMap,
    /// A path relative to the level.
    File,
}

impl Field {
    fn new(kind: FieldKind, default: Val) -> Self {
        Self { kind, default, min: None, max: None, step: None, label: None }
    }

    /// Reads one entry of `fields()`: a plain default value, or a [`Declaration`].
    pub(super) fn read(value: &Val) -> Outcome<Self> {
        let Some(Declaration(details)) = value.to() else {
            if holds_declaration(value) {
                let fault = Fault::new("a declaration such as `entity_field()` stands inside an array or a map");
                return Err(fault.help("make it a field of its own, or use `list_of(..)`"));
            }
            return Ok(Self::new(FieldKind::LikeDefault, value.clone()));
        };
        let detail = |name: &str| details.get(name).cloned().unwrap_or_default();
        let kind: Text = detail("kind").to().unwrap_or_default();
        match kind.as_str() {
            "entity" => Ok(Self::new(FieldKind::Entity, Val::Unit)),
            "list" => {
                let item = Self::read(&detail("item"))?;
                Ok(Self::new(FieldKind::List(Box::new(item)), Vec::<Val>::new().into_val()))
            }
            "file" => Ok(Self::new(FieldKind::File, detail("default"))),
            "input" => Ok(Self::new(FieldKind::InputMap, Input::in_map(detail("default").to()).into_val())),
            "choice" => Self::choice(detail("options").to().unwrap_or_default(), detail("default").to()),
            // `ranged` and `hinted` wrap another field.
            _ => Self::read(&detail("field"))?.with_hints(&details),
        }
    }

    fn choice(options: Vec<Text>, default: Option<Text>) -> Outcome<Self> {
        match default.or_else(|| options.first().cloned()) {
            Some(default) if options.contains(&default) => {
                Ok(Self::new(FieldKind::Choice(options), Val::Text(default)))
            }
            _ => Err(Fault::new("the default is not one of the options")),
        }
    }

    fn with_hints(mut self, hints: &Val) -> Outcome<Self> {
        let Val::Map(hints) = hints else { return Ok(self) };
        for (hint, value) in hints.iter() {
            let number = || value.to::<f32>().ok_or_else(|| format!("`{hint}` must be a number"));
            match hint.as_str() {
                "min" => self.min = Some(number()?),
                "max" => self.max = Some(number()?),
                "step" => self.step = Some(number()?),
                "label" => self.label = Some(value.to().ok_or("`label` must be a string")?),
                // These belong to the declaration itself.
                "kind" | "field" => {}
                _ => {
                    let help = suggestion(hint, "hints", ["min", "max", "step", "label"]);
                    return Err(Fault::new(format!("`{hint}` is not a hint")).help(help));
                }
            }
        }
        Ok(self)
    }
}

fn holds_declaration(value: &Val) -> bool {
    match value {
        Val::List(items) => items.iter().any(holds_declaration),
        Val::Map(map) => map.values().any(holds_declaration),
        _ => value.to::<Declaration>().is_some(),
    }
}
