//! One playing clip: its clock and its fade.

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Channel, Model};

use crate::clips::BoundClip;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Track {
    pub clip: BoundClip,
    /// Seconds into the clip.
    pub time: f32,
    pub speed: f32,
    pub looping: bool,
    /// Whether it has reached its end at least once.
    pub has_run_through: bool,
    /// Seconds that it takes to fade in.
    pub fade: f32,
    /// Seconds of that fade that have passed.
    pub faded: f32,
}

impl Track {
    /// Its share of the pose, from 0 to 1, against all the older tracks together.
    pub fn weight(&self) -> f32 {
        if self.faded < self.fade { self.faded / self.fade } else { 1.0 }
    }

    pub fn is_finished(&self) -> bool {
        self.has_run_through && !self.looping
    }

    /// Advances it by `dt` seconds. `speed` multiplies the clip's rate, but not that of the fade.
    pub fn advance(&mut self, dt: f32, speed: f32) {
        self.faded = self.fade.min(self.faded + dt);

        let step = dt * speed * self.speed;
        if self.is_finished() || !step.is_finite() {
            return;
        }
        let time = self.time + step;
        let duration = self.clip.duration;

        // Without some tolerance, rounding could make a clip of a whole number of ticks last one tick more.
        let tolerance = step.abs() * 0.01;
        let reached_end = step > 0.0 && time >= duration - tolerance;
        let reached_start = step < 0.0 && time <= tolerance;
        if reached_end || reached_start {
            self.has_run_through = true;
        }

        self.time = if self.looping {
            if duration > 0.0 { time.rem_euclid(duration) } else { 0.0 }
        } else if !self.has_run_through {
            time
        } else if step > 0.0 {
            duration
        } else {
            0.0
        };
    }

    /// Each channel of the clip that has an entity to move, with that entity.
    pub fn channels<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = (&'a Channel, Entity)> {
        // The clip may be gone if the model's file has changed since the track started.
        let channels: &[Channel] = match model.clips.get(self.clip.index) {
            Some(clip) => &clip.channels,
            None => &[],
        };
        channels.iter().zip(self.clip.targets.iter()).filter_map(|(channel, target)| Some((channel, (*target)?)))
    }
}
