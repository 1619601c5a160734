//! Shadow maps.

mod casting;
mod filter;
mod maps;

pub(super) use casting::Shadows;
