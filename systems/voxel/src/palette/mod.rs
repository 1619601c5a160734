//! What each block type looks like, and whether it can be walked through.

mod atlas;
mod block_type;
mod table;

pub use atlas::{Atlas, TileGrid};
pub use block_type::{BlockType, Opacity};
pub(crate) use block_type::{InvalidField, linear_from_srgb};
pub use table::Palette;
