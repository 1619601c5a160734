//! A glTF file's meshes: indices, vertex data, skin weights and morph targets.

use std::ops::Range;

use bytemuck::Pod;
use glam::{Vec3, Vec4};
use gltf_json as json;
use gltf_json::mesh::{Mode, Semantic};
use gltf_json::validation::Checked;
use tickstone_data::Diagnostic;

use super::accessors::Accessor;
use super::document::{Gltf, name_or_empty};
use crate::{Material, Mesh, MorphTarget, Primitive};

/// The most morph targets that a primitive may have.
const MAX_TARGETS: usize = 4096;

/// One `JOINTS_n` attribute with its `WEIGHTS_n`: four influences for each vertex.
struct InfluenceSet {
    joints: Vec<Vec4>,
    weights: Vec<Vec4>,
}

impl Gltf<'_> {
    pub fn read_mesh(&self, index: usize, materials: &[Material]) -> Result<Mesh, Diagnostic> {
        let json = &self.root.meshes[index];
        let mut primitives = Vec::new();
        for (number, primitive) in json.primitives.iter().enumerate() {
            let place = format!("meshes[{index}].primitives[{number}]");
            let Some(mut primitive) = self.read_primitive(&place, primitive)? else {
                continue;
            };

            // A normal texture needs tangents. `materials` is empty when the file's own are not wanted.
            let material = primitive.material.and_then(|index| materials.get(index));
            if primitive.tangents.is_empty()
                && let Some(material) = material
                && let Some(texture) = material.normal_texture
            {
                self.reserve(&place, primitive.positions.len() * size_of::<Vec4>())?;
                primitive.make_tangents(texture.uv_set);
            }
            primitives.push(primitive);
        }
        Ok(Mesh::new(name_or_empty(&json.name), primitives))
    }

    /// `None` if it has no triangles.
    fn read_primitive(&self, place: &str, json: &json::mesh::Primitive) -> Result<Option<Primitive>, Diagnostic> {
        let attribute = |semantic| self.attribute(place, json, semantic);
        let mode = self.check_enum(place, "mode", json.mode)?;
        let Some(positions) = attribute(Semantic::Positions)? else {
            return Ok(None);
        };
        let mut indices = self.read_triangles(place, json, mode, positions.count)?;

        // Many primitives may each use a little of one large list of vertices, so only that range is read.
        let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else {
            return Ok(None);
        };
        if last as usize >= positions.count {
            return Err(self.error(place, &format!("it uses vertex {last}, but there are only {}", positions.count)));
        }
        if first > 0 {
            for index in &mut indices {
                *index -= first;
            }
        }
        let used = first as usize..last as usize + 1;

        let mut primitive = Primitive {
            indices,
            positions: positions.read(used.clone())?,
            normals: read_vertex_data(attribute(Semantic::Normals)?, &used)?,
            tangents: read_vertex_data(attribute(Semantic::Tangents)?, &used)?,
            uvs: [
                read_vertex_data(attribute(Semantic::TexCoords(0))?, &used)?,
                read_vertex_data(attribute(Semantic::TexCoords(1))?, &used)?,
            ],
            colors: read_colors(attribute(Semantic::Colors(0))?, &used)?,
            targets: self.read_targets(place, json.targets.as_deref().unwrap_or_default(), &used)?,
            material: self.check_optional(place, "materials", &self.root.materials, json.material)?,
            ..Primitive::default()
        };
        let influences = self.read_influences(place, json, &used)?;
        if !influences.is_empty() {
            (primitive.joints, primitive.weights) =
                (0..used.len()).map(|vertex| strongest_four(&influences, vertex)).unzip();
        }

        if primitive.normals.is_empty() {
            // Flat shading gives every corner a vertex of its own.
            self.reserve(place, primitive.indices.len().saturating_mul(flat_vertex_bytes(&primitive)))?;
        }
        // Positions are checked after `finish`, because a vertex that no triangle uses may hold anything.
        let primitive = primitive.finish();
        if !primitive.positions.iter().all(|position| position.is_finite()) {
            return Err(self.error(place, "the position of a vertex is not a finite number"));
        }
        Ok(Some(primitive))
    }

    fn attribute(
        &self,
        place: &str,
        json: &json::mesh::Primitive,
        semantic: Semantic,
    ) -> Result<Option<Accessor<'_>>, Diagnostic> {
        self.optional_accessor(place, json.attributes.get(&Checked::Valid(semantic)).copied())
    }

    /// Three vertex indices for each triangle.
    fn read_triangles(
        &self,
        place: &str,
        json: &json::mesh::Primitive,
        mode: Mode,
        vertex_count: usize,
    ) -> Result<Vec<u32>, Diagnostic> {
        let corners = match json.indices {
            Some(indices) => self.accessor(place, indices)?.read_indices()?,
            None => {
                self.reserve(place, vertex_count * size_of::<u32>())?;
                (0..vertex_count as u32).collect()
            }
        };
        if matches!(mode, Mode::TriangleStrip | Mode::TriangleFan) {
            // Each corner of a strip or a fan adds a whole triangle.
            self.reserve(place, 3 * size_of_val(&corners[..]))?;
        }
        Ok(triangle_list(mode, corners))
    }

    fn read_influences(
        &self,
        place: &str,
        json: &json::mesh::Primitive,
        used: &Range<usize>,
    ) -> Result<Vec<InfluenceSet>, Diagnostic> {
        let mut sets = Vec::new();
        for set in 0.. {
            let joints = self.attribute(place, json, Semantic::Joints(set))?;
            let weights = self.attribute(place, json, Semantic::Weights(set))?;
            let (Some(joints), Some(weights)) = (joints, weights) else {
                break;
            };
            sets.push(InfluenceSet {
                joints: joints.read(used.clone())?,
                weights: zero_non_finite(weights.read_normalised(used.clone())?),
            });
        }
        Ok(sets)
    }

    fn read_targets(
        &self,
        place: &str,
        json_targets: &[json::mesh::MorphTarget],
        used: &Range<usize>,
    ) -> Result<Vec<MorphTarget>, Diagnostic> {
        if json_targets.len() > MAX_TARGETS {
            return Err(self.error(place, &format!("it has more than {MAX_TARGETS} morph targets")));
        }
        let mut targets = Vec::new();
        for json in json_targets {
            targets.push(MorphTarget {
                positions: read_vertex_data(self.optional_accessor(place, json.positions)?, used)?,
                normals: read_vertex_data(self.optional_accessor(place, json.normals)?, used)?,
                tangents: read_vertex_data(self.optional_accessor(place, json.tangents)?, used)?,
            });
        }
        Ok(targets)
    }
}

