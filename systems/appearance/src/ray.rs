//! Rays, and where they hit planes, boxes and meshes.

use glam::{Affine3, Vec2, Vec3, vec2};
use tickstone_assets::{Bounds, Mesh};

/// A half-line, such as the one from the camera through the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Distances along it are in lengths of this. A ray through the screen has a unit direction.
    pub direction: Vec3,
}

/// Where a ray hits a mesh.
#[derive(Clone, Copy, Debug)]
pub struct MeshHit {
    /// Along the ray.
    pub distance: f32,
    /// The first texture coordinates there.
    pub uv: Vec2,
    /// The triangle's, in the mesh's space. It may point to either side, and have any length.
    pub normal: Vec3,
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
    /// The point at a distance along it.
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Where it meets the plane through `point` with this `normal`, from either side, if that lies ahead.
    pub fn hit_plane(self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        if distance >= 0.0 && distance.is_finite() { Some(self.at(distance)) } else { None }
    }

    /// The same ray, in the local space of something that `to_world` places. Distances along it stay the same.
    #[doc(hidden)]
    pub fn to_local(self, to_world: Affine3) -> Self {
        let inverse = to_world.inverse();
        Self { origin: inverse.transform_point3(self.origin), direction: inverse.transform_vector3(self.direction) }
    }

    /// The distance to a box, or 0 from inside it.
    #[doc(hidden)]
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
    #[doc(hidden)]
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
                let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
                MeshHit { distance, uv, normal }.keep_if_nearest(&mut nearest);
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
