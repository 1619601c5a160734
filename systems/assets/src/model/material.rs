//! A model's materials, and how they use textures.

use std::sync::LazyLock;

use glam::{Affine2, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use tickstone_data::Value;

/// A metallic-roughness surface, as in glTF. Colours are linear, and each factor multiplies its texture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// Empty if the file gives none.
    pub name: String,
    /// Base colour and opacity.
    pub color: Vec4,
    /// sRGB colour, with opacity in alpha.
    pub color_texture: Option<Texture>,
    /// 0 to 1.
    pub metallic: f32,
    /// 0 to 1.
    pub roughness: f32,
    /// Linear: roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// Linear, in tangent space.
    pub normal_texture: Option<Texture>,
    /// Multiplies the normal texture's X and Y.
    pub normal_scale: f32,
    /// Linear, in red.
    pub occlusion_texture: Option<Texture>,
    /// 0 ignores the occlusion texture and 1 applies all of it.
    pub occlusion_strength: f32,
    /// With the emissive strength multiplied in, so it can exceed 1.
    pub emissive: Vec3,
    /// sRGB.
    pub emissive_texture: Option<Texture>,
    /// What opacity means.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// Custom properties; null if there are none.
    pub extras: Value,
}

impl Default for Material {
    /// glTF's default: white, rough metal.
    fn default() -> Self {
        Self {
            name: String::new(),
            color: Vec4::ONE,
            color_texture: None,
            metallic: 1.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            extras: Value::default(),
        }
    }
}

impl Material {
    /// The material of a primitive that names none: [`Material::default`].
    pub fn fallback() -> &'static Self {
        static FALLBACK: LazyLock<Material> = LazyLock::new(Material::default);
        &FALLBACK
    }

    /// Light grey plastic, for shapes and for formats that say nothing about their surface.
    pub fn matte() -> Self {
        Self { color: Vec4::new(0.8, 0.8, 0.8, 1.0), metallic: 0.0, roughness: 0.6, ..Self::default() }
    }

    /// Every texture slot.
    pub(crate) fn textures_mut(&mut self) -> [&mut Option<Texture>; 5] {
        [
            &mut self.color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ]
    }
}

/// What a [`Material`]'s opacity means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// It is ignored.
    Opaque,
    /// The surface is cut away where opacity is below this value.
    Mask(f32),
    /// The surface is blended over what lies behind.
    Blend,
}

/// One use of an image by a [`Material`]. (0, 0) is the image's top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// Index into [`Model::images`](crate::Model::images).
    pub image: usize,
    /// How the image is read.
    pub sampler: Sampler,
    /// Which of [`Primitive::uvs`](crate::Primitive::uvs) it uses: 0 or 1.
    pub uv_set: usize,
    /// Applied to the coordinates first.
    pub transform: UvTransform,
}

/// A change of texture coordinates, as in `KHR_texture_transform`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// Radians about (0, 0); a positive angle turns the picture clockwise.
    pub rotation: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE }
    }
}

impl UvTransform {
    /// The map from a vertex's coordinates to the image's.
    pub fn matrix(&self) -> Affine2 {
        // V points down the image, which reverses the sense of the angle.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

/// How an image is read between and beyond its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sampler {
    /// Along U, then along V.
    pub wrap: [Wrap; 2],
    /// When the image is enlarged.
    pub magnify: Filter,
    /// When the image is reduced.
    pub minify: Filter,
    /// Between mipmap levels; `None` uses no mipmaps.
    pub mipmap: Option<Filter>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { wrap: [Wrap::Repeat; 2], magnify: Filter::Smooth, minify: Filter::Smooth, mipmap: Some(Filter::Smooth) }
    }
}

/// What is sampled beyond an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its edge pixels.
    Clamp,
}

/// How an image is sampled between its pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Filter {
    /// A blend of the neighbours.
    #[doc(alias = "linear")]
    #[default]
    Smooth,
    /// The closest pixel, for pixel art.
    Nearest,
}
