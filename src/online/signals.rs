//! Ending a network game in good order on SIGTERM or Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use tickstone_data::Diagnostic;
use tickstone_platform::process;

/// A signal sets it, and one that finds it set ends the process. Handlers cannot be removed, so there is one for all.
static FLAG: LazyLock<Result<Arc<AtomicBool>, String>> = LazyLock::new(|| {
    let stop = Arc::new(AtomicBool::new(false));
    process::set_on_signal(&stop).map_err(|error| error.to_string())?;
    Ok(stop)
});

/// While it lives, the first signal only sets its flag.
pub(crate) struct StopSignal(pub(crate) Arc<AtomicBool>);

impl StopSignal {
    pub(crate) fn listen() -> Result<Self, Diagnostic> {
        let stop = FLAG.clone().map_err(|error| Diagnostic::error(format!("cannot listen for signals: {error}")))?;
        stop.store(false, Ordering::Relaxed);
        Ok(Self(stop))
    }

    pub(crate) fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for StopSignal {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
