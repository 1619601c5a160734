//! The choice between a file and the speakers.

use std::path::Path;

use tickstone_data::Diagnostic;

#[cfg(feature = "device")]
use super::speakers::Speakers;
use super::wav::WavFile;
use crate::mix::Master;

pub(crate) enum Output {
    Wav(Box<WavFile>),
    #[cfg(feature = "device")]
    Speakers(Speakers),
    /// It has failed, and that has been reported.
    Broken,
}

impl Output {
    pub fn wav(path: &Path, master: Master) -> Result<Self, Diagnostic> {
        Ok(Self::Wav(Box::new(WavFile::create(path, master)?)))
    }

    #[cfg(feature = "device")]
    pub fn speakers(master: Master) -> Self {
        Self::Speakers(Speakers::new(master))
    }

    pub fn is_usable(&self) -> bool {
        !matches!(self, Self::Broken)
    }

    /// Whether the mix may wait for a download, which it may unless it is being heard in real time.
    pub fn can_wait(&self) -> bool {
        matches!(self, Self::Wav(_))
    }

    /// `has_voices` says whether there is anything to hear. Only the first failure is returned.
    /// A file grows by a tick if `tick_rate` is given.
    #[cfg_attr(not(feature = "device"), expect(unused_variables, reason = "only a device opens on demand"))]
    pub fn advance(&mut self, tick_rate: Option<u32>, has_voices: bool) -> Result<(), Diagnostic> {
        let result = match self {
            Self::Wav(file) => tick_rate.map_or(Ok(()), |rate| file.write_tick(rate)),
            #[cfg(feature = "device")]
            Self::Speakers(speakers) => speakers.poll(has_voices),
            Self::Broken => Ok(()),
        };
        if result.is_err() {
            *self = Self::Broken;
        }
        result
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        if let Self::Wav(file) = self { file.finish() } else { Ok(()) }
    }
}
