//! Decides which parts can be drawn with one call, and makes that call.

use glium::BackfaceCullingMode::{CullClockwise, CullCounterClockwise, CullingDisabled};
use hecs::Entity;
use tickstone_assets::AlphaMode;

use super::model_cache::Part;
use super::shaders::VERTEX;
use crate::gpu::Instance;
use crate::instancing::draw_instances;
use crate::{Pass, Phase, Result, Shader, UniformSet};

/// What an entity can change about a part's shader or GL state. Instances of one batch agree in all of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct DrawFlags {
    pub mirrored: bool,
    pub blended: bool,
    pub unlit: bool,
    pub skinned: bool,
    /// The entity whose [`MeshTexture`](crate::frame::MeshTexture) replaces the material.
    pub textured_by: Option<Entity>,
}

/// Orders items so that the costliest state changes least often:
///
/// ```text
/// 63     48 47   44 43      28 27       1    0
/// | shader | flags | material | geometry | mirrored
/// ```
pub(super) fn batch_key(part: &Part, flags: DrawFlags) -> u64 {
    let flag_bits = u64::from(flags.blended) << 3
        | u64::from(flags.unlit) << 2
        | u64::from(flags.skinned) << 1
        | u64::from(flags.textured_by.is_some());
    let material = u64::from(part.material.id);
    let geometry = u64::from(part.geometry.id) & 0x7FF_FFFF;
    part.shader.key() << 48 | flag_bits << 44 | material << 28 | geometry << 1 | u64::from(flags.mirrored)
}

/// What all the batches of a frame share.
pub(super) struct BatchDrawer {
    /// Writes depth and nothing else.
    depth_shader: Shader,
    /// Holds the palette, once it is uploaded.
    pub uniforms: UniformSet,
    pub frame_number: u64,
}

impl BatchDrawer {
    pub fn new() -> Self {
        let depth_shader = Shader::new("mesh-caster", VERTEX, "void main() {}").define("DEPTH_ONLY", 1);
        Self { depth_shader, uniforms: UniformSet::new(), frame_number: 0 }
    }

    pub fn draw(&self, pass: &mut Pass, part: &Part, flags: DrawFlags, instances: &[Instance]) -> Result {
        let Part { geometry, material, shader } = part;
        let is_shadow = pass.phase() == Phase::Shadow;
        // A caster needs its material only if its alpha can cut holes in the shadow.
        let shader = if is_shadow && !flags.blended && material.alpha == AlphaMode::Opaque {
            geometry.specialise(self.depth_shader.clone())
        } else {
            shader
                .clone()
                .define_if("ALPHA_BLEND", flags.blended)
                .define_if("UNLIT", flags.unlit)
                .define_if("PAINTED", flags.textured_by.is_some())
        };
        let shader = shader.define_if("SKINNED", flags.skinned);

        let mut parameters = pass.parameters();
        if material.double_sided && !is_shadow {
            parameters.backface_culling = CullingDisabled;
        } else if flags.mirrored {
            // A mirror turns anticlockwise triangles clockwise.
            parameters.backface_culling = match parameters.backface_culling {
                CullClockwise => CullCounterClockwise,
                CullCounterClockwise => CullClockwise,
                CullingDisabled => CullingDisabled,
            };
        }

        let mut uniforms = self.uniforms.clone().with("u_mirrored", flags.mirrored);
        if let Some(entity) = flags.textured_by
            && let Some(shown) = pass.frame.mesh_textures.get(&entity)
        {
            uniforms.set("u_paint", shown.texture.clone());
        }
        draw_instances(
            pass,
            geometry,
            self.frame_number,
            &shader,
            instances,
            &[&material.uniforms, &uniforms],
            &parameters,
        )
    }
}
