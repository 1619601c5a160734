//! The rows that make a voxel world's objects visible and solid.
//!
//! Rows are hashed and saved as they are written, so a change to a field, or to its kind of value, changes the hashes
//! of every game that has such objects.

use glam::{Vec3, vec3};
use tickstone_data::Value;
use tickstone_level::{ASSEMBLY, MODEL};
use tickstone_physics::{animated_body_row, fitted_collider_row, trigger_box_row};
use tickstone_sim::{Row, TAG};
use tickstone_voxel::{DefaultObject, ObjectRole, ObjectRows};

pub(super) const SERVICE: ObjectRows = ObjectRows { from_assembly: assembly_rows, by_default: default_rows };

fn assembly_rows(file: &str) -> Vec<Row> {
    vec![Row::new(ASSEMBLY, Value::map([("file", file.into())]))]
}

fn default_rows(object: &DefaultObject) -> Vec<Row> {
    let (shape, glow) = match object.role {
        ObjectRole::Lift | ObjectRole::Crate | ObjectRole::Vehicle => ("BOX", 0.0),
        ObjectRole::Pickup => ("SPHERE", 0.6),
        ObjectRole::Hazard => ("SPHERE", 0.1),
        ObjectRole::Exit => ("CYLINDER", 0.8),
    };
    let collider = match object.role {
        ObjectRole::Lift | ObjectRole::Crate => fitted_collider_row(),
        _ => trigger_box_row(vec3(1.0, 1.0, object.world_depth)),
    };

    let mut rows = vec![tag_row(object.name), shape_row(shape, object.color, glow), collider];
    if object.moves {
        // The lower of two frictions counts, so a high one leaves the grip to whatever rides on the object.
        rows.push(animated_body_row(1.0));
    }
    rows
}

pub(super) fn tag_row(tag: &str) -> Row {
    Row::new(TAG, Value::map([("tag", tag.into())]))
}

/// A MODEL row for a built-in shape, which gives off `glow` times its linear colour.
pub(super) fn shape_row(shape: &str, color: Vec3, glow: f32) -> Row {
    let fields =
        [("shape", shape.into()), ("color", Value::list(color.to_array())), ("emissive", (color * glow).into())];
    Row::new(MODEL, Value::map(fields))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row_types(role: ObjectRole, moves: bool) -> Vec<String> {
        let object = DefaultObject { name: "Thing", role, color: Vec3::ONE, moves, world_depth: 3.0 };
        default_rows(&object).iter().map(|row| row.kind().to_owned()).collect()
    }

    #[test]
    fn only_an_object_that_moves_gets_a_rigid_body() {
        assert_eq!(row_types(ObjectRole::Pickup, false), ["TAG", "MODEL", "COLLIDER"]);
        assert_eq!(row_types(ObjectRole::Lift, true), ["TAG", "MODEL", "COLLIDER", "RIGIDBODY"]);
    }
}
