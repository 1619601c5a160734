//! How a game moves the focus and scrolls a panel, although neither is its state.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The latest requests stay in the state, and each machine acts on one when it first sees it. So none is missed when
/// several ticks run in a frame, or repeated by a rollback.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Requests {
    pub focus: Option<Request>,
    /// By the name of the panel that scrolls.
    pub scroll: BTreeMap<Arc<str>, Request>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    /// The name of the control.
    pub control: Arc<str>,
    /// Tells it from an earlier request for the same control.
    pub tick: u64,
}
