//! Converts script values to and from the simulation's [`Value`], and hashes them.

use std::rc::Rc;

use glam::{Quat, Vec4};
use tickstone_data::{Map, Value};
use tickstone_sim::StateHasher;

use super::{Color, Handle, Text, Val};

/// [`Value`] has no characters, colours, functions or handles. The exact form stores each as a map with one key, its
/// tag, which starts with this character: `{"$char": "x"}`.
const TAG_PREFIX: char = '$';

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
        let tagged = |tag: &str, value| {
            if exact { Value::map([(format!("{TAG_PREFIX}{tag}"), value)]) } else { value }
        };
        match self {
            Self::Unit | Self::Foreign(_) => Value::Null,
            Self::Bool(b) => (*b).into(),
            Self::Int(n) => (*n).into(),
            Self::Float(x) => canonical(*x).into(),
            Self::Text(text) => text.as_str().into(),
            Self::Vec2(v) => v.map(canonical).into(),
            Self::Vec3(v) => v.map(canonical).into(),
            Self::Quat(q) => Quat::from_array(q.to_array().map(canonical)).into(),
            Self::Entity(entity) => (*entity).into(),
            Self::Bytes(bytes) => Value::Bytes(bytes.as_slice().into()),
            Self::List(items) => Value::list(items.iter().map(|item| item.convert(exact))),
            Self::Map(map) => {
                let entries = Value::map(map.iter().map(|(key, value)| (key.as_str(), value.convert(exact))));
                // A script's own map can look like a tagged value, so it is escaped with a tag of its own.
                let looks_tagged = map.len() == 1 && map.keys().all(|key| key.starts_with(TAG_PREFIX));
                if looks_tagged { tagged("map", entries) } else { entries }
            }
            Self::Char(c) => tagged("char", c.to_string().into()),
            Self::Color(color) => tagged("color", Value::list(color.0.to_array().map(canonical))),
            Self::Function(name) => tagged("fn", name.as_str().into()),
            Self::Handle(handle) => tagged("handle", vec![handle.kind().into(), handle.data().convert(exact)].into()),
        }
    }

    /// Converts any [`Value`]. Floats are rounded to `f32`, and an integer above `i64::MAX` wraps.
    pub fn from_value(value: &Value) -> Self {
        Self::decode(value, true)
    }

    /// Like [`from_value`](Self::from_value), for what a player sent. A function or a handle stays a map: a forged
    /// `#{ len: Fn("win") }` would make `payload.len()` call whatever the sender likes.
    #[doc(hidden)]
    pub fn from_untrusted(value: &Value) -> Self {
        Self::decode(value, false)
    }

    /// Whether it is or holds a function or a handle, which means nothing to the other half of a game.
    #[doc(hidden)]
    pub fn has_references(&self) -> bool {
        match self {
            Self::Function(_) | Self::Handle(_) | Self::Foreign(_) => true,
            Self::List(items) => items.iter().any(Self::has_references),
            Self::Map(map) => map.values().any(Self::has_references),
            _ => false,
        }
    }

    fn decode(value: &Value, is_trusted: bool) -> Self {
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
            Value::List(items) => Self::list(items.iter().map(|item| Self::decode(item, is_trusted))),
            Value::Map(map) => {
                Self::from_tagged(map, is_trusted).unwrap_or_else(|| Self::from_entries(map, is_trusted))
            }
        }
    }

    fn from_entries(map: &Map, is_trusted: bool) -> Self {
        Self::map(map.iter().map(|(key, value)| (&**key, Self::decode(value, is_trusted))))
    }

    /// The value that `map` stands for, if it is a well-formed tagged value.
    fn from_tagged(map: &Map, is_trusted: bool) -> Option<Self> {
        if map.len() != 1 {
            return None;
        }
        let (key, value) = map.iter().next()?;
        let tag = key.strip_prefix(TAG_PREFIX)?;
        match (tag, value.as_list()) {
            ("map", _) => Some(Self::from_entries(value.as_map()?, is_trusted)),
            ("char", _) => Some(Self::Char(value.as_str()?.chars().next()?)),
            ("fn", _) if is_trusted => Some(Self::Function(value.as_str()?.into())),
            ("handle", Some([kind, data])) if is_trusted => {
                Some(Self::Handle(Handle::new(kind.as_str()?, Self::from_value(data))))
            }
            ("color", Some([r, g, b, a])) => {
                let rgba = Vec4::new(r.as_f64()? as f32, g.as_f64()? as f32, b.as_f64()? as f32, a.as_f64()? as f32);
                Some(Self::Color(Color(rgba)))
            }
            _ => None,
        }
    }

    /// Hashes the value and its type. Every NaN hashes the same.
    ///
    /// The type numbers are part of recorded hashes, so they must never change.
    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        match self {
            Self::Float(x) => hash_floats(hasher, 0, &[*x]),
            Self::Vec2(v) => hash_floats(hasher, 1, &v.to_array()),
            Self::Vec3(v) => hash_floats(hasher, 2, &v.to_array()),
            Self::Quat(q) => hash_floats(hasher, 3, &q.to_array()),
            Self::Color(color) => hash_floats(hasher, 4, &color.0.to_array()),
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
                for item in items.iter() {
                    item.hash(hasher);
                }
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

/// `x`, or for any NaN the quiet one with no sign. Processors, and compilers, disagree about the bits of a NaN.
#[inline]
pub(crate) fn canonical(x: f32) -> f32 {
    if x.is_nan() { f32::from_bits(0x7fc0_0000) } else { x }
}

fn hash_floats(hasher: &mut StateHasher, type_number: u8, floats: &[f32]) {
    hasher.value(&type_number);
    for &float in floats {
        hasher.f32(float);
    }
}

/// Hashes named values, such as an instance's fields.
pub(crate) fn hash_entries<'a>(entries: impl Iterator<Item = (&'a Text, &'a Val)>, hasher: &mut StateHasher) {
    for (name, value) in entries {
        hasher.bytes(name.as_bytes());
        value.hash(hasher);
    }
    // Each name starts with its length, and no name is this long, so this marks the end.
    hasher.u64(u64::MAX);
}
