//! Sounds, decoded whole or as they play.

use std::io::{self, Cursor};

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use tickstone_data::Diagnostic;

use crate::memory::shortage;
use crate::{Asset, AssetKind, Assets, Bytes, LoadOptions};

/// The most samples that a [`Sound`] may hold: 1 GiB, or about 50 minutes of CD audio. [`Music`] has no limit.
const MAX_SOUND_SAMPLES: usize = 1 << 28;
/// Frames a second. Playing a sound costs time in proportion.
const MAX_RATE: u32 = 768_000;

/// A wholly decoded sound.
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
        let mut stream = SoundStream::open(bytes.into())?;
        let too_long = || {
            let limit = MAX_SOUND_SAMPLES / 1_000_000;
            Diagnostic::error(format!("the sound has over {limit} million samples")).help("play it as music")
        };
        // Silence packs into next to nothing, whereas a WAV that claims so much is more likely cut short.
        let claimed = stream.frames.filter(|_| !stream.is_wav()).unwrap_or(0).saturating_mul(stream.channels.into());
        if claimed > MAX_SOUND_SAMPLES as u64 {
            return Err(too_long());
        }
        let mut samples = Vec::new();
        while stream.next_packet()? {
            if samples.len() + stream.packet.len() > MAX_SOUND_SAMPLES {
                return Err(too_long());
            }
            samples.try_reserve(stream.packet.len()).map_err(|_| shortage(size_of_val(&samples[..])))?;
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

impl std::fmt::Debug for Sound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Sound({} frames of {} channels at {} Hz)", self.frames(), self.channels, self.rate)
    }
}

impl Asset for Sound {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, _) = assets.read_as(path, AssetKind::Sound, options)?;
        Self::from_bytes(bytes).map_err(|error| error.in_file(assets.display(path)))
    }
}

/// A long sound that stays as compact as its file, and is decoded while it plays.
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

impl Asset for Music {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, _) = assets.read_as(path, AssetKind::Sound, options)?;
        Self::from_bytes(bytes).map_err(|error| error.in_file(assets.display(path)))
    }
}

/// Decodes [`Music`] a packet at a time. It can be sent to another thread.
pub struct SoundStream {
    bytes: Bytes,
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    rate: u32,
    channels: u16,
    frames: Option<u64>,
    packet: Vec<f32>,
    /// How many of `packet`'s samples have been read.
    used: usize,
    /// How many samples came before `packet`.
    passed: u64,
}

impl SoundStream {
    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Samples in a frame.
    pub fn channels(&self) -> u16 {
        self.channels
    }

    /// Fills `out` with interleaved samples, and returns how many: fewer than fit only at the end of the track.
    pub fn read(&mut self, out: &mut [f32]) -> Result<usize, Diagnostic> {
        let mut filled = 0;
        while filled < out.len() && (self.used < self.packet.len() || self.next_packet()?) {
            let count = (out.len() - filled).min(self.packet.len() - self.used);
            out[filled..][..count].copy_from_slice(&self.packet[self.used..][..count]);
            self.used += count;
            filled += count;
        }
        Ok(filled)
    }

    /// Moves to exactly this frame, or to the end, by decoding what lies before it.
    pub fn seek(&mut self, frame: u64) -> Result<(), Diagnostic> {
        let target = frame.saturating_mul(self.channels.into());
        if target < self.passed {
            *self = Self::open(self.bytes.clone())?;
        }
        while target >= self.passed + self.packet.len() as u64 && self.next_packet()? {}
        self.used = (target - self.passed).min(self.packet.len() as u64) as usize;
        Ok(())
    }

    fn open(bytes: Bytes) -> Result<Self, Diagnostic> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes.clone())), Default::default());
        let probe = symphonia::default::get_probe();
        let reader = probe.probe(&Hint::new(), source, Default::default(), Default::default()).map_err(explain)?;
        let (track, frames, decoder) = open_track(&*reader)?;
        let (rate, channels) = layout(&*decoder)?;
        Ok(Self { bytes, reader, decoder, track, rate, channels, frames, packet: Vec::new(), used: 0, passed: 0 })
    }

    fn is_wav(&self) -> bool {
        self.bytes.starts_with(b"RIFF")
    }

    /// Replaces `packet` with the next one, which may be empty. False at the end.
    fn next_packet(&mut self) -> Result<bool, Diagnostic> {
        self.passed += self.packet.len() as u64;
        self.packet.clear();
        self.used = 0;
        match self.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track => {
                self.decoder.decode(&packet).map_err(explain)?.copy_to_vec_interleaved(&mut self.packet);
                self.packet.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
            }
            Ok(Some(_)) => {}
            Ok(None) => return Ok(false),
            // Ogg files can be joined end to end.
            Err(Error::ResetRequired) => {
                (self.track, _, self.decoder) = open_track(&*self.reader)?;
                if layout(&*self.decoder)? != (self.rate, self.channels) {
                    return Err(explain(Error::Unsupported("its rate or channels change on the way")));
                }
            }
            // A WAV that was written to a pipe does not know its own length.
            Err(Error::IoError(_)) if self.frames.is_none() && self.is_wav() => return Ok(false),
            Err(error) => return Err(explain(error)),
        }
        Ok(true)
    }
}

/// A track's id, its length and its decoder.
type OpenTrack = (u32, Option<u64>, Box<dyn AudioDecoder>);

fn open_track(reader: &dyn FormatReader) -> Result<OpenTrack, Diagnostic> {
    let track = reader.default_track(TrackType::Audio);
    let found = track.and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
    let (track, parameters) = found.ok_or_else(|| explain(Error::Unsupported("it has no sound track")))?;
    let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &AudioDecoderOptions::default());
    Ok((track.id, track.num_frames, decoder.map_err(explain)?))
}

fn layout(decoder: &dyn AudioDecoder) -> Result<(u32, u16), Diagnostic> {
    let parameters = decoder.codec_params();
    let channels = parameters.channels.as_ref().and_then(|channels| u16::try_from(channels.count()).ok());
    let layout = parameters.sample_rate.zip(channels).filter(|&(rate, channels)| rate > 0 && channels > 0);
    let (rate, channels) = layout.ok_or_else(|| explain(Error::DecodeError("it has no rate or no channels")))?;
    if rate > MAX_RATE {
        let error = Diagnostic::error(format!("the sound's rate is {rate} Hz, and the limit is {MAX_RATE}"));
        return Err(error.help("export it again at 44,100 or 48,000 Hz"));
    }
    Ok((rate, channels))
}

fn explain(error: Error) -> Diagnostic {
    let message = match error {
        Error::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => "the sound is cut short".to_owned(),
        Error::Unsupported(what) => format!("the sound's encoding is not supported: {what}"),
        error => format!("the sound is damaged: {error}"),
    };
    Diagnostic::error(message).help("export it again, as Ogg Vorbis or as WAV with PCM or float samples")
}
