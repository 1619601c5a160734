//! Draws each emitter's particles with one instanced call.

use bytemuck::{Pod, Zeroable};
use glam::{IVec4, Mat4, Quat, Vec3};
use glium::texture::buffer_texture::BufferTextureType;
use glium::{BackfaceCullingMode, DrawParameters, VertexBuffer, implement_vertex};
use tickstone_particles::{Blend, Effect, Sprite};
use tickstone_ui::Ui;

use crate::gpu::{TexelBuffer, refill};
use crate::local_scene::Side;
use crate::{ColorSpace, Error, Feature, Frame, Item, MIPMAPPED, Pass, Result, Shader, Uniform, UniformSet};

/// A buffer with room for up to this many particles is reused, however few it holds.
/// A larger one must be at least an eighth full.
const KEPT_CAPACITY: usize = 1 << 16;

/// A [`Sprite`], byte for byte.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    i_position: [f32; 3],
    i_size: f32,
    i_angle: f32,
    i_life: f32,
}
implement_vertex!(Instance, i_position, i_size, i_angle, i_life);

/// One emitter's particles in this frame. Its buffer is kept for the next.
struct EmitterBatch {
    buffer: VertexBuffer<Instance>,
    count: usize,
    shader: Shader,
    uniforms: UniformSet,
}

pub(super) struct Particles {
    live: tickstone_particles::Particles,
    /// Those of the player's own `Sim`.
    local: tickstone_particles::Particles,
    shader: Shader,
    batches: Vec<EmitterBatch>,
    sprites: Vec<Sprite>,
    /// The keys of every emitter's colour and size, one after another.
    curves: Vec<[f32; 4]>,
    curve_buffer: TexelBuffer<[f32; 4]>,
    /// Holds the curves, once they are uploaded.
    shared: UniformSet,
}

impl Default for Particles {
    fn default() -> Self {
        let vertex = include_str!("../shaders/particle.vert");
        let fragment = include_str!("../shaders/particle.frag");
        Self {
            live: tickstone_particles::Particles::default(),
            local: tickstone_particles::Particles::default(),
            shader: Shader::new("particle", vertex, fragment),
            batches: Vec::new(),
            sprites: Vec::new(),
            curves: Vec::new(),
            curve_buffer: TexelBuffer::new(BufferTextureType::Float),
            shared: UniformSet::new(),
        }
    }
}

impl Feature for Particles {
    fn name(&self) -> &str {
        "particles"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        let mut old_batches = std::mem::take(&mut self.batches).into_iter();
        if frame.sim.registry().try_service::<Ui>().is_none() {
            return Ok(());
        }
        self.live.update(frame.sim, frame.blend, |entity| emitter_pose(frame.pose(entity)));
        if let Some(local) = frame.local {
            // The game is drawn before its last tick, and the player's side after its own, where its frame has run.
            let pose_of = |entity| emitter_pose(frame.pose_on(Side::Local, entity));
            self.local.update(local.own, 1.0 + local.tick_fraction, pose_of);
        } else {
            self.local = tickstone_particles::Particles::default();
        }

        self.curves.clear();
        let systems = self.live.systems().map(|system| (Side::Game, system));
        for (side, (system, drawing)) in systems.chain(self.local.systems().map(|system| (Side::Local, system))) {
            system.sprites(frame.camera.position(), &mut self.sprites);
            let count = self.sprites.len();
            let reusable_sizes = count..=KEPT_CAPACITY.max(8 * count);
            let buffer = match old_batches.next() {
                Some(old) if reusable_sizes.contains(&old.buffer.len()) => old.buffer,
                _ => VertexBuffer::empty_dynamic(frame.gpu, count.next_power_of_two())?,
            };
            refill::<Instance>(&buffer, bytemuck::cast_slice(&self.sprites));

            let drawing = drawing.with_cast_shadows(false);
            let (shader, uniforms) = effect_material(frame, &self.shader, system.effect())?;
            let keys = add_curves(&mut self.curves, system.effect());
            let uniforms = uniforms.with("u_to_world", system.to_world()).with("u_keys", keys);
            let item = Item::new(self.batches.len() as u32, system.bounds(), drawing);
            frame.submit(item.with_transparency(true).on_side(side));
            self.batches.push(EmitterBatch { buffer, count, shader, uniforms });
        }
        if !self.batches.is_empty() {
            self.shared.set("u_curves", self.curve_buffer.fill(frame.gpu, &self.curves)?);
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        let parameters = DrawParameters { backface_culling: BackfaceCullingMode::CullingDisabled, ..pass.parameters() };
        for &id in ids {
            let EmitterBatch { buffer, count, shader, uniforms } = &self.batches[id as usize];
            let Some(used) = buffer.slice(..*count) else { continue };
            let sprites = used.per_instance().map_err(|_| Error::new("this driver cannot draw instances"))?;
            pass.draw_quads(shader, sprites, &[&self.shared, uniforms], &parameters)?;
        }
        Ok(())
    }
}

fn emitter_pose(pose: Mat4) -> (Vec3, Quat) {
    let (_, rotation, position) = pose.to_scale_rotation_translation();
    // An entity with a scale of zero has no rotation to extract.
    (position, if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY })
}

/// The variant of the shader, and the uniforms, for an effect's texture and blending.
fn effect_material(frame: &Frame, shader: &Shader, effect: &Effect) -> Result<(Shader, UniformSet)> {
    let mut uniforms = UniformSet::new();
    let image = match &effect.texture {
        Some(path) => frame.gpu.ok_or_warn(frame.assets.image(path)),
        None => None,
    };
    if let Some(image) = &image {
        uniforms.set("u_image", Uniform::Texture(frame.gpu.image(image, ColorSpace::Srgb)?, MIPMAPPED));
    }
    let shader = shader.clone().define_if("HAS_IMAGE", image.is_some());
    Ok((shader.define_if("ADDITIVE", effect.blend == Blend::Additive), uniforms))
}

/// Appends an effect's keys. Returns the first and the last index of its colours, and then those of its sizes.
fn add_curves(curves: &mut Vec<[f32; 4]>, effect: &Effect) -> IVec4 {
    let colors = curves.len() as i32;
    curves.extend(effect.color_over_life.iter().map(|color| color.0));
    let sizes = curves.len() as i32;
    curves.extend(effect.size_over_life.iter().map(|&factor| [factor; 4]));
    IVec4::new(colors, sizes - 1, sizes, curves.len() as i32 - 1)
}
