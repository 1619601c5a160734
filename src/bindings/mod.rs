//! The script API of each subsystem. The subsystems themselves know nothing of Rhai.

pub(crate) mod animation;
mod appearance;
mod audio;
mod cameras;
mod level;
mod loading;
mod local;
mod particles;
pub(crate) mod physics;
mod rebinding;
mod render;
mod ui;
mod voxel;

use tickstone_script::Api;

/// The order of these calls is the order of the sections in the script reference.
pub(crate) fn bind(api: &mut Api) {
    rebinding::bind(api);
    loading::bind(api);
    cameras::bind(api);
    animation::bind(api);
    physics::bind(api);
    level::bind(api);
    appearance::bind(api);
    audio::bind(api);
    render::bind(api);
    ui::bind(api);
    particles::bind(api);
    voxel::bind(api);
    local::bind(api);
}
