//! An entity's `transform`, as it is written.

use glam::{EulerRot, Quat, Vec3, Vec4};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use tickstone_sim::Transform;

/// What is left out stays as it was.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Written")]
pub(crate) struct Placement(Written);

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    #[serde(deserialize_with = "finite")]
    position: Option<Vec3>,
    #[serde(deserialize_with = "rotation")]
    rotation: Option<Quat>,
    /// About x, y and z, turning as `euler` does in a script: y first, then x, then z.
    #[serde(deserialize_with = "finite")]
    degrees: Option<Vec3>,
    /// In the same space as `position`.
    #[serde(deserialize_with = "finite")]
    look_at: Option<Vec3>,
    #[serde(deserialize_with = "finite")]
    scale: Option<Vec3>,
}

impl TryFrom<Written> for Placement {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let ways = [written.rotation.is_some(), written.degrees.is_some(), written.look_at.is_some()];
        match ways.into_iter().filter(|&is_given| is_given).count() {
            0 | 1 => Ok(Self(written)),
            _ => Err("a transform takes only one of `rotation`, `degrees` and `lookAt`"),
        }
    }
}

impl Placement {
    pub(super) fn is_flat(self) -> bool {
        self.0.scale.is_some_and(|scale| scale.cmpeq(Vec3::ZERO).any())
    }

    pub(super) fn over(self, base: Transform) -> Transform {
        let Written { position, rotation, degrees, look_at, scale } = self.0;
        let turned =
            degrees.map(|by| by.map(f32::to_radians)).map(|by| Quat::from_euler(EulerRot::YXZ, by.y, by.x, by.z));
        let placed = Transform {
            position: position.unwrap_or(base.position),
            rotation: rotation.or(turned).unwrap_or(base.rotation),
            scale: scale.unwrap_or(base.scale),
        };
        look_at.map_or(placed, |target| placed.looking_at(target))
    }
}

/// JSON cannot hold a NaN, but a manifest or an override that a program made can.
fn finite<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec3>, D::Error> {
    match Option::<Vec3>::deserialize(deserializer)? {
        Some(vector) if !vector.is_finite() => {
            Err(D::Error::custom(format!("expected finite numbers, found {vector}")))
        }
        vector => Ok(vector),
    }
}

fn rotation<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Quat>, D::Error> {
    const FORM: &str = "a rotation is a quaternion [x, y, z, w], such as [0, 0, 0, 1], and not all zero; \
                        for three angles, write `degrees` in its place";
    let Some(numbers) = Option::<Vec<f32>>::deserialize(deserializer)? else { return Ok(None) };
    let as_written = <[f32; 4]>::try_from(numbers).ok().map(Vec4::from_array);
    // One that is of unit length already is kept to the bit.
    let unit = as_written
        .and_then(|own| if (own.length_squared() - 1.0).abs() < 1e-6 { Some(own) } else { own.try_normalize() });
    unit.map(|unit| Some(Quat::from_vec4(unit))).ok_or_else(|| D::Error::custom(FORM))
}
