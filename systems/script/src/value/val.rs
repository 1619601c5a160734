//! [`Val`], the one type for every value that a script can hold.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::Dynamic;

use super::color::Color;

/// A shared, immutable string: Rhai's own, so that it enters and leaves a script without a copy.
#[doc(alias = "String")]
pub type Text = rhai::ImmutableString;

/// A script value. A clone shares lists and maps, so snapshots of script state are cheap.
///
/// Equality is exact: `1` differs from `1.0`, `0.0` from `-0.0`, and a NaN equals a NaN.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias = "ScriptValue", alias = "Dynamic")]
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
    /// A value of a [`HandleType`](crate::HandleType).
    Handle(Handle),
    /// Never leaves a script.
    #[doc(hidden)]
    Foreign(Foreign),
}

impl Val {
    /// Builds an object map: `Val::map([("point", point.into_val()), ("distance", 2.5.into_val())])`.
    pub fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Val)>) -> Self {
        Self::Map(Rc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    /// The entry under `key`, if this is a map that has one.
    pub fn get(&self, key: &str) -> Option<&Val> {
        match self {
            Self::Map(map) => map.get(key),
            _ => None,
        }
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

/// Fast paths for lowered code. The derived `clone` and `drop` are function calls, and most values are numbers that
/// need neither, so these test for that case inline.
impl Val {
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        matches!(
            self,
            Self::Unit
                | Self::Bool(_)
                | Self::Int(_)
                | Self::Float(_)
                | Self::Char(_)
                | Self::Vec2(_)
                | Self::Vec3(_)
                | Self::Quat(_)
                | Self::Color(_)
                | Self::Entity(_)
        )
    }

    /// The same as `clone`.
    #[inline(always)]
    pub(crate) fn clone_fast(&self) -> Self {
        // SAFETY: these variants hold only `Copy` data, so a second copy of their bits owns nothing either.
        if self.owns_nothing() { unsafe { std::ptr::read(self) } } else { self.clone() }
    }

    /// The same as `drop`.
    #[inline(always)]
    pub(crate) fn drop_fast(self) {
        if self.owns_nothing() {
            std::mem::forget(self);
        }
    }

    /// The same as assigning.
    #[inline(always)]
    pub(crate) fn assign(&mut self, value: Self) {
        std::mem::replace(self, value).drop_fast();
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
fn canonical_bits(x: f32) -> u32 {
    if x.is_nan() { f32::NAN.to_bits() } else { x.to_bits() }
}

/// Shows the value for messages, as Rhai source where it has such a form.
impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(b) => write!(f, "{b}"),
            Self::Int(n) => write!(f, "{n}"),
            Self::Float(x) => write!(f, "{x:?}"),
            Self::Char(c) => write!(f, "{c:?}"),
            Self::Text(text) => write!(f, "{:?}", text.as_str()),
            Self::Vec2(v) => write!(f, "vec2({})", join_floats(&v.to_array())),
            Self::Vec3(v) => write!(f, "vec3({})", join_floats(&v.to_array())),
            Self::Quat(q) => write!(f, "quat({})", join_floats(&q.to_array())),
            Self::Color(color) => write!(f, "color({})", join_floats(&color.0.to_array())),
            Self::Entity(entity) => write!(f, "Entity({entity:?})"),
            Self::List(items) => {
                let items: Vec<String> = items.iter().map(Val::to_string).collect();
                write!(f, "[{}]", items.join(", "))
            }
            Self::Map(map) => {
                let entries: Vec<String> = map.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(f, "#{{{}}}", entries.join(", "))
            }
            Self::Bytes(bytes) => write!(f, "blob({})", bytes.len()),
            Self::Function(name) => write!(f, "Fn({:?})", name.as_str()),
            Self::Handle(handle) => write!(f, "{}({})", handle.kind(), handle.data()),
            Self::Foreign(_) => f.write_str("?"),
        }
    }
}

fn join_floats(numbers: &[f32]) -> String {
    let numbers: Vec<String> = numbers.iter().map(|x| format!("{x:?}")).collect();
    numbers.join(", ")
}

/// A Rhai value that cannot be saved, such as a closure. It exists only while a hook runs.
#[derive(Clone, Debug)]
pub struct Foreign(pub(super) Rc<Dynamic>);

/// A value of a [`HandleType`](crate::HandleType): the type's name, and the data that identifies what it refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handle(Rc<(Text, Val)>);

impl Handle {
    pub(crate) fn new(kind: impl Into<Text>, data: Val) -> Self {
        Self(Rc::new((kind.into(), data)))
    }

    /// The [`NAME`](crate::HandleType::NAME) of its type.
    pub fn kind(&self) -> &str {
        &self.0.0
    }

    /// Its packed [`Data`](crate::HandleType::Data).
    pub fn data(&self) -> &Val {
        &self.0.1
    }
}
