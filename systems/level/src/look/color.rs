//! Reading a colour that may be written with or without its alpha.

use glam::{Vec3, Vec4};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// A type that a colour field can have.
pub(crate) trait ColorField: Sized {
    fn from_rgba(rgba: Option<Vec4>) -> Option<Self>;
}

impl ColorField for Vec4 {
    fn from_rgba(rgba: Option<Vec4>) -> Option<Self> {
        rgba
    }
}

impl ColorField for Vec3 {
    fn from_rgba(rgba: Option<Vec4>) -> Option<Self> {
        rgba.map(Vec4::truncate)
    }
}

impl<T: ColorField> ColorField for Option<T> {
    fn from_rgba(rgba: Option<Vec4>) -> Option<Self> {
        Some(T::from_rgba(rgba))
    }
}

/// For `deserialize_with`: three numbers or four.
pub(crate) fn color<'de, D: Deserializer<'de>, T: ColorField>(deserializer: D) -> Result<T, D::Error> {
    let malformed = || D::Error::custom("a colour is [red, green, blue] or [red, green, blue, alpha], from 0 to 1");
    let rgba = match Option::<Vec<f32>>::deserialize(deserializer).map_err(|_| malformed())?.as_deref() {
        None => None,
        Some(&[r, g, b]) => Some(Vec4::new(r, g, b, 1.0)),
        Some(&[r, g, b, a]) => Some(Vec4::new(r, g, b, a)),
        Some(_) => return Err(malformed()),
    };
    T::from_rgba(rgba).ok_or_else(malformed)
}
