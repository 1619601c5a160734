//! Where the mix goes.

#[cfg(feature = "device")]
#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(not(target_os = "linux"), path = "system.rs")]
mod platform;
#[cfg(feature = "device")]
mod speakers;
mod wav;

use std::path::Path;

use tickstone_data::Diagnostic;

use crate::mix::Master;

pub(crate) enum Output {
    Wav(Box<wav::WavFile>),
    #[cfg(feature = "device")]
    Speakers(speakers::Speakers),
    /// It has failed, and that has been reported.
    Broken,
}

impl Output {
    pub fn wav(path: &Path, master: Master) -> Result<Self, Diagnostic> {
        Ok(Self::Wav(Box::new(wav::WavFile::create(path, master)?)))
    }

    #[cfg(feature = "device")]
    pub fn speakers(master: Master) -> Self {
        Self::Speakers(speakers::Speakers::new(master))
    }

    pub fn is_usable(&self) -> bool {
        !matches!(self, Self::Broken)
    }

    /// Whether nobody is listening yet, so that a download may hold up the mix.
    pub fn can_wait(&self) -> bool {
        matches!(self, Self::Wav(_))
    }

    /// `is_needed` says whether there is anything to hear. Only the first failure is returned.
    #[cfg_attr(not(feature = "device"), expect(unused_variables))]
    pub fn end_tick(&mut self, tick_rate: u32, is_needed: bool) -> Result<(), Diagnostic> {
        let result = match self {
            Self::Wav(file) => file.write_tick(tick_rate),
            #[cfg(feature = "device")]
            Self::Speakers(speakers) => speakers.poll(is_needed),
            Self::Broken => Ok(()),
        };
        result.inspect_err(|_| *self = Self::Broken)
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        if let Self::Wav(file) = self { file.finish() } else { Ok(()) }
    }
}
