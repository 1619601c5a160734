//! The baseline for drawing blocks: one draw call with a cube instance for each block. It gives the same picture.

use std::collections::BTreeMap;

use tickstone::assets::Bounds;
use tickstone::glam::{IVec3, Vec3};
use tickstone::level::Drawing;
use tickstone::render::glium::index::PrimitiveType;
use tickstone::render::glium::uniforms::EmptyUniforms;
use tickstone::render::glium::{IndexBuffer, VertexBuffer, implement_vertex};
use tickstone::render::{Error, Feature, Frame, Gpu, Item, Pass, Result, Shader};
use tickstone::voxel::{CHUNK_EDGE, Face, Voxels};
use tickstone_voxel::ChunkMesh;

const VERTEX: &str = "
#include <view>
in vec3 a_corner, a_normal, i_cell, i_color;
in uint a_slot;
in uvec2 i_occlusion;
out vec3 v_position;
out vec2 v_share;
flat out vec3 v_normal, v_color;
flat out vec4 v_openness;
void main() {
    v_position = i_cell + a_corner;
    v_share = vec2(a_slot & 1u, a_slot >> 1 & 1u);
    v_normal = a_normal;
    v_color = i_color;
    uint corners = (a_slot < 16u ? i_occlusion.x : i_occlusion.y) >> (a_slot & 12u) * 2u;
    v_openness = 1.0 - vec4(uvec4(corners) >> uvec4(0u, 2u, 4u, 6u) & 3u) / 3.0;
    gl_Position = u_view_projection * vec4(v_position, 1.0);
}";

const FRAGMENT: &str = "
#define MATTE
#include <lighting>
in vec3 v_position;
in vec2 v_share;
flat in vec3 v_normal, v_color;
flat in vec4 v_openness;
out vec4 o_color;
void main() {
    vec2 edges = mix(v_openness.xz, v_openness.yw, v_share.x);
    float openness = mix(edges.x, edges.y, v_share.y);
    Surface s = surface_at(v_position, v_normal, v_color * (0.6 + 0.4 * openness));
    s.occlusion = 0.4 + 0.6 * openness;
    o_color = vec4(apply_fog(shade(s), v_position), 1.0);
}";

#[derive(Clone, Copy)]
struct Corner {
    a_corner: [f32; 3],
    a_normal: [f32; 3],
    /// Four times the face, plus the corner.
    a_slot: u32,
}
implement_vertex!(Corner, a_corner, a_normal, a_slot);

#[derive(Clone, Copy)]
struct Instance {
    i_cell: [f32; 3],
    i_color: [f32; 3],
    /// Two bits for each slot.
    i_occlusion: [u32; 2],
}
implement_vertex!(Instance, i_cell, i_color, i_occlusion);

pub struct Boxes {
    shader: Shader,
    corners: VertexBuffer<Corner>,
    triangles: IndexBuffer<u16>,
    instances: VertexBuffer<Instance>,
    bounds: Bounds,
}

impl Boxes {
    /// The meshes give the ambient occlusion. A block with no face in them is buried, and gets a box only if
    /// `draw_buried` is set.
    pub fn new(gpu: &Gpu, voxels: &Voxels, meshes: &[(IVec3, ChunkMesh)], draw_buried: bool) -> Self {
        let occlusion = occlusion_by_cell(meshes);
        let mut instances = Vec::new();
        for (cell, block) in voxels.grid.blocks() {
            let bits = match occlusion.get(&cell.to_array()) {
                Some(&bits) => bits,
                None if draw_buried => 0,
                None => continue,
            };
            instances.push(Instance {
                i_cell: cell.as_vec3().into(),
                i_color: voxels.palette.get(block).color.truncate().into(),
                i_occlusion: [bits as u32, (bits >> 32) as u32],
            });
        }

        let (corners, triangles) = cube();
        Self {
            shader: Shader::new("boxes", VERTEX, FRAGMENT),
            corners: VertexBuffer::immutable(gpu, &corners).expect("it is small"),
            triangles: IndexBuffer::immutable(gpu, PrimitiveType::TrianglesList, &triangles).expect("it is small"),
            instances: VertexBuffer::immutable(gpu, &instances).expect("there is memory for them"),
            bounds: voxels.bounds().expect("there are blocks"),
        }
    }
}

/// The vertices and triangle indices of a unit cube, with four vertices for each face.
fn cube() -> (Vec<Corner>, Vec<u16>) {
    let mut corners = Vec::new();
    let mut triangles = Vec::new();
    for face in Face::ALL {
        let [along, up] = face.tangents().map(|tangent| tangent.as_vec3());
        let normal = face.normal().as_vec3();

        // Triangles must be anticlockwise from outside, and the tangents of some faces are left-handed.
        let order = if along.cross(up) == normal { [0, 1, 2, 2, 1, 3] } else { [0, 2, 1, 1, 2, 3] };
        for corner in order {
            triangles.push(corners.len() as u16 + corner);
        }
        for side in [-along - up, along - up, up - along, along + up] {
            let corner: Vec3 = (normal + side) / 2.0;
            corners.push(Corner { a_corner: corner.into(), a_normal: normal.into(), a_slot: corners.len() as u32 });
        }
    }
    (corners, triangles)
}

/// The occlusion of each block that has a visible face: a byte for each face, with two bits for each corner.
fn occlusion_by_cell(meshes: &[(IVec3, ChunkMesh)]) -> BTreeMap<[i32; 3], u64> {
    let mut cells = BTreeMap::new();
    for (chunk, mesh) in meshes {
        for quad in mesh.quads() {
            let mut bits = 0;
            for (corner, occlusion) in quad.occlusion().into_iter().enumerate() {
                bits |= u64::from(occlusion) << (8 * quad.face() as usize + 2 * corner);
            }

            let [along, up] = quad.face().tangents();
            let first_cell = chunk * CHUNK_EDGE + quad.cell();
            for y in 0..quad.size().y {
                for x in 0..quad.size().x {
                    let cell = first_cell + along * x + up * y;
                    *cells.entry(cell.to_array()).or_default() |= bits;
                }
            }
        }
    }
    cells
}

impl Feature for Boxes {
    fn name(&self) -> &str {
        "boxes"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        frame.submit(Item::new(0, self.bounds, Drawing::default()));
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass, _: &[u32]) -> Result {
        let instances = self.instances.per_instance().map_err(|_| Error::new("this GPU cannot draw instances"))?;
        pass.draw(&self.shader, (&self.corners, instances), &self.triangles, &EmptyUniforms, &pass.parameters())
    }
}
