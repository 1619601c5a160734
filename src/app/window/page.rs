//! The end of a game in a browser, where the event loop never returns to the command that started it.

use tickstone_data::Diagnostic;

use crate::app::console::Console;
use crate::runtime::play::TickDriver;

/// Leaves any network game, completes the player's files, and tells the page how the game ended.
pub(super) fn exit(driver: &mut dyn TickDriver, console: &mut Console, result: Result<(), Diagnostic>) {
    driver.finish();
    let session = driver.session();
    session.write_settings();
    console.drain(session);
    let result = result.and(session.finish_recording());
    let status = u8::from(result.is_err());
    if let Err(problem) = result {
        console.report(problem);
    }
    tickstone_platform::page::exit(status);
}
