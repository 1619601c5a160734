//! The script API of each subsystem. The subsystems themselves know nothing of Rhai.

mod audio;
mod level;
pub(crate) mod physics;
mod render;
mod ui;
mod voxel;

use tickstone_script::Api;

pub(crate) fn bind(api: &mut Api) {
    physics::bind(api);
    level::bind(api);
    audio::bind(api);
    render::bind(api);
    ui::bind(api);
    voxel::bind(api);
}
