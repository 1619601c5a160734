//! The things that stand and move in Eggbert and VWR worlds.

use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};
use tickstone_sim::{Sim, Transform};

/// The ticks in a second of the original Eggbert game. Both text worlds and VWR time their objects in them.
pub(crate) const EGGBERT_TICK_RATE: f32 = 20.0;

/// A lift, treasure, enemy or the like, as a world file describes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its type, in Eggbert's numbering.
    pub kind: u8,
    /// Its picture in Eggbert's sprite sheets; 0 for the type's own.
    pub picture: u16,
    /// Where it is and how it moves.
    pub route: PatrolRoute,
}

impl Object {
    pub(crate) fn translated(mut self, offset: IVec3) -> Self {
        self.route.start += offset.as_vec3();
        self.route.end += offset.as_vec3();
        self
    }
}

/// Marks an entity that was made for one of a world's objects. It is destroyed when the world is replaced or removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WorldObject {
    /// Its type, in Eggbert's numbering.
    pub kind: u8,
}

/// Moves an entity to and fro: a pause at the start, the way out, a pause at the end, the way back. Times are seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PatrolRoute {
    /// One end, local to the entity's parent.
    pub start: Vec3,
    /// The other end.
    pub end: Vec3,
    /// The wait at `start`.
    pub start_pause: f32,
    /// The time from `start` to `end`.
    pub outbound: f32,
    /// The wait at `end`.
    pub end_pause: f32,
    /// The time from `end` to `start`.
    pub inbound: f32,
    /// How far into the cycle it was before its first tick.
    pub head_start: f32,
    /// The ticks for which it has moved. Counting them, not seconds, keeps rounding from building up.
    pub ticks: u32,
}

impl PatrolRoute {
    /// A route that takes `seconds` each way, with no pauses.
    pub fn new(start: Vec3, end: Vec3, seconds: f32) -> Self {
        Self { start, end, outbound: seconds, inbound: seconds, ..Self::default() }
    }

    /// The same, with a wait of `seconds` at each end.
    #[must_use]
    pub fn with_pauses(self, seconds: f32) -> Self {
        Self { start_pause: seconds, end_pause: seconds, ..self }
    }

    /// Whether it ever moves.
    pub(crate) fn moves(&self) -> bool {
        self.start != self.end && self.legs().iter().sum::<f64>() > 0.0
    }

    /// The position `seconds` after the route began.
    pub fn position(&self, seconds: f64) -> Vec3 {
        let [start_pause, outbound, end_pause, inbound] = self.legs();
        let time = (seconds + f64::from(self.head_start)).rem_euclid(start_pause + outbound + end_pause + inbound);
        // How much of a leg is done, from 0 to 1. The way back undoes the way out.
        let progress = |begun: f64, length: f64| if time > begun { ((time - begun) / length).min(1.0) } else { 0.0 };
        let fraction = progress(start_pause, outbound) - progress(start_pause + outbound + end_pause, inbound);
        self.start + (self.end - self.start) * fraction as f32
    }

    /// The four durations of a cycle, in order.
    fn legs(&self) -> [f64; 4] {
        [self.start_pause, self.outbound, self.end_pause, self.inbound].map(|seconds| f64::from(seconds.max(0.0)))
    }
}

/// The system that moves every entity with a [`PatrolRoute`]. It runs before physics, so that lifts carry their riders.
pub fn patrol(sim: &mut Sim) {
    let rate = f64::from(sim.time.rate());
    for (transform, route) in sim.world.query_mut::<(&mut Transform, &mut PatrolRoute)>() {
        route.ticks = route.ticks.wrapping_add(1);
        transform.position = route.position(f64::from(route.ticks) / rate);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_pauses_goes_out_pauses_and_returns() {
        let route = PatrolRoute {
            end: Vec3::X * 8.0,
            start_pause: 1.0,
            outbound: 2.0,
            end_pause: 3.0,
            inbound: 4.0,
            ..Default::default()
        };
        for (seconds, x) in
            [(0.0, 0.0), (1.0, 0.0), (1.5, 2.0), (3.0, 8.0), (6.0, 8.0), (7.0, 6.0), (10.0, 0.0), (12.0, 4.0)]
        {
            assert_eq!(route.position(seconds).x, x, "after {seconds} s");
        }
    }

    #[test]
    fn a_plain_route_takes_as_long_each_way_and_waits_at_both_ends() {
        let route = PatrolRoute::new(Vec3::ZERO, Vec3::X * 8.0, 2.0).with_pauses(1.0);
        assert_eq!(
            [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|seconds| route.position(seconds).x),
            [0.0, 4.0, 8.0, 8.0, 4.0, 0.0]
        );
    }

    #[test]
    fn a_route_with_no_duration_stays_at_its_start() {
        let route = PatrolRoute { start: Vec3::Y, end: Vec3::X, ..Default::default() };
        assert_eq!(route.position(5.0), Vec3::Y);
        assert!(!route.moves());
    }
}
