//! Draws each emitter's particles with one instanced call.

use glam::Vec3;
use glium::index::{NoIndices, PrimitiveType};
use glium::vertex::EmptyVertexAttributes;
use glium::{BackfaceCullingMode, DrawParameters, VertexBuffer, implement_vertex};
use tickstone_assets::Bounds;
use tickstone_level::Drawing;
use tickstone_ui::{Blend, Effect, Sprite, Ui};

use crate::{ColorSpace, Error, Feature, Frame, Item, MIPMAPPED, Pass, Result, Shader, Uniform, UniformSet};

#[derive(Clone, Copy)]
struct Instance {
    /// The middle, then the width.
    i_place: [f32; 4],
    i_color: [f32; 4],
    i_angle: f32,
}
implement_vertex!(Instance, i_place, i_color, i_angle);

/// One emitter's particles in this frame. Its buffer is kept for the next.
struct Cloud {
    buffer: VertexBuffer<Instance>,
    count: usize,
    shader: Shader,
    uniforms: UniformSet,
}

pub(super) struct Particles {
    live: tickstone_ui::Particles,
    shader: Shader,
    clouds: Vec<Cloud>,
    sprites: Vec<Sprite>,
    instances: Vec<Instance>,
}

impl Default for Particles {
    fn default() -> Self {
        let (vertex, fragment) = (include_str!("../shaders/particle.vert"), include_str!("../shaders/particle.frag"));
        let (live, clouds, sprites, instances) = Default::default();
        Self { shader: Shader::new("particle", vertex, fragment), live, clouds, sprites, instances }
    }
}

impl Feature for Particles {
    fn name(&self) -> &str {
        "particles"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        let mut spare = std::mem::take(&mut self.clouds).into_iter().map(|cloud| cloud.buffer);
        if frame.sim.registry().get_service::<Ui>().is_none() {
            return Ok(());
        }
        self.live.update(frame.sim, frame.blend, |entity| {
            let (_, rotation, position) = frame.pose(entity).to_scale_rotation_translation();
            // An entity of no size has no direction.
            (position, if rotation.is_finite() { rotation.normalize() } else { Default::default() })
        });
        for (system, drawing) in self.live.systems() {
            system.sprites(frame.camera.position(), &mut self.sprites);
            self.instances.clear();
            self.instances.extend(self.sprites.iter().map(|sprite| Instance {
                i_place: sprite.position.extend(sprite.size).into(),
                i_color: sprite.color.0,
                i_angle: sprite.angle,
            }));
            let count = self.instances.len();
            let buffer = match spare.next().filter(|buffer| buffer.len() >= count) {
                Some(buffer) => buffer,
                None => VertexBuffer::empty_dynamic(frame.gpu, count.next_power_of_two())?,
            };
            // Without this, the write would wait for the last frame's draw.
            buffer.invalidate();
            buffer.slice(..count).into_iter().for_each(|slice| slice.write(&self.instances));

            let drawing = Drawing { cast_shadows: false, ..drawing };
            let (shader, uniforms) = look(frame, &self.shader, system.effect())?;
            frame.submit(Item::new(self.clouds.len() as u32, bounds(&self.sprites), drawing).transparent(true));
            self.clouds.push(Cloud { buffer, count, shader, uniforms });
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        let parameters = DrawParameters { backface_culling: BackfaceCullingMode::CullingDisabled, ..pass.parameters() };
        for Cloud { buffer, count, shader, uniforms } in ids.iter().map(|&id| &self.clouds[id as usize]) {
            let Some(used) = buffer.slice(..*count) else { continue };
            let sprites = used.per_instance().map_err(|_| Error::new("this driver cannot draw instances"))?;
            let corners = (EmptyVertexAttributes { len: 4 }, sprites);
            pass.draw(shader, corners, NoIndices(PrimitiveType::TriangleStrip), uniforms, &parameters)?;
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

fn bounds(sprites: &[Sprite]) -> Bounds {
    let (mut min, mut max, mut widest) = (Vec3::INFINITY, Vec3::NEG_INFINITY, 0.0_f32);
    for sprite in sprites {
        (min, max, widest) = (min.min(sprite.position), max.max(sprite.position), widest.max(sprite.size));
    }
    let corner = widest * std::f32::consts::FRAC_1_SQRT_2;
    Bounds { min: min - corner, max: max + corner }
}
