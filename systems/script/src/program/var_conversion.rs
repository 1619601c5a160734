//! Converts one of a level's untyped `vars` to the type of the field that it sets.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3, Vec4};
use hecs::Entity;
use tickstone_data::{Map, Value, ValueError, suggestion};

use super::{Field, FieldKind};
use crate::handles::Input;
use crate::value::{Color, IntoVal, Text, Val, color_from_hex};

/// Looks up the names in `vars`. A name that is not found gets a warning, but its field is still set.
pub(crate) trait Resolver {
    fn entity(&self, id: &str) -> Result<Entity, ValueError>;
    fn file(&self, path: &str) -> Result<(), ValueError>;
    fn input_map(&self, name: &str) -> Result<(), ValueError>;
}

impl Field {
    /// An error means that the field keeps its default. `warnings` gets the problems that still leave a usable value.
    pub(super) fn convert(
        &self,
        value: &Value,
        resolver: &dyn Resolver,
        warnings: &mut Vec<ValueError>,
    ) -> Result<Val, ValueError> {
        let converted = match &self.kind {
            FieldKind::Entity => convert_entity(value, resolver, warnings)?,
            _ if value.is_null() => self.default.clone(),
            FieldKind::LikeDefault => convert_like(&self.default, value)?,
            FieldKind::Choice(options) => convert_choice(options, value)?,
            FieldKind::List(item) => item.convert_list(value, resolver, warnings)?,
            FieldKind::InputMap => {
                let name = expect_text(value, "an input map's name")?;
                if let Err(unknown) = resolver.input_map(name) {
                    warnings.push(unknown);
                }
                Input::in_map(Some(name.into())).into_val()
            }
            FieldKind::File => {
                let path = expect_text(value, "a path")?;
                if let Err(missing) = resolver.file(path) {
                    warnings.push(missing);
                }
                path.into_val()
            }
        };
        if !converted.is_finite() {
            return Err(mismatch("a finite number", value));
        }
        if let Err(out_of_range) = self.check_range(&converted) {
            warnings.push(out_of_range);
        }
        Ok(converted)
    }

