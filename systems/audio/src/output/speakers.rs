//! Runs the platform's device on a thread of its own, so that opening it stalls no frame, and a slow frame no sound.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tickstone_data::Diagnostic;

use super::platform::Stream;
use super::shared_mix::SharedMix;
use crate::mix::{Master, SAMPLE_RATE};

/// How long to wait before each attempt to replace a lost device.
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Speakers {
    /// The mix waits here until the first sound.
    unopened: Option<Master>,
    thread: Option<JoinHandle<Result<(), String>>>,
}

impl Speakers {
    pub fn new(master: Master) -> Self {
        Self { unopened: Some(master), thread: None }
    }

    /// Opens the device when it is first needed, and returns an error if there was none.
    pub fn poll(&mut self, is_needed: bool) -> Result<(), Diagnostic> {
        if is_needed && let Some(master) = self.unopened.take() {
            let mix = SharedMix::new(master);
            let thread = thread::Builder::new().name("sound".into()).spawn(move || play(&mix)).map_err(no_device)?;
            self.thread = Some(thread);
        }

        let Some(ended) = self.thread.take_if(|thread| thread.is_finished()) else { return Ok(()) };
        match ended.join() {
            Ok(result) => result.map_err(no_device),
            Err(_panic) => Err(no_device("its driver failed")),
        }
    }
}

/// Plays until the mixer is dropped. A stream ends sooner when its device is unplugged or is no longer the default, or
/// when the sound server restarts, and then another is opened.
fn play(mix: &SharedMix) -> Result<(), String> {
    let mut stream = Stream::open(mix).map_err(|error| error.to_string())?;
    while stream.play().is_err() {
        let Some(replacement) = wait_for_device(mix) else { break };
        stream = replacement;
    }
    Ok(())
}

/// Returns `None` if the mixer is dropped first.
#[allow(clippy::disallowed_methods, reason = "the clock only decides how much sound goes unheard")]
fn wait_for_device(mix: &SharedMix) -> Option<Stream> {
    let mut unheard = vec![[0.0; 2]; (f64::from(SAMPLE_RATE) * RETRY_INTERVAL.as_secs_f64()) as usize];
    let mut mixed_until = Instant::now();
    while !mix.is_abandoned() {
        thread::sleep(RETRY_INTERVAL);
        // The mix goes on meanwhile. Otherwise music would fall behind, and the sounds of the gap would all come at once.
        while mixed_until.elapsed() >= RETRY_INTERVAL {
            mix.fill(SAMPLE_RATE, &mut unheard);
            mixed_until += RETRY_INTERVAL;
        }
        if let Ok(stream) = Stream::open(mix) {
            return Some(stream);
        }
    }
    None
}

fn no_device(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::warning(format!("no sound device, so the game is silent: {reason}"))
        .help("`--wav FILE` records the sound without one")
}
