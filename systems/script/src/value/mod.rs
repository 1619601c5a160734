//! The values that scripts exchange with the engine and keep between hooks.

mod codec;
mod convert;
pub(crate) mod dynamic;
mod fields;
mod size;
mod types;

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3, Vec4};
use hecs::Entity;

pub(crate) use codec::hash_entries;
pub use convert::{FromVal, HandleType, IntoVal};
pub use fields::Fields;
pub(crate) use size::Size;
pub use types::{NameKind, Type};

/// A shared, immutable string: Rhai's own, so that it enters and leaves a script without a copy.
pub type Text = rhai::ImmutableString;

/// A script value. A clone shares lists and maps, so snapshots of script state are cheap.
///
/// Equality is exact: `1` differs from `1.0`, `0.0` from `-0.0`, and a NaN equals a NaN.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Val {
    /// Nothing: `()`.
    #[default]
    Unit,
    /// `true` or `false`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A float.
    Float(f32),
    /// One character.
    Char(char),
    /// A 2D vector.
    Vec2(Vec2),
    /// A 3D vector.
    Vec3(Vec3),
    /// A rotation.
    Quat(Quat),
    /// A linear colour.
    Color(Color),
    /// An entity, which may no longer exist.
    Entity(Entity),
    /// A string.
    Text(Text),
    /// An array.
    List(Rc<Vec<Val>>),
    /// An object map.
    Map(Rc<BTreeMap<Text, Val>>),
    /// A blob.
    Bytes(Rc<Vec<u8>>),
    /// A pointer to the script function of this name.
    Function(Text),
    /// A value of a [`HandleType`].
    Handle(Handle),
    /// Never leaves a script.
    #[doc(hidden)]
    Foreign(dynamic::Foreign),
}

impl Val {
    /// Builds an object map: `Val::map([("point", point.into_val()), ("distance", 2.5.into_val())])`.
    pub fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Val)>) -> Self {
        Self::Map(Rc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    /// Builds an array.
    pub fn list(items: impl IntoIterator<Item = impl IntoVal>) -> Self {
        Self::List(Rc::new(items.into_iter().map(IntoVal::into_val).collect()))
    }

    /// The entry under `key`, if this is a map that has one.
    pub fn get(&self, key: &str) -> Option<&Val> {
        match self {
            Self::Map(map) => map.get(key),
            _ => None,
        }
    }

    /// This value as a `T`, if it is one. An integer serves as a float.
    pub fn to<T: FromVal>(&self) -> Option<T> {
        T::from_val(self)
    }

    /// The name of this value's type, as the reference spells it.
    pub fn type_name(&self) -> &str {
        match self {
            Self::Unit => "()",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Char(_) => "char",
            Self::Text(_) => "string",
            Self::Vec2(_) => "Vec2",
            Self::Vec3(_) => "Vec3",
            Self::Quat(_) => "Quat",
            Self::Color(_) => "Color",
            Self::Entity(_) => "Entity",
            Self::List(_) => "array",
            Self::Map(_) => "map",
            Self::Bytes(_) => "blob",
            Self::Function(_) => "Fn",
            Self::Handle(handle) => handle.kind(),
            Self::Foreign(_) => "?",
        }
    }

    /// Whether no number in this value, however deep, is NaN or infinite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        match self {
            Self::Float(x) => x.is_finite(),
            Self::Vec2(v) => v.is_finite(),
            Self::Vec3(v) => v.is_finite(),
            Self::Quat(q) => q.is_finite(),
            Self::Color(color) => color.0.is_finite(),
            Self::List(items) => items.iter().all(Val::is_finite),
            Self::Map(map) => map.values().all(Val::is_finite),
            _ => true,
        }
    }
}

