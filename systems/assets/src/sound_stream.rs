//! Decoding WAV and Ogg Vorbis a packet at a time.

use std::io::{self, Cursor};

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use tickstone_data::Diagnostic;

use crate::Bytes;

/// The highest sample rate, in frames a second. The cost of playing a sound grows with its rate.
const MAX_RATE: u32 = 768_000;

/// Decodes [`Music`](crate::Music) a packet at a time. It can be sent to another thread.
pub struct SoundStream {
    pub(crate) bytes: Bytes,
    reader: Box<dyn FormatReader>,
    track: Track,
    pub(crate) rate: u32,
    pub(crate) channels: u16,
    /// The length of the first track, if the file says.
    pub(crate) frames: Option<u64>,
    /// The interleaved samples of the current packet.
    pub(crate) packet: Vec<f32>,
    /// How many of `packet`'s samples have been read.
    cursor: usize,
    /// How many samples came before `packet`.
    packet_start: u64,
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
        while filled < out.len() {
            if self.cursor >= self.packet.len() && !self.next_packet()? {
                break;
            }
            let count = (out.len() - filled).min(self.packet.len() - self.cursor);
            out[filled..][..count].copy_from_slice(&self.packet[self.cursor..][..count]);
            self.cursor += count;
            filled += count;
        }
        Ok(filled)
    }

    /// Moves to exactly this frame, or to the end, by decoding what lies before it.
    pub fn seek(&mut self, frame: u64) -> Result<(), Diagnostic> {
        let target = frame.saturating_mul(self.channels.into());
        if target < self.packet_start {
            // The decoder only moves forwards, so start again.
            *self = Self::open(self.bytes.clone())?;
        }
        while target >= self.packet_start + self.packet.len() as u64 {
            if !self.next_packet()? {
                break;
            }
        }
        self.cursor = (target - self.packet_start).min(self.packet.len() as u64) as usize;
        Ok(())
    }

    pub(crate) fn open(bytes: Bytes) -> Result<Self, Diagnostic> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes.clone())), Default::default());
        let probe = symphonia::default::get_probe();
        let reader =
            probe.probe(&Hint::new(), source, Default::default(), Default::default()).map_err(to_diagnostic)?;
        let track = Track::open(&*reader)?;
        let (rate, channels) = track.rate_and_channels()?;
        let frames = track.frames;
        Ok(Self { bytes, reader, track, rate, channels, frames, packet: Vec::new(), cursor: 0, packet_start: 0 })
    }

    pub(crate) fn is_wav(&self) -> bool {
        self.bytes.starts_with(b"RIFF")
    }

    /// Replaces `packet` with the next one, which may be empty. Returns false at the end of the file.
    pub(crate) fn next_packet(&mut self) -> Result<bool, Diagnostic> {
        self.packet_start += self.packet.len() as u64;
        self.packet.clear();
        self.cursor = 0;
        match self.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track.id => {
                self.track.decoder.decode(&packet).map_err(to_diagnostic)?.copy_to_vec_interleaved(&mut self.packet);
                // A float WAV can hold NaN, which would spread through the whole mix.
                for sample in &mut self.packet {
                    if !sample.is_finite() {
                        *sample = 0.0;
                    }
                }
            }
            Ok(Some(_)) => {}
            Ok(None) => return Ok(false),
            // Ogg files can be joined end to end.
            Err(Error::ResetRequired) => {
                self.track = Track::open(&*self.reader)?;
                if self.track.rate_and_channels()? != (self.rate, self.channels) {
                    return Err(to_diagnostic(Error::Unsupported("its rate or channels change on the way")));
                }
            }
            // A WAV that was written to a pipe does not know its own length.
            Err(Error::IoError(_)) if self.frames.is_none() && self.is_wav() => return Ok(false),
            Err(error) => return Err(to_diagnostic(error)),
        }
        Ok(true)
    }
}

/// The audio track of a file, with its decoder.
struct Track {
    id: u32,
    frames: Option<u64>,
    decoder: Box<dyn AudioDecoder>,
}

impl Track {
    fn open(reader: &dyn FormatReader) -> Result<Self, Diagnostic> {
        let no_track = || to_diagnostic(Error::Unsupported("it has no sound track"));
        let track = reader.default_track(TrackType::Audio).ok_or_else(no_track)?;
        let parameters = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(no_track)?;

        let codecs = symphonia::default::get_codecs();
        let decoder = codecs.make_audio_decoder(parameters, &AudioDecoderOptions::default()).map_err(to_diagnostic)?;
        Ok(Self { id: track.id, frames: track.num_frames, decoder })
    }

    fn rate_and_channels(&self) -> Result<(u32, u16), Diagnostic> {
        let parameters = self.decoder.codec_params();
        let rate = parameters.sample_rate.unwrap_or(0);
        let channels = match &parameters.channels {
            Some(channels) => u16::try_from(channels.count()).unwrap_or(0),
            None => 0,
        };

        if rate == 0 || channels == 0 {
            return Err(to_diagnostic(Error::DecodeError("it has no rate or no channels")));
        }
        if rate > MAX_RATE {
            let error = Diagnostic::error(format!("the sound's rate is {rate} Hz, and the limit is {MAX_RATE}"));
            return Err(error.help("export it again at 44,100 or 48,000 Hz"));
        }
        Ok((rate, channels))
    }
}

fn to_diagnostic(error: Error) -> Diagnostic {
    let message = match error {
        Error::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => "the sound is cut short".to_owned(),
        Error::Unsupported(what) => format!("the sound's encoding is not supported: {what}"),
        error => format!("the sound is damaged: {error}"),
    };
    Diagnostic::error(message).help("export it again, as Ogg Vorbis or as WAV with PCM or float samples")
}
