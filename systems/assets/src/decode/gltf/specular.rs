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

impl SpecularGlossiness {
    pub fn new(specular: Vec3, glossiness: f32) -> Self {
        Self(specular.extend(glossiness).clamp(Vec4::ZERO, Vec4::ONE))
    }

    /// The bytes of the images that [`convert`](Self::convert) would add.
    pub fn baked_size(&self, material: &Material, images: &[Arc<Image>]) -> u64 {
        self.baking(material, images).map_or(0, |(_, width, height)| 2 * 4 * u64::from(width) * u64::from(height))
    }

    /// Where textures make the result vary, new ones are baked and added to `images`.
    pub fn convert(&self, material: &mut Material, images: &mut Vec<Arc<Image>>) {
        let (diffuse, specular) = (material.color_texture, material.metallic_roughness_texture);
        let Some((layout, width, height)) = self.baking(material, images) else {
            let (color, metallic) = solve(material.color.xyz(), self.0.xyz());
            (material.color, material.metallic) = (color.extend(material.color.w), metallic);
            material.roughness = 1.0 - self.0.w;
            return;
        };
        let sources = [diffuse, specular].map(|texture| texture.map(|texture| &*images[texture.image]));
        let [mut colors, mut surfaces] = [(); 2].map(|()| Vec::with_capacity(4 * width as usize * height as usize));
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let [diffuse, specular] = sources.map(|image| {
                let Some(image) = image else { return Vec4::ONE };
                let stored = Vec4::from(image.pixel(x * image.width / width, y * image.height / height));
                stored.xyz().map(|value| TO_LINEAR[usize::from(to_byte(value))]).extend(stored.w)
            });
            let (diffuse, specular) = (diffuse * material.color, specular * self.0);
            let (color, metallic) = solve(diffuse.xyz(), specular.xyz());
            colors.extend(color.to_array().map(|value| TO_SRGB[(value * LINEAR_STEPS as f32 + 0.5) as usize]));
            colors.push(to_byte(diffuse.w));
            surfaces.extend([255, to_byte(1.0 - specular.w), to_byte(metallic), 255]);
        }
        let mut add = |pixels| {
            images.push(Arc::new(Image { width, height, pixels: Pixels::Rgba8(pixels) }));
            Some(Texture { image: images.len() - 1, ..layout })
        };
        (material.color_texture, material.metallic_roughness_texture) = (add(colors), add(surfaces));
        (material.color, material.metallic, material.roughness) = (Vec4::ONE, 1.0, 1.0);
    }

    /// If textures have to be baked: the one whose coordinates they take, and their width and height.
    fn baking(&self, material: &Material, images: &[Arc<Image>]) -> Option<(Texture, u32, u32)> {
        let (diffuse, specular) = (material.color_texture, material.metallic_roughness_texture);
        let layout = diffuse.or(specular).filter(|_| specular.is_some() || self.0.xyz().max_element() > DIELECTRIC)?;
        let sources = [diffuse, specular].into_iter().flatten().map(|texture| &images[texture.image]);
        let largest = sources.max_by_key(|image| image.width * image.height)?;
        Some((layout, largest.width, largest.height))
    }
}

/// The base colour and metalness that reflect as much, diffusely and specularly, as the given colours.
fn solve(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let shine = brightness(specular);
    if shine <= DIELECTRIC {
        return (diffuse.clamp(Vec3::ZERO, Vec3::ONE), 0.0);
    }
    // With base colour c and metalness m: scattered = c (1 - m), and specular = DIELECTRIC (1 - m) + c m.
    // Eliminating c leaves a quadratic in m.
    let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let (b, c) = (brightness(scattered) + shine - 2.0 * DIELECTRIC, DIELECTRIC - shine);
    let metallic = (((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);
    // Adding the two equations gives c without dividing by m or by 1 - m.
    let color = scattered + specular - DIELECTRIC * (1.0 - metallic);
    (color.clamp(Vec3::ZERO, Vec3::ONE), metallic)
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
