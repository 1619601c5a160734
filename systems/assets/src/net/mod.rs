//! Downloads, and the folder that keeps them.

mod disk;
mod downloads;
mod options;
mod permits;
mod request;
mod transfer;
mod url_state;

pub(crate) use disk::Download;
pub use downloads::Downloads;
pub use options::DownloadOptions;
pub(crate) use permits::{MAX_DOWNLOADS, Permits};
pub(crate) use request::Request;
