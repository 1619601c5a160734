//! One sound in the mix, and the handle that steers it from the game's thread.

use std::sync::{Arc, Weak};

use glam::Vec3;
use oddio::{Frame, Gain, GainControl, Signal, SpatialOptions, Speed, SpeedControl};

use super::Listener;
use super::master::{BLOCK_FRAMES, Buses, SAMPLE_RATE};
use super::reader::Reader;
use crate::playback::Playback;
use crate::sound::RATES;

/// How long a stopped voice takes to fade, so that it does not click.
const RELEASE_SECONDS: f32 = 0.015;
/// oddio hears every spatial voice from this far, in its true direction. Distance is then only a matter of volume, which
/// ends at the sound's own range, and a swinging camera does not bend the pitch.
const STAGE_RADIUS: f32 = 1.0;
/// The lowest rate of a device that a voice's delay line allows for.
const LOWEST_RATE: f32 = 8000.0;

/// How a playback should sound now.
#[derive(Clone, Copy)]
pub(super) struct Mix {
    gain: f32,
    speed: f32,
    /// Its place on the stage, around the listener but not turned with them; `None` if it comes from everywhere.
    place: Option<Vec3>,
}

impl Mix {
    pub fn new(playback: &Playback, level: f32, listener: Listener) -> Self {
        let sound = &playback.sound;
        // A save may hold any number.
        let speed = if RATES.contains(&sound.playback_rate) { sound.playback_rate } else { 1.0 };
        if !sound.spatial {
            return Self { gain: level, speed, place: None };
        }
        let offset = playback.position - listener.position;
        let nearness = (1.0 - offset.length() / sound.max_distance).max(0.0);
        // A sound that passes through the head goes over it, so that it crosses from ear to ear smoothly.
        let up = listener.rotation * Vec3::Y;
        let place = (offset + up * (STAGE_RADIUS - offset.length()).max(0.0)).normalize_or(up) * STAGE_RADIUS;
        Self { gain: level * nearness * nearness, speed, place: Some(place) }
    }

    pub fn is_audible(&self) -> bool {
        self.gain > 0.0
    }
}

/// Dropping it fades the sound out.
pub(super) struct Voice {
    gain: GainControl,
    speed: SpeedControl,
    output: Handle,
    _held: Arc<()>,
}

enum Handle {
    Flat(oddio::Mixed),
    Spatial(oddio::Spatial),
}

impl Voice {
    pub fn start(buses: &mut Buses, reader: Reader, mix: Mix, fade_in: bool) -> Self {
        let held = Arc::new(());
        let (mut speed, signal) = Speed::new(reader);
        speed.set_speed(mix.speed);
        let (mut gain, mut signal) = Gain::new(signal);
        signal.set_amplitude_ratio(if fade_in { 0.0 } else { mix.gain });
        gain.set_amplitude_ratio(mix.gain);
        let signal = Released { inner: signal, held: Arc::downgrade(&held), level: 1.0 };

        let output = match mix.place {
            None => Handle::Flat(buses.flat.play(signal)),
            Some(place) => {
                // Beyond either ear, so that oddio adds no attenuation of its own.
                let radius = 2.0 * STAGE_RADIUS;
                let options = SpatialOptions { position: place.to_array().into(), radius, ..Default::default() };
                let block_seconds = BLOCK_FRAMES as f32 / LOWEST_RATE;
                Handle::Spatial(buses.spatial.play_buffered(Mono(signal), options, radius, SAMPLE_RATE, block_seconds))
            }
        };
        Self { gain, speed, output, _held: held }
    }

    pub fn set(&mut self, mix: Mix) {
        self.gain.set_amplitude_ratio(mix.gain);
        self.speed.set_speed(mix.speed);
        if let (Handle::Spatial(spatial), Some(place)) = (&mut self.output, mix.place) {
            spatial.set_motion(place.to_array().into(), [0.0; 3].into(), true);
        }
    }

    pub fn is_sounding(&self) -> bool {
        match &self.output {
            Handle::Flat(mixed) => !mixed.is_stopped(),
            Handle::Spatial(spatial) => !spatial.is_finished(),
        }
    }
}

/// Fades out and finishes once its [`Voice`] is dropped.
struct Released<S> {
    inner: S,
    held: Weak<()>,
    level: f32,
}

impl<S: Signal<Frame = [f32; 2]>> Signal for Released<S> {
    type Frame = [f32; 2];

    fn sample(&mut self, interval: f32, out: &mut [[f32; 2]]) {
        self.inner.sample(interval, out);
        if self.held.strong_count() == 0 {
            for frame in out {
                self.level = (self.level - interval / RELEASE_SECONDS).max(0.0);
                *frame = frame.map(|sample| sample * self.level);
            }
        }
    }

    fn is_finished(&self) -> bool {
        self.level == 0.0 || self.inner.is_finished()
    }
}

/// Averages two channels. oddio's `Downmix` always reads 256 frames, and so skips some after a shorter block.
struct Mono<S>(S);

impl<S: Signal<Frame = [f32; 2]>> Signal for Mono<S> {
    type Frame = f32;

    fn sample(&mut self, interval: f32, out: &mut [f32]) {
        let mut stereo = [Frame::ZERO; BLOCK_FRAMES];
        for block in out.chunks_mut(BLOCK_FRAMES) {
            self.0.sample(interval, &mut stereo[..block.len()]);
            block.iter_mut().zip(&stereo).for_each(|(mono, [left, right])| *mono = (left + right) / 2.0);
        }
    }

    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}
