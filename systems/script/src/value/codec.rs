//! Script values as the simulation's [`Value`]s, and their hash.

use std::rc::Rc;

use glam::Vec4;
use tickstone_data::Value;
use tickstone_sim::StateHasher;

use super::{Color, Handle, Text, Val};

/// Starts the only key of a map that stands for a type which [`Value`] lacks.
const MARK: char = '$';

impl Val {
    /// The plain form, for components, rows and dumps: a colour is four numbers, and a character a string.
    pub fn to_value(&self) -> Value {
        self.convert(false)
    }

    /// The form from which [`from_value`](Self::from_value) gives back exactly this value and type.
    #[doc(hidden)]
    pub fn to_exact_value(&self) -> Value {
        self.convert(true)
    }

    fn convert(&self, exact: bool) -> Value {
        let marked = |mark: &str, value| if exact { Value::map([(format!("{MARK}{mark}"), value)]) } else { value };
        match self {
            Self::Unit | Self::Foreign(_) => Value::Null,
            Self::Bool(b) => (*b).into(),
            Self::Int(n) => (*n).into(),
            Self::Float(x) => (*x).into(),
            Self::Text(text) => text.as_str().into(),
            Self::Vec2(v) => (*v).into(),
            Self::Vec3(v) => (*v).into(),
            Self::Quat(q) => (*q).into(),
            Self::Entity(entity) => (*entity).into(),
            Self::Bytes(bytes) => Value::Bytes(bytes.as_slice().into()),
            Self::List(items) => Value::list(items.iter().map(|item| item.convert(exact))),
            Self::Map(map) => {
                let entries = Value::map(map.iter().map(|(key, value)| (key.as_str(), value.convert(exact))));
                let looks_marked = map.len() == 1 && map.keys().all(|key| key.starts_with(MARK));
                if looks_marked { marked("map", entries) } else { entries }
            }
            Self::Char(c) => marked("char", c.to_string().into()),
            Self::Color(color) => marked("color", Value::list(color.0.to_array())),
            Self::Function(name) => marked("fn", name.as_str().into()),
            Self::Handle(handle) => marked("handle", vec![handle.kind().into(), handle.data().convert(exact)].into()),
        }
    }

    /// Converts any [`Value`]. Floats are rounded to `f32`, and an integer above `i64::MAX` wraps.
    pub fn from_value(value: &Value) -> Self {
        match value {
            Value::Null => Self::Unit,
            Value::Bool(b) => Self::Bool(*b),
            Value::Int(n) => Self::Int(*n),
            Value::UInt(n) => Self::Int(n.cast_signed()),
            Value::Float(x) => Self::Float(*x as f32),
            Value::Text(text) => Self::Text((**text).into()),
            Value::Bytes(bytes) => Self::Bytes(Rc::new(bytes.to_vec())),
            Value::Vec2(v) => Self::Vec2(*v),
            Value::Vec3(v) => Self::Vec3(*v),
            Value::Quat(q) => Self::Quat(*q),
            Value::Entity(entity) => Self::Entity(*entity),
            Value::List(items) => Self::list(items.iter().map(Self::from_value)),
            Value::Map(map) => Self::from_marked(map).unwrap_or_else(|| Self::from_entries(map)),
        }
    }

    fn from_entries(map: &tickstone_data::Map) -> Self {
        Self::map(map.iter().map(|(key, value)| (&**key, Self::from_value(value))))
    }

    fn from_marked(map: &tickstone_data::Map) -> Option<Self> {
        let (mark, value) = map.iter().next().filter(|_| map.len() == 1)?;
        Some(match (mark.strip_prefix(MARK)?, value.as_list()) {
            ("map", _) => Self::from_entries(value.as_map()?),
            ("char", _) => Self::Char(value.as_str()?.chars().next()?),
            ("fn", _) => Self::Function(value.as_str()?.into()),
            ("handle", Some([kind, data])) => Self::Handle(Handle::new(kind.as_str()?, Self::from_value(data))),
            ("color", Some([r, g, b, a])) => {
                let part = |part: &Value| part.as_f64().map(|part| part as f32);
                Self::Color(Color(Vec4::new(part(r)?, part(g)?, part(b)?, part(a)?)))
            }
            _ => return None,
        })
    }

    /// Adds the value and its type, with every NaN alike.
    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        let mut floats = |kind: u8, parts: &[f32]| {
            hasher.value(&kind);
            parts.iter().for_each(|&part| hasher.f32(part));
        };
        match self {
            Self::Float(x) => floats(0, &[*x]),
            Self::Vec2(v) => floats(1, &v.to_array()),
            Self::Vec3(v) => floats(2, &v.to_array()),
            Self::Quat(q) => floats(3, &q.to_array()),
            Self::Color(color) => floats(4, &color.0.to_array()),
            Self::Unit | Self::Foreign(_) => hasher.value(&5_u8),
            Self::Bool(b) => hasher.value(&(6_u8, b)),
            Self::Int(n) => hasher.value(&(7_u8, n)),
            Self::Char(c) => hasher.value(&(8_u8, c)),
            Self::Text(text) => hasher.value(&(9_u8, text.as_str())),
            Self::Function(name) => hasher.value(&(10_u8, name.as_str())),
            Self::Entity(entity) => hasher.value(&(11_u8, entity.to_bits())),
            Self::Bytes(bytes) => {
                hasher.value(&12_u8);
                hasher.bytes(bytes);
            }
            Self::List(items) => {
                hasher.value(&(13_u8, items.len() as u64));
                items.iter().for_each(|item| item.hash(hasher));
            }
            Self::Map(map) => {
                hasher.value(&(14_u8, map.len() as u64));
                for (key, value) in map.iter() {
                    hasher.bytes(key.as_bytes());
                    value.hash(hasher);
                }
            }
            Self::Handle(handle) => {
                hasher.value(&(15_u8, handle.kind()));
                handle.data().hash(hasher);
            }
        }
    }
}

pub(crate) fn hash_entries<'a>(entries: impl Iterator<Item = (&'a Text, &'a Val)>, hasher: &mut StateHasher) {
    for (name, value) in entries {
        hasher.bytes(name.as_bytes());
        value.hash(hasher);
    }
    // No name is this long, so it marks the end.
    hasher.u64(u64::MAX);
}
