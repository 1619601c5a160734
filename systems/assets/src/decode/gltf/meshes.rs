use std::ops::Range;

use bytemuck::Pod;
use glam::{Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use tickstone_data::Diagnostic;

use super::accessors::Accessor;
use super::{Gltf, name};
use crate::{Mesh, Model, MorphTarget, Primitive};

/// The most morph targets that a primitive may have.
const MAX_TARGETS: usize = 4096;

impl Gltf<'_> {
    pub(super) fn mesh(&self, index: usize, model: &mut Model) -> Result<Mesh, Diagnostic> {
        let json = &self.root.meshes[index];
        let mut primitives = Vec::new();
        for (number, primitive) in json.primitives.iter().enumerate() {
            let place = format!("meshes[{index}].primitives[{number}]");
            let Some(mut primitive) = self.primitive(&place, primitive)? else { continue };
            let normal_texture = primitive.material.and_then(|index| model.materials.get(index)?.normal_texture);
            if let Some(texture) = normal_texture.filter(|_| primitive.tangents.is_empty()) {
                self.reserve(&place, primitive.positions.len() * size_of::<Vec4>())?;
                primitive.make_tangents(texture.uv_set);
            }
            primitives.push(primitive);
        }
        Ok(Mesh::new(name(&json.name), primitives))
    }

    /// `None` if it has no triangles.
    fn primitive(&self, place: &str, json: &json::mesh::Primitive) -> Result<Option<Primitive>, Diagnostic> {
        let attribute =
            |semantic| json.attributes.get(&Checked::Valid(semantic)).map(|&it| self.accessor(place, it)).transpose();
        let mode = self.known(place, "mode", json.mode)?;
        let Some(positions) = attribute(Semantic::Positions)? else { return Ok(None) };
        let corners = match json.indices {
            Some(indices) => self.accessor(place, indices)?.indices()?,
            None => self.reserve(place, positions.count * 4).map(|()| (0..positions.count as u32).collect())?,
        };
        if matches!(mode, Mode::TriangleStrip | Mode::TriangleFan) {
            self.reserve(place, 3 * size_of_val(&corners[..]))?;
        }
        let mut indices = triangle_list(mode, corners);
        // Many primitives may each use a little of one large list of vertices, so only that stretch is read.
        let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else { return Ok(None) };
        if last as usize >= positions.count {
            return Err(self.error(place, format!("it uses vertex {last}, but there are only {}", positions.count)));
        }
        if first > 0 {
            indices.iter_mut().for_each(|index| *index -= first);
        }
        let used = first as usize..last as usize + 1;

        let mut out = Primitive {
            indices,
            positions: positions.range(used.clone())?,
            normals: vertex_data(attribute(Semantic::Normals)?, &used)?,
            tangents: vertex_data(attribute(Semantic::Tangents)?, &used)?,
            uvs: [
                vertex_data(attribute(Semantic::TexCoords(0))?, &used)?,
                vertex_data(attribute(Semantic::TexCoords(1))?, &used)?,
            ],
            colors: attribute(Semantic::Colors(0))?.map_or(Ok(Vec::new()), |colors| read_colors(&colors, &used))?,
            targets: self.targets(place, json.targets.as_deref().unwrap_or_default(), &used)?,
            material: self.optional(place, "materials", &self.root.materials, json.material)?,
            ..Primitive::default()
        };
        let mut influences: Vec<(Vec<Vec4>, Vec<Vec4>)> = Vec::new();
        for set in 0.. {
            let Some((joints, weights)) = attribute(Semantic::Joints(set))?.zip(attribute(Semantic::Weights(set))?)
            else {
                break;
            };
            influences.push((joints.range(used.clone())?, finite(weights.fractions(used.clone())?)));
        }
        if !influences.is_empty() {
            (out.joints, out.weights) = (0..used.len()).map(|vertex| strongest_four(&influences, vertex)).unzip();
        }
        if out.normals.is_empty() {
            // Flat shading gives every corner a vertex of its own.
            self.reserve(place, out.indices.len().saturating_mul(flat_vertex_bytes(&out)))?;
        }
        let out = out.finish();
        if !out.positions.iter().all(|position| position.is_finite()) {
            return Err(self.error(place, "the position of a vertex is not a finite number"));
        }
        Ok(Some(out))
    }

    fn targets(
        &self,
        place: &str,
        targets: &[json::mesh::MorphTarget],
        used: &Range<usize>,
    ) -> Result<Vec<MorphTarget>, Diagnostic> {
        if targets.len() > MAX_TARGETS {
            return Err(self.error(place, format!("it has more than {MAX_TARGETS} morph targets")));
        }
        let read =
            |index: Option<Index<_>>| vertex_data(index.map(|index| self.accessor(place, index)).transpose()?, used);
        let target = |json: &json::mesh::MorphTarget| {
            Ok(MorphTarget {
                positions: read(json.positions)?,
                normals: read(json.normals)?,
                tangents: read(json.tangents)?,
            })
        };
        targets.iter().map(target).collect()
    }
}

