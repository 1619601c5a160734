//! What Eggbert's object types stand for, when a game has no assembly for them.

use std::ops::RangeInclusive;

use glam::{Vec3, vec3};

/// What kind of thing an object is, which decides its default shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectRole {
    /// A slab, level with the top of its cell, that carries whoever stands on it.
    Lift,
    /// A solid box.
    Crate,
    /// A glowing trigger.
    Pickup,
    /// A trigger that stands on the ground.
    Hazard,
    /// A low, wide trigger.
    Vehicle,
    /// A tall, glowing trigger.
    Exit,
}

/// Each type's number, name, role and sRGB colour.
const TYPES: [(u8, &str, ObjectRole, u32); 29] = [
    (1, "Lift", ObjectRole::Lift, 0x4fa3d9),
    (2, "Mine", ObjectRole::Hazard, 0xc8322d),
    (3, "Hanging mine", ObjectRole::Hazard, 0xc8322d),
    (4, "Bulldozer", ObjectRole::Hazard, 0xe08a1e),
    (5, "Treasure", ObjectRole::Pickup, 0xffc933),
    (6, "Egg", ObjectRole::Pickup, 0xfff4d6),
    (7, "Exit", ObjectRole::Exit, 0x3ddc84),
    (12, "Crate", ObjectRole::Crate, 0xb07a3c),
    (13, "Helicopter", ObjectRole::Vehicle, 0x6fb7c9),
    (16, "Moving mine", ObjectRole::Hazard, 0xe0452d),
    (17, "Fish", ObjectRole::Hazard, 0xe06a8a),
    (19, "Jeep", ObjectRole::Vehicle, 0x6b8e3d),
    (20, "Bird", ObjectRole::Hazard, 0x9b4fd0),
    (21, "Golden key", ObjectRole::Pickup, 0xffe066),
    (24, "Skateboard", ObjectRole::Vehicle, 0xd96fb0),
    (26, "Lollipop", ObjectRole::Pickup, 0xff6fb5),
    (30, "Drink", ObjectRole::Pickup, 0x5fd0e8),
    (32, "Robot", ObjectRole::Hazard, 0x8a3b5c),
    (33, "Creature", ObjectRole::Hazard, 0xb0402a),
    (40, "Inverter", ObjectRole::Pickup, 0xa98cff),
    (44, "Wasp", ObjectRole::Hazard, 0xd9b31c),
    (46, "Hovercraft", ObjectRole::Vehicle, 0x4f7fd9),
    (47, "Conveyor lift", ObjectRole::Lift, 0x3fc1b0),
    (49, "Key", ObjectRole::Pickup, 0xff5252),
    (50, "Key", ObjectRole::Pickup, 0x52e06a),
    (51, "Key", ObjectRole::Pickup, 0x528cff),
    (54, "Big creature", ObjectRole::Hazard, 0x7a1f1f),
    (55, "Dynamite", ObjectRole::Pickup, 0xff7a33),
    (96, "Follower", ObjectRole::Hazard, 0x5c2d91),
];

/// The name, role and sRGB colour of a type of object.
pub(super) fn look_up(kind: u8) -> (&'static str, ObjectRole, u32) {
    for (number, name, role, color) in TYPES {
        if number == kind {
            return (name, role, color);
        }
    }
    ("Object", ObjectRole::Vehicle, 0xaaaaaa)
}

impl ObjectRole {
    /// The offset of the object's centre from that of its cell, and its size. A lift spans all of `depths`.
    pub(super) fn offset_and_size(self, depths: &RangeInclusive<i32>) -> (Vec3, Vec3) {
        let front = *depths.end() as f32;
        let back = *depths.start() as f32;
        match self {
            Self::Lift => (vec3(0.0, 0.375, (front + back) / 2.0), vec3(1.0, 0.25, front - back + 1.0)),
            Self::Crate => (Vec3::NEG_Y * 0.05, Vec3::splat(0.9)),
            Self::Pickup => (Vec3::ZERO, Vec3::splat(0.45)),
            Self::Hazard => (Vec3::NEG_Y * 0.2, Vec3::splat(0.6)),
            Self::Vehicle => (Vec3::NEG_Y * 0.3, vec3(0.8, 0.4, 0.5)),
            Self::Exit => (Vec3::ZERO, vec3(0.6, 1.0, 0.6)),
        }
    }
}
