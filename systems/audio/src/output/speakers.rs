//! Runs the platform's device on a thread of its own, so that neither opening it nor a slow frame holds the other up.

use std::thread::{self, JoinHandle};

use tickstone_data::Diagnostic;

use super::platform;
use crate::mix::Master;

pub(crate) struct Speakers {
    /// Until the first sound.
    unopened: Option<Master>,
    thread: Option<JoinHandle<Result<(), String>>>,
}

impl Speakers {
    pub fn new(master: Master) -> Self {
        Self { unopened: Some(master), thread: None }
    }

    /// Opens the device when it is first needed, and fails once the device has.
    pub fn poll(&mut self, is_needed: bool) -> Result<(), Diagnostic> {
        if let Some(master) = self.unopened.take_if(|_| is_needed) {
            let play = move || platform::play(master).map_err(|error| error.to_string());
            self.thread = Some(thread::Builder::new().name("sound".into()).spawn(play).map_err(no_device)?);
        }
        match self.thread.take_if(|thread| thread.is_finished()) {
            Some(thread) => thread.join().unwrap_or_else(|_| Err("its driver failed".into())).map_err(no_device),
            None => Ok(()),
        }
    }
}

fn no_device(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::warning(format!("no sound device, so the game is silent: {reason}"))
        .help("`--wav FILE` records the sound without one")
}
