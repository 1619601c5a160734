//! Fits a sun's shadow maps to a view.
//!
//! Shadows do not shimmer: each map covers a sphere, whose size does not depend on where the eye looks, and moves
//! only by whole texels.

use std::ops::Range;

use glam::camera::rh::{proj::opengl, view};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use tickstone_assets::Bounds;

use super::list::Sphere;
use crate::Viewpoint;

/// Maps are this much wider than what they cover, which leaves room for snapping and filtering.
const MARGIN: f32 = 1.05;

/// The square that one map covers, in metres, in the plane at right angles to the light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cascade {
    pub center: Vec2,
    pub radius: f32,
}

impl Cascade {
    fn new(center: Vec2, radius: f32, texels: u32) -> Self {
        // Sizes come in steps of a quarter octave, so that a moving eye or caster seldom changes them.
        let radius = (((radius.max(1e-3) * MARGIN).log2() * 4.0).ceil() / 4.0).exp2();
        // Snapping the centre to whole texels keeps the edges of shadows from crawling.
        let texel = 2.0 * radius / texels as f32;
        Self { center: (center / texel).round() * texel, radius }
    }
}

/// The shadow maps of one sun.
#[derive(Clone, Debug)]
pub(crate) struct SunMaps {
    /// From the world to a frame in which light travels down -Z.
    rotation: Mat4,
    /// The distances along the light, in metres, between which every caster lies.
    depths: Range<f32>,
    /// Finest first.
    pub cascades: Vec<Cascade>,
    /// Whether the last cascade holds every caster, so shadows need not fade at its edge.
    pub complete: bool,
}

impl SunMaps {
    /// One map around every caster, whatever the view.
    pub fn around(direction: Vec3, casters: impl Iterator<Item = Bounds>, texels: u32) -> Self {
        let up = if direction.y.abs() > 0.99 { Vec3::Z } else { Vec3::Y };
        let rotation = view::look_to_mat4(Vec3::ZERO, direction, up);
        let all = casters.map(|bounds| bounds.transformed(rotation)).reduce(Bounds::union).unwrap_or_default();
        // The padding keeps the nearest and farthest casters off the clipping planes.
        let padding = 0.01 * all.size().max_element() + 0.01;
        Self {
            rotation,
            depths: -all.max.z - padding..-all.min.z + padding,
            cascades: vec![Cascade::new(all.center().xy(), all.size().xy().max_element() / 2.0, texels)],
            complete: true,
        }
    }

    /// Replaces the one map with up to `count`, which share out the `distances` ahead of the eyes.
    pub fn split(&mut self, eyes: &[Viewpoint], distances: Range<f32>, count: u32, texels: u32) {
        let Some(everything) = self.cascades.pop() else { return };
        let is_orthographic = eyes[0].is_orthographic();
        for index in 0..count {
            let near = split_distance(&distances, index, count, is_orthographic);
            let far = split_distance(&distances, index + 1, count, is_orthographic);
            let sphere = sphere_around_slice(eyes, near..far);
            let cascade = Cascade::new(self.rotation.transform_point3(sphere.center).xy(), sphere.radius, texels);

            // Once the map of everything is almost as fine, it serves for all the remaining distances.
            if cascade.radius * 1.3 >= everything.radius {
                self.cascades.push(everything);
                return;
            }
            self.cascades.push(cascade);
        }
        self.complete = false;
    }

    /// Metres between depths 0 and 1.
    pub fn depth(&self) -> f32 {
        self.depths.end - self.depths.start
    }

    /// From the world to metres across the light, and depth from 0 to 1.
    pub fn space(&self) -> Mat4 {
        let scale = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0 / self.depth()));
        scale * Mat4::from_translation(Vec3::Z * self.depths.start) * self.rotation
    }

    pub fn viewpoint(&self, cascade: Cascade) -> Viewpoint {
        let Cascade { center, radius } = cascade;
        let pose = self.rotation.transpose() * Mat4::from_translation(center.extend(-self.depths.start));
        let projection = opengl::orthographic(-radius, radius, -radius, radius, 0.0, self.depth());
        Viewpoint::new(pose, projection, 0.0, self.depth())
    }
}

