//! What Windows has in place of signals.
//!
//! The C library's imitation of them gives a closing console no time to save, and signal-hook's use of it crashes in Wine.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

const CTRL_C_EVENT: u32 = 0;
const CTRL_BREAK_EVENT: u32 = 1;

static STOP: OnceLock<Arc<AtomicBool>> = OnceLock::new();

#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
}

/// Has Ctrl-C, Ctrl-Break and the console's closing set `stop`, from now on. One that finds it set ends the process.
pub fn set_on_signal(stop: &Arc<AtomicBool>) -> io::Result<()> {
    STOP.set(stop.clone()).map_err(|_| io::ErrorKind::AlreadyExists)?;
    // SAFETY: the handler has the signature that Windows calls, and lasts as long as the program.
    if unsafe { SetConsoleCtrlHandler(handle, 1) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// It runs on a thread of its own. Returning 0 leaves the event to the system, which ends the process.
extern "system" fn handle(event: u32) -> i32 {
    if STOP.get().is_none_or(|stop| stop.swap(true, Ordering::Relaxed)) {
        return 0;
    }
    if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
        return 1;
    }
    // After any other event the process ends when this returns, or in five seconds. The main thread needs that time.
    loop {
        std::thread::park();
    }
}
