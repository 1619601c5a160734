//! Draws many instances of one primitive with a single call.

use glium::vertex::VerticesSource;
use glium::{DrawParameters, Vertex, uniform};

use crate::gpu::{DynUniforms, Geometry, Instance, refill};
use crate::{NEAREST, Pass, Result, Shader, Uniform};

/// Draws `geometry` once for each of `instances`. `frame_number` is any number that differs from the last frame's.
pub(crate) fn draw_instances(
    pass: &mut Pass,
    geometry: &Geometry,
    frame_number: u64,
    shader: &Shader,
    instances: &[Instance],
    uniforms: &[&dyn DynUniforms],
    parameters: &DrawParameters,
) -> Result {
    let gpu = pass.frame.gpu;
    let mut buffers = geometry.instance_buffers.borrow_mut();
    if let Some(outgrown) = buffers.reserve(gpu.context(), frame_number, instances.len())? {
        gpu.retire(outgrown);
    }
    let Some(slice) = refill(buffers.take_reserved(), instances) else { return Ok(()) };

    let mut vertices = geometry.vertex_sources();
    let per_instance = true;
    vertices.push(VerticesSource::VertexBuffer(slice.as_slice_any(), Instance::build_bindings(), per_instance));

    let Some(morphs) = &geometry.morphs else {
        return pass.draw_layered(shader, &vertices, geometry.index_source(), uniforms, parameters);
    };
    let morph_uniforms = uniform! {
        u_morphs: Uniform::Texture(morphs.clone(), NEAREST),
        u_morph_count: geometry.morph_bounds.len() as i32,
    };
    let mut layers = uniforms.to_vec();
    layers.push(&morph_uniforms);
    pass.draw_layered(shader, &vertices, geometry.index_source(), &layers, parameters)
}