/// The distance at which the cascade `index` of `count` starts.
fn split_distance(distances: &Range<f32>, index: u32, count: u32, is_orthographic: bool) -> f32 {
    let Range { start, end } = *distances;
    let share = index as f32 / count as f32;
    let even = start + (end - start) * share;
    if index == 0 || is_orthographic {
        return even;
    }
    // In perspective, geometric splits give texels of one size on the screen, but make the first cascade tiny.
    // So they start no nearer than a hundredth of the way, and are blended with even ones.
    let geometric = start.max(end / 100.0).powf(1.0 - share) * end.powf(share);
    0.25 * even + 0.75 * geometric
}

/// A tight sphere around what the eyes see between two depths.
fn sphere_around_slice(eyes: &[Viewpoint], depths: Range<f32>) -> Sphere {
    let near = circle_around_corners(eyes, depths.start);
    let far = circle_around_corners(eyes, depths.end);

    // The centre is the point between the two circles that is equally far from both rims. In a wide, shallow slice
    // that point would lie beyond the far circle, whose own centre is then better.
    let length_squared = near.center.distance_squared(far.center).max(1e-12);
    let share = (far.radius * far.radius - near.radius * near.radius + length_squared) / (2.0 * length_squared);
    let center = near.center.lerp(far.center, share.clamp(0.0, 1.0));

    let to_near_rim = center.distance(near.center).hypot(near.radius);
    let to_far_rim = center.distance(far.center).hypot(far.radius);
    Sphere { center, radius: to_near_rim.max(to_far_rim) }
}

/// The centre and the radius of the corners of every eye's view, `depth` metres ahead.
fn circle_around_corners(eyes: &[Viewpoint], depth: f32) -> Sphere {
    let mut corners = Vec::new();
    for eye in eyes {
        corners.extend(eye.corners_at(depth));
    }
    let center = corners.iter().sum::<Vec3>() / corners.len() as f32;
    let radius = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max);
    Sphere { center, radius }
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, vec3};
    use tickstone_appearance::Camera;

    use super::*;

    fn fit(pose: Mat4, world_size: f32) -> (Viewpoint, SunMaps) {
        let eye = Viewpoint::through(&Camera::default(), pose, UVec2::new(16, 9));
        let world = Bounds { min: Vec3::splat(-world_size), max: Vec3::splat(world_size) };
        let mut maps = SunMaps::around(vec3(0.48, -0.8, 0.36), std::iter::once(world), 1024);
        maps.split(&[eye], 0.1..100.0, 4, 1024);
        (eye, maps)
    }

    #[test]
    fn every_seen_point_is_in_a_cascade_and_near_ones_in_the_finest() {
        let (eye, maps) = fit(Mat4::from_rotation_y(1.0), 1000.0);
        let finest =
            |point| maps.cascades.iter().position(|&map| maps.viewpoint(map).frustum().touches_sphere(point, 0.0));
        assert!(eye.corners_at(2.0).into_iter().all(|corner| finest(corner) == Some(0)));
        for depth in 1..=100 {
            assert!(eye.corners_at(depth as f32).into_iter().all(|corner| finest(corner).is_some()));
        }
    }

    #[test]
    fn moving_and_turning_shift_the_maps_by_whole_texels() {
        let moved = Mat4::from_translation(vec3(0.313, 0.1, -2.71)) * Mat4::from_rotation_y(0.77);
        for (a, b) in fit(Mat4::IDENTITY, 1000.0).1.cascades.into_iter().zip(fit(moved, 1000.0).1.cascades) {
            let texels = (a.center - b.center) / (2.0 * a.radius / 1024.0);
            assert_eq!(a.radius, b.radius);
            assert!(texels.abs_diff_eq(texels.round(), 0.01), "{texels}");
        }
    }

    #[test]
    fn a_small_world_needs_one_map() {
        let (_, maps) = fit(Mat4::IDENTITY, 2.0);
        assert!(maps.complete && maps.cascades.len() == 1);
    }
}
