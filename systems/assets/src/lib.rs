//! Tickstone's files, downloads, load tasks and decoders. A game uses them through `tickstone::assets`.
//!
//! [`Assets`] reads a game's files and caches what is decoded from them; its calls block. A [`Loader`] does the same
//! work on other threads, within a budget for each frame, and can download URLs. What they give is plain data with no
//! tie to a GPU or a sound device: [`Model`], [`Image`], [`Sound`], [`Music`] and [`Font`].

mod any_asset;
mod bytes;
mod color;
mod components;
mod decode;
mod figures;
pub mod file_rows;
mod font;
mod format;
pub mod gate;
mod image;
pub mod json_file;
mod loader;
mod memory;
mod model;
mod net;
pub mod path;
mod resize;
mod sound;
mod sound_stream;
mod store;
mod sync;
mod vertices;
mod wrong_file;

pub use self::image::{Image, Pixels};
pub use any_asset::AnyAsset;
pub use bytes::Bytes;
pub use color::{color_from_hex, color_from_value, srgb_to_linear};
pub use components::{MeshRef, ModelSource, OwnedMeshes, register};
pub use font::Font;
pub use format::{AssetKind, Format};
pub use loader::{Handle, Loader, Step, Task};
pub use memory::check_memory;
pub use model::{
    AlphaMode, Bounds, Camera, Channel, Clip, Filter, Interpolation, Light, LightKind, Material, Mesh, Model,
    MorphTarget, Node, Primitive, Projection, Property, Sampler, Scene, Shape, Skin, Texture, UvTransform, Wrap,
};
pub use net::{DownloadOptions, Downloads};
pub use sound::{Music, Sound};
pub use sound_stream::SoundStream;
pub use store::{Asset, Assets, Files, Invalidated, LoadOptions, MemoryFiles, content_hash, file_hash};
pub use sync::lower_thread_priority;
pub use vertices::{VertexMesh, Vertices};
pub use wrong_file::detect_placeholder_file;
