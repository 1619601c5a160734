//! WebGL's contexts share no objects, so every texture is made by the one that draws.

use std::sync::mpsc::Receiver;

/// It holds nothing.
#[derive(Clone)]
pub struct Sharing;

/// There is none.
pub enum AllocatedTexture {}

impl AllocatedTexture {
    /// It cannot be called.
    pub fn take(self) -> Option<u32> {
        match self {}
    }
}

/// There is none.
pub enum Allocator {}

impl Allocator {
    /// Returns `None`.
    ///
    /// # Safety
    /// It asks nothing of its caller; the desktop's does.
    pub unsafe fn start(_: Sharing, _: fn()) -> Option<Self> {
        None
    }

    /// It cannot be called.
    pub fn make(&self, _: u32, _: [u32; 2]) -> Receiver<AllocatedTexture> {
        match *self {}
    }
}
