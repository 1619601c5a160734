//! The types in the signatures of native functions.

use std::fmt;

use super::Val;

/// The type of a native function's parameter or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// Any value.
    Any,
    /// `()`.
    Unit,
    /// `true` or `false`.
    Bool,
    /// An integer.
    Int,
    /// A float, or an integer, which is converted.
    Float,
    /// A string.
    Text,
    /// A string that names something, which the checker looks up.
    Name(NameKind),
    /// A 2D vector.
    Vec2,
    /// A 3D vector.
    Vec3,
    /// A rotation.
    Quat,
    /// A colour.
    Color,
    /// An entity.
    Entity,
    /// An array of one type.
    List(&'static Type),
    /// An object map.
    Map,
    /// A value of the [`HandleType`](crate::HandleType) with this name.
    Handle(&'static str),
    /// A value of one type, or `()`.
    Optional(&'static Type),
}

/// What a string parameter names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NameKind {
    /// An input action.
    Action,
    /// An input map.
    InputMap,
    /// A collision layer.
    Layer,
    /// A file, relative to the level.
    File,
    /// An entity, by its id or name.
    Entity,
    /// A registered component, or a script on the same entity.
    Component,
    /// A script, by its file stem.
    Script,
    /// A function of the calling script, by name or by pointer.
    Function,
}

impl Type {
    /// Whether `value` may be passed as this type. The items of an array are checked by the call itself.
    #[inline]
    pub fn accepts(self, value: &Val) -> bool {
        match (self, value) {
            (Self::Optional(inner), _) => matches!(value, Val::Unit) || inner.accepts(value),
            (Self::Handle(kind), Val::Handle(handle)) => handle.kind() == kind,
            (Self::Any, _)
            | (Self::Unit, Val::Unit)
            | (Self::Bool, Val::Bool(_))
            | (Self::Int | Self::Float, Val::Int(_))
            | (Self::Float, Val::Float(_))
            | (Self::Text | Self::Name(_), Val::Text(_))
            | (Self::Name(NameKind::Function), Val::Function(_))
            | (Self::Vec2, Val::Vec2(_))
            | (Self::Vec3, Val::Vec3(_))
            | (Self::Quat, Val::Quat(_))
            | (Self::Color, Val::Color(_))
            | (Self::Entity, Val::Entity(_))
            | (Self::List(_), Val::List(_))
            | (Self::Map, Val::Map(_)) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "any",
            Self::Unit => "()",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Text | Self::Name(_) => "string",
            Self::Vec2 => "Vec2",
            Self::Vec3 => "Vec3",
            Self::Quat => "Quat",
            Self::Color => "Color",
            Self::Entity => "Entity",
            Self::List(Self::Any) => "array",
            Self::List(item) => return write!(f, "[{item}]"),
            Self::Map => "map",
            Self::Handle(kind) => kind,
            Self::Optional(inner) => return write!(f, "{inner}?"),
        })
    }
}
