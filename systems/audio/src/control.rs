//! The calls by which a game starts, stops and changes sounds.

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Sealed, Sim, Work};

use crate::Sound;
use crate::playback::{self, Playback, Soundscape, Source};
use crate::slots::{Sounds, find_slot};
use crate::sound::{VOLUME_RANGE, clamp_setting};

/// The most groups that can be given a volume.
const MAX_GROUPS: usize = 4096;
const MAX_GROUP_NAME_BYTES: usize = 1024;

/// Starts and stops sounds.
///
/// An entity's sounds are its AUDIO rows, found by name or file stem, or else by a part of either. A missing sound
/// never stops a game: an unknown name, a bad file or a number out of range gives one warning.
pub trait SimAudio: Sealed {
    /// The entity's sound of this name, if it has one.
    fn sound(&self, entity: Entity, name: &str) -> Option<Sound>;

    /// Plays one of the entity's sounds, on top of any earlier playback of it. A loop that is playing just continues.
    fn play_sound(&mut self, entity: Entity, name: &str);

    /// Stops every playback of one of the entity's sounds.
    fn stop_sound(&mut self, entity: Entity, name: &str);

    /// Whether one of the entity's sounds has been started, and has neither ended nor been stopped.
    fn is_sound_playing(&self, entity: Entity, name: &str) -> bool;

    /// Sets the volume of one of the entity's sounds, from 0 to 2, now and for later.
    fn set_sound_volume(&mut self, entity: Entity, name: &str, volume: f32);

    /// Sets the speed and pitch of one of the entity's sounds, from 0.1 to 4, now and for later.
    fn set_sound_rate(&mut self, entity: Entity, name: &str, rate: f32);

    /// Plays a sound once with no entity: at a position in the world, or else from everywhere.
    fn play_one_shot(&mut self, sound: Sound, position: Option<Vec3>);

    /// Cross-fades from the current music to a [`Sound::music`], which outlasts scene changes. If that file is
    /// already playing, it just continues.
    fn play_music(&mut self, music: Sound, fade_seconds: f32);

    /// Fades the music out.
    fn stop_music(&mut self, fade_seconds: f32);

    /// The volume of a group of sounds: 1 until it is set.
    fn group_volume(&self, group: &str) -> f32;

    /// Scales a group of sounds by 0 to 2. The group `master` scales them all.
    fn set_group_volume(&mut self, group: &str, volume: f32);
}

impl SimAudio for Sim {
    fn sound(&self, entity: Entity, name: &str) -> Option<Sound> {
        find_slot(self, entity, name).ok().map(|slot| slot.sound)
    }

    fn play_sound(&mut self, entity: Entity, name: &str) {
        let Some((source, sound)) = find_or_warn(self, entity, name) else { return };
        if sound.looping && self.resource::<Soundscape>().is_playing(source) {
            return;
        }
        start(self, sound, source);
    }

    fn stop_sound(&mut self, entity: Entity, name: &str) {
        if let Some((source, _)) = find_or_warn(self, entity, name) {
            self.resource_mut::<Soundscape>().stop(source);
        }
    }

    fn is_sound_playing(&self, entity: Entity, name: &str) -> bool {
        let Some((source, _)) = find_or_warn(self, entity, name) else { return false };
        self.resource::<Soundscape>().is_playing(source)
    }

    fn set_sound_volume(&mut self, entity: Entity, name: &str, volume: f32) {
        edit(self, entity, name, |sound| sound.with_volume(volume));
    }

    fn set_sound_rate(&mut self, entity: Entity, name: &str, rate: f32) {
        edit(self, entity, name, |sound| sound.with_playback_rate(rate));
    }

    fn play_one_shot(&mut self, sound: Sound, position: Option<Vec3>) {
        if position.is_some_and(|position| !position.is_finite()) {
            let warning = Diagnostic::warning(format!("the position of the sound \"{}\" is not finite", sound.file));
            self.report_once(warning.help("look for a division by zero"));
            return;
        }
        let sound = Sound { looping: false, spatial: position.is_some(), ..sound };
        if let Some(playback) = start(self, sound, Source::OneShot) {
            playback.position = position.unwrap_or_default();
        }
    }

