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
const MIN_RELATIVE_VOLUME: f32 = 1e-6;
/// How many meshes are remembered after their last body has gone.
const CACHED_MESHES: usize = 32;

/// What to make of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MeshShapeKind {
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
    derived: DerivedShapes,
}

/// Results that are expensive to work out, each kept from its first use.
#[derive(Debug, Default)]
struct DerivedShapes {
    digest: OnceLock<u64>,
    hull: OnceLock<Vec<Vec3>>,
    parts: OnceLock<Vec<Vec<Vec3>>>,
    /// One is enough, because the bodies that share a mesh are usually built one after another at the same scale.
    last_shape: Mutex<Option<CachedShape>>,
}

#[derive(Debug)]
struct CachedShape {
    kind: MeshShapeKind,
    scale: Vec3,
    shape: Option<SharedShape>,
}

impl Triangles {
    pub fn extend(&mut self, vertices: impl IntoIterator<Item = Vec3>, indices: &[[u32; 3]]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices);
        self.indices.extend(indices.iter().map(|triangle| triangle.map(|index| first + index)));
    }

    /// Whether every vertex is finite and every index is in range. A damaged save can break either.
    pub fn is_valid(&self) -> bool {
        self.vertices.iter().all(|vertex| vertex.is_finite())
            && self.indices.as_flattened().iter().all(|&index| (index as usize) < self.vertices.len())
    }

    pub fn digest(&self) -> u64 {
        *self.derived.digest.get_or_init(|| {
            let mut hasher = Xxh3Default::new();
            for vertex in &self.vertices {
                for coordinate in vertex.to_array() {
                    hasher.update(&coordinate.to_le_bytes());
                }
            }
            for index in self.indices.as_flattened() {
                hasher.update(&index.to_le_bytes());
            }
            hasher.digest()
        })
    }

    /// Returns `None` if the mesh is too degenerate for this kind of shape.
    pub fn shape(&self, kind: MeshShapeKind, scale: Vec3) -> Option<SharedShape> {
        let mut last = self.derived.last_shape.lock().ok()?;
        if let Some(cached) = &*last
            && cached.kind == kind
            && cached.scale == scale
        {
            return cached.shape.clone();
        }
        let shape = self.build(kind, scale);
        *last = Some(CachedShape { kind, scale, shape: shape.clone() });
        shape
    }

    fn build(&self, kind: MeshShapeKind, scale: Vec3) -> Option<SharedShape> {
        match kind {
            MeshShapeKind::Hull => self.build_hull(scale),
            MeshShapeKind::ConvexParts => self.build_convex_parts(scale),
            MeshShapeKind::Surface => self.build_surface(scale),
        }
    }

    fn build_hull(&self, scale: Vec3) -> Option<SharedShape> {
        solid_hull(&scaled(self.hull(), scale))
    }

    fn build_convex_parts(&self, scale: Vec3) -> Option<SharedShape> {
        // The hull comes first, so that a flat mesh is refused before the slow decomposition.
        let whole = self.build_hull(scale)?;
        let mut parts = Vec::new();
        for points in self.parts() {
            if let Some(hull) = solid_hull(&scaled(points, scale)) {
                parts.push((Pose::IDENTITY, hull));
            }
        }
        Some(if parts.len() > 1 { SharedShape::compound(parts) } else { whole })
    }

    fn build_surface(&self, scale: Vec3) -> Option<SharedShape> {
        let vertices = scaled(&self.vertices, scale);
        let is_mirrored = scale.element_product() < 0.0;
        let mut indices = Vec::new();
        for &[a, b, c] in &self.indices {
            // A triangle with no area has no normal to give its contacts.
            let corner = vertices[a as usize];
            let normal = (vertices[b as usize] - corner).cross(vertices[c as usize] - corner);
            if normal.try_normalize().is_none() {
                continue;
            }
            // A mirror turns a triangle inside out, unless its winding is reversed too.
            indices.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
        }
        // The flag keeps a sliding body from catching on the edges between triangles.
        SharedShape::trimesh_with_flags(vertices, indices, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).ok()
    }

    fn hull(&self) -> &[Vec3] {
        self.derived.hull.get_or_init(|| hull_vertices(&self.vertices))
    }

    fn parts(&self) -> &[Vec<Vec3>] {
        self.derived.parts.get_or_init(|| {
            let parameters = VHACDParameters { resolution: 32, max_convex_hulls: 16, ..VHACDParameters::default() };
            let parts = VHACD::decompose(&parameters, &self.vertices, &self.indices, true);
            let surfaces = parts.compute_primitive_intersections(&self.vertices, &self.indices);
            surfaces.iter().map(|points| hull_vertices(points)).collect()
        })
    }
}

fn scaled(points: &[Vec3], scale: Vec3) -> Vec<Vec3> {
    points.iter().map(|&point| point * scale).collect()
}

/// The vertices of the points' convex hull, or none if they have no hull.
fn hull_vertices(points: &[Vec3]) -> Vec<Vec3> {
    if points.len() < 4 {
        return Vec::new();
    }
    match try_convex_hull(points) {
        Ok((vertices, _)) => vertices,
        Err(_) => Vec::new(),
    }
}

/// The points' convex hull, unless it is flat.
fn solid_hull(points: &[Vec3]) -> Option<SharedShape> {
    if points.len() < 4 {
        return None;
    }
    let hull = SharedShape::convex_hull(points)?;
    let diagonal = hull.compute_local_aabb().extents().length();
    let volume = hull.mass_properties(1.0).mass();
    (volume > MIN_RELATIVE_VOLUME * diagonal * diagonal * diagonal).then_some(hull)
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
        recent.truncate(CACHED_MESHES - 1);
        recent.push_front(Arc::clone(&shared));
        shared
    }
}
