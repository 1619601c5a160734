//! Reading an entity's `transform`.

use glam::{EulerRot, Quat, Vec3, Vec4};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use tickstone_sim::Transform;

/// A `transform` as it is written: any field may be left out, and the rotation is given in at most one way.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "TransformFields")]
pub(crate) struct PartialTransform(TransformFields);

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TransformFields {
    #[serde(deserialize_with = "finite_vector")]
    position: Option<Vec3>,
    #[serde(deserialize_with = "unit_quaternion")]
    rotation: Option<Quat>,
    /// Angles about x, y and z. They turn as `euler` does in a script: y first, then x, then z.
    #[serde(deserialize_with = "finite_vector")]
    degrees: Option<Vec3>,
    /// A point in the same space as `position`.
    #[serde(deserialize_with = "finite_vector")]
    look_at: Option<Vec3>,
    #[serde(deserialize_with = "finite_vector")]
    scale: Option<Vec3>,
}

impl TryFrom<TransformFields> for PartialTransform {
    type Error = &'static str;

    fn try_from(fields: TransformFields) -> Result<Self, Self::Error> {
        let rotations = u8::from(fields.rotation.is_some())
            + u8::from(fields.degrees.is_some())
            + u8::from(fields.look_at.is_some());
        if rotations > 1 {
            return Err("a transform takes only one of `rotation`, `degrees` and `lookAt`");
        }
        Ok(Self(fields))
    }
}

impl PartialTransform {
    pub(super) fn has_zero_scale(self) -> bool {
        self.0.scale.is_some_and(|scale| scale.cmpeq(Vec3::ZERO).any())
    }

    /// `base`, with the fields that were written replaced.
    pub(super) fn applied_to(self, base: Transform) -> Transform {
        let TransformFields { position, rotation, degrees, look_at, scale } = self.0;
        let mut transform = Transform {
            position: position.unwrap_or(base.position),
            rotation: rotation.unwrap_or(base.rotation),
            scale: scale.unwrap_or(base.scale),
        };

        if let Some(degrees) = degrees {
            let radians = degrees.map(f32::to_radians);
            transform.rotation = Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z);
        }
        if let Some(target) = look_at {
            transform = transform.looking_at(target);
        }
        transform
    }
}

/// JSON cannot hold a NaN, but a manifest or an override that a program made can.
fn finite_vector<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec3>, D::Error> {
    let vector = Option::<Vec3>::deserialize(deserializer)?;
    if let Some(vector) = vector
        && !vector.is_finite()
    {
        return Err(D::Error::custom(format!("expected finite numbers, found {vector}")));
    }
    Ok(vector)
}

fn unit_quaternion<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Quat>, D::Error> {
    const EXPECTED: &str = "a rotation is a quaternion [x, y, z, w], such as [0, 0, 0, 1], and not all zero; \
                            for three angles, write `degrees` in its place";

    let Some(numbers) = Option::<Vec<f32>>::deserialize(deserializer)? else { return Ok(None) };
    match normalized_quaternion(&numbers) {
        Some(rotation) => Ok(Some(rotation)),
        None => Err(D::Error::custom(EXPECTED)),
    }
}

fn normalized_quaternion(numbers: &[f32]) -> Option<Quat> {
    let &[x, y, z, w] = numbers else { return None };
    let written = Vec4::new(x, y, z, w);

    // Normalising one that already has unit length could change its last bits.
    if (written.length_squared() - 1.0).abs() < 1e-6 {
        return Some(Quat::from_vec4(written));
    }
    written.try_normalize().map(Quat::from_vec4)
}
