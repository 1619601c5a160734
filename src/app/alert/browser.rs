//! In a browser, the page does the telling.

use std::path::Path;

use tickstone_platform::page;

pub(crate) fn attach_terminal() {}

/// The page shows the last error when the program ends.
pub(crate) fn show(_title: &str, _text: &str) {}

/// The files' paths would mean nothing to the player, so the page offers them as downloads.
pub(crate) fn show_crash(_title: &str, what_happened: &str, _files: &str, recording: Option<&Path>) {
    page::crash(what_happened, recording.map(|file| file.to_string_lossy().into_owned()));
}
