//! A game's files, and the models, images, sounds and fonts that are decoded from them.
//!
//! A level loads all that it names, so most games need only [`MeshRef`] and [`Shape`], to show something from Rust.
//! For the rest, `sim.service::<Assets>()` gives the game's [`Assets`], whose calls block, and a [`Loader`] does the
//! same work on other threads, within a budget for each frame, and downloads URLs.
//!
//! The manual's page is *Loading* (`docs/loading.md`).

pub use tickstone_assets::{
    AnyAsset, Asset, Assets, Bounds, Bytes, DownloadOptions, Downloads, Filter, Font, Format, Handle, Image,
    LoadOptions, Loader, MeshRef, Model, ModelSource, Music, Shape, Sound, Step, Task, VertexMesh, Vertices,
};
pub use tickstone_data::file_path;
