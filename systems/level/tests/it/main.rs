//! Loading, through the crate's public functions.

mod assemblies;
mod hooks;
mod limits;
mod manifests;
mod models;
mod mutations;
mod scenes;
mod support;
