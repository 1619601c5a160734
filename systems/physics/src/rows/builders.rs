//! Rows for levels that a program generates.
//!
//! A row is hashed and saved as it was written. These hold only the fields that their authors set, as a written row
//! would, so a new field of a row type changes no hash.

use glam::Vec3;
use tickstone_data::{Map, Value};
use tickstone_sim::Row;

use super::{CHARACTER, COLLIDER, RIGID_BODY};

/// A COLLIDER row for a solid box that is fitted to its entity's meshes.
pub fn fitted_collider_row() -> Row {
    Row::new(COLLIDER, Map::new().into())
}

/// A COLLIDER row for a trigger box with these full extents.
pub fn trigger_box_row(size: Vec3) -> Row {
    Row::new(COLLIDER, Value::map([("isTrigger", true.into()), ("autoFit", false.into()), ("size", size.into())]))
}

/// A RIGIDBODY row for a body that follows its transform.
pub fn animated_body_row(friction: f32) -> Row {
    Row::new(RIGID_BODY, Value::map([("bodyType", "ANIMATED".into()), ("friction", friction.into())]))
}

/// A CHARACTER row. Lengths are in metres.
pub fn character_row(radius: f32, height: f32, step_height: f32, gravity_scale: f32) -> Row {
    let fields = [
        ("height", height.into()),
        ("radius", radius.into()),
        ("stepHeight", step_height.into()),
        ("gravityScale", gravity_scale.into()),
    ];
    Row::new(CHARACTER, Value::map(fields))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Character, Collider, RigidBody};

    #[test]
    fn each_generated_row_parses_to_the_value_that_it_describes() {
        let size = Vec3::new(1.0, 2.0, 3.0);
        assert_eq!(fitted_collider_row().data().to::<Collider>().unwrap(), Collider::default());
        assert_eq!(trigger_box_row(size).data().to::<Collider>().unwrap(), Collider::cuboid(size).trigger());
        assert_eq!(animated_body_row(0.7).data().to::<RigidBody>().unwrap(), RigidBody::animated().with_friction(0.7));

        let character = Character::new(0.3, 0.9).with_step_height(0.1).with_gravity_scale(2.0);
        assert_eq!(character_row(0.3, 0.9, 0.1, 2.0).data().to::<Character>().unwrap(), character);
    }
}