/// What one vertex takes, with the normals that flat shading adds.
fn flat_vertex_bytes(primitive: &Primitive) -> usize {
    fn one<T>(list: &[T]) -> usize {
        list.first().map_or(0, size_of_val)
    }
    let Primitive { positions, uvs, colors, joints, weights, targets, .. } = primitive;
    let morphs = targets.iter().map(|it| 2 * one(&it.positions).max(one(&it.normals)) + one(&it.tangents));
    2 * one(positions) + one(&uvs[0]) + one(&uvs[1]) + one(colors) + one(joints) + one(weights) + morphs.sum::<usize>()
}

fn triangle_list(mode: Mode, mut corners: Vec<u32>) -> Vec<u32> {
    let steps = 0..corners.len().saturating_sub(2);
    match mode {
        Mode::Triangles => {
            corners.truncate(corners.len() / 3 * 3);
            corners
        }
        Mode::TriangleStrip => steps.flat_map(|i| [i, i + 1 + i % 2, i + 2 - i % 2]).map(|i| corners[i]).collect(),
        Mode::TriangleFan => steps.flat_map(|i| [i + 1, i + 2, 0]).map(|i| corners[i]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

fn vertex_data<T: Pod>(accessor: Option<Accessor>, used: &Range<usize>) -> Result<Vec<T>, Diagnostic> {
    accessor.map_or(Ok(Vec::new()), |accessor| accessor.range(used.clone()).map(finite))
}

/// Exporters leave NaN in the normals and coordinates of degenerate faces, and viewers show such files.
fn finite<T: Pod>(mut list: Vec<T>) -> Vec<T> {
    for number in bytemuck::cast_slice_mut::<T, f32>(&mut list) {
        *number = if number.is_finite() { *number } else { 0.0 };
    }
    list
}

fn read_colors(accessor: &Accessor, used: &Range<usize>) -> Result<Vec<Vec4>, Diagnostic> {
    Ok(finite(match accessor.width {
        3 => accessor.fractions(used.clone())?.into_iter().map(|color: Vec3| color.extend(1.0)).collect(),
        _ => accessor.fractions(used.clone())?,
    }))
}

fn strongest_four(influences: &[(Vec<Vec4>, Vec<Vec4>)], vertex: usize) -> ([u16; 4], Vec4) {
    let (mut joints, mut weights) = ([0; 4], Vec4::ZERO);
    for (set_joints, set_weights) in influences {
        for (joint, weight) in set_joints[vertex].to_array().into_iter().zip(set_weights[vertex].to_array()) {
            let weakest = weights.min_position();
            if weight > weights[weakest] {
                (joints[weakest], weights[weakest]) = (joint as u16, weight);
            }
        }
    }
    let total = weights.element_sum();
    (joints, if total.is_normal() { weights / total } else { Vec4::X })
}
