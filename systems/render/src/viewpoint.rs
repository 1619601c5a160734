//! An eye in the world, and what it can see.

use glam::{Mat4, UVec2, Vec3, Vec4};
use tickstone_appearance::{Camera, eye_pose};
use tickstone_assets::Bounds;

/// Where something is seen from: a camera, one eye of a pair, or a light that casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// From view space to the world. The eye looks down its -Z, with +Y up.
    pub pose: Mat4,
    /// From the world to view space.
    pub view: Mat4,
    /// From view space to OpenGL's clip space.
    pub projection: Mat4,
    /// From the world to clip space.
    pub view_projection: Mat4,
    /// Metres to the near plane.
    pub near: f32,
    /// Metres to the far plane.
    pub far: f32,
}

impl Viewpoint {
    /// An eye with any projection that has these planes. The scale of `pose` plays no part.
    pub(crate) fn new(pose: Mat4, projection: Mat4, near: f32, far: f32) -> Self {
        let pose = eye_pose(pose);
        let view = pose.inverse();
        Self { pose, view, projection, view_projection: projection * view, near, far }
    }

    /// The view through `camera` at `pose`, for a picture of that many pixels.
    #[doc(hidden)]
    pub fn through(camera: &Camera, pose: Mat4, pixels: UVec2) -> Self {
        let aspect = pixels.x.max(1) as f32 / pixels.y.max(1) as f32;
        Self::new(pose, camera.projection_matrix(aspect), camera.clip_start, camera.clip_end)
    }

    /// Where the eye is.
    pub fn position(&self) -> Vec3 {
        self.pose.w_axis.truncate()
    }

    /// The unit vector along which it looks.
    pub fn forward(&self) -> Vec3 {
        -self.pose.z_axis.truncate()
    }

    /// Whether parallel lines stay parallel.
    pub fn is_orthographic(&self) -> bool {
        self.projection.z_axis.w == 0.0
    }

    /// The space that it sees.
    pub(crate) fn frustum(&self) -> Frustum {
        // A point is inside where -w <= x, y, z <= w in clip space, so each plane is a sum or a difference of rows.
        let x = self.view_projection.row(0);
        let y = self.view_projection.row(1);
        let z = self.view_projection.row(2);
        let w = self.view_projection.row(3);
        // The far plane is made from `far`: taken from the matrix, it is lost to rounding when `near` is small.
        let far = (-self.forward()).extend(self.far + self.forward().dot(self.position()));

        // With unit normals, the planes give distances in metres.
        let planes = [w + x, w - x, w + y, w - y, w + z, far];
        Frustum(planes.map(|plane| plane / plane.truncate().length()))
    }

    /// The four corners of the view, in the world, `depth` metres ahead.
    pub(crate) fn corners_at(&self, depth: f32) -> [Vec3; 4] {
        // Undo the projection by hand, from where the view's axis lands. That also handles an asymmetric one.
        let on_axis = self.projection * Vec4::new(0.0, 0.0, -depth, 1.0);
        [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(x, y)| {
            let x = (x * on_axis.w - on_axis.x) / self.projection.x_axis.x;
            let y = (y * on_axis.w - on_axis.y) / self.projection.y_axis.y;
            self.pose.transform_point3(Vec3::new(x, y, -depth))
        })
    }
}

/// Six planes that face inwards. Its tests can accept a shape just outside a corner, and never refuse one inside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    /// Whether any of the box may be inside.
    pub fn touches(&self, bounds: Bounds) -> bool {
        let center = bounds.center().extend(1.0);
        let half = bounds.size() * 0.5;
        // The right-hand side is how far the box's farthest corner lies from its centre along the plane's normal.
        self.0.iter().all(|plane| plane.dot(center) >= -plane.truncate().abs().dot(half))
    }

    /// Whether any of the sphere may be inside.
    pub fn touches_sphere(&self, center: Vec3, radius: f32) -> bool {
        self.0.iter().all(|plane| plane.dot(center.extend(1.0)) >= -radius)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    fn right_angled() -> Viewpoint {
        let camera = Camera::default().with_fov(std::f32::consts::FRAC_PI_2).with_clip_end(50.0);
        let scaled = Mat4::from_translation(vec3(100.0, 0.0, 0.0)) * Mat4::from_scale(Vec3::splat(3.0));
        Viewpoint::through(&camera, scaled, UVec2::ONE)
    }

    #[test]
    fn a_box_is_seen_until_its_last_corner_leaves() {
        let sees = |x: f32, z: f32| {
            let center = vec3(100.0 + x, 0.0, z);
            right_angled().frustum().touches(Bounds { min: center - 1.0, max: center + 1.0 })
        };
        assert!(sees(11.9, -10.0) && !sees(12.1, -10.0));
        assert!(sees(0.0, -50.9) && !sees(0.0, -51.1));
        assert!(sees(0.0, 0.8) && !sees(0.0, 1.0));
    }

    #[test]
    fn corners_of_a_right_angled_view_are_as_far_out_as_ahead() {
        assert!(right_angled().corners_at(7.0)[3].abs_diff_eq(vec3(107.0, 7.0, -7.0), 1e-4));
    }
}
