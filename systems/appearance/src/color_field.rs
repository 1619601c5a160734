//! Reading a colour that may be written with or without its alpha.

use glam::{Vec3, Vec4};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use tickstone_assets::color_from_value;
use tickstone_data::Value;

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

/// For `deserialize_with`: three numbers, four, or hex.
pub(crate) fn color<'de, D: Deserializer<'de>, T: ColorField>(deserializer: D) -> Result<T, D::Error> {
    const FORMS: &str = r##"a colour is [red, green, blue] or [red, green, blue, alpha], from 0 to 1, or "#rrggbb""##;
    let malformed = || D::Error::custom(FORMS);
    let written = Option::<Value>::deserialize(deserializer)?;
    let rgba = written.map(|written| color_from_value(&written).ok_or_else(malformed)).transpose()?;
    T::from_rgba(rgba).ok_or_else(malformed)
}
