//! Each test plays a small game into a WAV file and measures it.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;

use glam::{Quat, Vec3, vec3};
use hecs::Entity;
use serde_json::json;
use tickstone_assets::Assets;
use tickstone_data::Value;
use tickstone_sim::{Registry, Row, Sim, Stage, Transform};

use crate::mix::SAMPLE_RATE;
use crate::{Listener, Mixer, SimAudio, Sound};

const TICK_FRAMES: usize = SAMPLE_RATE as usize / 60;
/// The amplitude of the test sounds.
const LEVEL: f32 = 0.25;

fn wav(seconds: f32, sample: impl Fn(f32) -> f32) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Float;
    let spec = hound::WavSpec { channels: 1, sample_rate: 24_000, bits_per_sample: 32, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for frame in 0..(seconds * 24_000.0) as usize {
        writer.write_sample(sample(frame as f32 / 24_000.0)).unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}

struct TestGame {
    sim: Sim,
    mixer: Mixer,
    listener: Listener,
    folder: tempfile::TempDir,
}

impl TestGame {
    fn new() -> Self {
        let assets = Assets::memory([
            ("steady.wav", wav(0.5, |_| LEVEL)),
            ("click.wav", wav(0.01, |_| LEVEL)),
            ("clack.wav", wav(0.01, |_| -LEVEL)),
            // Its value tells how far into it a voice is.
            ("ramp.wav", wav(0.5, |seconds| seconds)),
            ("page.wav", b"<html></html>".to_vec()),
        ]);
        let folder = tempfile::tempdir().unwrap();
        assets.downloads().set_folder(folder.path());
        let mut registry = Registry::new();
        crate::register(registry.service(assets).system(Stage::Late, "sounds", crate::advance));
        let mixer = Mixer::to_wav(folder.path().join("mix.wav")).unwrap();
        Self { sim: Sim::new(registry, 0), mixer, listener: Listener::default(), folder }
    }

    fn add(&mut self, position: Vec3, fields: serde_json::Value) -> Entity {
        let entity = self.sim.spawn("Speaker", (Transform { position, ..Transform::default() },));
        self.sim.apply_rows([(entity, vec![Row::new("AUDIO", Value::of(&fields).unwrap())])]);
        entity
    }

    fn update_mixer(&mut self) {
        self.mixer.update(&self.sim, self.listener);
    }

    fn play(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.sim.step(&[]);
            self.update_mixer();
        }
    }

    fn finish(self) -> Recording {
        self.mixer.finish().unwrap();
        let file = hound::WavReader::open(self.folder.path().join("mix.wav")).unwrap();
        let samples: Vec<f32> = file.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32767.0).collect();
        Recording(samples.as_chunks().0.to_vec())
    }
}

struct Recording(Vec<[f32; 2]>);

impl Recording {
    /// The frame in the middle of the nth update.
    fn at(&self, update: usize) -> [f32; 2] {
        self.0[update * TICK_FRAMES + TICK_FRAMES / 2]
    }

    #[track_caller]
    fn assert_level(&self, update: usize, expected: f32) {
        let frame = self.at(update);
        assert!(frame.iter().all(|side| (side - expected).abs() < 0.002), "{frame:?} at {update} is not {expected}");
    }

    fn count(&self, is_wanted: impl Fn(f32) -> bool) -> usize {
        self.0.iter().filter(|frame| is_wanted(frame[0])).count()
    }
}

fn heard_from(position: Vec3, listener: Listener) -> [f32; 2] {
    let mut game = TestGame { listener, ..TestGame::new() };
    game.add(position, json!({"file": "steady.wav", "autoPlay": true, "maxDistance": 20}));
    game.play(4);
    game.finish().at(3)
}

#[test]
fn a_sound_to_the_left_is_louder_on_the_left() {
    let [left, right] = heard_from(vec3(-5.0, 0.0, 0.0), Listener::default());
    assert!(left > 0.1 && left > 10.0 * right, "{left} and {right}");

    let turned_round = Listener { position: Vec3::ZERO, rotation: Quat::from_rotation_y(std::f32::consts::PI) };
    let [left, right] = heard_from(vec3(-5.0, 0.0, 0.0), turned_round);
    assert!(right > 0.1 && right > 10.0 * left, "{left} and {right}");
}

#[test]
fn a_sound_fades_with_the_square_of_nearness_and_ends_at_its_range() {
    let ahead = |metres: f32| heard_from(vec3(0.0, 0.0, -metres), Listener::default())[0];
    assert!((ahead(10.0) / ahead(15.0) - 4.0).abs() < 0.02);
    assert_eq!(ahead(20.0), 0.0);
}

