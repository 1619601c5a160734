//! VWR: a cube of up to 255³ chunks of 10³ cells, with a table first and empty chunks left out.

mod layout;
mod object;
mod palette;
mod read;
mod world;
mod write;

pub(crate) use layout::{MAX_MUSIC, MAX_REGION, WORLD_MAGIC};
pub use world::{Record, Vwr};