/// How many bytes one vertex takes, with the normals that flat shading adds.
fn flat_vertex_bytes(primitive: &Primitive) -> usize {
    // A normal is as large as a position.
    let mut bytes = 2 * item_bytes(&primitive.positions);
    bytes += item_bytes(&primitive.uvs[0]) + item_bytes(&primitive.uvs[1]) + item_bytes(&primitive.colors);
    bytes += item_bytes(&primitive.joints) + item_bytes(&primitive.weights);
    for target in &primitive.targets {
        bytes += 2 * item_bytes(&target.positions).max(item_bytes(&target.normals)) + item_bytes(&target.tangents);
    }
    bytes
}

/// The size of one item, or 0 if the list is empty.
fn item_bytes<T>(list: &[T]) -> usize {
    if list.is_empty() { 0 } else { size_of::<T>() }
}

fn triangle_list(mode: Mode, mut corners: Vec<u32>) -> Vec<u32> {
    match mode {
        Mode::Triangles => {
            corners.truncate(corners.len() / 3 * 3);
            corners
        }
        Mode::TriangleStrip => {
            let mut indices = Vec::with_capacity(3 * corners.len());
            for (number, three) in corners.windows(3).enumerate() {
                // Every other triangle of a strip is reversed, so that all of them face the same way.
                if number % 2 == 0 {
                    indices.extend([three[0], three[1], three[2]]);
                } else {
                    indices.extend([three[0], three[2], three[1]]);
                }
            }
            indices
        }
        Mode::TriangleFan => {
            let mut indices = Vec::with_capacity(3 * corners.len());
            for edge in corners.windows(2).skip(1) {
                indices.extend([edge[0], edge[1], corners[0]]);
            }
            indices
        }
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

fn read_vertex_data<T: Pod>(accessor: Option<Accessor>, used: &Range<usize>) -> Result<Vec<T>, Diagnostic> {
    let Some(accessor) = accessor else {
        return Ok(Vec::new());
    };
    Ok(zero_non_finite(accessor.read(used.clone())?))
}

fn read_colors(accessor: Option<Accessor>, used: &Range<usize>) -> Result<Vec<Vec4>, Diagnostic> {
    let Some(accessor) = accessor else {
        return Ok(Vec::new());
    };
    let colors = if accessor.width == 3 {
        let opaque: Vec<Vec3> = accessor.read_normalised(used.clone())?;
        opaque.into_iter().map(|color| color.extend(1.0)).collect()
    } else {
        accessor.read_normalised(used.clone())?
    };
    Ok(zero_non_finite(colors))
}

/// Exporters leave NaN in the normals and coordinates of degenerate faces, and viewers show such files.
fn zero_non_finite<T: Pod>(mut list: Vec<T>) -> Vec<T> {
    for number in bytemuck::cast_slice_mut::<T, f32>(&mut list) {
        *number = if number.is_finite() { *number } else { 0.0 };
    }
    list
}

/// A vertex's four strongest joints, with weights that sum to 1.
fn strongest_four(sets: &[InfluenceSet], vertex: usize) -> ([u16; 4], Vec4) {
    let mut joints = [0; 4];
    let mut weights = Vec4::ZERO;
    for set in sets {
        for (joint, weight) in set.joints[vertex].to_array().into_iter().zip(set.weights[vertex].to_array()) {
            let weakest = weights.min_position();
            if weight > weights[weakest] {
                joints[weakest] = joint as u16;
                weights[weakest] = weight;
            }
        }
    }

    // A vertex with no usable weights follows its first joint.
    let total = weights.element_sum();
    (joints, if total.is_normal() { weights / total } else { Vec4::X })
}
