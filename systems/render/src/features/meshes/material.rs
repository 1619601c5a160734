//! A glTF material as shader definitions and uniforms.

use glam::Mat3;
use tickstone_assets::{AlphaMode, Material, Model, UvTransform};

use super::overrides::Override;
use super::sampler::gl_sampler;
use crate::gpu::texture_slots;
use crate::{Frame, Shader, Uniform, UniformSet};

/// What meshes must share to be drawn at once. Colour, metalness, roughness and emission go with each instance.
pub(super) struct GpuMaterial {
    /// Tells it from others when sorting.
    pub id: u16,
    pub shader: Shader,
    pub uniforms: UniformSet,
    pub alpha: AlphaMode,
    pub double_sided: bool,
}

impl GpuMaterial {
    pub fn new(
        frame: &Frame,
        id: u16,
        shader: &Shader,
        model: &Model,
        material: &Material,
        custom: Option<&Override>,
    ) -> Self {
        let (mut shader, mut uniforms) = match custom {
            Some(custom) => (custom.shader.clone(), custom.textures.clone()),
            None => (shader.clone(), UniformSet::new()),
        };
        uniforms.set("u_normal_scale", material.normal_scale);
        uniforms.set("u_occlusion_strength", material.occlusion_strength);

        for (texture, slot) in texture_slots(material) {
            let image = match frame.gpu.image(&model.images[texture.image], slot.space) {
                Ok(image) => image,
                Err(error) => {
                    frame.gpu.report_failure("material", &material.name, Err(error));
                    continue;
                }
            };
            uniforms.set(slot.sampler, Uniform::Texture(image, gl_sampler(frame, texture.sampler)));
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
