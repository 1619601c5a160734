//! The [`Assets`] service: reading files, and caching what is decoded from them.
//!
//! `assets.rs` defines the type and its state. `read.rs`, `confine.rs`, `cached.rs`, `typed.rs`, `unload.rs` and
//! `hot_reload.rs` each add one group of its methods.

mod assets;
mod cache;
mod cached;
mod confine;
mod files;
mod hash;
mod hot_reload;
mod job;
mod options;
mod read;
mod typed;
mod unload;
mod watcher;

pub use assets::Assets;
pub(crate) use cache::{Erased, downcast};
pub use files::{Files, MemoryFiles};
pub use hash::{content_hash, file_hash};
pub use hot_reload::Invalidated;
pub(crate) use job::Job;
pub use options::LoadOptions;
pub use typed::Asset;
