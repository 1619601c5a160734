//! The state that a loader's task shares with its worker thread.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::cache::Erased;
use crate::net::Request;
use crate::sync::lock;
use crate::{AnyAsset, Image, Model};

/// One piece of work for a loader's worker thread.
pub(crate) struct Job {
    pub request: Request,
    /// False while it waits for a free thread.
    pub has_started: AtomicBool,
    /// The models and images that it has loaded, which still have to go to the GPU.
    pub to_upload: Mutex<Vec<AnyAsset>>,
}

impl Job {
    pub fn new(request: Request) -> Self {
        Self { request, has_started: AtomicBool::new(false), to_upload: Mutex::default() }
    }

    /// Remembers an asset if it is of a kind that goes to the GPU.
    pub fn note_loaded(&self, asset: Erased) {
        if let Ok(model) = asset.clone().downcast::<Model>() {
            lock(&self.to_upload).push(AnyAsset::Model(model));
        } else if let Ok(image) = asset.downcast::<Image>() {
            lock(&self.to_upload).push(AnyAsset::Image(image));
        }
    }
}