#[test]
fn a_sound_at_the_ear_is_no_louder_than_recorded() {
    for step in 0..20 {
        let frame = heard_from(Vec3::X * 0.01 * step as f32, Listener::default());
        assert!(frame.iter().all(|side| (0.05..=LEVEL).contains(side)), "{frame:?} at {step} cm");
    }
}

#[test]
fn a_sound_follows_its_entity() {
    let mut game = TestGame::new();
    let speaker = game.add(vec3(-100.0, 0.0, 0.0), json!({"file": "steady.wav", "autoPlay": true, "loop": true}));
    game.play(2);
    game.sim.set_world_pose(speaker, vec3(5.0, 0.0, 0.0), Quat::IDENTITY);
    game.play(10);
    let recording = game.finish();
    recording.assert_level(1, 0.0);
    let [left, right] = recording.at(11);
    assert!(right > 0.1 && right > 10.0 * left, "{left} and {right}");
}

#[test]
fn volume_and_playback_rate_scale_level_and_length() {
    let mut game = TestGame::new();
    let fields = json!({"file": "steady.wav", "autoPlay": true, "spatial": false, "volume": 2, "playbackRate": 2});
    let speaker = game.add(Vec3::X * 1000.0, fields);
    game.play(14);
    assert!(game.sim.is_sound_playing(speaker, "steady"));
    game.play(2);
    assert!(!game.sim.is_sound_playing(speaker, "steady"));
    let recording = game.finish();
    assert_eq!(recording.0.len(), 16 * TICK_FRAMES);
    recording.assert_level(14, 2.0 * LEVEL);
    recording.assert_level(15, 0.0);
}

#[test]
fn clips_and_streams_loop_with_no_gap() {
    for stream in [false, true] {
        let mut game = TestGame::new();
        game.add(
            Vec3::ZERO,
            json!({"file": "click.wav", "autoPlay": true, "spatial": false, "loop": true, "stream": stream}),
        );
        game.play(5);
        assert_eq!(game.finish().count(|sample| (sample - LEVEL).abs() > 0.001), 0);
    }
}

#[test]
fn sounds_are_found_by_label_then_stem_then_part() {
    let mut game = TestGame::new();
    let speaker = game.add(Vec3::ZERO, json!({"file": "steady.wav", "name": "clicking"}));
    game.sim.attach(speaker, "AUDIO", Value::of(&json!({"file": "click.wav"})).unwrap()).unwrap();
    let file = |name| game.sim.sound(speaker, name).map(|sound| sound.file.to_string());
    assert_eq!(file("click").unwrap(), "click.wav");
    assert_eq!(file("steady").unwrap(), "steady.wav");
    assert_eq!(file("king").unwrap(), "steady.wav");

    for _ in 0..2 {
        game.sim.play_sound(speaker, "clikc");
    }
    let [warning] = &game.sim.take_diagnostics()[..] else { panic!("not one warning") };
    assert!(warning.remedy().unwrap().contains("did you mean \"click\""), "{warning}");
}

#[test]
fn a_bad_file_warns_and_leaves_no_row() {
    for file in [json!("missing.wav"), json!("page.wav"), json!(null)] {
        let mut game = TestGame::new();
        let speaker = game.add(Vec3::ZERO, json!({"file": file, "autoPlay": true}));
        assert!(game.sim.attachments(speaker).rows().is_empty());
        assert_eq!(game.sim.take_diagnostics().len(), 1);
        assert_eq!(game.sim.error_count(), 0);
    }
}

#[test]
fn numbers_out_of_range_warn_and_are_clamped() {
    let mut game = TestGame::new();
    let speaker = game.add(Vec3::ZERO, json!({"file": "steady.wav", "volume": 7, "playbackRate": 0}));
    let sound = game.sim.sound(speaker, "steady").unwrap();
    assert_eq!(sound.volume, 2.0);
    assert_eq!(sound.playback_rate, 0.1);
    assert_eq!(game.sim.take_diagnostics().len(), 2);

    game.sim.set_sound_volume(speaker, "steady", f32::NAN);
    assert_eq!(game.sim.sound(speaker, "steady").unwrap().volume, 0.0);
    assert_eq!(game.sim.take_diagnostics().len(), 1);
}

