//! The mix, as one device after another plays it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::mix::Master;

/// A driver's callback keeps what it is given, so the mix is shared in order to outlive it. Only one stream plays at a
/// time, so nothing waits for the lock.
#[derive(Clone)]
pub(super) struct SharedMix(Arc<Mutex<Master>>);

impl SharedMix {
    pub fn new(master: Master) -> Self {
        Self(Arc::new(Mutex::new(master)))
    }

    /// Mixes the next frames.
    pub fn fill(&self, rate: u32, frames: &mut [[f32; 2]]) {
        self.lock().fill(rate, frames);
    }

    /// Whether the mixer has been dropped.
    pub fn is_abandoned(&self) -> bool {
        self.lock().is_abandoned()
    }

    fn lock(&self) -> MutexGuard<'_, Master> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
