//! Draws each emitter's particles with one instanced call.

use bytemuck::{Pod, Zeroable};
use glam::IVec4;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::buffer_texture::BufferTextureType;
use glium::vertex::EmptyVertexAttributes;
use glium::{BackfaceCullingMode, DrawParameters, VertexBuffer, implement_vertex};
use tickstone_particles::{Blend, Effect, Sprite};
use tickstone_ui::Ui;

use crate::gpu::Table;
use crate::{Both, ColorSpace, Error, Feature, Frame, Item, MIPMAPPED, Pass, Result, Shader, Uniform, UniformSet};

/// A buffer for up to this many particles is kept, however few it holds.
const KEPT_ROOM: usize = 1 << 16;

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
struct Cloud {
    buffer: VertexBuffer<Instance>,
    count: usize,
    shader: Shader,
    uniforms: UniformSet,
}

pub(super) struct Particles {
    live: tickstone_particles::Particles,
    shader: Shader,
    clouds: Vec<Cloud>,
    sprites: Vec<Sprite>,
    /// The keys of every cloud's colour and size, one after another.
    curves: Vec<[f32; 4]>,
    curve_table: Table<[f32; 4]>,
    /// Holds the curves, once they are uploaded.
    shared: UniformSet,
}

impl Default for Particles {
    fn default() -> Self {
        let (vertex, fragment) = (include_str!("../shaders/particle.vert"), include_str!("../shaders/particle.frag"));
        let (live, clouds, sprites, curves, shared) = Default::default();
        let (shader, curve_table) = (Shader::new("particle", vertex, fragment), Table::new(BufferTextureType::Float));
        Self { live, shader, clouds, sprites, curves, curve_table, shared }
    }
}

impl Feature for Particles {
    fn name(&self) -> &str {
        "particles"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        let mut spare = std::mem::take(&mut self.clouds).into_iter().map(|cloud| cloud.buffer);
        if frame.sim.registry().try_service::<Ui>().is_none() {
            return Ok(());
        }
        self.live.update(frame.sim, frame.blend, |entity| {
            let (_, rotation, position) = frame.pose(entity).to_scale_rotation_translation();
            // An entity of no size has no direction.
            (position, if rotation.is_finite() { rotation.normalize() } else { Default::default() })
        });
        self.curves.clear();
        for (system, drawing) in self.live.systems() {
            system.sprites(frame.camera.position(), &mut self.sprites);
            let count = self.sprites.len();
            let buffer = match spare.next().filter(|buffer| (count..=KEPT_ROOM.max(8 * count)).contains(&buffer.len()))
            {
                Some(buffer) => buffer,
                None => VertexBuffer::empty_dynamic(frame.gpu, count.next_power_of_two())?,
            };
            // Without this, the write would wait for the last frame's draw.
            buffer.invalidate();
            buffer.slice(..count).into_iter().for_each(|slice| slice.write(bytemuck::cast_slice(&self.sprites)));

            let drawing = drawing.with_cast_shadows(false);
            let (shader, uniforms) = look(frame, &self.shader, system.effect())?;
            let keys = add_curves(&mut self.curves, system.effect());
            let uniforms = uniforms.with("u_to_world", system.to_world()).with("u_keys", keys);
            frame.submit(Item::new(self.clouds.len() as u32, system.bounds(), drawing).with_transparency(true));
            self.clouds.push(Cloud { buffer, count, shader, uniforms });
        }
        if !self.clouds.is_empty() {
            self.shared.set("u_curves", self.curve_table.fill(frame.gpu, &self.curves)?);
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        let parameters = DrawParameters { backface_culling: BackfaceCullingMode::CullingDisabled, ..pass.parameters() };
        for Cloud { buffer, count, shader, uniforms } in ids.iter().map(|&id| &self.clouds[id as usize]) {
            let Some(used) = buffer.slice(..*count) else { continue };
            let sprites = used.per_instance().map_err(|_| Error::new("this driver cannot draw instances"))?;
            let corners = (EmptyVertexAttributes { len: 4 }, sprites);
            pass.draw(
                shader,
                corners,
                NoIndices(PrimitiveType::TriangleStrip),
                &Both(&self.shared, uniforms),
                &parameters,
            )?;
        }
        Ok(())
    }
}

fn look(frame: &Frame, shader: &Shader, effect: &Effect) -> Result<(Shader, UniformSet)> {
    let mut uniforms = UniformSet::new();
    let image =
        effect.texture.as_ref().and_then(|path| frame.assets.image(path).map_err(|error| frame.gpu.warn(error)).ok());
    if let Some(image) = &image {
        uniforms.set("u_image", Uniform::Texture(frame.gpu.image(image, ColorSpace::Srgb)?, MIPMAPPED));
    }
    let shader = shader.clone().define_if("HAS_IMAGE", image.is_some());
    Ok((shader.define_if("ADDITIVE", effect.blend == Blend::Additive), uniforms))
}

/// Gives the first and the last index of the colours, and then those of the sizes.
fn add_curves(curves: &mut Vec<[f32; 4]>, effect: &Effect) -> IVec4 {
    let colors = curves.len() as i32;
    curves.extend(effect.color_over_life.iter().map(|color| color.0));
    let sizes = curves.len() as i32;
    curves.extend(effect.size_over_life.iter().map(|&factor| [factor; 4]));
    IVec4::new(colors, sizes - 1, sizes, curves.len() as i32 - 1)
}
