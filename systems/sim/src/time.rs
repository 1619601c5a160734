//! The game's clock.

use serde::{Deserialize, Serialize};

/// The game's clock. It counts ticks, and never reads the machine's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Time {
    /// The number of ticks done, which during a tick is that tick's number.
    pub tick: u64,
    /// Seconds of game time in one tick. Fixed for the whole game.
    pub dt: f32,
    /// Game seconds in a real second. It changes how many ticks a window runs, never `dt`.
    pub scale: f32,
    /// While true, ticks skip the `Update` and `Physics` stages. The other stages go on, so that menus work.
    pub paused: bool,
}

impl Time {
    pub(crate) fn new(ticks_per_second: u32) -> Self {
        Self { tick: 0, dt: 1.0 / ticks_per_second as f32, scale: 1.0, paused: false }
    }

    /// Ticks in a second of game time.
    pub fn rate(&self) -> u32 {
        (1.0 / self.dt).round() as u32
    }

    /// Seconds of game time since the first tick, pauses included.
    pub fn seconds(&self) -> f32 {
        (self.tick as f64 / f64::from(self.rate())) as f32
    }
}
