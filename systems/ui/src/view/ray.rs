//! Rays from the camera, and what they meet.

use glam::{Affine3, Vec2, Vec3, vec2};
use tickstone_assets::{Bounds, Mesh};

use super::View;

/// Distances along a ray are in lengths of its `direction`, so they stay the same in every space.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    /// From the near plane through a pixel, with distances in metres.
    pub fn through(view: &View, pixel: Vec2) -> Self {
        let (inverse, place) = (view.view_projection.as_dmat4().inverse(), (pixel / view.size - 0.5) * vec2(2.0, -2.0));
        let [near, further] = [-1.0, 0.5].map(|depth| inverse.project_point3(place.extend(depth).as_dvec3()));
        Self { origin: near.as_vec3(), direction: (further - near).normalize().as_vec3() }
    }

    /// The same ray, in the space that `to_world` places.
    pub fn local(self, to_world: Affine3) -> Self {
        let inverse = to_world.inverse();
        Self { origin: inverse.transform_point3(self.origin), direction: inverse.transform_vector3(self.direction) }
    }

    pub fn hit_box(self, bounds: Bounds) -> Option<f32> {
        let (a, b) = ((bounds.min - self.origin) / self.direction, (bounds.max - self.origin) / self.direction);
        let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (enter <= leave && self.origin.is_finite()).then_some(enter)
    }

    /// The nearest hit on either side of a triangle, with the texture coordinates there.
    pub fn hit_mesh(self, mesh: &Mesh) -> Option<(f32, Vec2)> {
        // A flat mesh has a flat box, which rounding could make the ray miss.
        let near = mesh
            .primitives
            .iter()
            .filter(|part| self.hit_box(Bounds { min: part.bounds.min - 1e-3, max: part.bounds.max + 1e-3 }).is_some());
        let hits = near.flat_map(|part| {
            part.triangles().iter().filter_map(move |triangle| {
                let (distance, weights) = self.hit_triangle(triangle.map(|index| part.positions[index as usize]))?;
                let [a, b, c] = triangle.map(|index| part.uvs[0].get(index as usize).copied().unwrap_or_default());
                Some((distance, a + (b - a) * weights.x + (c - a) * weights.y))
            })
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Möller and Trumbore's test: the distance, and the weights of the second and third corners.
    fn hit_triangle(self, [a, b, c]: [Vec3; 3]) -> Option<(f32, Vec2)> {
        /// Closes the crack that rounding leaves between two triangles.
        const OVERLAP: f32 = 1e-5;
        let (ab, ac, from_a) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(ac), from_a.cross(ab));
        let scale = ab.dot(p).recip();
        let (weights, distance) = (vec2(from_a.dot(p), self.direction.dot(q)) * scale, ac.dot(q) * scale);
        let is_inside = weights.x >= -OVERLAP && weights.y >= -OVERLAP && weights.element_sum() <= 1.0 + OVERLAP;
        (is_inside && distance >= 0.0).then_some((distance, weights))
    }
}
