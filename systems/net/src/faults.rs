//! A bad link, made on purpose.

use std::time::Duration;

/// What a link does to each packet, in either direction. The default does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[doc(alias("latency", "lag", "network conditions"))]
pub struct Faults {
    pub(crate) delay: Duration,
    pub(crate) jitter: Duration,
    pub(crate) loss: f64,
    pub(crate) seed: u64,
}

impl Faults {
    /// Holds each packet back for this long, each way.
    pub fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Holds each packet back for up to this much longer, which also reorders them.
    pub fn with_jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Loses this share of the packets, from 0 to 1.
    pub fn with_loss(self, loss: f64) -> Self {
        Self { loss, ..self }
    }

    /// Sets the seed that decides which packets suffer.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
