//! Ending a network game in good order on SIGTERM or Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use tickstone_data::Diagnostic;

/// A signal sets it, and one that finds it set ends the process. Handlers cannot be removed, so there is one for all.
static FLAG: LazyLock<Result<Arc<AtomicBool>, String>> = LazyLock::new(|| {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        flag::register_conditional_default(signal, stop.clone()).map_err(|error| error.to_string())?;
        flag::register(signal, stop.clone()).map_err(|error| error.to_string())?;
    }
    Ok(stop)
});

/// While it lives, the first signal only sets its flag.
pub(super) struct StopSignal(pub(super) Arc<AtomicBool>);

impl StopSignal {
    pub(super) fn listen() -> Result<Self, Diagnostic> {
        let stop = FLAG.clone().map_err(|error| Diagnostic::error(format!("cannot listen for signals: {error}")))?;
        stop.store(false, Ordering::Relaxed);
        Ok(Self(stop))
    }

    pub(super) fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for StopSignal {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
