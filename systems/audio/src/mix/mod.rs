//! The signal chain: from a file's samples, through voices, to the master mix.

mod master;
mod reader;
mod sample_loader;
mod voice;

pub(crate) use master::{Buses, Master, SAMPLE_RATE, connect};
pub(crate) use sample_loader::SampleLoader;
pub(crate) use voice::{Voice, VoiceSettings};
