use glam::{Mat4, Vec2, Vec3, Vec4};

use super::Bounds;

/// Geometry that a node can show: one primitive for each material.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// Empty if the file gives none.
    pub name: String,
    /// Empty if the file has only points and lines here.
    pub primitives: Vec<Primitive>,
    /// Around every primitive, before skinning and morphing; `None` with no triangles.
    pub bounds: Option<Bounds>,
}

impl Mesh {
    /// Gathers primitives, leaving out those with no triangles.
    pub fn new(name: impl Into<String>, mut primitives: Vec<Primitive>) -> Self {
        primitives.retain(|primitive| !primitive.indices.is_empty());
        let bounds = primitives.iter().map(|primitive| primitive.bounds).reduce(Bounds::union);
        Self { name: name.into(), primitives, bounds }
    }

    /// The triangles of every primitive, degenerate ones included.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.indices.len() / 3).sum()
    }

    /// How many morph weights the mesh takes.
    pub(crate) fn morph_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }

    /// The tight box around the mesh as it is drawn: morphed by `weights`, and then bent by the matrices of its `joints`
    /// or, with none, moved by `placement`. Visits every vertex.
    pub fn posed_bounds(&self, weights: &[f32], joints: &[Mat4], placement: Mat4) -> Option<Bounds> {
        let pose = |primitive: &Primitive, vertex: usize| {
            let moves = primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
            let moves = moves.filter_map(|(target, weight)| Some(target.positions.get(vertex)? * weight));
            let morphed = moves.fold(primitive.positions[vertex], |position, by| position + by);
            let Some(influences) = primitive.joints.get(vertex).filter(|_| !joints.is_empty()) else {
                return placement.transform_point3(morphed);
            };
            let shares = influences.iter().zip(primitive.weights[vertex].to_array());
            shares
                .filter_map(|(&joint, share)| Some(joints.get(usize::from(joint))?.transform_point3(morphed) * share))
                .sum()
        };
        let vertices = self.primitives.iter().flat_map(|it| (0..it.positions.len()).map(move |vertex| (it, vertex)));
        Bounds::around(vertices.map(|(primitive, vertex)| pose(primitive, vertex)))
    }
}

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
            self.mend_normals();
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
        let Some(uvs) = self.uvs.get(uv_set).filter(|uvs| !uvs.is_empty()) else { return };
        let mut sums = vec![(Vec3::ZERO, Vec3::ZERO); self.positions.len()];
        for triangle in self.triangles() {
            let [a, b, c] = triangle.map(|index| index as usize);
            let (ab, ac) = (self.positions[b] - self.positions[a], self.positions[c] - self.positions[a]);
            let (uv_ab, uv_ac) = (uvs[b] - uvs[a], uvs[c] - uvs[a]);
            let sense = uv_ab.perp_dot(uv_ac).signum();
            let right = ((ab * uv_ac.y - ac * uv_ab.y) * sense).normalize_or_zero();
            let down = ((ac * uv_ab.x - ab * uv_ac.x) * sense).normalize_or_zero();
            for corner in [a, b, c] {
                sums[corner].0 += right;
                sums[corner].1 += down;
            }
        }
        let tangent = |(&normal, (right, down)): (&Vec3, (Vec3, Vec3))| {
            let along = right.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            // A normal texture's green points up the image, against V.
            along.extend(if normal.cross(along).dot(down) > 0.0 { -1.0 } else { 1.0 })
        };
        self.tangents = self.normals.iter().zip(sums).map(tangent).collect();
    }

    fn shade_flat(&mut self) {
        // glTF: tangents that come without normals are ignored.
        self.tangents.clear();
        let corners = std::mem::take(&mut self.indices);
        self.pick_vertices(&corners);
        self.indices = (0..corners.len() as u32).collect();
        self.normals = flat_normals(&self.positions);
        for target in self.targets.iter_mut().filter(|target| !target.positions.is_empty()) {
            let moved: Vec<Vec3> = self.positions.iter().zip(&target.positions).map(|(at, by)| at + by).collect();
            target.normals = flat_normals(&moved).iter().zip(&self.normals).map(|(new, old)| new - old).collect();
        }
    }

    /// Exporters write zero and unnormalised normals; a shader would turn the first into NaN.
    fn mend_normals(&mut self) {
        let mut missing = false;
        for normal in self.normals.iter_mut().filter(|normal| !normal.is_normalized()) {
            *normal = direction(*normal).unwrap_or(Vec3::ZERO);
            missing |= *normal == Vec3::ZERO;
        }
        if !missing {
            return;
        }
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
        const UNUSED: u32 = u32::MAX;
        let mut places = vec![UNUSED; self.positions.len()];
        for &index in &self.indices {
            places[index as usize] = 0;
        }
        if !places.contains(&UNUSED) {
            return;
        }
        let kept: Vec<u32> = (0..places.len() as u32).filter(|&index| places[index as usize] != UNUSED).collect();
        for (place, &index) in kept.iter().enumerate() {
            places[index as usize] = place as u32;
        }
        self.indices.iter_mut().for_each(|index| *index = places[*index as usize]);
        self.pick_vertices(&kept);
    }

    fn pick_vertices(&mut self, order: &[u32]) {
        fn pick<T: Copy>(list: &mut Vec<T>, order: &[u32]) {
            if !list.is_empty() {
                *list = order.iter().map(|&index| list[index as usize]).collect();
            }
        }
        pick(&mut self.positions, order);
        pick(&mut self.normals, order);
        self.uvs.iter_mut().for_each(|uvs| pick(uvs, order));
        pick(&mut self.colors, order);
        pick(&mut self.tangents, order);
        pick(&mut self.joints, order);
        pick(&mut self.weights, order);
        for target in &mut self.targets {
            pick(&mut target.positions, order);
            pick(&mut target.normals, order);
            pick(&mut target.tangents, order);
        }
    }
}

fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    direction((b - a).cross(c - a)).unwrap_or(Vec3::Y)
}

/// Scales first, because the squared length of a very short or very long vector does not fit an `f32`.
fn direction(vector: Vec3) -> Option<Vec3> {
    (vector / vector.abs().max_element()).try_normalize()
}

fn flat_normals(corners: &[Vec3]) -> Vec<Vec3> {
    corners.as_chunks().0.iter().flat_map(|&triangle| [face_normal(triangle); 3]).collect()
}
