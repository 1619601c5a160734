//! The entities that both sides of a comparison start from. Bevy's program includes this file too.

use glam::{Quat, Vec3, vec3};

/// The length of a tick, in seconds.
pub const DT: f32 = 1.0 / 60.0;

pub struct Member {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub velocity: Vec3,
    /// The index of an earlier member. Every tenth member has a parent.
    pub parent: Option<usize>,
}

pub fn crowd(count: usize) -> impl Iterator<Item = Member> {
    (0..count).map(member)
}

fn member(index: usize) -> Member {
    // A number from -0.5 to 0.5. The periods are different primes, so no two members are the same.
    let spread = |period: usize| (index % period) as f32 / period as f32 - 0.5;
    Member {
        position: vec3(spread(997), spread(13), spread(991)) * 100.0,
        rotation: Quat::from_xyzw(spread(5), spread(7), spread(11), 1.0).normalize(),
        scale: Vec3::ONE + spread(3),
        velocity: vec3(spread(17), spread(19), spread(23)),
        parent: if index % 10 == 9 { Some(index - 5) } else { None },
    }
}
