//! Scenes: loading one, and going from one to the next.
//!
//! The simulation knows only the [`Scene`] resource. The work of loading is done outside it, and the tick on which a
//! load finishes is decided by recorded commands, so that a replay does not depend on the speed of a disk.

mod active_loads;
mod blocking;
mod change;
mod check;
mod driver;
mod files;
mod loaded;
mod named;
mod pending;
mod prefetch;
mod queue;
mod reload;
mod remove;
mod state;

use tickstone_sim::Registry;

pub use active_loads::{background_loader, scene_loader};
pub use blocking::{LevelLoad, load_level};
pub(crate) use blocking::{load_manifest, unload_level};
pub use change::{change_scene, leave_scene, start_scene};
pub use check::{check_level, check_loaded};
pub use driver::SceneDriver;
pub(crate) use files::files_in_use;
pub(crate) use named::is_named_scene;
pub use named::{add_scene, scene_names};
pub use pending::fetch_assembly;
pub use queue::SceneQueue;
pub use reload::{reload_command, restart_command};
pub use state::Scene;

pub(crate) fn register(registry: &mut Registry) {
    registry.internal_resource::<Scene>("Scene").service(active_loads::ActiveLoads::default());
    registry.scene_status(state::scene_status);
    driver::register(registry);
    reload::register(registry);
}
