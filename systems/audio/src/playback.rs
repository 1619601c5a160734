//! What is playing, as simulation state.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_sim::{Sim, StateHasher};

use crate::Sound;

/// The most sounds that play at once, audible or not. One more ends the oldest that does not loop.
pub(crate) const MAX_PLAYBACKS: usize = 4096;
/// A sound stays listed this long after its end, so that the mixer finds even a short one that a rollback put in the
/// past.
pub(crate) const LINGER_SECONDS: f32 = 0.5;
/// The group that scales every sound.
const MASTER: &str = "master";

/// Every playback, and the volume of each group.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Soundscape {
    /// Oldest first.
    pub playbacks: Vec<Playback>,
    /// Groups that are not listed have volume 1.
    pub volumes: BTreeMap<Arc<str>, f32>,
}

/// What started a playback.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Source {
    /// An AUDIO row, whose entity it follows.
    Row {
        entity: Entity,
        slot: u32,
    },
    /// A sound with no entity, which stays where it is.
    OneShot,
    Music,
}

/// One instance of a sound that is playing.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Playback {
    /// Identifies it to the mixer. It is the same each time that its tick is simulated, whatever other files start
    /// then.
    pub key: u64,
    /// The tick on which it started.
    pub started: u64,
    pub source: Source,
    pub sound: Sound,
    pub position: Vec3,
    /// Seconds of the file played, counting every repeat of a loop.
    pub elapsed: f64,
    /// The file's length in seconds, if it is known.
    pub duration: Option<f64>,
    /// From 0 to 1. The playback ends when this falls to 0.
    pub fade: f32,
    /// The change in `fade` each second.
    pub fade_rate: f32,
}

impl Playback {
    /// Whether it has neither reached its end nor been told to stop.
    pub fn is_playing(&self) -> bool {
        self.fade_rate >= 0.0 && self.seconds_past_end() < 0.0
    }

    /// Negative before the end, and minus infinity for a sound that has no known end.
    fn seconds_past_end(&self) -> f64 {
        let end = match self.duration {
            Some(duration) if !self.sound.looping => duration,
            _ => f64::INFINITY,
        };
        (self.elapsed - end) / f64::from(self.sound.playback_rate)
    }
}

impl Soundscape {
    pub fn volume(&self, group: &str) -> f32 {
        self.volumes.get(group).copied().unwrap_or(1.0)
    }

    /// How loud a playback is, before distance.
    pub fn level(&self, playback: &Playback) -> f32 {
        playback.sound.volume * playback.fade * self.group_level(&playback.sound.group)
    }

    /// What the volumes do to a group's sounds.
    pub fn group_level(&self, group: &str) -> f32 {
        if group == MASTER { self.volume(MASTER) } else { self.volume(group) * self.volume(MASTER) }
    }

    pub fn playing(&self, source: Source) -> impl Iterator<Item = &Playback> {
        self.playbacks.iter().filter(move |playback| playback.source == source && playback.is_playing())
    }

    pub fn is_playing(&self, source: Source) -> bool {
        self.playing(source).next().is_some()
    }

    pub fn playbacks_mut(&mut self, source: Source) -> impl Iterator<Item = &mut Playback> {
        self.playbacks.iter_mut().filter(move |playback| playback.source == source)
    }

    pub fn stop(&mut self, source: Source) {
        self.playbacks.retain(|playback| playback.source != source);
    }

    /// Stops a row's sounds. With `let_finish`, those that have an end play on to it, where they are.
    pub fn release(&mut self, source: Source, let_finish: bool) {
        for playback in self.playbacks_mut(source) {
            if let_finish && playback.seconds_past_end().is_finite() {
                playback.source = Source::OneShot;
            }
        }
        self.stop(source);
    }
}

pub(crate) fn start(sim: &mut Sim, sound: Sound, duration: Option<f64>, source: Source) -> &mut Playback {
    let started = sim.time.tick;
    let position = if let Source::Row { entity, .. } = source { sim.world_position(entity) } else { Vec3::ZERO };
    let playbacks = &mut sim.resource_mut::<Soundscape>().playbacks;
    if playbacks.len() >= MAX_PLAYBACKS {
        let oldest = playbacks.iter().position(|playback| !playback.sound.looping).unwrap_or(0);
        playbacks.remove(oldest);
    }

    // The key is a hash and not a counter, so that a rollback which adds one sound does not renumber the others.
    // Sounds of this tick that would share a key take consecutive ones.
    let mut key = StateHasher::digest(&(started, source, sound.file.clone()));
    let first_of_tick = playbacks.partition_point(|playback| playback.started < started);
    for earlier in &playbacks[first_of_tick..] {
        if earlier.key == key {
            key = key.wrapping_add(1);
        }
    }

    let index = playbacks.len();
    playbacks.push(Playback {
        key,
        started,
        source,
        sound,
        position,
        elapsed: 0.0,
        duration,
        fade: 1.0,
        fade_rate: 0.0,
    });
    &mut playbacks[index]
}

/// Moves every sound on by one tick, in time and with its entity. Sounds go on while the game is paused.
pub fn advance(sim: &mut Sim) {
    // The list is taken out so that the world can be read while it is changed.
    let mut playbacks = std::mem::take(&mut sim.resource_mut::<Soundscape>().playbacks);
    playbacks.retain_mut(|playback| advance_playback(sim, playback));
    sim.resource_mut::<Soundscape>().playbacks = playbacks;
}

/// Returns whether the playback stays in the list.
fn advance_playback(sim: &Sim, playback: &mut Playback) -> bool {
    if let Source::Row { entity, .. } = playback.source {
        if !sim.world.contains(entity) {
            return false;
        }
        if playback.sound.spatial {
            playback.position = sim.world_position(entity);
        }
    }

    playback.elapsed += f64::from(playback.sound.playback_rate) / f64::from(sim.time.rate());
    playback.fade = (playback.fade + playback.fade_rate * sim.time.dt).min(1.0);
    // At a very low tick rate it still lingers for two ticks, so that the mixer sees it.
    let linger_seconds = LINGER_SECONDS.max(2.0 * sim.time.dt);
    playback.fade > 0.0 && playback.seconds_past_end() < f64::from(linger_seconds)
}
