//! Playing with no window, as fast as possible.

use std::time::Duration;

use tickstone_audio::Mixer;
use tickstone_data::Diagnostic;

use super::console::Console;
use super::progress::Progress;
use super::sound::update_mixer;
use crate::runtime::play::{TickDriver, TickStatus};

/// Plays until the driver has finished. `expected_ticks` only sizes the progress bar.
pub(crate) fn play(
    driver: &mut dyn TickDriver,
    expected_ticks: u64,
    mut wav: Option<&mut Mixer>,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let progress = Progress::new("running", expected_ticks);
    let mut ticks_done = 0;
    loop {
        console.drain(driver.session());
        console.check_pipe()?;
        match driver.advance(None)? {
            TickStatus::Ran => {
                if let Some(wav) = &mut wav {
                    update_mixer(wav, driver.session(), console);
                }
                ticks_done += 1;
                progress.set(ticks_done);
            }
            TickStatus::Waiting => std::thread::sleep(Duration::from_millis(1)),
            TickStatus::Finished => return Ok(()),
        }
    }
}
