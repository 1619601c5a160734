//! Light from the surroundings, and the skybox that shows them.

mod cube;
mod light;
mod panorama;

pub(super) use cube::{CubeMap, FACES};
pub(super) use light::EnvironmentLight;
pub(super) use panorama::Environment;
