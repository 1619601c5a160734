//! A physically based sky.

mod scattering;
mod sky;
mod table;

pub(super) use sky::Atmosphere;
