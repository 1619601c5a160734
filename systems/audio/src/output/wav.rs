//! Writes the mix to a file, at the game's pace and not the clock's.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use tickstone_data::Diagnostic;

use crate::mix::{Master, SAMPLE_RATE};

/// Six hours, which is just within the 4 GiB that a WAV header can describe.
const MAX_FRAMES: u64 = 6 * 3600 * SAMPLE_RATE as u64;

pub(crate) struct WavFile {
    path: PathBuf,
    writer: hound::WavWriter<BufWriter<File>>,
    master: Master,
    ticks: u64,
    frames: Vec<[f32; 2]>,
}

impl WavFile {
    pub fn create(path: &Path, master: Master) -> Result<Self, Diagnostic> {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format };
        let writer = hound::WavWriter::create(path, spec).map_err(|error| cannot_write(path, error))?;
        Ok(Self { path: path.to_owned(), writer, master, ticks: 0, frames: Vec::new() })
    }

    pub fn write_tick(&mut self, tick_rate: u32) -> Result<(), Diagnostic> {
        // Counted from the start, so that a tick rate that does not divide the sample rate never drifts.
        self.ticks += 1;
        let end = self.ticks * u64::from(SAMPLE_RATE) / u64::from(tick_rate);
        if end > MAX_FRAMES {
            let warning = Diagnostic::warning("the sound file ends here, at its limit of six hours");
            return Err(warning.in_file(self.path.display()).help("record a shorter run"));
        }
        let written = u64::from(self.writer.duration());
        self.frames.resize(end.saturating_sub(written) as usize, [0.0; 2]);
        self.master.fill(SAMPLE_RATE, &mut self.frames);

        let samples = self.frames.as_flattened();
        let mut writer = self.writer.get_i16_writer(samples.len() as u32);
        for sample in samples {
            writer.write_sample((sample * f32::from(i16::MAX)).round() as i16);
        }
        writer.flush().map_err(|error| cannot_write(&self.path, error))
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.writer.finalize().map_err(|error| cannot_write(&self.path, error))
    }
}

fn cannot_write(path: &Path, error: hound::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the sound file: {error}"))
        .in_file(path.display())
        .help("check that its folder exists, and that you may write there")
}
