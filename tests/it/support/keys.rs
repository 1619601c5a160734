//! Presses keys in a session that has no window.

use serde_json::json;
use tickstone::{InputList, Session};

/// Taps each of the space-separated keys, and leaves the game time to answer it.
#[track_caller]
pub fn press_keys(session: &mut Session, keys: &str) {
    for key in keys.split_whitespace() {
        let tick = session.sim().time.tick;
        let tap = json!([{"tick": tick, "key": key, "value": 1}, {"tick": tick + 1, "key": key, "value": 0}]);
        session.run_with_input(4, &InputList::parse("keys.json", tap.to_string().as_bytes()).unwrap()).unwrap();
    }
}
