//! The GL context, and what is kept on it.

mod asset_cache;
mod buffer_writes;
mod color_space;
mod context;
mod geometry;
mod headless;
mod image_upload;
mod images;
mod limits;
mod material_textures;
mod mesh_upload;
mod mipmaps;
mod pool;
mod preprocessor;
mod shader;
mod texel_buffer;
mod uniform;
mod upload;
mod upload_step;
mod vertex_streams;

pub(crate) use buffer_writes::refill;
pub use color_space::ColorSpace;
pub use context::Gpu;
pub(crate) use geometry::{Geometry, Instance};
pub use headless::Headless;
pub(crate) use material_textures::texture_slots;
pub(crate) use pool::{PooledTarget, TargetDesc, TargetPool, fit_in_memory, framebuffer, full_rect, picture_texture};
pub(crate) use preprocessor::Defines;
pub use shader::Shader;
pub(crate) use texel_buffer::TexelBuffer;
pub(crate) use uniform::DynUniforms;
pub use uniform::{MIPMAPPED, NEAREST, SMOOTH, Texture, Uniform, UniformSet};
pub use upload::Upload;
