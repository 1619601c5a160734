//! `KHR_materials_pbrSpecularGlossiness`, converted so that the renderer needs only one kind of material.

use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::color::{linear_to_srgb, srgb_to_linear};
use crate::{Image, Material, Pixels, Texture};

/// What a non-metal reflects, seen head on.
const DIELECTRIC: f32 = 0.04;
/// Enough steps of linear light to tell all 256 sRGB values apart.
const LINEAR_STEPS: usize = 4096;

static TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
static TO_SRGB: LazyLock<[u8; LINEAR_STEPS + 1]> =
    LazyLock::new(|| std::array::from_fn(|step| to_byte(linear_to_srgb(step as f32 / LINEAR_STEPS as f32))));

/// The specular colour, with glossiness in `w`.
pub(super) struct SpecularGlossiness(Vec4);

/// The size of a material's baked textures, and the texture whose coordinates and sampler they take.
struct BakePlan {
    template: Texture,
    width: u32,
    height: u32,
}

impl SpecularGlossiness {
    pub fn new(specular: Vec3, glossiness: f32) -> Self {
        Self(specular.extend(glossiness).clamp(Vec4::ZERO, Vec4::ONE))
    }

    /// The bytes of the images that [`convert`](Self::convert) would add.
    pub fn baked_size(&self, material: &Material, images: &[Arc<Image>]) -> u64 {
        let Some(plan) = self.plan_bake(material, images) else {
            return 0;
        };
        // Two images, of four bytes a pixel.
        2 * 4 * u64::from(plan.width) * u64::from(plan.height)
    }

    /// Converts a material. Where textures make the result vary, new ones are baked and added to `images`.
    pub fn convert(&self, material: &mut Material, images: &mut Vec<Arc<Image>>) {
        let Some(plan) = self.plan_bake(material, images) else {
            let (color, metallic) = solve_metallic(material.color.xyz(), self.0.xyz());
            material.color = color.extend(material.color.w);
            material.metallic = metallic;
            material.roughness = 1.0 - self.0.w;
            return;
        };

        let (color_image, surface_image) = self.bake(material, images, &plan);
        material.color_texture = Some(Texture { image: images.len(), ..plan.template });
        images.push(Arc::new(color_image));
        material.metallic_roughness_texture = Some(Texture { image: images.len(), ..plan.template });
        images.push(Arc::new(surface_image));

        // The factors are now part of the textures.
        material.color = Vec4::ONE;
        material.metallic = 1.0;
        material.roughness = 1.0;
    }

    /// `None` if factors alone can express the material.
    fn plan_bake(&self, material: &Material, images: &[Arc<Image>]) -> Option<BakePlan> {
        let diffuse = material.color_texture;
        let specular = material.metallic_roughness_texture;
        // A surface that is nowhere metal keeps its diffuse texture as its colour.
        let may_be_metal = specular.is_some() || self.0.xyz().max_element() > DIELECTRIC;
        if !may_be_metal {
            return None;
        }

        let template = diffuse.or(specular)?;
        let mut largest = &images[template.image];
        if let Some(specular) = specular {
            let image = &images[specular.image];
            if image.width * image.height >= largest.width * largest.height {
                largest = image;
            }
        }
        Some(BakePlan { template, width: largest.width, height: largest.height })
    }

    /// Makes the base colour image and the metallic-roughness image.
    fn bake(&self, material: &Material, images: &[Arc<Image>], plan: &BakePlan) -> (Image, Image) {
        let BakePlan { width, height, .. } = *plan;
        let diffuse_image = material.color_texture.map(|texture| &*images[texture.image]);
        let specular_image = material.metallic_roughness_texture.map(|texture| &*images[texture.image]);
        let mut colors = Vec::with_capacity(4 * width as usize * height as usize);
        let mut surfaces = Vec::with_capacity(4 * width as usize * height as usize);

        for y in 0..height {
            for x in 0..width {
                let diffuse = sample_linear(diffuse_image, x, y, plan) * material.color;
                let specular = sample_linear(specular_image, x, y, plan) * self.0;
                let (color, metallic) = solve_metallic(diffuse.xyz(), specular.xyz());
                colors.extend([
                    to_srgb_byte(color.x),
                    to_srgb_byte(color.y),
                    to_srgb_byte(color.z),
                    to_byte(diffuse.w),
                ]);
                // glTF keeps roughness in green and metalness in blue.
                surfaces.extend([255, to_byte(1.0 - specular.w), to_byte(metallic), 255]);
            }
        }

        let color_image = Image { width, height, pixels: Pixels::Rgba8(colors) };
        let surface_image = Image { width, height, pixels: Pixels::Rgba8(surfaces) };
        (color_image, surface_image)
    }
}

/// The linear colour of an sRGB image under one pixel of the baked image. With no image, it is white.
fn sample_linear(image: Option<&Image>, x: u32, y: u32, plan: &BakePlan) -> Vec4 {
    let Some(image) = image else { return Vec4::ONE };
    let stored = Vec4::from(image.pixel(x * image.width / plan.width, y * image.height / plan.height));
    stored.xyz().map(|value| TO_LINEAR[usize::from(to_byte(value))]).extend(stored.w)
}

/// The base colour and metalness that reflect as much, diffusely and specularly, as the given colours.
fn solve_metallic(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let specular_brightness = brightness(specular);
    if specular_brightness <= DIELECTRIC {
        return (diffuse.clamp(Vec3::ZERO, Vec3::ONE), 0.0);
    }

    // With base colour c and metalness m: scattered = c (1 - m), and specular = DIELECTRIC (1 - m) + c m.
    // Eliminating c leaves a quadratic in m.
    let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let linear_term = brightness(scattered) + specular_brightness - 2.0 * DIELECTRIC;
    let constant_term = DIELECTRIC - specular_brightness;
    let discriminant = linear_term * linear_term - 4.0 * DIELECTRIC * constant_term;
    let metallic = ((discriminant.sqrt() - linear_term) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);

    // Adding the two equations gives c without dividing by m or by 1 - m.
    let color = scattered + specular - DIELECTRIC * (1.0 - metallic);
    (color.clamp(Vec3::ZERO, Vec3::ONE), metallic)
}

/// How bright a colour looks.
fn brightness(color: Vec3) -> f32 {
    (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt()
}

fn to_srgb_byte(linear: f32) -> u8 {
    TO_SRGB[(linear * LINEAR_STEPS as f32 + 0.5) as usize]
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
