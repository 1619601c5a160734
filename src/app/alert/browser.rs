//! In a browser, the page does the telling.

use std::path::Path;

use tickstone_platform::page;

pub(crate) fn attach_terminal() {}

/// The page shows the last error when the program ends.
pub(crate) fn show(_title: &str, _text: &str) {}

pub(crate) fn show_crash(_title: &str, text: &str, recording: Option<&Path>) {
    page::crash(text, recording.map(|file| file.to_string_lossy().into_owned()));
}
