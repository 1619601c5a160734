//! The last that the program has printed, for the log of a crash.

use std::collections::VecDeque;
use std::sync::Mutex;

const MAX_TEXTS: usize = 200;
const MAX_TEXT_BYTES: usize = 2000;

static RECENT: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

/// `text` ends with its line break.
pub(super) fn add(text: &str) {
    let Ok(mut recent) = RECENT.lock() else { return };
    if recent.len() == MAX_TEXTS {
        recent.pop_front();
    }
    recent.push_back(text[..text.floor_char_boundary(MAX_TEXT_BYTES)].trim_end().to_owned());
}

/// Oldest first. It does not wait, as the thread that asks may be the one that was adding.
pub(super) fn joined() -> String {
    let Ok(mut recent) = RECENT.try_lock() else { return String::new() };
    recent.make_contiguous().join("\n")
}
