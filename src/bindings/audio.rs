//! Sounds, for scripts.

use glam::Vec3;
use hecs::Entity;
use tickstone_assets::gate;
use tickstone_audio::{SimAudio, Sound};
use tickstone_data::Diagnostic;
use tickstone_script::{Api, FilePath, Outcome, Text};
use tickstone_sim::{Sim, Work};

use crate::local::Local;

/// The length of a fade in seconds, when a script gives none.
const MUSIC_FADE: f32 = 0.5;

pub(super) fn bind(api: &mut Api) {
    api.section("Sound");
    bind_rows(api);
    bind_one_shots(api);
    bind_music(api);
    let doc = "The volume of a group, such as \"effects\", \"music\" or \"master\". Each side has its own.";
    api.function("volume(group)", doc, |sim: &mut Sim, group: Text| sim.group_volume(&group)).either_side();
    let doc = "Scales a group by 0 to 2. A local script scales it further, and that is kept as a setting.";
    api.function("set_volume(group, volume)", doc, |sim: &mut Sim, group: Text, volume: f32| {
        sim.set_group_volume(&group, volume);
    })
    .in_local_scripts(Local::native(|game: &Sim, local: &mut Local, group: Text, volume: f32| {
        game.charge(Work::Build, 1);
        local.try_set_volume(&group, volume)
    }));
}

fn bind_rows(api: &mut Api) {
    let doc = "Plays one of its AUDIO rows, by name or file stem. A local script plays it once, where the entity is.";
    api.method("play_sound(name)", doc, |sim: &mut Sim, entity: Entity, name: Text| sim.play_sound(entity, &name))
        .in_local_scripts(play_row_here);
    let doc = "Stops one of its sounds.";
    api.method("stop_sound(name)", doc, |sim: &mut Sim, entity: Entity, name: Text| sim.stop_sound(entity, &name));
    let doc = "Whether one of its sounds is playing.";
    api.method("is_sound_playing(name)", doc, |sim: &Sim, entity: Entity, name: Text| {
        sim.is_sound_playing(entity, &name)
    });
    let doc = "Sets the volume of one of its sounds, from 0 to 2.";
    api.method("set_sound_volume(name, volume)", doc, |sim: &mut Sim, entity: Entity, name: Text, volume: f32| {
        sim.set_sound_volume(entity, &name, volume);
    });
    let doc = "Sets the speed and pitch of one of its sounds, from 0.1 to 4.";
    api.method("set_sound_rate(name, rate)", doc, |sim: &mut Sim, entity: Entity, name: Text, rate: f32| {
        sim.set_sound_rate(entity, &name, rate);
    });
}

fn bind_one_shots(api: &mut Api) {
    let doc = "Plays a file once, from everywhere.";
    api.function("play_sound(file)", doc, |sim: &mut Sim, file: FilePath| play_once(sim, file, None, 1.0))
        .either_side();
    api.function("play_sound(file, volume)", doc, |sim: &mut Sim, file: FilePath, volume: f32| {
        play_once(sim, file, None, volume)
    })
    .either_side();
    let doc = "Plays a file once, at a place in the world.";
    api.function("play_sound(file, position)", doc, |sim: &mut Sim, file: FilePath, position: Vec3| {
        play_once(sim, file, Some(position), 1.0)
    })
    .either_side();
    api.function(
        "play_sound(file, position, volume)",
        doc,
        |sim: &mut Sim, file: FilePath, position: Vec3, volume: f32| play_once(sim, file, Some(position), volume),
    )
    .either_side();
}

fn bind_music(api: &mut Api) {
    let doc = "Streams and loops a file, in place of the last. It outlasts the level.";
    api.function("play_music(file)", doc, |sim: &mut Sim, file: FilePath| play_music(sim, file, MUSIC_FADE))
        .either_side();
    api.function("play_music(file, fade)", "The same, cross-fading over some seconds.", play_music).either_side();
    api.function("stop_music()", "Fades the music out.", |sim: &mut Sim| sim.stop_music(MUSIC_FADE)).either_side();
    api.function("stop_music(fade)", "The same, over some seconds.", |sim: &mut Sim, fade: f32| sim.stop_music(fade))
        .either_side();
}

fn play_row_here(game: &Sim, own: &mut Sim, entity: Entity, name: Text) {
    let Some(sound) = game.sound(entity, &name) else {
        let problem = Diagnostic::warning(format!("entity {} has no sound \"{name}\"", game.label(entity)));
        own.report_once(problem.help("give the name or the file stem of one of its AUDIO rows"));
        return;
    };
    let position = sound.spatial.then(|| game.world_position(entity));
    own.play_one_shot(sound, position);
}

fn play_once(sim: &mut Sim, file: FilePath, position: Option<Vec3>, volume: f32) -> Outcome<()> {
    let sound = Sound::new(file.resolve(sim)?).with_volume(volume);
    gate::fetch(sim, &sound.file);
    sim.play_one_shot(sound, position);
    Ok(())
}

fn play_music(sim: &mut Sim, file: FilePath, fade: f32) -> Outcome<()> {
    let music = Sound::music(file.resolve(sim)?);
    sim.play_music(music, fade);
    Ok(())
}
