//! Reading a colour into a `Vec3` or `Vec4` field, whether or not it was written with an alpha.

use glam::{Vec3, Vec4};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use tickstone_assets::color_from_value;
use tickstone_data::Value;

const ACCEPTED_FORMS: &str =
    r##"a colour is [red, green, blue] or [red, green, blue, alpha], from 0 to 1, or "#rrggbb""##;

/// A type that a colour field can have.
pub trait ColorField: Sized {
    /// Converts a colour, which is `None` if it was written as null. Returns `None` if the field cannot be null.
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

/// Reads three numbers, four numbers or a hex string. Name it in serde's `deserialize_with`.
pub fn deserialize_color<'de, D: Deserializer<'de>, T: ColorField>(deserializer: D) -> Result<T, D::Error> {
    let field = match Option::<Value>::deserialize(deserializer)? {
        Some(written) => color_from_value(&written).and_then(|rgba| T::from_rgba(Some(rgba))),
        None => T::from_rgba(None),
    };
    field.ok_or_else(|| D::Error::custom(ACCEPTED_FORMS))
}
