//! Conversions between [`Val`] and the Rust types that native functions take and return.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;

use super::{Color, Handle, Text, Type, Val};

impl Val {
    /// Builds an array.
    pub fn list(items: impl IntoIterator<Item = impl IntoVal>) -> Self {
        Self::List(Rc::new(items.into_iter().map(IntoVal::into_val).collect()))
    }

    /// This value as a `T`, if it is one. An integer serves as a float.
    pub fn to<T: FromVal>(&self) -> Option<T> {
        T::from_val(self)
    }
}

/// A Rust type that a native function can take.
pub trait FromVal: Sized {
    /// Its type in signatures.
    const TYPE: Type;

    /// Converts `value`, or gives `None` if it has another type or is out of range.
    fn from_val(value: &Val) -> Option<Self>;
}

/// A Rust type that a native function can return.
pub trait IntoVal {
    /// Its type in signatures.
    const TYPE: Type;

    /// Converts it to a script value.
    fn into_val(self) -> Val;
}

/// A script type of your own, with its own methods and properties. It is plain data that *refers* to something
/// in the simulation, so scripts can keep it in `this`.
///
/// ```
/// # use tickstone_script::{HandleType, Text};
/// struct Socket { owner: hecs::Entity, name: Text }
///
/// impl HandleType for Socket {
///     const NAME: &'static str = "Socket";
///     type Data = (hecs::Entity, Text);
///     fn pack(self) -> Self::Data { (self.owner, self.name) }
///     fn unpack((owner, name): Self::Data) -> Self { Self { owner, name } }
/// }
/// ```
pub trait HandleType {
    /// The type's name in scripts, saves and the reference.
    const NAME: &'static str;
    /// What is stored.
    type Data: FromVal + IntoVal;

    /// Converts it to the data that is stored.
    fn pack(self) -> Self::Data;

    /// Rebuilds it from the stored data.
    fn unpack(data: Self::Data) -> Self;
}

impl<T: HandleType> FromVal for T {
    const TYPE: Type = Type::Handle(T::NAME);

    fn from_val(value: &Val) -> Option<Self> {
        match value {
            Val::Handle(handle) if handle.kind() == T::NAME => handle.data().to().map(T::unpack),
            _ => None,
        }
    }
}

impl<T: HandleType> IntoVal for T {
    const TYPE: Type = Type::Handle(T::NAME);

    fn into_val(self) -> Val {
        Val::Handle(Handle::new(T::NAME, self.pack().into_val()))
    }
}

/// Implements [`FromVal`]. Each line reads `Rust type: script type, { the values that it accepts }`.
macro_rules! from_val {
    ($($rust:ty: $script:expr, { $($pattern:pat => $converted:expr),+ })*) => {$(
        impl FromVal for $rust {
            const TYPE: Type = $script;

            #[inline]
            #[allow(unreachable_patterns, reason = "`Val` itself takes every value")]
            fn from_val(value: &Val) -> Option<Self> {
                match value {
                    $($pattern => Some($converted),)+
                    _ => None,
                }
            }
        }
    )*};
}

from_val! {
    Val: Type::Any, { value => value.clone() }
    (): Type::Unit, { Val::Unit => () }
    bool: Type::Bool, { Val::Bool(b) => *b }
    i64: Type::Int, { Val::Int(n) => *n }
    i32: Type::Int, { Val::Int(n) => (*n).try_into().ok()? }
    u8: Type::Int, { Val::Int(n) => (*n).try_into().ok()? }
    u16: Type::Int, { Val::Int(n) => (*n).try_into().ok()? }
    u32: Type::Int, { Val::Int(n) => (*n).try_into().ok()? }
    u64: Type::Int, { Val::Int(n) => (*n).try_into().ok()? }
    usize: Type::Int, { Val::Int(n) => (*n).try_into().ok()? }
    f32: Type::Float, { Val::Float(x) => *x, Val::Int(n) => *n as f32 }
    Text: Type::Text, { Val::Text(text) => text.clone() }
    String: Type::Text, { Val::Text(text) => text.to_string() }
    Vec2: Type::Vec2, { Val::Vec2(v) => *v }
    Vec3: Type::Vec3, { Val::Vec3(v) => *v }
    Quat: Type::Quat, { Val::Quat(q) => *q }
    Color: Type::Color, { Val::Color(color) => *color }
    Entity: Type::Entity, { Val::Entity(entity) => *entity }
    BTreeMap<Text, Val>: Type::Map, { Val::Map(map) => BTreeMap::clone(map) }
}

