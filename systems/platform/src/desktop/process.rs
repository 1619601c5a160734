//! How the program begins and ends.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The command line, from the program's name on.
pub fn command_line() -> Vec<OsString> {
    std::env::args_os().collect()
}

/// Runs the whole program, which returns its exit status.
pub fn run(program: impl FnOnce() -> ExitCode) -> ExitCode {
    program()
}

/// Has SIGTERM and Ctrl-C set `stop`, from now on. One that finds it set already ends the process.
pub fn set_on_signal(stop: &Arc<AtomicBool>) -> io::Result<()> {
    for signal in [SIGTERM, SIGINT] {
        flag::register_conditional_default(signal, stop.clone())?;
        flag::register(signal, stop.clone())?;
    }
    Ok(())
}
