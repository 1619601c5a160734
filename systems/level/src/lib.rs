//! Levels, assemblies (prefabs) and scenes.
//!
//! A load has two halves. `plan` turns files into a list of entities and needs no simulation, so it runs on a worker
//! thread. `load` commits that list to the game on one tick, and `rows` has the handlers that it calls.
//! [`load_level`] does both halves at once, [`change_scene`] does them behind a loading screen, and [`instantiate`]
//! adds an assembly to a running scene.
//!
//! Games use the methods of [`SimLevel`]. The free functions are for the engine's other crates.

mod assembly;
mod hooks;
mod load;
mod named_files;
mod persistent;
mod plan;
mod row_types;
mod rows;
mod scene;
mod schema;
mod sim_level;

use tickstone_sim::Registry;

pub use assembly::{Assembly, instantiate};
pub use hooks::{add_bounds, add_check, add_source_rows, hide_meshes_when, keep_only_rows, tolerate_errors};
pub use load::scene_bounds;
pub use persistent::Persistent;
pub use plan::{add_importer, check_level_name, set_assembly_resolver};
pub use row_types::{ASSEMBLY, LAYER_MASK, LOD, MODEL, REFLECTION_PROBE, RENDERING_GROUP};
pub use rows::{AssemblyRows, LayerRows, LodRows, ModelRows, ProbeRows};
pub use scene::{
    LevelLoad, Scene, SceneDriver, SceneQueue, add_scene, background_loader, change_scene, check_level, check_loaded,
    fetch_assembly, leave_scene, load_level, reload_command, restart_command, scene_loader, scene_names, start_scene,
};
pub use schema::level_schema;
pub use sim_level::SimLevel;

/// Registers this crate's components, resource, handlers and commands.
///
/// Loading a level also needs what `tickstone_animation`, `tickstone_camera` and `tickstone_appearance` register.
pub fn register(registry: &mut Registry) {
    registry.component::<Persistent>("Persistent").internal_component::<assembly::PendingAssembly>("Awaited");
    hooks::register(registry);
    named_files::register(registry);
    rows::register(registry);
    scene::register(registry);
}
