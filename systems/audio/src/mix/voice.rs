//! One sound in the mix, and the handle that controls it from the game's thread.

use std::sync::{Arc, Weak};

use glam::Vec3;
use oddio::{Frame, Gain, GainControl, Signal, SpatialOptions, Speed, SpeedControl};

use super::master::{BLOCK_FRAMES, Buses, SAMPLE_RATE};
use super::reader::Reader;
use crate::Listener;
use crate::playback::Playback;
use crate::sound::RATE_RANGE;

/// How long a stopped voice takes to fade, so that it does not click.
const RELEASE_SECONDS: f32 = 0.015;
/// Every spatial voice is given to oddio at this distance, in its true direction. The real distance then changes only
/// the volume, which reaches zero at the sound's own range, and a fast camera causes no Doppler shift.
const VIRTUAL_DISTANCE: f32 = 1.0;
/// The lowest rate of a device that a voice's delay line allows for.
const LOWEST_RATE: f32 = 8000.0;

/// How a playback should sound now.
#[derive(Clone, Copy)]
pub(crate) struct VoiceSettings {
    gain: f32,
    speed: f32,
    /// Relative to the listener, along the world's axes; `None` if the sound comes from everywhere.
    position: Option<Vec3>,
}

impl VoiceSettings {
    pub fn new(playback: &Playback, level: f32, listener: Listener) -> Self {
        let sound = &playback.sound;
        // A loaded save has not been range-checked.
        let speed = if RATE_RANGE.contains(&sound.playback_rate) { sound.playback_rate } else { 1.0 };
        if !sound.spatial {
            return Self { gain: level, speed, position: None };
        }
        let offset = playback.position - listener.position;
        let nearness = (1.0 - offset.length() / sound.max_distance).max(0.0);

        // A sound that passes through the head goes over it, so that it crosses from ear to ear smoothly.
        let up = listener.rotation * Vec3::Y;
        let lift = (VIRTUAL_DISTANCE - offset.length()).max(0.0);
        let position = (offset + up * lift).normalize_or(up) * VIRTUAL_DISTANCE;
        Self { gain: level * nearness * nearness, speed, position: Some(position) }
    }

    pub fn is_audible(&self) -> bool {
        self.gain > 0.0
    }
}

/// The controls of one sound in the mix. Dropping it fades the sound out.
pub(crate) struct Voice {
    gain: GainControl,
    speed: SpeedControl,
    output: BusHandle,
    /// Lets the audio thread tell when this has been dropped.
    _alive: Arc<()>,
}

enum BusHandle {
    Flat(oddio::Mixed),
    Spatial(oddio::Spatial),
}

impl Voice {
    pub fn start(buses: &mut Buses, reader: Reader, settings: VoiceSettings, fade_in: bool) -> Self {
        let alive = Arc::new(());
        let (mut speed, signal) = Speed::new(reader);
        speed.set_speed(settings.speed);
        let (mut gain, mut signal) = Gain::new(signal);
        // The signal's value is where the gain starts, and the control's is what oddio ramps it to.
        signal.set_amplitude_ratio(if fade_in { 0.0 } else { settings.gain });
        gain.set_amplitude_ratio(settings.gain);
        let signal = FadeOnDrop { inner: signal, voice: Arc::downgrade(&alive), level: 1.0 };

        let output = match settings.position {
            None => BusHandle::Flat(buses.flat.play(signal)),
            Some(position) => {
                // The source's radius reaches past both ears, so that oddio adds no attenuation of its own.
                let radius = 2.0 * VIRTUAL_DISTANCE;
                let options = SpatialOptions { position: position.to_array().into(), radius, ..Default::default() };
                let block_seconds = BLOCK_FRAMES as f32 / LOWEST_RATE;
                BusHandle::Spatial(buses.spatial.play_buffered(
                    Mono(signal),
                    options,
                    radius,
                    SAMPLE_RATE,
                    block_seconds,
                ))
            }
        };
        Self { gain, speed, output, _alive: alive }
    }

    pub fn apply(&mut self, settings: VoiceSettings) {
        self.gain.set_amplitude_ratio(settings.gain);
        self.speed.set_speed(settings.speed);
        if let (BusHandle::Spatial(spatial), Some(position)) = (&mut self.output, settings.position) {
            spatial.set_motion(position.to_array().into(), [0.0; 3].into(), true);
        }
    }

    pub fn is_sounding(&self) -> bool {
        match &self.output {
            BusHandle::Flat(mixed) => !mixed.is_stopped(),
            BusHandle::Spatial(spatial) => !spatial.is_finished(),
        }
    }
}

/// Fades out and finishes once its [`Voice`] is dropped.
struct FadeOnDrop<S> {
    inner: S,
    voice: Weak<()>,
    level: f32,
}

impl<S: Signal<Frame = [f32; 2]>> Signal for FadeOnDrop<S> {
    type Frame = [f32; 2];

    fn sample(&mut self, interval: f32, out: &mut [[f32; 2]]) {
        self.inner.sample(interval, out);
        if self.voice.strong_count() == 0 {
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
            for (mono, [left, right]) in block.iter_mut().zip(&stereo) {
                *mono = (left + right) / 2.0;
            }
        }
    }

    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}
