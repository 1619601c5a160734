//! What an entity is playing, and how a clip is started and stopped.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::clips::BoundClip;
use crate::track::Track;

/// The most clips mixed at once. Starting another cuts the oldest off.
const MAX_TRACKS: usize = 4;

/// The clip that an entity plays, with those that are fading out. Start one with `SimLevel::play_animation`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Animation {
    /// Multiplies the rate of every clip. 0 holds the pose, and below 0 plays backwards.
    pub speed: f32,
    /// Whether clips repeat, unless [`Play::looping`] says otherwise.
    pub looping: bool,
    /// The clip to play when none is named. If this is empty too, the first clip is played.
    pub(crate) default_clip: Arc<str>,
    /// The running clips, oldest first. Each is mixed over those before it.
    pub(crate) tracks: Vec<Track>,
}

/// How to start a clip. By default it starts from its beginning, with no fade.
#[doc(alias = "playback options")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Seconds over which it takes over from the clip before.
    pub fade: f32,
    /// Its own rate, which [`Animation::speed`] multiplies.
    pub speed: f32,
    /// Whether it repeats; `None` uses [`Animation::looping`].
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

    /// Makes the clip stop at its end.
    #[must_use]
    pub fn once(self) -> Self {
        Self { looping: Some(false), ..self }
    }

    /// Makes the clip play at another rate.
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

    pub(crate) fn has_run_through(&self) -> bool {
        self.tracks.last().is_none_or(|track| track.has_run_through)
    }

    /// Jumps to a time in the clip, from which it plays on.
    pub fn seek(&mut self, seconds: f32) {
        if seconds.is_finite()
            && let Some(track) = self.tracks.last_mut()
        {
            // `max` would leave the sign of a zero to the build.
            let time = seconds.min(track.clip.duration);
            track.time = if time > 0.0 { time } else { 0.0 };
            track.has_run_through = false;
        }
    }

    fn start_track(&mut self, clip: BoundClip, play: Play) {
        // Tracks are mixed node by node, so only clips of the same model instance can cross-fade.
        self.tracks.retain(|track| track.clip.instance == clip.instance);
        let excess = self.tracks.len().saturating_sub(MAX_TRACKS - 1);
        self.tracks.drain(..excess);

        let plays_backwards = play.speed * self.speed < 0.0;
        self.tracks.push(Track {
            time: if plays_backwards { clip.duration } else { 0.0 },
            clip,
            speed: play.speed,
            looping: play.looping.unwrap_or(self.looping),
            has_run_through: false,
            fade: play.fade,
            faded: 0.0,
        });
    }
}

/// Changes the entity's [`Animation`], starting from the defaults if it has none.
pub fn edit_animation(sim: &mut Sim, entity: Entity, change: impl FnOnce(&mut Animation)) {
    if let Ok(animation) = sim.world.query_one_mut::<&mut Animation>(entity) {
        change(animation);
    } else {
        let mut animation = Animation::default();
        change(&mut animation);
        let _ = sim.world.insert_one(entity, animation);
    }
}

/// Starts a clip of the model at or below the entity: the one with this name, or else the first whose name contains it.
/// `""` is the clip that its `animation` block names, or else its first.
pub fn play_animation(sim: &mut Sim, entity: Entity, clip: &str, play: Play) -> Result<(), Diagnostic> {
    let Play { fade, speed, .. } = play;
    if fade < 0.0 || !fade.is_finite() || !speed.is_finite() {
        let error = Diagnostic::error(format!("a clip cannot fade in over {fade} seconds at speed {speed}"));
        return Err(error.help("give finite numbers, and a fade of 0 or more"));
    }

    let clip = match sim.world.get::<&Animation>(entity) {
        Ok(animation) if clip.is_empty() => BoundClip::find(sim, entity, &animation.default_clip)?,
        _ => BoundClip::find(sim, entity, clip)?,
    };
    edit_animation(sim, entity, |animation| animation.start_track(clip, play));
    Ok(())
}

/// Stops the entity's clips, and leaves the nodes where they are.
pub fn stop_animation(sim: &mut Sim, entity: Entity) {
    edit_animation(sim, entity, |animation| animation.tracks.clear());
}
