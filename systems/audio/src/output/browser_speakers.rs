//! Stands in for `speakers.rs` in a browser. With no thread to mix on, each frame of the game tops up the page's queue.

use tickstone_data::Diagnostic;
use tickstone_platform::page;

use crate::mix::Master;

pub(crate) struct Speakers {
    master: Master,
    /// The speakers are opened for the first sound.
    is_open: bool,
    frames: Vec<[f32; 2]>,
}

impl Speakers {
    pub fn new(master: Master) -> Self {
        Self { master, is_open: false, frames: Vec::new() }
    }

    pub fn poll(&mut self, is_needed: bool) -> Result<(), Diagnostic> {
        self.is_open |= is_needed;
        if !self.is_open {
            return Ok(());
        }
        let rate = page::sound_rate().ok_or_else(|| Diagnostic::warning("this browser plays no sound"))?;
        self.frames.resize(page::sound_frames_wanted(), [0.0; 2]);
        if !self.frames.is_empty() {
            self.master.fill(rate, &mut self.frames);
            page::play_sound(self.frames.as_flattened());
        }
        Ok(())
    }
}
