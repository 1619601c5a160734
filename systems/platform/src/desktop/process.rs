//! How the program begins and ends.

use std::ffi::OsString;
use std::process::ExitCode;

pub use super::signals::set_on_signal;

/// The command line, from the program's name on.
pub fn command_line() -> Vec<OsString> {
    std::env::args_os().collect()
}

/// Runs the whole program, which returns its exit status.
pub fn run(program: impl FnOnce() -> ExitCode) -> ExitCode {
    program()
}
