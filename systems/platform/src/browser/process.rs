//! How the program begins and ends.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::page;

/// What the page gives as the command line, from the program's name on.
pub fn command_line() -> Vec<OsString> {
    page::command_line().into_iter().map(OsString::from).collect()
}

/// Runs the whole program, and tells the page how it ended. A panic would otherwise be a trap with no message.
pub fn run(program: impl FnOnce() -> ExitCode) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| page::crash(&panic.to_string(), None)));
    let status = program();
    page::exit(u8::from(status != ExitCode::SUCCESS));
    status
}

/// A page gets no signals.
pub fn set_on_signal(_: &Arc<AtomicBool>) -> io::Result<()> {
    Ok(())
}
