//! The fields that a script exposes, and how a level's untyped `vars` become them.

use glam::{Quat, Vec2, Vec3, Vec4};
use hecs::Entity;
use rhai::Dynamic;
use tickstone_data::{Value, ValueError, suggestion};

use crate::api::{Fault, Outcome};
use crate::interpreter::This;
use crate::library::{Input, color_from_hex};
use crate::value::dynamic::to_plain;
use crate::value::{Color, Fields, HandleType, IntoVal, Text, Val};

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

/// What `entity_field()` and its kin return: a map with a `kind`.
pub(crate) struct Declaration(pub Val);

impl Declaration {
    pub fn new<const N: usize>(kind: &str, details: [(&str, Val); N]) -> Self {
        Self(Val::map([("kind", kind.into_val())].into_iter().chain(details)))
    }
}

impl HandleType for Declaration {
    const NAME: &'static str = "Field";
    type Data = Val;

    fn pack(self) -> Val {
        self.0
    }

    fn unpack(data: Val) -> Self {
        Self(data)
    }
}

/// All that a script's `fields()` declares.
#[derive(Default)]
pub(crate) struct Schema {
    pub fields: Vec<(Text, Field)>,
    pub defaults: Fields,
}

/// What the names in `vars` refer to. What is missing is a problem, but not one that discards the field.
pub(crate) trait Resolver {
    fn entity(&self, id: &str) -> Result<Entity, ValueError>;
    fn file(&self, path: &str) -> Result<(), ValueError>;
    fn input_map(&self, name: &str) -> Result<(), ValueError>;
}

impl Schema {
    pub(super) fn read(declared: &Dynamic) -> Outcome<Self> {
        let declared = to_plain(declared).map_err(|part| {
            format!("the field `{}` holds {}, which cannot be saved", part.path.trim_start_matches('.'), part.what)
        })?;
        let Val::Map(declared) = declared else {
            let fault = Fault::new(format!("`fields()` must return a map, not {}", declared.type_name()));
            return Err(fault.help("end it with a map, and no semicolon: `#{ speed: 2.0 }`"));
        };
        let mut fields = Vec::new();
        for (name, value) in declared.iter() {
            if This::SUPPLIED.contains(&name.as_str()) {
                let fault = Fault::new(format!("`this.{name}` is supplied by the engine, and cannot be declared"));
                return Err(fault.help("give your field another name"));
            }
            let field = Field::read(value).map_err(|fault| format!("in the field `{name}`, {fault}"))?;
            fields.push((name.clone(), field));
        }
        let defaults = fields.iter().map(|(name, field)| (name.clone(), field.default.clone())).collect();
        Ok(Self { fields, defaults })
    }

    /// Converts `vars` to the fields' types. One that is undeclared or does not convert is left out.
    pub fn overrides(&self, vars: &Value, resolver: &dyn Resolver, problems: &mut Vec<ValueError>) -> Vec<(Text, Val)> {
        let Some(vars) = vars.as_map() else {
            problems.extend((!vars.is_null()).then(|| mismatch("an object, such as {\"speed\": 2}", vars)));
            return Vec::new();
        };
        let mut overrides = Vec::new();
        for (key, value) in vars {
            let mut found = Vec::new();
            match self.fields.iter().find(|(name, _)| name.as_str() == &**key) {
                Some((name, field)) => match field.convert(value, resolver, &mut found) {
                    Ok(value) => overrides.push((name.clone(), value)),
                    Err(problem) => found.push(problem),
                },
                None => {
                    let help = suggestion(key, "fields", self.fields.iter().map(|(name, _)| name.as_str()));
                    found.push(ValueError::new(format!("the script declares no field \"{key}\"")).help(help));
                }
            }
            problems.extend(found.into_iter().map(|problem| problem.inside(&**key)));
        }
        overrides
    }
}

impl Field {
    fn new(kind: FieldKind, default: Val) -> Self {
        Self { kind, default, min: None, max: None, step: None, label: None }
    }

