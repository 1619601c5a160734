//! The second half of a load: bringing staged entities into the simulation, all on one tick.

mod bounds;
mod commit;
mod defaults;
mod input_maps;
mod layers;
mod lights;
mod meshes;
mod settings;
mod spawn;

pub use bounds::scene_bounds;
pub(crate) use commit::{check_entity_budget, commit};
pub(crate) use defaults::add_defaults;
pub(crate) use input_maps::set_input_maps;
pub(crate) use layers::{LayerMaskRow, RenderingGroupRow};
pub(crate) use lights::apply_light_block;
pub(crate) use meshes::{owned_meshes, referenced_meshes, update_owned_meshes};
pub(crate) use settings::{OTHER_SCENE_FIELDS, settings_files};
pub(crate) use spawn::{SpawnAs, spawn_entities};
