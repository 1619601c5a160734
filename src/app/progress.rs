//! Progress bars on standard error.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tickstone_assets::Loader;

/// Work that ends sooner shows no bar.
const MILLISECONDS_BEFORE_SHOWN: u128 = 500;

/// A bar that appears only on a terminal, and only once the work has proved long.
pub(crate) struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub(crate) fn new(label: &'static str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%").expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style).with_message(label) }
    }

    pub(crate) fn can_show() -> bool {
        std::io::stderr().is_terminal()
    }

    pub(crate) fn set(&self, done: u64) {
        if self.bar.is_hidden() && self.bar.elapsed().as_millis() > MILLISECONDS_BEFORE_SHOWN && Self::can_show() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position(done);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Runs a loader until its batch has ended, behind a bar.
pub(crate) fn finish_loading(loader: &Loader) {
    const STEPS: f32 = 1000.0;
    let progress = Progress::new("loading", STEPS as u64);
    while loader.is_loading() && !loader.run_frame() {
        progress.set((loader.progress() * STEPS) as u64);
        // A worker that ends wakes this thread.
        std::thread::park_timeout(Duration::from_millis(2));
    }
}