    fn read(value: &Val) -> Outcome<Self> {
        let Some(Declaration(details)) = value.to() else {
            if holds_declaration(value) {
                let fault = Fault::new("a declaration such as `entity_field()` stands inside an array or a map");
                return Err(fault.help("make it a field of its own, or use `list_of(..)`"));
            }
            return Ok(Self::new(FieldKind::LikeDefault, value.clone()));
        };
        let detail = |name: &str| details.get(name).cloned().unwrap_or_default();
        Ok(match detail("kind").to::<Text>().unwrap_or_default().as_str() {
            "entity" => Self::new(FieldKind::Entity, Val::Unit),
            "list" => Self::new(FieldKind::List(Self::read(&detail("item"))?.into()), Vec::<Val>::new().into_val()),
            "file" => Self::new(FieldKind::File, detail("default")),
            "input" => Self::new(FieldKind::InputMap, Input::in_map(detail("default").to()).into_val()),
            "choice" => {
                let options: Vec<Text> = detail("options").to().unwrap_or_default();
                let default = detail("default").to().or(options.first().cloned());
                let default = default.filter(|default| options.contains(default));
                Self::new(
                    FieldKind::Choice(options),
                    default.ok_or("the default is not one of the options")?.into_val(),
                )
            }
            _ => Self::read(&detail("field"))?.with_hints(&details)?,
        })
    }

    fn with_hints(mut self, hints: &Val) -> Outcome<Self> {
        let Val::Map(hints) = hints else { return Ok(self) };
        for (hint, value) in hints.iter() {
            let number = || value.to::<f32>().ok_or_else(|| format!("`{hint}` must be a number")).map(Some);
            match hint.as_str() {
                "min" => self.min = number()?,
                "max" => self.max = number()?,
                "step" => self.step = number()?,
                "label" => self.label = Some(value.to().ok_or("`label` must be a string")?),
                "kind" | "field" => {}
                _ => {
                    let help = suggestion(hint, "hints", ["min", "max", "step", "label"]);
                    return Err(Fault::new(format!("`{hint}` is not a hint")).help(help));
                }
            }
        }
        Ok(self)
    }

    fn convert(
        &self,
        value: &Value,
        resolver: &dyn Resolver,
        problems: &mut Vec<ValueError>,
    ) -> Result<Val, ValueError> {
        let text = |expected| value.as_str().ok_or_else(|| mismatch(expected, value));
        let converted = match &self.kind {
            FieldKind::Entity => match value {
                Value::Entity(entity) => Val::Entity(*entity),
                Value::Null => Val::Unit,
                _ => {
                    let id = Some(text("an entity's id, or null")?).filter(|id| !id.is_empty());
                    id.and_then(|id| resolver.entity(id).map_err(|missing| problems.push(missing)).ok()).into_val()
                }
            },
            _ if value.is_null() => self.default.clone(),
            FieldKind::LikeDefault => like(&self.default, value)?,
            FieldKind::Choice(options) => {
                let wanted = text("a string")?;
                let exact = options.iter().find(|option| option.as_str() == wanted);
                let chosen = exact.or_else(|| options.iter().find(|option| option.eq_ignore_ascii_case(wanted)));
                let help = || suggestion(wanted, "options", options.iter().map(Text::as_str));
                Val::Text(
                    chosen.ok_or_else(|| ValueError::new(format!("{value} is not an option")).help(help()))?.clone(),
                )
            }
            FieldKind::List(item) => {
                let items = value.as_list().ok_or_else(|| mismatch("a list", value))?;
                let converted = items.iter().enumerate().map(|(index, value)| {
                    let mut found = Vec::new();
                    let converted = item.convert(value, resolver, &mut found);
                    problems.extend(found.into_iter().map(|problem| problem.inside(index)));
                    converted.map_err(|problem| problem.inside(index))
                });
                converted.collect::<Result<Vec<_>, _>>()?.into_val()
            }
            FieldKind::InputMap => {
                let name = text("an input map's name")?;
                problems.extend(resolver.input_map(name).err());
                Input::in_map(Some(name.into())).into_val()
            }
            FieldKind::File => {
                let path = text("a path")?;
                problems.extend(resolver.file(path).err());
                path.into_val()
            }
        };
        if !converted.is_finite() {
            return Err(mismatch("a finite number", value));
        }
        problems.extend(self.check_range(&converted).err());
        Ok(converted)
    }

