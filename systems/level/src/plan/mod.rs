//! The first half of a load: turning files into a list of entities.
//!
//! Nothing here needs a simulation, so any thread can do it. A [`Plan`] describes one file and is cached. A
//! [`StagedLoad`] is a plan together with every assembly that it holds, with their overrides applied.

mod entity;
mod file;
mod join;
mod limits;
mod manifest;
mod nodes;
mod overrides;
mod parents;
mod paths;
mod row_list;
mod sources;
mod staged;
mod transform;

pub(crate) use entity::PlannedEntity;
pub(crate) use file::Plan;
pub(crate) use limits::check_game_entities;
pub(crate) use paths::{complete_level_path, path_from_root};
pub(crate) use sources::LevelSources;
pub use sources::{add_importer, check_level_name, set_assembly_resolver};
pub(crate) use staged::{RowAddress, StagedLoad, StagingError};
pub(crate) use transform::PartialTransform;
