use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Sealed, Sim};

use crate::Sound;
use crate::playback::{self, Playback, Soundscape, Source};
use crate::rows::{self, Sounds};
use crate::sound::{self, VOLUMES};

/// Starts and stops sounds.
///
/// An entity's sounds are its AUDIO rows, found by name or file stem, or else by a part of either. A missing sound
/// never stops a game: an unknown name, a bad file or a number out of range gives one warning.
pub trait SimAudio: Sealed {
    /// The entity's sound of this name, if it has one.
    fn sound(&self, entity: Entity, name: &str) -> Option<Sound>;

    /// Plays one of the entity's sounds, over any earlier playing of it. A loop that is playing goes on as it is.
    fn play_sound(&mut self, entity: Entity, name: &str);

    /// Stops every playing of one of the entity's sounds.
    fn stop_sound(&mut self, entity: Entity, name: &str);

    /// Whether one of the entity's sounds has been started, and has neither ended nor been stopped.
    fn is_sound_playing(&self, entity: Entity, name: &str) -> bool;

    /// Sets the volume of one of the entity's sounds, from 0 to 2, now and for later.
    fn set_sound_volume(&mut self, entity: Entity, name: &str, volume: f32);

    /// Sets the speed and pitch of one of the entity's sounds, from 0.1 to 4, now and for later.
    fn set_sound_rate(&mut self, entity: Entity, name: &str, rate: f32);

    /// Plays a sound once with no entity: at a place in the world, or else from everywhere.
    fn play_one_shot(&mut self, sound: Sound, position: Option<Vec3>);

    /// Cross-fades from the current music to a [`Sound::music`], which outlasts scene changes. If that file is
    /// already playing, it goes on as it is.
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
        rows::find(self, entity, name).ok().map(|slot| slot.sound)
    }

    fn play_sound(&mut self, entity: Entity, name: &str) {
        let Some((source, sound)) = find(self, entity, name) else { return };
        if !sound.looping || self.resource::<Soundscape>().playing(source).next().is_none() {
            start(self, sound, source);
        }
    }

    fn stop_sound(&mut self, entity: Entity, name: &str) {
        if let Some((source, _)) = find(self, entity, name) {
            self.resource_mut::<Soundscape>().stop(source);
        }
    }

    fn is_sound_playing(&self, entity: Entity, name: &str) -> bool {
        find(self, entity, name)
            .is_some_and(|(source, _)| self.resource::<Soundscape>().playing(source).next().is_some())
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
            return self.report_once(warning.help("look for a division by zero"));
        }
        let sound = Sound { looping: false, spatial: position.is_some(), ..sound };
        if let Some(playback) = start(self, sound, Source::OneShot) {
            playback.position = position.unwrap_or_default();
        }
    }

    fn play_music(&mut self, music: Sound, fade_seconds: f32) {
        if self.resource::<Soundscape>().playing(Source::Music).any(|playback| playback.sound.file == music.file) {
            return;
        }
        self.stop_music(fade_seconds);
        let rate = fade_rate(self, fade_seconds);
        if let Some(playback) = start(self, Sound { spatial: false, ..music }, Source::Music) {
            (playback.fade, playback.fade_rate) = (0.0, rate);
        }
    }

    fn stop_music(&mut self, fade_seconds: f32) {
        let rate = fade_rate(self, fade_seconds);
        self.resource_mut::<Soundscape>().of_source(Source::Music).for_each(|playback| playback.fade_rate = -rate);
    }

    fn group_volume(&self, group: &str) -> f32 {
        self.resource::<Soundscape>().volume(group)
    }

    fn set_group_volume(&mut self, group: &str, mut volume: f32) {
        if let Some(warning) = sound::mend("volume", &mut volume, VOLUMES) {
            self.report_once(warning);
        }
        let volumes = &mut self.resource_mut::<Soundscape>().volumes;
        match volumes.get_mut(group) {
            Some(known) => *known = volume,
            None => drop(volumes.insert(group.into(), volume)),
        }
    }
}

fn find(sim: &Sim, entity: Entity, name: &str) -> Option<(Source, Sound)> {
    let slot = rows::find(sim, entity, name).map_err(|warning| sim.report_once(warning)).ok()?;
    Some((Source::Row { entity, slot: slot.id }, slot.sound))
}

fn mended(sim: &Sim, mut sound: Sound) -> Sound {
    sound.mend().into_iter().for_each(|(_, warning)| sim.report_once(warning));
    sound
}

fn start(sim: &mut Sim, sound: Sound, source: Source) -> Option<&mut Playback> {
    let sound = mended(sim, sound);
    let duration =
        sound.duration(sim).map_err(|problem| sim.report_once(problem.with_severity(Severity::Warning))).ok()?;
    Some(playback::start(sim, sound, duration, source))
}

fn edit(sim: &mut Sim, entity: Entity, name: &str, change: impl FnOnce(Sound) -> Sound) {
    let Some((source @ Source::Row { slot: id, .. }, sound)) = find(sim, entity, name) else { return };
    let sound = mended(sim, change(sound));
    // An unchanged list stays shared with snapshots.
    if let Ok(mut sounds) = sim.world.get::<&mut Sounds>(entity)
        && sounds.0.iter().any(|slot| slot.id == id && slot.sound != sound)
        && let Some(slot) = Arc::make_mut(&mut sounds.0).iter_mut().find(|slot| slot.id == id)
    {
        slot.sound = sound.clone();
    }
    sim.resource_mut::<Soundscape>().of_source(source).for_each(|playback| playback.sound = sound.clone());
}

/// Anything shorter than a tick is over within one, and nothing takes more than an hour.
fn fade_rate(sim: &Sim, seconds: f32) -> f32 {
    1.0 / seconds.max(sim.time.dt / 2.0).min(3600.0)
}
