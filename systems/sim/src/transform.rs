//! An entity's position, rotation and scale.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// An entity's place, relative to its [`Parent`](crate::Parent) if it has one. Metres; Y is up and -Z is forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Pod, Zeroable)]
#[serde(default)]
#[repr(C)]
pub struct Transform {
    /// Where it is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// How it is stretched, along its own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// At the origin, not turned and not stretched.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// At `position`, not turned and not stretched.
    pub const fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The same, turned so that its forward points at `target` with its top upwards.
    pub fn looking_at(self, target: Vec3) -> Self {
        let Some(back) = (self.position - target).try_normalize() else { return self };
        let right = Vec3::Y.cross(back).try_normalize().unwrap_or(Vec3::X);
        Self { rotation: Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize(), ..self }
    }

    /// The direction of its -Z.
    #[inline]
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Scale, then rotation, then position, as a matrix.
    #[inline]
    pub fn matrix(&self) -> Affine3 {
        Affine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// Where a point of its own space lies in its parent's.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (self.scale * point)
    }

    /// `child`, moved from this transform's space to its parent's. The position is exact; shear is lost.
    #[inline]
    pub fn then(&self, child: &Self) -> Self {
        Self {
            position: self.transform_point(child.position),
            rotation: self.rotation * child.rotation,
            scale: self.scale * child.scale,
        }
    }

    /// The inverse of [`then`](Self::then): `outer`, moved into this transform's space. A flat axis gives zero.
    pub fn localize(&self, outer: &Self) -> Self {
        let inverse_rotation = self.rotation.conjugate();
        let inverse_scale = Vec3::select(self.scale.cmpeq(Vec3::ZERO), Vec3::ZERO, self.scale.recip());
        Self {
            position: inverse_rotation * (outer.position - self.position) * inverse_scale,
            rotation: inverse_rotation * outer.rotation,
            scale: outer.scale * inverse_scale,
        }
    }

    /// Whether no number is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}
