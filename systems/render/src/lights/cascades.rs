//! Fits a sun's shadow maps to a view.
//!
//! Shadows do not shimmer: each map covers a sphere, whose size does not depend on where the eye looks, and moves
//! only by whole texels.

use std::ops::Range;

use glam::camera::rh::{proj::opengl, view};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use tickstone_assets::Bounds;

use super::Sphere;
use crate::Viewpoint;

/// Maps are this much wider than what they cover, which leaves room for snapping and filtering.
const MARGIN: f32 = 1.05;

/// A square across the light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cascade {
    pub center: Vec2,
    pub radius: f32,
}

impl Cascade {
    fn new(center: Vec2, radius: f32, texels: u32) -> Self {
        // Sizes come in steps of a quarter octave, so that a moving eye or caster seldom changes them.
        let radius = (((radius.max(1e-3) * MARGIN).log2() * 4.0).ceil() / 4.0).exp2();
        let texel = 2.0 * radius / texels as f32;
        Self { center: (center / texel).round() * texel, radius }
    }
}

/// The shadow maps of one sun.
#[derive(Clone, Debug)]
pub(crate) struct SunMaps {
    /// From the world to a frame in which light travels down -Z.
    rotation: Mat4,
    /// Metres along the light, around every caster.
    depths: Range<f32>,
    /// Finest first.
    pub cascades: Vec<Cascade>,
    /// The last cascade holds every caster, so shadows need not fade at its edge.
    pub complete: bool,
}

impl SunMaps {
    /// One map around every caster, whatever the view.
    pub fn around(direction: Vec3, casters: impl Iterator<Item = Bounds>, texels: u32) -> Self {
        let rotation =
            view::look_to_mat4(Vec3::ZERO, direction, if direction.y.abs() > 0.99 { Vec3::Z } else { Vec3::Y });
        let all = casters.map(|bounds| bounds.transformed(rotation)).reduce(Bounds::union).unwrap_or_default();
        let padding = 0.01 * all.size().max_element() + 0.01;
        Self {
            rotation,
            depths: -all.max.z - padding..-all.min.z + padding,
            cascades: vec![Cascade::new(all.center().xy(), all.size().xy().max_element() / 2.0, texels)],
            complete: true,
        }
    }

    /// Splits `distances` ahead of the eyes among up to `count` maps, stopping where one map of everything is as fine.
    pub fn cascade(&mut self, eyes: &[Viewpoint], distances: Range<f32>, count: u32, texels: u32) {
        let Some(everything) = self.cascades.pop() else { return };
        let Range { start, end } = distances;
        let split = |index: u32| {
            let share = index as f32 / count as f32;
            let even = start + (end - start) * share;
            let geometric = start.max(end / 100.0).powf(1.0 - share) * end.powf(share);
            if index == 0 || eyes[0].is_orthographic() { even } else { 0.25 * even + 0.75 * geometric }
        };
        for index in 0..count {
            let sphere = around_slice(eyes, split(index)..split(index + 1));
            let cascade = Cascade::new(self.rotation.transform_point3(sphere.center).xy(), sphere.radius, texels);
            if cascade.radius * 1.3 >= everything.radius {
                return self.cascades.push(everything);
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
        Viewpoint::new(
            pose,
            opengl::orthographic(-radius, radius, -radius, radius, 0.0, self.depth()),
            0.0,
            self.depth(),
        )
    }
}

/// A tight sphere around what the eyes see between two depths.
fn around_slice(eyes: &[Viewpoint], depths: Range<f32>) -> Sphere {
    let face = |depth: f32| {
        let corners = || eyes.iter().flat_map(move |eye| eye.corners_at(depth));
        let center = corners().sum::<Vec3>() / (4 * eyes.len()) as f32;
        (center, corners().map(|corner| corner.distance(center)).fold(0.0, f32::max))
    };
    let ((near, near_radius), (far, far_radius)) = (face(depths.start), face(depths.end));
    let length_squared = near.distance_squared(far).max(1e-12);
    let share = (far_radius * far_radius - near_radius * near_radius + length_squared) / (2.0 * length_squared);
    let center = near.lerp(far, share.clamp(0.0, 1.0));
    Sphere { center, radius: center.distance(near).hypot(near_radius).max(center.distance(far).hypot(far_radius)) }
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, vec3};
    use tickstone_appearance::Camera;

    use super::*;

    fn fit(pose: Mat4, world_size: f32) -> (Viewpoint, SunMaps) {
        let eye = Viewpoint::through(&Camera::default(), pose, UVec2::new(16, 9));
        let world = Bounds { min: Vec3::splat(-world_size), max: Vec3::splat(world_size) };
        let mut maps = SunMaps::around(vec3(0.48, -0.8, 0.36), [world].into_iter(), 1024);
        maps.cascade(&[eye], 0.1..100.0, 4, 1024);
        (eye, maps)
    }

    #[test]
    fn every_seen_point_is_in_a_cascade_and_near_ones_in_the_finest() {
        let (eye, maps) = fit(Mat4::from_rotation_y(1.0), 1000.0);
        let finest =
            |point| maps.cascades.iter().position(|&map| maps.viewpoint(map).frustum().touches_sphere(point, 0.0));
        assert!(eye.corners_at(2.0).into_iter().all(|corner| finest(corner) == Some(0)));
        assert!((1..=100).flat_map(|depth| eye.corners_at(depth as f32)).all(|corner| finest(corner).is_some()));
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
