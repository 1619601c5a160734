//! A semaphore that limits how many downloads run at once.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::sync::lock;

/// How many downloads one [`Loader`](crate::Loader) runs at once.
pub(crate) const MAX_DOWNLOADS: usize = 4;

/// Limits one loader to [`MAX_DOWNLOADS`].
#[derive(Default)]
pub(crate) struct Permits {
    taken: Mutex<usize>,
    returned: Condvar,
}

/// The right to run one download, until it is dropped.
pub(super) struct Permit<'a>(&'a Permits);

impl Permits {
    /// Blocks until a permit is free.
    pub(super) fn take(&self) -> Permit<'_> {
        let mut taken = lock(&self.taken);
        while *taken >= MAX_DOWNLOADS {
            taken = self.returned.wait(taken).unwrap_or_else(PoisonError::into_inner);
        }
        *taken += 1;
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *lock(&self.0.taken) -= 1;
        self.0.returned.notify_one();
    }
}
