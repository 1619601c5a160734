//! The built-in features.

mod environment;
mod fog;
mod lights;
mod meshes;
mod probes;
mod scene;
mod shadows;
mod tone_map;
mod voxels;

pub use environment::{CubeMap, EnvironmentLight};
pub(crate) use meshes::texture_slots;
pub(crate) use probes::{ProbeVolume, probe_for};

use crate::{Features, Result};

/// Items of earlier features are drawn first, and so are their passes within a stage.
pub(crate) fn add_built_in(features: &mut Features) -> Result {
    features.add(environment::Environment::default())?;
    features.add(probes::Probes::default())?;
    features.add(shadows::Shadows::default())?;
    features.add(lights::Lights::default())?;
    features.add(fog::Fog)?;
    features.add(scene::Scene)?;
    features.add(voxels::RegionSky::default())?;
    features.add(voxels::VoxelChunks::default())?;
    features.add(meshes::Meshes::default())?;
    features.add(tone_map::ToneMap::default())?;
    Ok(())
}
