//! The description of one block type.

use glam::{Vec3, Vec4, vec3};
use serde::{Deserialize, Serialize};
use tickstone_assets::srgb_to_linear;

use crate::{
    Block,
    storage::{WordHasher, mix},
};

/// How much of what is behind a block shows through it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Opacity {
    /// Nothing shows through. It hides its neighbours' faces and darkens their corners.
    #[default]
    Opaque,
    /// It has holes where its alpha is below a half, as between leaves. Its shadow has the same holes.
    Cutout,
    /// It blends with what is behind it by its alpha, as water and glass do. It casts no shadow.
    Translucent,
}

impl Opacity {
    /// Every opacity, in the order of `opacity as usize`.
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Opaque, Self::Cutout, Self::Translucent];
}

/// What a block type looks like, and whether it can be walked through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BlockType {
    /// A name by which scripts and levels may refer to the type.
    pub name: Option<String>,
    /// Linear colour and alpha. It multiplies the tile, if there is one.
    pub color: Vec4,
    /// The atlas tile of each face, in the order of [`Face::ALL`](crate::Face::ALL).
    pub tiles: [Option<u16>; 6],
    /// Linear light that the block gives off, which the tile multiplies. It does not light other things.
    pub emissive: Vec3,
    /// 0 for stone, wood and the like; 1 for bare metal.
    pub metallic: f32,
    /// From 0, a mirror, to 1, matt.
    pub roughness: f32,
    /// From 0 to 1: how much blocks differ in brightness, so that they can be told apart without tiles.
    pub grain: f32,
    /// How much shows through.
    pub opacity: Opacity,
    /// Whether it stops bodies and characters.
    pub solid: bool,
}

impl Default for BlockType {
    fn default() -> Self {
        Self {
            name: None,
            color: Vec4::ONE,
            tiles: [None; 6],
            emissive: Vec3::ZERO,
            metallic: 0.0,
            roughness: 0.9,
            grain: 0.0,
            opacity: Opacity::Opaque,
            solid: true,
        }
    }
}

impl BlockType {
    /// A matt, opaque, solid block of one linear colour.
    pub fn colored(color: Vec3) -> Self {
        Self { color: color.extend(1.0), ..Self::default() }
    }

    /// A matt, opaque, solid block with one atlas tile on every side.
    pub fn tiled(tile: u16) -> Self {
        Self { tiles: [Some(tile); 6], ..Self::default() }
    }

    /// A solid block that shows what is behind it, as far as the alpha of its linear colour lets it.
    pub fn translucent(color: Vec4) -> Self {
        Self { color, opacity: Opacity::Translucent, ..Self::default() }
    }

    /// Sets [`name`](Self::name).
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets [`emissive`](Self::emissive).
    #[must_use]
    pub fn with_emissive(self, emissive: Vec3) -> Self {
        Self { emissive, ..self }
    }

    /// Sets [`roughness`](Self::roughness).
    #[must_use]
    pub fn with_roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// Sets [`solid`](Self::solid).
    #[must_use]
    pub fn with_solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    /// The appearance of a type that has neither description nor tile: grass, earth, stone, sand, wood, leaves, brick
    /// and snow for 1 to 8, and above that a muted colour that differs from those of nearby numbers.
    #[doc(hidden)]
    pub fn fallback(block: Block) -> Self {
        const FIRST: [u32; 9] =
            [0x8c8c8c, 0x6a9e45, 0x86603f, 0x8b8d90, 0xd9c88f, 0x9a7444, 0x3f7a38, 0xa6533f, 0xeef2f5];
        if let Some(&color) = FIRST.get(usize::from(block.kind())) {
            return Self::grainy(linear_from_srgb(color));
        }

        // Steps of the golden ratio keep the hues of nearby numbers far apart. `pure` is that hue, fully saturated.
        let hue = (f32::from(block.kind()) * 0.618_034).fract();
        let pure = (((hue + vec3(0.0, 2.0, 1.0) / 3.0).fract() * 6.0 - 3.0).abs() - 1.0).clamp(Vec3::ZERO, Vec3::ONE);
        let brightness = 0.25 + 0.25 * f32::from(mix(block.kind().into()) as u8) / 255.0;
        Self::grainy((0.5 + 0.5 * pure) * brightness)
    }

    pub(crate) fn grainy(color: Vec3) -> Self {
        Self { grain: 0.25, ..Self::colored(color) }
    }

    /// Fails for the first field whose value is out of range.
    pub(crate) fn check(&self) -> Result<(), InvalidField> {
        let is_fraction = |value: f32| (0.0..=1.0).contains(&value);
        if !self.color.to_array().into_iter().all(is_fraction) {
            return Err(InvalidField { field: "color", wanted: "three or four numbers from 0 to 1" });
        }
        if !self.emissive.is_finite() || self.emissive.min_element() < 0.0 {
            return Err(InvalidField { field: "emissive", wanted: "finite and not negative" });
        }
        for (field, value) in [("metallic", self.metallic), ("roughness", self.roughness), ("grain", self.grain)] {
            if !is_fraction(value) {
                return Err(InvalidField { field, wanted: "from 0 to 1" });
            }
        }
        Ok(())
    }

    /// Hashes every field.
    pub(super) fn add_to_hash(&self, hasher: &mut WordHasher) {
        let Self { ref name, color, tiles, emissive, metallic, roughness, grain, opacity, solid } = *self;
        for number in
            [color.x, color.y, color.z, color.w, emissive.x, emissive.y, emissive.z, metallic, roughness, grain]
        {
            // The bits of a NaN differ between processors, so all NaNs hash as one.
            let number = if number.is_nan() { f32::NAN } else { number };
            hasher.word(number.to_bits());
        }
        for tile in tiles {
            hasher.word(tile.map_or(u32::MAX, u32::from));
        }
        hasher.word(opacity as u32);
        hasher.word(solid.into());
        if let Some(name) = name {
            hasher.text(name);
        }
    }
}

/// A field of a block type that is out of range, and what it should be.
pub(crate) struct InvalidField {
    pub field: &'static str,
    pub wanted: &'static str,
}

/// The linear form of a colour written as `0xrrggbb`.
pub(crate) fn linear_from_srgb(color: u32) -> Vec3 {
    let [_, red, green, blue] = color.to_be_bytes();
    let linear = |channel: u8| srgb_to_linear(f32::from(channel) / 255.0);
    vec3(linear(red), linear(green), linear(blue))
}
