//! Writing a [`Value`] as JSON.

use std::fmt::{self, Write};

use super::Value;

/// JSON, on one line; `{:#}` indents it. An entity is written as its handle, and NaN and the infinities as strings.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = if f.alternate() { Some(0) } else { None };
        write_value(f, self, indent)
    }
}

/// `indent` is the width of the current line's margin, or `None` to stay on one line.
fn write_value(f: &mut fmt::Formatter<'_>, value: &Value, indent: Option<usize>) -> fmt::Result {
    let is_nested = |item: &Value| matches!(item, Value::List(_) | Value::Map(_));
    match value {
        Value::Null => f.write_str("null"),
        Value::Bool(flag) => write!(f, "{flag}"),
        Value::Int(int) => write!(f, "{int}"),
        Value::UInt(int) => write!(f, "{int}"),
        Value::Float(float) if !float.is_finite() => write!(f, "\"{float}\""),
        // The shortest digits that read back to the same `f32`, where it is one.
        Value::Float(float) if f64::from(*float as f32) == *float => write!(f, "{:?}", *float as f32),
        Value::Float(float) => write!(f, "{float:?}"),
        Value::Text(text) => write_string(f, text),
        Value::Bytes(bytes) => write!(f, "\"{} bytes, {:016x}\"", bytes.len(), xxhash_rust::xxh3::xxh3_64(bytes)),
        Value::Entity(entity) => write!(f, "\"#{entity:?}\""),
        Value::Vec2(_) | Value::Vec3(_) | Value::Quat(_) => {
            write_value(f, &Value::list(value.lanes().unwrap_or_default().iter().copied()), None)
        }
        Value::List(items) => {
            // A list of numbers or names reads best on one line.
            let indent = if items.iter().any(is_nested) { indent } else { None };
            write_members(f, ['[', ']'], items.iter().map(|item| (None, item)), indent)
        }
        Value::Map(map) => {
            let indent = if map.is_empty() { None } else { indent };
            write_members(f, ['{', '}'], map.iter().map(|(key, item)| (Some(&**key), item)), indent)
        }
    }
}

fn write_members<'a>(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [char; 2],
    members: impl Iterator<Item = (Option<&'a str>, &'a Value)>,
    indent: Option<usize>,
) -> fmt::Result {
    let inner = indent.map(|indent| indent + 2);
    f.write_char(open)?;
    for (index, (key, value)) in members.enumerate() {
        match (inner, index) {
            (Some(width), 0) => write!(f, "\n{:width$}", "")?,
            (Some(width), _) => write!(f, ",\n{:width$}", "")?,
            (None, 0) => {}
            (None, _) => f.write_str(", ")?,
        }
        if let Some(key) = key {
            write_string(f, key)?;
            f.write_str(": ")?;
        }
        write_value(f, value, inner)?;
    }
    if let Some(width) = indent {
        write!(f, "\n{:width$}", "")?;
    }
    f.write_char(close)
}

fn write_string(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' => write!(f, "\\{c}")?,
            '\n' => f.write_str("\\n")?,
            '\0'..' ' => write!(f, "\\u{:04x}", u32::from(c))?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char('"')
}