/// Implements [`IntoVal`]. Each line reads `Rust type: script type, conversion;`.
macro_rules! into_val {
    ($($rust:ty: $script:expr, $convert:expr;)*) => {$(
        impl IntoVal for $rust {
            const TYPE: Type = $script;

            #[inline]
            fn into_val(self) -> Val {
                let convert: fn($rust) -> Val = $convert;
                convert(self)
            }
        }
    )*};
}

into_val! {
    Val: Type::Any, |value| value;
    (): Type::Unit, |()| Val::Unit;
    bool: Type::Bool, Val::Bool;
    i64: Type::Int, Val::Int;
    i32: Type::Int, |n| Val::Int(n.into());
    u8: Type::Int, |n| Val::Int(n.into());
    u16: Type::Int, |n| Val::Int(n.into());
    u32: Type::Int, |n| Val::Int(n.into());
    u64: Type::Int, |n| Val::Int(n.try_into().unwrap_or(i64::MAX));
    usize: Type::Int, |n| Val::Int(n.try_into().unwrap_or(i64::MAX));
    f32: Type::Float, Val::Float;
    Text: Type::Text, Val::Text;
    String: Type::Text, |text| Val::Text(text.into());
    &str: Type::Text, |text| Val::Text(text.into());
    Arc<str>: Type::Text, |text| Val::Text((*text).into());
    Vec2: Type::Vec2, Val::Vec2;
    Vec3: Type::Vec3, Val::Vec3;
    Quat: Type::Quat, Val::Quat;
    Color: Type::Color, Val::Color;
    Entity: Type::Entity, Val::Entity;
    BTreeMap<Text, Val>: Type::Map, |map| Val::Map(Rc::new(map));
}

impl<T: FromVal> FromVal for Option<T> {
    const TYPE: Type = Type::Optional(&T::TYPE);

    fn from_val(value: &Val) -> Option<Self> {
        match value {
            Val::Unit => Some(None),
            _ => T::from_val(value).map(Some),
        }
    }
}

impl<T: IntoVal> IntoVal for Option<T> {
    const TYPE: Type = Type::Optional(&T::TYPE);

    fn into_val(self) -> Val {
        self.map_or(Val::Unit, T::into_val)
    }
}

impl<T: FromVal> FromVal for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);

    fn from_val(value: &Val) -> Option<Self> {
        match value {
            Val::List(items) => items.iter().map(T::from_val).collect(),
            _ => None,
        }
    }
}

impl<T: IntoVal> IntoVal for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);

    fn into_val(self) -> Val {
        Val::list(self)
    }
}

/// Converts a tuple to and from an array of the same length.
macro_rules! tuple {
    ($($item:ident $name:ident),+) => {
        impl<$($item: FromVal),+> FromVal for ($($item,)+) {
            const TYPE: Type = Type::List(&Type::Any);

            fn from_val(value: &Val) -> Option<Self> {
                let Val::List(items) = value else { return None };
                let [$($name),+] = items.as_slice() else { return None };
                Some(($($name.to()?,)+))
            }
        }

        impl<$($item: IntoVal),+> IntoVal for ($($item,)+) {
            const TYPE: Type = Type::List(&Type::Any);

            fn into_val(self) -> Val {
                let ($($name,)+) = self;
                Val::list([$($name.into_val()),+])
            }
        }
    };
}

tuple!(A a, B b);
tuple!(A a, B b, C c);
