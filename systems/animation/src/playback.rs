//! What an entity is playing, and the system that advances it.

use std::cell::RefCell;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::animator::step_animators;
use crate::clips::{BoundClip, model_of};
use crate::pose::{Layer, Poser};

/// The most clips mixed at once. Starting another cuts the oldest off.
const MAX_TRACKS: usize = 4;

/// The clip that an entity plays, with those that are fading out. Start one with
/// [`play_animation`](crate::SimLevel::play_animation).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Animation {
    /// Multiplies the rate of every clip. 0 holds the pose, and below 0 plays backwards.
    pub speed: f32,
    /// Whether clips repeat, unless [`Play::looping`] says otherwise.
    pub looping: bool,
    /// The clip that an empty name stands for; if this is empty too, the first.
    pub(super) default_clip: Arc<str>,
    /// Oldest first. Each is mixed over those before it.
    tracks: Vec<Track>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Track {
    clip: BoundClip,
    /// Seconds into the clip.
    time: f32,
    speed: f32,
    looping: bool,
    /// Whether it has reached its end, or has come round again if it loops.
    has_run_through: bool,
    /// Seconds that its fade takes, and that have passed of it.
    fade: f32,
    faded: f32,
}

/// How to start a clip. The default cuts to its beginning.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Seconds over which it takes over from the clip before.
    pub fade: f32,
    /// Its own rate, which [`Animation::speed`] multiplies.
    pub speed: f32,
    /// Whether it repeats; `None` is as [`Animation::looping`] says.
    pub looping: Option<bool>,
}

/// The event for a clip that does not loop reaching its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AnimationFinished {
    /// The entity that played it.
    pub entity: Entity,
    /// The clip's name.
    pub clip: Arc<str>,
}

impl Default for Play {
    fn default() -> Self {
        Self { fade: 0.0, speed: 1.0, looping: None }
    }
}

impl Play {
    /// A cross-fade that takes this many seconds.
    pub fn fade(seconds: f32) -> Self {
        Self { fade: seconds, ..Self::default() }
    }

    /// The same, stopping at the clip's end.
    #[must_use]
    pub fn once(self) -> Self {
        Self { looping: Some(false), ..self }
    }

    /// The same, at another rate.
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

impl Default for Animation {
    fn default() -> Self {
        Self { speed: 1.0, looping: true, default_clip: "".into(), tracks: Vec::new() }
    }
}

impl Animation {
    /// The name of the clip that was started last, finished or not.
    pub fn clip(&self) -> Option<&str> {
        self.tracks.last().map(|track| &*track.clip.name)
    }

    /// Seconds into that clip.
    pub fn time(&self) -> f32 {
        self.tracks.last().map_or(0.0, |track| track.time)
    }

    /// That clip's length in seconds.
    pub fn duration(&self) -> f32 {
        self.tracks.last().map_or(0.0, |track| track.clip.duration)
    }

    /// Whether there is a clip, and it has not reached its end.
    pub fn is_playing(&self) -> bool {
        self.tracks.last().is_some_and(|track| !track.is_finished())
    }

    pub(super) fn has_run_through(&self) -> bool {
        self.tracks.last().is_none_or(|track| track.has_run_through)
    }

    /// Jumps to a time in the clip, from which it plays on.
    pub fn seek(&mut self, seconds: f32) {
        if let Some(track) = self.tracks.last_mut().filter(|_| seconds.is_finite()) {
            (track.time, track.has_run_through) = (seconds.min(track.clip.duration).max(0.0), false);
        }
    }

    /// Stops, and leaves the nodes where they are.
    pub(crate) fn stop(&mut self) {
        self.tracks.clear();
    }

    /// Changes the entity's animation, starting from the defaults if it has none.
    pub(crate) fn edit(sim: &mut Sim, entity: Entity, change: impl FnOnce(&mut Self)) {
        if let Ok(animation) = sim.world.query_one_mut::<&mut Self>(entity) {
            return change(animation);
        }
        let mut animation = Self::default();
        change(&mut animation);
        let _ = sim.world.insert_one(entity, animation);
    }
}

/// See [`SimLevel::play_animation`](crate::SimLevel::play_animation).
pub fn play_animation(sim: &mut Sim, entity: Entity, clip: &str, play: Play) -> Result<(), Diagnostic> {
    let Play { fade, speed, looping } = play;
    if !(fade >= 0.0 && fade.is_finite() && speed.is_finite()) {
        let error = Diagnostic::error(format!("a clip cannot fade in over {fade} seconds at speed {speed}"));
        return Err(error.help("give finite numbers, and a fade of 0 or more"));
    }
    let default = sim.world.get::<&Animation>(entity).ok().map(|animation| animation.default_clip.clone());
    let clip = BoundClip::find(sim, entity, default.as_deref().filter(|_| clip.is_empty()).unwrap_or(clip))?;
    Animation::edit(sim, entity, |animation| {
        animation.tracks.retain(|track| track.clip.instance == clip.instance);
        animation.tracks.drain(..animation.tracks.len().saturating_sub(MAX_TRACKS - 1));
        let time = if speed * animation.speed < 0.0 { clip.duration } else { 0.0 };
        let looping = looping.unwrap_or(animation.looping);
        animation.tracks.push(Track { clip, time, speed, looping, has_run_through: false, fade, faded: 0.0 });
    });
    Ok(())
}

impl Track {
    fn weight(&self) -> f32 {
        if self.faded < self.fade { self.faded / self.fade } else { 1.0 }
    }

    fn advance(&mut self, dt: f32, speed: f32) {
        self.faded = self.fade.min(self.faded + dt);
        let (step, duration) = (dt * speed * self.speed, self.clip.duration);
        if self.is_finished() || !step.is_finite() {
            return;
        }
        // Rounding must not make a clip of a whole number of ticks last one more.
        let (time, slack) = (self.time + step, step.abs() * 0.01);
        self.has_run_through |= step > 0.0 && time >= duration - slack || step < 0.0 && time <= slack;
        self.time = match (self.looping, self.has_run_through) {
            (true, _) if duration > 0.0 => time.rem_euclid(duration),
            (false, false) => time,
            (false, true) if step > 0.0 => duration,
            _ => 0.0,
        };
    }

    fn is_finished(&self) -> bool {
        self.has_run_through && !self.looping
    }
}

/// Advances every [`Animation`] by a tick, and poses its nodes. A finished clip leaves them free for others to move.
pub fn animate(sim: &mut Sim) {
    step_animators(sim);
    let (poser, mut finished) = (sim.service::<RefCell<Poser>>(), Vec::new());
    for (entity, animation) in sim.world.query::<(Entity, &mut Animation)>().iter() {
        let was_playing = animation.is_playing();
        let Animation { speed, tracks, .. } = animation;
        let Some(newest) = tracks.last().filter(|newest| was_playing || newest.weight() < 1.0) else { continue };
        let Some(model) = model_of(sim, &newest.clip.instance) else { continue };
        tracks.iter_mut().for_each(|track| track.advance(sim.time.dt, *speed));
        let layers = tracks.iter().map(|track| Layer { clip: &track.clip, time: track.time, weight: track.weight() });
        poser.borrow_mut().pose(&sim.world, &model, layers);
        let hidden = tracks.iter().rposition(|track| track.weight() == 1.0).unwrap_or(0);
        tracks.drain(..hidden);
        if was_playing && !animation.is_playing() {
            finished.extend(animation.tracks.last().map(|it| AnimationFinished { entity, clip: it.clip.name.clone() }));
        }
    }
    finished.into_iter().for_each(|event| sim.emit(event));
}