#[test]
fn a_destroyed_entity_ends_its_loops_and_lets_other_sounds_ring_out() {
    let mut game = TestGame::new();
    for (looping, volume) in [(true, 2), (false, 1)] {
        let fields =
            json!({"file": "steady.wav", "autoPlay": true, "spatial": false, "loop": looping, "volume": volume});
        game.add(Vec3::ZERO, fields);
    }
    game.play(2);
    while let Some(speaker) = game.sim.find("Speaker") {
        game.sim.destroy(speaker);
    }
    game.play(60);
    assert!(game.sim.resource::<crate::playback::Soundscape>().playbacks.is_empty());
    let recording = game.finish();
    recording.assert_level(1, 3.0 * LEVEL);
    recording.assert_level(5, LEVEL);
}

#[test]
fn detaching_a_row_stops_its_sound() {
    let mut game = TestGame::new();
    let speaker = game.add(Vec3::ZERO, json!({"file": "steady.wav", "autoPlay": true, "spatial": false}));
    game.play(2);
    game.sim.detach(speaker, 0).unwrap();
    game.play(2);
    assert_eq!(game.sim.sound(speaker, "steady"), None);
    game.finish().assert_level(3, 0.0);
}

#[test]
fn groups_multiply_and_a_loud_mix_does_not_wrap() {
    let mut game = TestGame::new();
    game.sim.set_group_volume("master", 0.5);
    game.sim.set_group_volume("voices", 0.5);
    game.sim.play_one_shot(Sound::new("steady.wav").with_group("voices"), None);
    game.play(1);
    for _ in 0..20 {
        game.sim.play_one_shot(Sound::new("steady.wav"), None);
    }
    game.play(1);
    let recording = game.finish();
    recording.assert_level(0, LEVEL / 4.0);
    assert!((0.95..1.0).contains(&recording.at(1)[0]));
}

#[test]
fn music_cross_fades_and_is_not_restarted() {
    let mut game = TestGame::new();
    game.sim.play_music(Sound::music("click.wav"), 0.0);
    game.play(2);
    for _ in 0..40 {
        game.sim.play_music(Sound::music("clack.wav"), 0.25);
        game.play(1);
    }
    let recording = game.finish();
    recording.assert_level(1, LEVEL);
    assert!(recording.at(12)[0].abs() < 0.8 * LEVEL);
    recording.assert_level(41, -LEVEL);
}

#[test]
fn music_comes_from_a_url_and_a_dead_one_warns_once() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten().take(2) {
            let request: Vec<_> =
                BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let (status, body) = if request[0].contains("theme") { (200, wav(0.1, |_| LEVEL)) } else { (404, vec![]) };
            write!(client, "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                .unwrap();
            client.write_all(&body).unwrap();
        }
    });
    let mut game = TestGame::new();
    for name in ["theme", "gone"] {
        game.sim.play_music(Sound::music(format!("http://{address}/{name}.wav")), 0.0);
        game.play(4);
    }
    assert_eq!(game.mixer.take_diagnostics().len(), 1);
    assert_eq!(game.sim.take_diagnostics().len(), 0);
    let recording = game.finish();
    recording.assert_level(3, LEVEL);
    recording.assert_level(7, 0.0);
}

#[test]
fn under_rollback_each_sound_starts_once() {
    let mut game = TestGame::new();
    game.play(10);
    let before = game.sim.snapshot().unwrap();
    for present in 11..=15 {
        game.sim.restore(&before);
        // Only the last simulation learns of this one, which by then has ended.
        if present == 15 {
            game.sim.play_one_shot(Sound::new("clack.wav"), None);
        }
        game.sim.play_one_shot(Sound::new("click.wav"), None);
        for _ in 10..present {
            game.sim.step(&[]);
        }
        game.update_mixer();
    }
    game.play(5);
    let recording = game.finish();
    let click_frames = SAMPLE_RATE as usize / 100;
    assert!(recording.count(|sample| sample > LEVEL / 2.0).abs_diff(click_frames) <= 2);
    assert!(recording.count(|sample| sample < -LEVEL / 2.0).abs_diff(click_frames) <= 2);
}

#[test]
fn a_rewind_is_silent_and_play_resumes_in_mid_sound() {
    for stream in [false, true] {
        let mut game = TestGame::new();
        game.add(Vec3::ZERO, json!({"file": "ramp.wav", "autoPlay": true, "spatial": false, "stream": stream}));
        let mut history = Vec::new();
        for _ in 0..20 {
            game.play(1);
            history.push(game.sim.snapshot().unwrap());
        }
        for snapshot in history[9..19].iter().rev() {
            game.sim.restore(snapshot);
            game.update_mixer();
        }
        game.play(10);
        let recording = game.finish();
        recording.assert_level(25, 0.0);
        // Updates 19 and 39 both play tick 19.
        recording.assert_level(19, 19.5 / 60.0);
        recording.assert_level(39, 19.5 / 60.0);
    }
}
