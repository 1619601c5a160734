//! A list of triangles, and making the normals and tangents that its file left out.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::bounds::Bounds;

/// Indexed triangles with one material.
///
/// Each list of vertex data is either empty or as long as `positions`, and every vertex is used by a triangle.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Primitive {
    /// Three for each triangle, anticlockwise seen from the front.
    pub indices: Vec<u32>,
    /// In the mesh's own space.
    pub positions: Vec<Vec3>,
    /// Unit length and always present: flat normals are made where the file has none.
    pub normals: Vec<Vec3>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear; multiplies the base colour.
    pub colors: Vec<Vec4>,
    /// The bitangent is `normal × xyz * w`. Made where the file has none and the material has a normal texture.
    pub tangents: Vec<Vec4>,
    /// The four strongest influences, as indices into [`Skin::joints`](crate::Skin::joints).
    pub joints: Vec<[u16; 4]>,
    /// The shares of `joints`, which sum to 1.
    pub weights: Vec<Vec4>,
    /// Displacements that morph weights blend in.
    pub targets: Vec<MorphTarget>,
    /// Index into [`Model::materials`](crate::Model::materials).
    pub material: Option<usize>,
    /// Around `positions`.
    pub bounds: Bounds,
}

/// What one morph weight adds to each vertex. Each list is either empty or as long as the primitive's.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Added to positions.
    pub positions: Vec<Vec3>,
    /// Added to normals.
    pub normals: Vec<Vec3>,
    /// Added to tangents.
    pub tangents: Vec<Vec3>,
}

