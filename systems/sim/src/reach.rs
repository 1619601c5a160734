//! What a script may name.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The files that one script may name. Those under the game's root are always among them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// Further folders that count as the game's, such as that of a level at a URL.
    pub folders: Vec<Arc<str>>,
    /// Single paths that a level wrote, and that may lead anywhere.
    pub named: Vec<String>,
}
