//! The quality setting that probes and post effects share.

use serde::{Deserialize, Serialize};

/// Three steps of quality or strength.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Quality {
    /// The cheapest.
    Low,
    /// Between the two.
    #[default]
    Medium,
    /// The best.
    High,
}
