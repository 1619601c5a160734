//! Speakers on Windows and macOS, through cpal.

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use crate::mix::Master;

/// Plays `master` until its mixer is dropped.
pub(super) fn play(mut master: Master) -> Result<(), Box<dyn Error>> {
    let device = cpal::default_host().default_output_device().ok_or("the system has no output")?;
    let config: cpal::StreamConfig = device.default_output_config()?.into();
    let rate = config.sample_rate;
    let channels = usize::from(config.channels);

    // The stream plays only while it is held, so this thread waits until a callback says that it is over.
    let (ended, ending) = mpsc::channel();
    let failed = ended.clone();
    let mut frames = Vec::new();
    let fill = move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| {
        frames.resize(samples.len() / channels, [0.0; 2]);
        master.fill(rate, &mut frames);
        samples.fill(0.0);
        for (speakers, &[left, right]) in samples.chunks_exact_mut(channels).zip(&frames) {
            match speakers {
                [only] => *only = (left + right) / 2.0,
                _ => speakers[..2].copy_from_slice(&[left, right]),
            }
        }
        if master.is_abandoned() {
            let _ = ended.send(Ok(()));
        }
    };
    let fail = move |error: cpal::Error| {
        // The stream carries on after these.
        if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
            let _ = failed.send(Err(error));
        }
    };
    let stream = device.build_output_stream(config, fill, fail, Some(Duration::from_secs(5)))?;
    stream.play()?;
    Ok(ending.recv()??)
}
