//! Reads a clip or a stream as a stereo signal, at any rate.

use std::sync::Arc;

use oddio::Signal;
use tickstone_assets::{Music, Sound, SoundStream};
use tickstone_data::Diagnostic;

/// Frames decoded from a stream at a time.
const STREAM_FRAMES: usize = 1024;

pub(crate) struct Reader {
    samples: Samples,
    channels: usize,
    rate: f64,
    looping: bool,
    /// Index of the next sample, in the clip or in the stream's block.
    cursor: usize,
    /// The file's frame at or before the play position; `None` beyond the end.
    current: Option<[f32; 2]>,
    /// The frame after that one.
    next: Option<[f32; 2]>,
    /// How far the play position is from `current` to `next`, from 0 to 1.
    phase: f64,
}

enum Samples {
    Clip(Arc<Sound>),
    Stream { decoder: Box<SoundStream>, block: Vec<f32> },
}

impl Reader {
    pub fn from_clip(clip: Arc<Sound>, seconds: f64, looping: bool) -> Self {
        let frame = start_frame(seconds, clip.rate, Some(clip.frames() as u64), looping);
        let channels = clip.channels;
        let rate = clip.rate;
        Self::new(Samples::Clip(clip), channels, rate, frame as usize * usize::from(channels), looping)
    }

    pub fn from_stream(music: &Music, seconds: f64, looping: bool) -> Result<Self, Diagnostic> {
        let mut decoder = Box::new(music.stream()?);
        decoder.seek(start_frame(seconds, music.rate, music.frames, looping))?;
        let block = Vec::with_capacity(STREAM_FRAMES * usize::from(music.channels));
        Ok(Self::new(Samples::Stream { decoder, block }, music.channels, music.rate, 0, looping))
    }

    fn new(samples: Samples, channels: u16, rate: u32, cursor: usize, looping: bool) -> Self {
        let mut reader = Self {
            samples,
            channels: channels.into(),
            rate: rate.into(),
            looping,
            cursor,
            current: None,
            next: None,
            phase: 0.0,
        };
        reader.current = reader.next_frame();
        reader.next = reader.next_frame();
        reader
    }

    /// The next frame, going back to the start at the end of a loop.
    fn next_frame(&mut self) -> Option<[f32; 2]> {
        let frame = self.read();
        if frame.is_some() || !self.looping {
            return frame;
        }

        self.cursor = 0;
        if let Samples::Stream { decoder, .. } = &mut self.samples {
            decoder.seek(0).ok()?;
        }
        self.read()
    }

    /// Mono goes to both sides. Of more than two channels, the front pair is kept.
    fn read(&mut self) -> Option<[f32; 2]> {
        let samples = match &mut self.samples {
            Samples::Clip(clip) => &clip.samples,
            Samples::Stream { decoder, block } => {
                if self.cursor >= block.len() {
                    block.resize(STREAM_FRAMES * self.channels, 0.0);
                    // Damage part of the way through ends the track there.
                    let count = decoder.read(block).unwrap_or(0);
                    block.truncate(count);
                    self.cursor = 0;
                }
                block
            }
        };
        let frame = samples.get(self.cursor..self.cursor + self.channels)?;
        self.cursor += self.channels;
        let left = frame[0];
        let right = if self.channels > 1 { frame[1] } else { left };
        Some([left, right])
    }
}

impl Signal for Reader {
    type Frame = [f32; 2];

    fn sample(&mut self, interval: f32, out: &mut [[f32; 2]]) {
        for frame in out {
            // Linear interpolation, with silence beyond the end.
            let from = self.current.unwrap_or_default();
            let to = self.next.unwrap_or_default();
            let phase = self.phase as f32;
            *frame = [from[0] + (to[0] - from[0]) * phase, from[1] + (to[1] - from[1]) * phase];

            self.phase += f64::from(interval) * self.rate;
            while self.phase >= 1.0 && !self.is_finished() {
                self.phase -= 1.0;
                self.current = self.next;
                if self.next.is_some() {
                    self.next = self.next_frame();
                }
            }
        }
    }

    fn is_finished(&self) -> bool {
        self.current.is_none()
    }
}

/// The frame that is `seconds` into a file of `length` frames.
fn start_frame(seconds: f64, rate: u32, length: Option<u64>, looping: bool) -> u64 {
    let frame = (seconds * f64::from(rate)).round() as u64;
    match length {
        Some(length) if looping => frame % length.max(1),
        Some(length) => frame.min(length),
        None => frame,
    }
}
