//! Cameras: what they see, and the rigs that move them.

mod block;
mod controls;
mod framing;
mod lens;
mod motion;
mod rig;
mod rows;
#[cfg(test)]
mod tests;

use tickstone_sim::Registry;

pub(crate) use block::apply_camera;
pub(crate) use framing::add_default_camera;
pub use lens::{Camera, Projection, activate_camera, active_camera, lens_of};
pub use rig::{camera_target, move_cameras, set_camera_controlled, set_camera_target};

pub(crate) fn register(registry: &mut Registry) {
    registry
        .component::<Camera>("Camera")
        .internal_component::<rig::Rig>("CameraRig")
        .internal_resource::<controls::Steered>("SteeredCamera")
        .handler(rows::CameraRows);
}
