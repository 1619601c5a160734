//! The lights of a frame, and the geometry of clustering and shadowing them. Nothing here makes GL calls.

mod atlas;
mod budget;
mod cascades;
mod clusters;
mod gather;
mod list;
mod local_maps;

pub(crate) use atlas::{AtlasBlock, pack};
pub(crate) use budget::LightBudget;
pub(crate) use cascades::SunMaps;
pub(crate) use clusters::Clusters;
pub(crate) use gather::gather_lights;
pub use list::LightingMode;
pub(crate) use list::{Lights, LocalLight, Sun};
pub(crate) use local_maps::LocalLightMaps;
