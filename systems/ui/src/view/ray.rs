//! Rays from the camera, and where they hit boxes and meshes.

use glam::{Affine3, Vec2, Vec3, vec2};
use tickstone_assets::{Bounds, Mesh};

use super::viewport::View;

/// Distances along a ray are in lengths of its `direction`, so they stay the same in every space.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

/// Where a ray hits a mesh.
#[derive(Clone, Copy)]
pub(super) struct MeshHit {
    pub distance: f32,
    /// The first texture coordinates there.
    pub uv: Vec2,
}

impl MeshHit {
    /// Puts this hit in `nearest`, unless that holds one that is at least as near.
    pub fn keep_if_nearest(self, nearest: &mut Option<Self>) {
        if nearest.is_none_or(|other| self.distance.total_cmp(&other.distance).is_lt()) {
            *nearest = Some(self);
        }
    }
}

impl Ray {
    /// From the near plane through a pixel, with distances in metres.
    pub fn through_pixel(view: &View, pixel: Vec2) -> Self {
        // Inverting a projection loses precision, so it is done in `f64`.
        let clip_to_world = view.view_projection.as_dmat4().inverse();
        let clip = (pixel / view.size - view.area.center()) / view.area.size() * vec2(2.0, -2.0);

        // The second point stops short of the far plane, which may be at infinity.
        let near = clip_to_world.project_point3(clip.extend(-1.0).as_dvec3());
        let further = clip_to_world.project_point3(clip.extend(0.5).as_dvec3());
        Self { origin: near.as_vec3(), direction: (further - near).normalize().as_vec3() }
    }

    /// The same ray, in the local space of something that `to_world` places.
    pub fn to_local(self, to_world: Affine3) -> Self {
        let inverse = to_world.inverse();
        Self { origin: inverse.transform_point3(self.origin), direction: inverse.transform_vector3(self.direction) }
    }

    /// The distance to a box, or 0 from inside it.
    pub fn hit_box(self, bounds: Bounds) -> Option<f32> {
        // The slab test: the ray is in the box while it is between the two planes of every axis.
        let to_min = (bounds.min - self.origin) / self.direction;
        let to_max = (bounds.max - self.origin) / self.direction;
        let enter = to_min.min(to_max).max_element().max(0.0);
        let leave = to_min.max(to_max).min_element();

        // The origin is not finite in the space of an entity whose scale is 0.
        if enter <= leave && self.origin.is_finite() { Some(enter) } else { None }
    }

    /// The nearest hit on either side of a triangle.
    pub fn hit_mesh(self, mesh: &Mesh) -> Option<MeshHit> {
        let mut nearest = None;
        for primitive in mesh.primitives.iter() {
            // A flat mesh has a flat box, which rounding could make the ray miss.
            let padded = Bounds { min: primitive.bounds.min - 1e-3, max: primitive.bounds.max + 1e-3 };
            if self.hit_box(padded).is_none() {
                continue;
            }
            for triangle in primitive.triangles() {
                let corners = triangle.map(|index| primitive.positions[index as usize]);
                let Some((distance, weights)) = self.hit_triangle(corners) else { continue };
                let [a, b, c] = triangle.map(|index| primitive.uvs[0].get(index as usize).copied().unwrap_or_default());
                let uv = a + (b - a) * weights.x + (c - a) * weights.y;
                MeshHit { distance, uv }.keep_if_nearest(&mut nearest);
            }
        }
        nearest
    }

    /// Möller and Trumbore's test: the distance, and the weights of the second and third corners.
    fn hit_triangle(self, [a, b, c]: [Vec3; 3]) -> Option<(f32, Vec2)> {
        /// Closes the crack that rounding leaves between two triangles.
        const OVERLAP: f32 = 1e-5;

        let ab = b - a;
        let ac = c - a;
        let from_a = self.origin - a;
        let p = self.direction.cross(ac);
        let q = from_a.cross(ab);

        // For a ray in the triangle's plane this is infinite, and the weights then fail the test below.
        let inverse_determinant = ab.dot(p).recip();
        let weights = vec2(from_a.dot(p), self.direction.dot(q)) * inverse_determinant;
        let distance = ac.dot(q) * inverse_determinant;

        let is_inside = weights.x >= -OVERLAP && weights.y >= -OVERLAP && weights.element_sum() <= 1.0 + OVERLAP;
        if is_inside && distance >= 0.0 { Some((distance, weights)) } else { None }
    }
}