/// Cloning and dropping with the test for a value that owns nothing done in line, which is most of the cost.
impl Val {
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        use Val::*;
        matches!(
            self,
            Unit | Bool(_) | Int(_) | Float(_) | Char(_) | Vec2(_) | Vec3(_) | Quat(_) | Color(_) | Entity(_)
        )
    }

    /// The same as `clone`.
    #[inline(always)]
    pub(crate) fn copy(&self) -> Self {
        // SAFETY: these variants hold only `Copy` data, so a second copy of their bits owns nothing either.
        if self.owns_nothing() { unsafe { std::ptr::read(self) } } else { self.clone() }
    }

    /// The same as `drop`.
    #[inline(always)]
    pub(crate) fn discard(self) {
        if self.owns_nothing() {
            std::mem::forget(self);
        }
    }

    /// The same as assigning.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: Self) {
        std::mem::replace(self, value).discard();
    }
}

impl PartialEq for Val {
    fn eq(&self, other: &Self) -> bool {
        fn same<const N: usize>(a: [f32; N], b: [f32; N]) -> bool {
            a.map(canonical_bits) == b.map(canonical_bits)
        }
        match (self, other) {
            (Self::Unit, Self::Unit) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => same([*a], [*b]),
            (Self::Char(a), Self::Char(b)) => a == b,
            (Self::Text(a), Self::Text(b)) | (Self::Function(a), Self::Function(b)) => a == b,
            (Self::Vec2(a), Self::Vec2(b)) => same(a.to_array(), b.to_array()),
            (Self::Vec3(a), Self::Vec3(b)) => same(a.to_array(), b.to_array()),
            (Self::Quat(a), Self::Quat(b)) => same(a.to_array(), b.to_array()),
            (Self::Color(a), Self::Color(b)) => same(a.0.to_array(), b.0.to_array()),
            (Self::Entity(a), Self::Entity(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Handle(a), Self::Handle(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Val {}

/// The bits of a float, with every NaN as one value: processors disagree about a NaN's sign.
#[inline]
pub(crate) fn canonical_bits(x: f32) -> u32 {
    if x.is_nan() { f32::NAN.to_bits() } else { x.to_bits() }
}

/// Reads as the Rhai source that would build the value.
impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn joined<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
            items.into_iter().map(show).collect::<Vec<_>>().join(", ")
        }
        let floats = |numbers: &[f32]| joined(numbers, |x| format!("{x:?}"));
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(b) => write!(f, "{b}"),
            Self::Int(n) => write!(f, "{n}"),
            Self::Float(x) => write!(f, "{x:?}"),
            Self::Char(c) => write!(f, "{c:?}"),
            Self::Text(text) => write!(f, "{:?}", text.as_str()),
            Self::Vec2(v) => write!(f, "vec2({})", floats(&v.to_array())),
            Self::Vec3(v) => write!(f, "vec3({})", floats(&v.to_array())),
            Self::Quat(q) => write!(f, "quat({})", floats(&q.to_array())),
            Self::Color(color) => write!(f, "color({})", floats(&color.0.to_array())),
            Self::Entity(entity) => write!(f, "Entity({entity:?})"),
            Self::List(items) => write!(f, "[{}]", joined(items.iter(), Val::to_string)),
            Self::Map(map) => write!(f, "#{{{}}}", joined(map.iter(), |(key, value)| format!("{key}: {value}"))),
            Self::Bytes(bytes) => write!(f, "blob({})", bytes.len()),
            Self::Function(name) => write!(f, "Fn({:?})", name.as_str()),
            Self::Handle(handle) => write!(f, "{}({})", handle.kind(), handle.data()),
            Self::Foreign(_) => f.write_str("?"),
        }
    }
}

/// A linear colour: red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec4);

/// A value of a [`HandleType`]: the type's name, and the data that identifies what it refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handle(Rc<(Text, Val)>);

impl Handle {
    pub(crate) fn new(kind: impl Into<Text>, data: Val) -> Self {
        Self(Rc::new((kind.into(), data)))
    }

    /// The [`HandleType::NAME`] of its type.
    pub fn kind(&self) -> &str {
        &self.0.0
    }

    /// Its packed [`HandleType::Data`].
    pub fn data(&self) -> &Val {
        &self.0.1
    }
}
