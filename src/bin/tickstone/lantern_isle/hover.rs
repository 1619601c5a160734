//! Keeps embers and floating lanterns gently moving.

use tickstone::prelude::*;

/// Bobs about the place where the level put it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hover {
    /// Metres above and below.
    height: f32,
    /// Seconds for one rise and fall.
    period: f32,
    /// Degrees a second, about Y.
    spin: f32,
    /// How far through its rise and fall it is, in radians.
    phase: f32,
}

pub fn hover(sim: &mut Sim) {
    let dt = sim.time.dt;
    for (transform, hover) in sim.world.query_mut::<(&mut Transform, &mut Hover)>() {
        // Move by the change in height, so that the resting position need not be stored.
        let before = libm::sinf(hover.phase);
        hover.phase = (hover.phase + TAU * dt / hover.period.max(dt)) % TAU;
        transform.position.y += hover.height * (libm::sinf(hover.phase) - before);
        transform.rotation = (Quat::from_rotation_y(hover.spin.to_radians() * dt) * transform.rotation).normalize();
    }
}
