//! Mobile Eggbert's text levels: a map of tiles seen from the side, and the objects that move about in it.

mod layout;
mod line;
mod map;
mod parse;
mod tiles;

pub(super) use layout::read;
pub(super) use tiles::palette;