    fn play_music(&mut self, music: Sound, fade_seconds: f32) {
        charge_playbacks(self);
        if self.resource::<Soundscape>().playing(Source::Music).any(|playback| playback.sound.file == music.file) {
            return;
        }
        self.stop_music(fade_seconds);
        let rate = fade_rate(self, fade_seconds);
        if let Some(playback) = start(self, Sound { spatial: false, ..music }, Source::Music) {
            playback.fade = 0.0;
            playback.fade_rate = rate;
        }
    }

    fn stop_music(&mut self, fade_seconds: f32) {
        charge_playbacks(self);
        let rate = fade_rate(self, fade_seconds);
        for playback in self.resource_mut::<Soundscape>().playbacks_mut(Source::Music) {
            playback.fade_rate = -rate;
        }
    }

    fn group_volume(&self, group: &str) -> f32 {
        self.resource::<Soundscape>().volume(group)
    }

    fn set_group_volume(&mut self, group: &str, mut volume: f32) {
        if let Some(warning) = clamp_setting("volume", &mut volume, VOLUME_RANGE) {
            self.report_once(warning);
        }
        let volumes = &mut self.resource_mut::<Soundscape>().volumes;
        // Inserting allocates the name, and a game may set a volume on every tick.
        if let Some(known) = volumes.get_mut(group) {
            *known = volume;
        } else if volumes.len() < MAX_GROUPS && group.len() <= MAX_GROUP_NAME_BYTES {
            volumes.insert(group.into(), volume);
        } else {
            let problem = format!(
                "at most {MAX_GROUPS} groups, with names of up to {MAX_GROUP_NAME_BYTES} bytes, can have a volume"
            );
            self.report_once(Diagnostic::error(problem).help("set the volumes of single sounds instead"));
        }
    }
}

/// Nearly every call goes through the list of what is playing.
fn charge_playbacks(sim: &Sim) {
    sim.charge(Work::Scan, 40 + 2 * sim.resource::<Soundscape>().playbacks.len());
}

fn find_or_warn(sim: &Sim, entity: Entity, name: &str) -> Option<(Source, Sound)> {
    charge_playbacks(sim);
    match find_slot(sim, entity, name) {
        Ok(slot) => Some((Source::Row { entity, slot: slot.id }, slot.sound)),
        Err(warning) => {
            sim.report_once(warning);
            None
        }
    }
}

fn clamp_and_warn(sim: &Sim, mut sound: Sound) -> Sound {
    for (_, warning) in sound.clamp_settings() {
        sim.report_once(warning);
    }
    sound
}

/// `None`, with a warning, if the file cannot be loaded.
fn start(sim: &mut Sim, sound: Sound, source: Source) -> Option<&mut Playback> {
    charge_playbacks(sim);
    sim.charge(Work::Test, 2);
    let sound = clamp_and_warn(sim, sound);
    match sound.duration(sim) {
        Ok(duration) => Some(playback::start(sim, sound, duration, source)),
        Err(problem) => {
            sim.report_once(problem.with_severity(Severity::Warning));
            None
        }
    }
}

/// Changes one of an entity's sounds, and every playback of it.
fn edit(sim: &mut Sim, entity: Entity, name: &str, change: impl FnOnce(Sound) -> Sound) {
    let Some((source, sound)) = find_or_warn(sim, entity, name) else { return };
    let Source::Row { slot: id, .. } = source else { return };
    let sound = clamp_and_warn(sim, change(sound));

    // `make_mut` copies a list that snapshots share, so it is called only for a real change.
    if let Ok(mut sounds) = sim.world.get::<&mut Sounds>(entity)
        && sounds.0.iter().any(|slot| slot.id == id && slot.sound != sound)
        && let Some(slot) = Arc::make_mut(&mut sounds.0).iter_mut().find(|slot| slot.id == id)
    {
        slot.sound = sound.clone();
    }
    for playback in sim.resource_mut::<Soundscape>().playbacks_mut(source) {
        playback.sound = sound.clone();
    }
}

/// The change in a fade each second. A fade shorter than a tick ends within one tick, and none lasts over an hour.
fn fade_rate(sim: &Sim, seconds: f32) -> f32 {
    1.0 / seconds.max(sim.time.dt / 2.0).min(3600.0)
}
