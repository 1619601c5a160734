//! Changes to the materials that a model came with.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};
use tickstone_data::Value;

use crate::builders::with_fields;
use crate::color_field::deserialize_color;

/// Replaces factors in every material of this entity's own mesh. Textures are kept, and so is each factor that is
/// `None` here.
#[doc(alias = "material")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Surface {
    /// Linear base colour. An alpha below 1 makes the mesh translucent.
    #[serde(deserialize_with = "deserialize_color")]
    pub color: Option<Vec4>,
    /// 0 for dielectrics, 1 for metals.
    pub metallic: Option<f32>,
    /// 0 for a mirror, 1 for matt.
    pub roughness: Option<f32>,
    /// Linear light given off; it may exceed 1.
    #[serde(deserialize_with = "deserialize_color")]
    pub emissive: Option<Vec3>,
    /// Draws the base colour with no lighting.
    pub unlit: Option<bool>,
}

with_fields!(Surface {
    with_color(color: Vec4),
    with_metallic(metallic: f32),
    with_roughness(roughness: f32),
    with_emissive(emissive: Vec3),
    with_unlit(unlit: bool),
});

/// Replaces every glTF material called `name` with a material file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MaterialOverride {
    /// The glTF material's name.
    pub name: String,
    /// The material file, relative to the game's root.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub file: Option<String>,
    /// Images for the file's texture slots.
    pub textures: Vec<TextureOverride>,
    /// Values for the file's inputs.
    pub inputs: Vec<InputOverride>,
    /// Colour ramps for the file's gradients.
    pub gradients: Vec<GradientOverride>,
}

/// An image for one texture slot of a material file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TextureOverride {
    /// The slot's number or name.
    pub block_id: Value,
    /// The slot's name.
    pub block_name: Option<String>,
    /// The image, relative to the game's root.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub file: Option<String>,
}

/// A value for one input of a material file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InputOverride {
    /// The input's number or name.
    pub block_id: Value,
    /// The input's name.
    pub block_name: Option<String>,
    /// FLOAT, INT, BOOL, VECTOR2, VECTOR3, VECTOR4, COLOR3 or COLOR4.
    #[serde(rename = "type")]
    pub kind: String,
    /// A number, a boolean or a list of numbers.
    pub value: Value,
}

/// A colour ramp for one gradient of a material file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GradientOverride {
    /// The gradient's number or name.
    pub block_id: Value,
    /// The gradient's name.
    pub block_name: Option<String>,
    /// The stops.
    pub color_steps: Vec<ColorStep>,
}

/// One stop of a gradient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ColorStep {
    /// Where it lies, 0 to 1.
    pub step: f32,
    /// Its linear colour.
    pub color: Rgb,
}

/// A linear colour written with named channels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rgb {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
}
