//! Sounds, decoded whole or as they play.

use tickstone_data::Diagnostic;

use crate::memory::out_of_memory;
use crate::{Bytes, SoundStream};

/// The most samples that a [`Sound`] may hold: 1 GiB, or about 50 minutes of CD audio. [`Music`] has no limit.
const MAX_SOUND_SAMPLES: usize = 1 << 28;

/// A wholly decoded sound.
#[doc(alias = "audio clip")]
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// Frames a second; never 0.
    pub rate: u32,
    /// Samples in a frame; never 0.
    pub channels: u16,
    /// Interleaved and finite; full scale is ±1.
    pub samples: Vec<f32>,
}

impl Sound {
    /// Decodes WAV or Ogg Vorbis.
    #[doc(hidden)]
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self, Diagnostic> {
        Self::decode_all(SoundStream::open(bytes.into())?)
    }

    fn decode_all(mut stream: SoundStream) -> Result<Self, Diagnostic> {
        // A tiny Ogg file can hold hours of silence, so its header is believed. A WAV file that claims so much is more
        // likely cut short, which decoding reports.
        if let Some(frames) = stream.frames
            && !stream.is_wav()
            && frames.saturating_mul(stream.channels.into()) > MAX_SOUND_SAMPLES as u64
        {
            return Err(too_long());
        }

        let mut samples = Vec::new();
        while stream.next_packet()? {
            if samples.len() + stream.packet.len() > MAX_SOUND_SAMPLES {
                return Err(too_long());
            }
            samples.try_reserve(stream.packet.len()).map_err(|_| out_of_memory(size_of_val(&samples[..])))?;
            samples.extend_from_slice(&stream.packet);
        }
        samples.shrink_to_fit();
        Ok(Self { rate: stream.rate, channels: stream.channels, samples })
    }

    /// Samples for each channel.
    pub fn frames(&self) -> usize {
        self.samples.len() / usize::from(self.channels)
    }

    /// The length at normal speed.
    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate)
    }
}

fn too_long() -> Diagnostic {
    let millions = MAX_SOUND_SAMPLES / 1_000_000;
    Diagnostic::error(format!("the sound has over {millions} million samples")).help("play it as music")
}

impl std::fmt::Debug for Sound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Sound({} frames of {} channels at {} Hz)", self.frames(), self.channels, self.rate)
    }
}

/// A long sound that stays as compact as its file, and is decoded while it plays.
#[doc(alias = "audio stream")]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Music {
    /// Frames a second; never 0.
    pub rate: u32,
    /// Samples in a frame; never 0.
    pub channels: u16,
    /// Samples for each channel, if the file says.
    pub frames: Option<u64>,
    bytes: Bytes,
}

impl Music {
    /// Checks that WAV or Ogg Vorbis starts to decode.
    #[doc(hidden)]
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self, Diagnostic> {
        let mut stream = SoundStream::open(bytes.into())?;
        stream.next_packet()?;
        Ok(Self { rate: stream.rate, channels: stream.channels, frames: stream.frames, bytes: stream.bytes })
    }

    /// A decoder at the start of the track. Any number can run at once.
    #[doc(hidden)]
    pub fn stream(&self) -> Result<SoundStream, Diagnostic> {
        SoundStream::open(self.bytes.clone())
    }
}