    fn check_range(&self, value: &Val) -> Result<(), ValueError> {
        let (min, max) = (self.min.unwrap_or(f32::NEG_INFINITY), self.max.unwrap_or(f32::INFINITY));
        let (least, most) = match value {
            Val::Vec2(v) => (v.min_element(), v.max_element()),
            Val::Vec3(v) => (v.min_element(), v.max_element()),
            Val::List(items) => return items.iter().try_for_each(|item| self.check_range(item)),
            _ => value.to::<f32>().map_or((min, max), |number| (number, number)),
        };
        if least < min || most > max {
            let problem = ValueError::new(format!("{value} is outside the field's range, {min} to {max}"));
            return Err(problem.help("keep within it, or widen it in the script's `fields()`"));
        }
        Ok(())
    }
}

fn holds_declaration(value: &Val) -> bool {
    match value {
        Val::List(items) => items.iter().any(holds_declaration),
        Val::Map(map) => map.values().any(holds_declaration),
        _ => value.to::<Declaration>().is_some(),
    }
}

/// `value` as the type of `default`.
fn like(default: &Val, value: &Value) -> Result<Val, ValueError> {
    let natural = Val::from_value(value);
    let numbers: Vec<f32> = natural.to().unwrap_or_default();
    let converted = match (default, &natural, numbers.as_slice()) {
        (Val::Unit, ..) => Some(natural),
        (Val::List(defaults), Val::List(_), _) => {
            // A list whose default items all have one type holds that type.
            let item =
                defaults.first().filter(|first| defaults.iter().all(|item| item.type_name() == first.type_name()));
            let items = value.as_list().unwrap_or_default().iter().enumerate();
            let items =
                items.map(|(index, value)| like(item.unwrap_or(&Val::Unit), value).map_err(|e| e.inside(index)));
            Some(items.collect::<Result<Vec<_>, _>>()?.into_val())
        }
        (Val::Map(defaults), Val::Map(_), _) => {
            let mut merged = (**defaults).clone();
            for (key, value) in value.as_map().into_iter().flatten() {
                let converted = like(defaults.get(&**key).unwrap_or(&Val::Unit), value);
                merged.insert((**key).into(), converted.map_err(|problem| problem.inside(&**key))?);
            }
            Some(merged.into_val())
        }
        _ if default.type_name() == natural.type_name() => Some(natural),
        (Val::Bool(_), ..) => value.as_bool().map(Val::Bool),
        (Val::Int(_), ..) => value.as_i64().map(Val::Int),
        (Val::Float(_), ..) => natural.to().map(Val::Float),
        (Val::Char(_), Val::Text(text), _) => text.parse().ok().map(Val::Char),
        (Val::Function(_), Val::Text(name), _) => Some(Val::Function(name.clone())),
        (Val::Vec2(_), _, &[x, y]) => Some(Val::Vec2(Vec2::new(x, y))),
        (Val::Vec3(_), _, &[x, y, z]) => Some(Val::Vec3(Vec3::new(x, y, z))),
        (Val::Quat(_), _, &[x, y, z, w]) => Some(Val::Quat(Quat::from_xyzw(x, y, z, w))),
        (Val::Color(_), _, &[r, g, b]) => Some(Val::Color(Color(Vec4::new(r, g, b, 1.0)))),
        (Val::Color(_), _, &[r, g, b, a]) => Some(Val::Color(Color(Vec4::new(r, g, b, a)))),
        (Val::Color(_), Val::Text(hex), _) => color_from_hex(hex).ok().map(Val::Color),
        _ => None,
    };
    converted.ok_or_else(|| {
        let expected = match default {
            Val::Bool(_) => "true or false",
            Val::Int(_) => "a whole number",
            Val::Float(_) => "a number",
            Val::Vec2(_) => "two numbers, [x, y]",
            Val::Vec3(_) => "three numbers, [x, y, z]",
            Val::Quat(_) => "four numbers, [x, y, z, w]",
            Val::Color(_) => "a colour, [r, g, b] or [r, g, b, a]",
            Val::List(_) => "a list",
            Val::Map(_) => "an object",
            _ => "a string",
        };
        mismatch(expected, value).help(format!("a field has the type of its default, which is {default}"))
    })
}

fn mismatch(expected: &str, found: &Value) -> ValueError {
    let found: String = found.to_string().chars().take(60).collect();
    ValueError::new(format!("expected {expected}, but found {found}")).help(format!("write {expected}"))
}
