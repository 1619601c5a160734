//! Shapes made from meshes, each worked out once however many bodies use it.

use std::{
    cell::RefCell,
    collections::VecDeque,
    sync::{Arc, Mutex, OnceLock},
};

use glam::Vec3;
use rapier3d::{
    math::Pose,
    parry::{
        shape::{SharedShape, TriMeshFlags},
        transformation::{
            try_convex_hull,
            vhacd::{VHACD, VHACDParameters},
        },
    },
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// A hull with less volume than this share of its diagonal cubed is flat, and has no inside to push things out of.
const FLAT: f32 = 1e-6;
/// How many meshes are remembered after their last body has gone.
const REMEMBERED: usize = 32;

/// What to make of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Hull,
    ConvexParts,
    Surface,
}

/// An entity's meshes, in its own space.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Triangles {
    vertices: Vec<Vec3>,
    indices: Vec<[u32; 3]>,
    #[serde(skip)]
    derived: Derived,
}

#[derive(Debug, Default)]
struct Derived {
    digest: OnceLock<u64>,
    hull: OnceLock<Vec<Vec3>>,
    parts: OnceLock<Vec<Vec<Vec3>>>,
    last_shape: Mutex<Option<(Form, Vec3, Option<SharedShape>)>>,
}

impl Triangles {
    pub fn extend(&mut self, vertices: impl IntoIterator<Item = Vec3>, indices: &[[u32; 3]]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices);
        self.indices.extend(indices.iter().map(|triangle| triangle.map(|index| first + index)));
    }

    /// Whether the triangles can be built on. Those from a save might not be.
    pub fn is_sound(&self) -> bool {
        self.vertices.iter().all(|vertex| vertex.is_finite())
            && self.indices.as_flattened().iter().all(|&index| (index as usize) < self.vertices.len())
    }

    pub fn digest(&self) -> u64 {
        *self.derived.digest.get_or_init(|| {
            let mut hasher = Xxh3Default::new();
            let coordinates = self.vertices.iter().flat_map(|vertex| vertex.to_array()).map(f32::to_bits);
            for word in coordinates.chain(self.indices.as_flattened().iter().copied()) {
                hasher.update(&word.to_le_bytes());
            }
            hasher.digest()
        })
    }

    /// `None` if the mesh is too degenerate to take this form.
    pub fn shape(&self, form: Form, scale: Vec3) -> Option<SharedShape> {
        let mut last = self.derived.last_shape.lock().ok()?;
        last.take_if(|last| (last.0, last.1) != (form, scale));
        last.get_or_insert_with(|| (form, scale, self.build(form, scale))).2.clone()
    }

    fn build(&self, form: Form, scale: Vec3) -> Option<SharedShape> {
        let scaled = |points: &[Vec3]| points.iter().map(|&point| point * scale).collect::<Vec<_>>();
        match form {
            Form::Hull => solid_hull(&scaled(self.hull())),
            Form::ConvexParts => {
                let whole = self.build(Form::Hull, scale)?;
                let hulls = self.parts().iter().filter_map(|part| solid_hull(&scaled(part)));
                let parts: Vec<_> = hulls.map(|hull| (Pose::IDENTITY, hull)).collect();
                Some(if parts.len() > 1 { SharedShape::compound(parts) } else { whole })
            }
            Form::Surface => {
                let vertices = scaled(&self.vertices);
                let has_area = |triangle: &[u32; 3]| {
                    let [a, b, c] = triangle.map(|index| vertices[index as usize]);
                    (b - a).cross(c - a).try_normalize().is_some()
                };
                let mirrored = scale.element_product() < 0.0;
                let triangles = self.indices.iter().copied().filter(has_area);
                let indices = triangles.map(|[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }).collect();
                SharedShape::trimesh_with_flags(vertices, indices, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).ok()
            }
        }
    }

    fn hull(&self) -> &[Vec3] {
        self.derived.hull.get_or_init(|| corners(&self.vertices))
    }

    fn parts(&self) -> &[Vec<Vec3>] {
        self.derived.parts.get_or_init(|| {
            let parameters = VHACDParameters { resolution: 32, max_convex_hulls: 16, ..VHACDParameters::default() };
            let parts = VHACD::decompose(&parameters, &self.vertices, &self.indices, true);
            let surfaces = parts.compute_primitive_intersections(&self.vertices, &self.indices);
            surfaces.iter().map(|points| corners(points)).collect()
        })
    }
}

fn corners(points: &[Vec3]) -> Vec<Vec3> {
    if points.len() < 4 { Vec::new() } else { try_convex_hull(points).map(|hull| hull.0).unwrap_or_default() }
}

fn solid_hull(points: &[Vec3]) -> Option<SharedShape> {
    let hull = SharedShape::convex_hull(Some(points).filter(|points| points.len() >= 4)?)?;
    let diagonal = hull.compute_local_aabb().extents().length();
    (hull.mass_properties(1.0).mass() > FLAT * diagonal * diagonal * diagonal).then_some(hull)
}

/// Lets equal meshes share one [`Triangles`], and so the work done on it. It never changes a result.
#[derive(Default)]
pub(crate) struct TriangleCache {
    /// The most recently used first.
    recent: RefCell<VecDeque<Arc<Triangles>>>,
}

impl TriangleCache {
    pub fn share(&self, triangles: Triangles) -> Arc<Triangles> {
        let mut recent = self.recent.borrow_mut();
        let known = recent.iter().position(|other| other.digest() == triangles.digest());
        let shared = known.and_then(|index| recent.remove(index)).unwrap_or_else(|| Arc::new(triangles));
        recent.truncate(REMEMBERED - 1);
        recent.push_front(Arc::clone(&shared));
        shared
    }
}