impl Primitive {
    /// Flat-shaded triangles. For more, set the fields of a default primitive and call [`Primitive::finish`].
    ///
    /// # Panics
    /// If an index is out of range.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }.finish()
    }

    /// Drops unused vertices, makes missing normals and measures the bounds.
    ///
    /// # Panics
    /// If an index is out of range, or a list of vertex data is too short.
    pub fn finish(mut self) -> Self {
        self.indices.truncate(self.indices.len() / 3 * 3);
        if self.normals.is_empty() {
            self.shade_flat();
        } else {
            self.drop_unused_vertices();
            self.repair_normals();
        }
        self.bounds = Bounds::around(self.positions.iter().copied()).unwrap_or_default();
        self
    }

    /// The vertex indices of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    /// Makes tangents that follow one set of texture coordinates, if the primitive has that set.
    pub fn make_tangents(&mut self, uv_set: usize) {
        let Some(uvs) = self.uvs.get(uv_set) else {
            return;
        };
        if uvs.is_empty() {
            return;
        }

        // Each vertex sums, over its triangles, the directions in which U and V grow.
        let mut u_sums = vec![Vec3::ZERO; self.positions.len()];
        let mut v_sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.triangles() {
            let [a, b, c] = triangle.map(|index| index as usize);
            let ab = self.positions[b] - self.positions[a];
            let ac = self.positions[c] - self.positions[a];
            let uv_ab = uvs[b] - uvs[a];
            let uv_ac = uvs[c] - uvs[a];

            // Only the determinant's sign is used, because a triangle with no area in the texture would divide by zero.
            let sign = uv_ab.perp_dot(uv_ac).signum();
            let along_u = ((ab * uv_ac.y - ac * uv_ab.y) * sign).normalize_or_zero();
            let along_v = ((ac * uv_ab.x - ab * uv_ac.x) * sign).normalize_or_zero();
            for corner in [a, b, c] {
                u_sums[corner] += along_u;
                v_sums[corner] += along_v;
            }
        }

        self.tangents = Vec::with_capacity(self.normals.len());
        for ((&normal, along_u), along_v) in self.normals.iter().zip(u_sums).zip(v_sums) {
            let tangent = along_u.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            // A normal texture's green points up the image, against V.
            let handedness = if normal.cross(tangent).dot(along_v) > 0.0 { -1.0 } else { 1.0 };
            self.tangents.push(tangent.extend(handedness));
        }
    }

    /// Where a vertex is drawn. [`Mesh::posed_bounds`](crate::Mesh::posed_bounds) describes the arguments.
    pub(super) fn posed_position(
        &self,
        vertex: usize,
        morph_weights: &[f32],
        joints: &[Mat4],
        placement: Mat4,
    ) -> Vec3 {
        let mut morphed = self.positions[vertex];
        for (target, &weight) in self.targets.iter().zip(morph_weights) {
            if weight != 0.0
                && let Some(&offset) = target.positions.get(vertex)
            {
                morphed += offset * weight;
            }
        }
        if joints.is_empty() || vertex >= self.joints.len() {
            return placement.transform_point3(morphed);
        }

        let mut skinned = Vec3::ZERO;
        for (joint, weight) in self.joints[vertex].into_iter().zip(self.weights[vertex].to_array()) {
            if let Some(matrix) = joints.get(usize::from(joint)) {
                skinned += matrix.transform_point3(morphed) * weight;
            }
        }
        skinned
    }

    /// Gives each corner a vertex of its own, with its face's normal.
    fn shade_flat(&mut self) {
        // glTF: tangents that come without normals are ignored.
        self.tangents.clear();
        let corners = std::mem::take(&mut self.indices);
        self.select_vertices(&corners);
        self.indices = (0..corners.len() as u32).collect();
        self.normals = flat_normals(&self.positions);

        // A morph turns the faces too, so each target needs the change in their normals.
        for target in &mut self.targets {
            if target.positions.is_empty() {
                continue;
            }
            let moved: Vec<Vec3> =
                self.positions.iter().zip(&target.positions).map(|(position, offset)| position + offset).collect();
            target.normals = flat_normals(&moved).iter().zip(&self.normals).map(|(new, old)| new - old).collect();
        }
    }

    /// Exporters write zero and unnormalised normals; a shader would turn the first into NaN.
    fn repair_normals(&mut self) {
        let mut has_zero_normals = false;
        for normal in &mut self.normals {
            if !normal.is_normalized() {
                *normal = direction(*normal).unwrap_or(Vec3::ZERO);
                has_zero_normals |= *normal == Vec3::ZERO;
            }
        }
        if !has_zero_normals {
            return;
        }

        // A vertex with no usable normal takes that of the first triangle that uses it.
        for triangle in self.indices.as_chunks::<3>().0 {
            let face = face_normal(triangle.map(|index| self.positions[index as usize]));
            for &index in triangle {
                let normal = &mut self.normals[index as usize];
                if *normal == Vec3::ZERO {
                    *normal = face;
                }
            }
        }
    }

    fn drop_unused_vertices(&mut self) {
        let mut is_used = vec![false; self.positions.len()];
        for &index in &self.indices {
            is_used[index as usize] = true;
        }
        if !is_used.contains(&false) {
            return;
        }

        let mut kept = Vec::new();
        let mut new_indices = vec![0; is_used.len()];
        for (old_index, &used) in is_used.iter().enumerate() {
            if used {
                new_indices[old_index] = kept.len() as u32;
                kept.push(old_index as u32);
            }
        }

        for index in &mut self.indices {
            *index = new_indices[*index as usize];
        }
        self.select_vertices(&kept);
    }

    /// Replaces every list of vertex data with the entries that `order` names.
    fn select_vertices(&mut self, order: &[u32]) {
        fn select<T: Copy>(list: &mut Vec<T>, order: &[u32]) {
            if !list.is_empty() {
                *list = order.iter().map(|&index| list[index as usize]).collect();
            }
        }
        select(&mut self.positions, order);
        select(&mut self.normals, order);
        for uvs in &mut self.uvs {
            select(uvs, order);
        }
        select(&mut self.colors, order);
        select(&mut self.tangents, order);
        select(&mut self.joints, order);
        select(&mut self.weights, order);
        for target in &mut self.targets {
            select(&mut target.positions, order);
            select(&mut target.normals, order);
            select(&mut target.tangents, order);
        }
    }
}

fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    direction((b - a).cross(c - a)).unwrap_or(Vec3::Y)
}

/// Normalises a vector. It is scaled first, because the squared length of a very short or very long vector does not fit
/// an `f32`.
fn direction(vector: Vec3) -> Option<Vec3> {
    (vector / vector.abs().max_element()).try_normalize()
}

fn flat_normals(corners: &[Vec3]) -> Vec<Vec3> {
    let mut normals = Vec::with_capacity(corners.len());
    for &triangle in corners.as_chunks::<3>().0 {
        normals.extend([face_normal(triangle); 3]);
    }
    normals
}
