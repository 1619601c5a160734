//! Downloads, and the folder that keeps them.

#[cfg(not(target_family = "wasm"))]
mod agent;
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "the browser has the cache"))]
mod disk;
mod downloads;
mod options;
mod permits;
mod request;
#[cfg_attr(target_family = "wasm", path = "browser_transfer.rs")]
mod transfer;
mod url_state;

pub(crate) use disk::Download;
pub use downloads::Downloads;
pub use options::DownloadOptions;
pub(crate) use permits::{MAX_DOWNLOADS, Permits};
pub(crate) use request::Request;