    /// Converts a list whose items are like this field.
    fn convert_list(
        &self,
        value: &Value,
        resolver: &dyn Resolver,
        warnings: &mut Vec<ValueError>,
    ) -> Result<Val, ValueError> {
        let items = value.as_list().ok_or_else(|| mismatch("a list", value))?;
        let mut converted = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let mut item_warnings = Vec::new();
            let result = self.convert(item, resolver, &mut item_warnings);
            for warning in item_warnings {
                warnings.push(warning.inside(index));
            }
            converted.push(result.map_err(|problem| problem.inside(index))?);
        }
        Ok(converted.into_val())
    }

    fn check_range(&self, value: &Val) -> Result<(), ValueError> {
        let (least, most) = match *value {
            Val::Int(n) => (n as f32, n as f32),
            Val::Float(x) => (x, x),
            Val::Vec2(v) => (v.min_element(), v.max_element()),
            Val::Vec3(v) => (v.min_element(), v.max_element()),
            Val::List(ref items) => {
                for item in items.iter() {
                    self.check_range(item)?;
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        let min = self.min.unwrap_or(f32::NEG_INFINITY);
        let max = self.max.unwrap_or(f32::INFINITY);
        if least < min || most > max {
            let problem = ValueError::new(format!("{value} is outside the field's range, {min} to {max}"));
            return Err(problem.help("keep within it, or widen it in the script's `fields()`"));
        }
        Ok(())
    }
}

/// An id that is null, empty or unknown gives `()`.
fn convert_entity(value: &Value, resolver: &dyn Resolver, warnings: &mut Vec<ValueError>) -> Result<Val, ValueError> {
    let id = match value {
        Value::Entity(entity) => return Ok(Val::Entity(*entity)),
        Value::Null => return Ok(Val::Unit),
        _ => expect_text(value, "an entity's id, or null")?,
    };
    if id.is_empty() {
        return Ok(Val::Unit);
    }
    match resolver.entity(id) {
        Ok(entity) => Ok(Val::Entity(entity)),
        Err(missing) => {
            warnings.push(missing);
            Ok(Val::Unit)
        }
    }
}

/// An exact match wins over one that differs only in letter case.
fn convert_choice(options: &[Text], value: &Value) -> Result<Val, ValueError> {
    let wanted = expect_text(value, "a string")?;
    let exact = options.iter().find(|option| option.as_str() == wanted);
    let Some(chosen) = exact.or_else(|| options.iter().find(|option| option.eq_ignore_ascii_case(wanted))) else {
        let help = suggestion(wanted, "options", options.iter().map(Text::as_str));
        return Err(ValueError::new(format!("{value} is not an option")).help(help));
    };
    Ok(Val::Text(chosen.clone()))
}

/// Converts `value` to the type of `default`. A default of `()` takes anything.
fn convert_like(default: &Val, value: &Value) -> Result<Val, ValueError> {
    let as_written = Val::from_value(value);
    match (default, &as_written) {
        (Val::Unit, _) => Ok(as_written),
        (Val::List(defaults), Val::List(_)) => convert_list_like(defaults, value.as_list().unwrap_or_default()),
        (Val::Map(defaults), Val::Map(_)) => convert_map_like(defaults, value.as_map().unwrap_or(&Map::default())),
        _ if default.type_name() == as_written.type_name() => Ok(as_written),
        _ => coerce(default, value, &as_written).ok_or_else(|| {
            let help = format!("a field has the type of its default, which is {default}");
            mismatch(describe_type_of(default), value).help(help)
        }),
    }
}

/// A list whose default items all have one type holds that type. Any other list takes anything.
fn convert_list_like(defaults: &[Val], items: &[Value]) -> Result<Val, ValueError> {
    let item_default = match defaults.first() {
        Some(first) if defaults.iter().all(|item| item.type_name() == first.type_name()) => first,
        _ => &Val::Unit,
    };
    let mut converted = Vec::new();
    for (index, item) in items.iter().enumerate() {
        converted.push(convert_like(item_default, item).map_err(|problem| problem.inside(index))?);
    }
    Ok(converted.into_val())
}

/// The keys that `entries` leaves out keep their defaults.
fn convert_map_like(defaults: &BTreeMap<Text, Val>, entries: &Map) -> Result<Val, ValueError> {
    let mut merged = defaults.clone();
    for (key, value) in entries {
        let key: &str = key;
        let default = defaults.get(key).unwrap_or(&Val::Unit);
        merged.insert(key.into(), convert_like(default, value).map_err(|problem| problem.inside(key))?);
    }
    Ok(merged.into_val())
}

/// The conversions from another type, such as three numbers to a vector. `as_written` is `value` unconverted.
fn coerce(default: &Val, value: &Value, as_written: &Val) -> Option<Val> {
    let numbers: Vec<f32> = as_written.to().unwrap_or_default();
    match (default, as_written, numbers.as_slice()) {
        (Val::Bool(_), ..) => value.as_bool().map(Val::Bool),
        (Val::Int(_), ..) => value.as_i64().map(Val::Int),
        (Val::Float(_), ..) => as_written.to().map(Val::Float),
        (Val::Char(_), Val::Text(text), _) => text.parse().ok().map(Val::Char),
        (Val::Function(_), Val::Text(name), _) => Some(Val::Function(name.clone())),
        (Val::Vec2(_), _, &[x, y]) => Some(Val::Vec2(Vec2::new(x, y))),
        (Val::Vec3(_), _, &[x, y, z]) => Some(Val::Vec3(Vec3::new(x, y, z))),
        (Val::Quat(_), _, &[x, y, z, w]) => Some(Val::Quat(Quat::from_xyzw(x, y, z, w))),
        (Val::Color(_), _, &[r, g, b]) => Some(Val::Color(Color(Vec4::new(r, g, b, 1.0)))),
        (Val::Color(_), _, &[r, g, b, a]) => Some(Val::Color(Color(Vec4::new(r, g, b, a)))),
        (Val::Color(_), Val::Text(hex), _) => color_from_hex(hex).map(Val::Color),
        _ => None,
    }
}

/// What a level must write for a field with this default.
fn describe_type_of(default: &Val) -> &'static str {
    match default {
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
    }
}

fn expect_text<'a>(value: &'a Value, expected: &str) -> Result<&'a str, ValueError> {
    value.as_str().ok_or_else(|| mismatch(expected, value))
}

pub(super) fn mismatch(expected: &str, found: &Value) -> ValueError {
    const MAX_QUOTED_CHARS: usize = 60;
    let found: String = found.to_string().chars().take(MAX_QUOTED_CHARS).collect();
    ValueError::new(format!("expected {expected}, but found {found}")).help(format!("write {expected}"))
}
