//! Runs the platform's device on a thread of its own, so that opening it stalls no frame, and a slow frame no sound.

use std::thread::{self, JoinHandle};

use tickstone_data::Diagnostic;

use super::platform;
use crate::mix::Master;

pub(crate) struct Speakers {
    /// The mix waits here until the first sound.
    unopened: Option<Master>,
    thread: Option<JoinHandle<Result<(), String>>>,
}

impl Speakers {
    pub fn new(master: Master) -> Self {
        Self { unopened: Some(master), thread: None }
    }

    /// Opens the device when it is first needed, and returns an error once the device has failed.
    pub fn poll(&mut self, is_needed: bool) -> Result<(), Diagnostic> {
        if is_needed && let Some(master) = self.unopened.take() {
            let play = move || platform::play(master).map_err(|error| error.to_string());
            let thread = thread::Builder::new().name("sound".into()).spawn(play).map_err(no_device)?;
            self.thread = Some(thread);
        }

        let Some(ended) = self.thread.take_if(|thread| thread.is_finished()) else { return Ok(()) };
        match ended.join() {
            Ok(result) => result.map_err(no_device),
            Err(_panic) => Err(no_device("its driver failed")),
        }
    }
}

fn no_device(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::warning(format!("no sound device, so the game is silent: {reason}"))
        .help("`--wav FILE` records the sound without one")
}
