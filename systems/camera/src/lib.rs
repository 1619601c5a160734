//! Camera rigs: the motion of free, orbiting, following and globe cameras, and the controls that steer them.
//!
//! What a camera sees is the `Camera` component of `tickstone_appearance`. The entity that has that component is
//! called the lens. Exporters often put it on a child, so a rig moves its own entity until the lens has the right pose.

mod block;
mod controls;
mod framing;
mod motion;
mod rig;
mod rows;
#[cfg(test)]
mod tests;

use tickstone_sim::Registry;

pub use block::apply_camera_block;
pub use framing::add_default_camera;
pub use rig::{camera_target, move_cameras, set_camera_controlled, set_camera_target};
pub use rows::{CAMERA, CameraRows};

/// Registers this crate's component, resource and handler, and the `Camera` component that every rig needs.
pub fn register(registry: &mut Registry) {
    tickstone_appearance::register_camera(registry);
    registry
        .internal_component::<rig::Rig>("CameraRig")
        .internal_resource::<controls::SteeredRig>("SteeredCamera")
        .handler(CameraRows);
}
