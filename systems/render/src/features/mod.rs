//! The built-in features.

mod environment;
mod fog;
mod lights;
mod meshes;
mod particles;
mod probes;
mod scene;
mod shadows;
mod tone_map;
mod ui;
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
    let painter = std::rc::Rc::new(ui::Painter::default());
    features.add(ui::WorldUi::new(painter.clone()))?;
    features.add(meshes::Meshes::default())?;
    features.add(particles::Particles::default())?;
    features.add(ui::ScreenUi::new(painter))?;
    features.add(tone_map::ToneMap::default())?;
    Ok(())
}
