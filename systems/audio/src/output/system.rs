//! Speakers on Windows and macOS, through cpal.

use std::error::Error;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::shared_mix::SharedMix;

const OPENING_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Stream {
    /// It plays only while it is held.
    _playing: cpal::Stream,
    /// Its callbacks say here when it is over.
    ending: Receiver<Result<(), cpal::Error>>,
}

impl Stream {
    /// Opens the device that is now the system's default, at that device's rate.
    pub fn open(mix: &SharedMix) -> Result<Self, Box<dyn Error>> {
        let device = cpal::default_host().default_output_device().ok_or("the system has no output")?;
        let config: cpal::StreamConfig = device.default_output_config()?.into();
        let rate = config.sample_rate;
        let channels = usize::from(config.channels);

        let (ended, ending) = mpsc::channel();
        let failed = ended.clone();
        let mix = mix.clone();
        let mut frames = Vec::new();
        let fill = move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| {
            frames.resize(samples.len() / channels, [0.0; 2]);
            mix.fill(rate, &mut frames);
            samples.fill(0.0);
            for (speakers, &[left, right]) in samples.chunks_exact_mut(channels).zip(&frames) {
                match speakers {
                    [only] => *only = (left + right) / 2.0,
                    _ => speakers[..2].copy_from_slice(&[left, right]),
                }
            }
            if mix.is_abandoned() {
                let _ = ended.send(Ok(()));
            }
        };
        let fail = move |error: cpal::Error| {
            // The stream carries on after these. `StreamInvalidated` and `DeviceNotAvailable` need a new one.
            if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
                let _ = failed.send(Err(error));
            }
        };
        let stream = device.build_output_stream(config, fill, fail, Some(OPENING_TIMEOUT))?;
        stream.play()?;
        Ok(Self { _playing: stream, ending })
    }

    /// Plays until the mixer is dropped, or fails when the device is lost.
    pub fn play(self) -> Result<(), Box<dyn Error>> {
        Ok(self.ending.recv()??)
    }
}
