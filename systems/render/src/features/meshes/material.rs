//! A glTF material as shader definitions and uniforms.

use glam::Mat3;
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction};
use tickstone_assets::{AlphaMode, Filter, Material, Model, Sampler, Texture, UvTransform, Wrap};

use super::overrides::Override;
use crate::{ColorSpace, Frame, Shader, Uniform, UniformSet};

const MAX_ANISOTROPY: u16 = 8;

/// How `mesh.frag` takes one of a material's textures.
pub(crate) struct Slot {
    pub space: ColorSpace,
    /// Defined as the index of the texture's coordinates.
    define: &'static str,
    sampler: &'static str,
    transform: &'static str,
}

/// The textures that a material has.
pub(crate) fn texture_slots(material: &Material) -> impl Iterator<Item = (Texture, Slot)> {
    use ColorSpace::{Linear, Srgb};
    let slots = [
        (material.color_texture, Srgb, "COLOR_MAP", "u_color_map", "u_color_map_uv"),
        (material.emissive_texture, Srgb, "EMISSION_MAP", "u_emission_map", "u_emission_map_uv"),
        (material.metallic_roughness_texture, Linear, "METAL_MAP", "u_metal_map", "u_metal_map_uv"),
        (material.normal_texture, Linear, "NORMAL_MAP", "u_normal_map", "u_normal_map_uv"),
        (material.occlusion_texture, Linear, "OCCLUSION_MAP", "u_occlusion_map", "u_occlusion_map_uv"),
    ];
    slots.into_iter().filter_map(|(texture, space, define, sampler, transform)| {
        Some((texture?, Slot { space, define, sampler, transform }))
    })
}

/// What meshes must share to be drawn at once. Colour, metalness, roughness and emission go with each instance.
pub(super) struct Look {
    /// Tells it from others when sorting.
    pub id: u16,
    pub shader: Shader,
    pub uniforms: UniformSet,
    pub alpha: AlphaMode,
    pub double_sided: bool,
}

impl Look {
    pub fn new(
        frame: &Frame,
        id: u16,
        shader: &Shader,
        model: &Model,
        material: &Material,
        custom: Option<&Override>,
    ) -> Self {
        let mut shader = custom.map_or(shader, |custom| &custom.shader).clone();
        let mut uniforms = custom.map(|custom| custom.textures.clone()).unwrap_or_default();
        uniforms.set("u_normal_scale", material.normal_scale);
        uniforms.set("u_occlusion_strength", material.occlusion_strength);
        for (texture, slot) in texture_slots(material) {
            match frame.gpu.image(&model.images[texture.image], slot.space) {
                Ok(image) => uniforms.set(slot.sampler, Uniform::Texture(image, sampler(frame, texture.sampler))),
                Err(error) => {
                    frame.gpu.report_failure("material", &material.name, Err(error));
                    continue;
                }
            }
            uniforms.set(slot.transform, Mat3::from(texture.transform.matrix()));
            shader = shader
                .define(slot.define, texture.uv_set as i32)
                .define_if("UV_TRANSFORMS", texture.transform != UvTransform::default());
        }
        let alpha = custom.and_then(|custom| custom.alpha).unwrap_or(material.alpha);
        // A blended surface casts a shadow where it is more than half opaque.
        uniforms.set("u_alpha_cutoff", if let AlphaMode::Mask(cutoff) = alpha { cutoff } else { 0.5 });
        let shader = shader
            .define_if("ALPHA_MASK", matches!(alpha, AlphaMode::Mask(_)))
            .define_if("DOUBLE_SIDED", material.double_sided);
        Self { id, shader, uniforms, alpha, double_sided: material.double_sided }
    }
}

pub(super) fn sampler(frame: &Frame, sampler: Sampler) -> SamplerBehavior {
    let [across, down] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => SamplerWrapFunction::Repeat,
        Wrap::Mirror => SamplerWrapFunction::Mirror,
        Wrap::Clamp => SamplerWrapFunction::Clamp,
    });
    let minify_filter = match (sampler.minify, sampler.mipmap) {
        (Filter::Nearest, None) => MinifySamplerFilter::Nearest,
        (Filter::Smooth, None) => MinifySamplerFilter::Linear,
        (Filter::Nearest, Some(Filter::Nearest)) => MinifySamplerFilter::NearestMipmapNearest,
        (Filter::Nearest, Some(Filter::Smooth)) => MinifySamplerFilter::NearestMipmapLinear,
        (Filter::Smooth, Some(Filter::Nearest)) => MinifySamplerFilter::LinearMipmapNearest,
        (Filter::Smooth, Some(Filter::Smooth)) => MinifySamplerFilter::LinearMipmapLinear,
    };
    let smooth = sampler.magnify == Filter::Smooth;
    // Anisotropy blurs pixel art on some drivers, and is ruinously slow in software.
    let anisotropic = smooth && sampler.mipmap.is_some() && !frame.settings.simple_shading && !frame.gpu.is_software();
    SamplerBehavior {
        wrap_function: (across, down, SamplerWrapFunction::Clamp),
        minify_filter,
        magnify_filter: if smooth { MagnifySamplerFilter::Linear } else { MagnifySamplerFilter::Nearest },
        depth_texture_comparison: None,
        max_anisotropy: if anisotropic { MAX_ANISOTROPY } else { 1 },
    }
}
