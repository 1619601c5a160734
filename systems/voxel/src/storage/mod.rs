//! Blocks as a persistent value: chunks of bit planes, in a trie that snapshots share.

mod chunk;
mod codec;
mod grid;
mod hash;
mod iter;
mod raycast;
mod trie;

pub use chunk::{CHUNK_EDGE, Chunk, Mask};
pub(crate) use chunk::{ROWS, Selection};
pub(crate) use grid::MAX_CHUNKS;
pub use grid::{Grid, TooLarge, cell_at, chunk_of};
pub(crate) use hash::{WordHasher, mix};
pub(crate) use iter::{point_count, points, set_bits};
pub use raycast::{BlockHit, MAX_RAY_LENGTH};
