//! The [`Value`] type, and looking inside one.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;

use super::{Map, Step, ValuePath};
use crate::suggest::same_name;

/// The deepest nesting accepted from a file, so that no recursion over a value can exhaust the stack.
pub(crate) const MAX_DEPTH: usize = 128;

/// Any data: JSON, plus the vectors and entities that games are made of. `Display` writes it as JSON.
///
/// Saves and recordings are made of these variants, so there will be no others.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "json", alias = "variant")]
pub enum Value {
    /// Nothing: `null`, `None` or `()`.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A whole number above `i64::MAX`.
    UInt(u64),
    /// A number with a fraction. Every `f32` is held exactly.
    Float(f64),
    /// A string.
    Text(Arc<str>),
    /// Opaque data.
    Bytes(Arc<[u8]>),
    /// A 2D vector.
    Vec2(Vec2),
    /// A 3D vector.
    Vec3(Vec3),
    /// A rotation.
    Quat(Quat),
    /// A reference to an entity.
    Entity(Entity),
    /// Values in order. A map whose keys are not strings is a list of pairs.
    List(Vec<Value>),
    /// Values by name.
    Map(Map),
}

impl Value {
    /// A map of these entries.
    pub fn map<K: Into<Arc<str>>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// A list of these items.
    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// A map's entry, by its exact name or else ignoring case and underscores.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let map = self.as_map()?;
        if let Some(exact) = map.get(key) {
            return Some(exact);
        }
        map.iter().find(|(name, _)| same_name(name, key)).map(|(_, value)| value)
    }

    /// The value at the end of `path`.
    pub fn at(&self, path: &ValuePath) -> Option<&Value> {
        let mut value = self;
        for step in path.steps() {
            value = match step {
                Step::Key(key) => value.get(key)?,
                Step::Index(index) => value.as_list()?.get(*index)?,
            };
        }
        Some(value)
    }

    /// Whether this is [`Value::Null`].
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// A boolean, or the 0 or 1 that some exporters write for one.
    pub fn as_bool(&self) -> Option<bool> {
        match (self, self.as_i64()) {
            (Self::Bool(flag), _) => Some(*flag),
            (_, Some(0)) => Some(false),
            (_, Some(1)) => Some(true),
            _ => None,
        }
    }

    /// A whole number, also when written as `3.0`.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Int(int) => Some(int),
            Self::Float(float) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => Some(float as i64),
            _ => None,
        }
    }

    /// Any number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::UInt(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// A string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// An entity.
    pub fn as_entity(&self) -> Option<Entity> {
        if let Self::Entity(entity) = self { Some(*entity) } else { None }
    }

    /// A list's items.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// A map's entries.
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The numbers of a vector or a rotation.
    pub(crate) fn lanes(&self) -> Option<&[f32]> {
        match self {
            Self::Vec2(vector) => Some(vector.as_ref()),
            Self::Vec3(vector) => Some(vector.as_ref()),
            Self::Quat(rotation) => Some(rotation.as_ref()),
            _ => None,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from! {
    bool => Bool, u8 => Int, u16 => Int, i32 => Int, u32 => Int, i64 => Int, f32 => Float, f64 => Float,
    &str => Text, String => Text, Arc<str> => Text, Vec2 => Vec2, Vec3 => Vec3, Quat => Quat, Entity => Entity,
    Vec<Value> => List, Map => Map,
}

impl From<u64> for Value {
    fn from(value: u64) -> Self {
        i64::try_from(value).map_or(Self::UInt(value), Self::Int)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
