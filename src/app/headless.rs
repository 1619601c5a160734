//! Playing with no window, as fast as possible, or in real time if other machines are involved.
#![allow(clippy::disallowed_methods, reason = "the clock only decides when a tick runs")]

use std::time::Duration;

use tickstone_audio::Mixer;
use tickstone_data::Diagnostic;
use tickstone_platform::{Instant, thread};

use super::console::Console;
use super::progress::Progress;
use super::sound::update_mixer;
use crate::runtime::play::{TickDriver, TickStatus};

/// Packets are answered this often between ticks, which keeps pings true and lets a state travel at the link's speed.
const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// After a longer stall the game goes on from where it is, and does not race to make the time up.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);

/// Plays until the driver has finished. `expected_ticks` only sizes the progress bar.
pub(crate) fn play(
    driver: &mut dyn TickDriver,
    expected_ticks: u64,
    mut wav: Option<&mut Mixer>,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let progress = Progress::new("running", expected_ticks);
    let mut ticks_done = 0;
    let mut next_tick = None;
    loop {
        console.drain(driver.session());
        console.check_pipe()?;
        driver.poll_network();
        next_tick = if driver.is_real_time() { Some(wait_for_tick(driver, next_tick)) } else { None };
        match driver.advance(None)? {
            TickStatus::Ran => {
                if let Some(wav) = &mut wav {
                    update_mixer(wav, driver.session(), console);
                }
                ticks_done += 1;
                progress.set(ticks_done);
            }
            TickStatus::Waiting if next_tick.is_some() => {}
            TickStatus::Waiting => thread::sleep(Duration::from_millis(1)),
            TickStatus::Finished => return Ok(()),
        }
    }
}

/// Returns when the tick after this one is due.
fn wait_for_tick(driver: &mut dyn TickDriver, due: Option<Instant>) -> Instant {
    let due = due.filter(|due| due.elapsed() < LONGEST_CATCH_UP).unwrap_or_else(Instant::now);
    while let Some(left) = due.checked_duration_since(Instant::now()) {
        thread::sleep(left.min(POLL_INTERVAL));
        if left > POLL_INTERVAL {
            driver.poll_network();
        }
    }
    due + driver.session().tick_interval()
}
