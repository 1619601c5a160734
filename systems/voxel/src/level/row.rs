//! The `VOXELS` row's fields, as a manifest spells them.

use glam::IVec3;
use serde::Deserialize;
use tickstone_assets::path;
use tickstone_data::Value;
use tickstone_sim::Row;

use crate::Layout;

/// The type of the row that gives a level its voxel world.
pub const VOXELS: &str = "VOXELS";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    /// A path, a stem or a number.
    pub file: Value,
    pub landscape: Option<Landscape>,
    pub layout: Option<Layout>,
    pub thickness: Option<u8>,
    pub floor: Option<bool>,
    pub solid: Option<bool>,
    pub region: Option<u8>,
    /// A flag, or the path of an image or of a folder of them.
    pub sky: Value,
    pub fills: Vec<Fill>,
    pub objects: Value,
    // These two are read piece by piece, so that errors point inside them. They are here only to count as known fields.
    #[serde(rename = "atlas")]
    _atlas: Value,
    #[serde(rename = "palette")]
    _palette: Value,
}

#[derive(Deserialize)]
pub(super) struct Landscape {
    pub size: IVec3,
    #[serde(default)]
    pub seed: u64,
}

#[derive(Deserialize)]
pub(super) struct Fill {
    pub from: IVec3,
    pub to: Option<IVec3>,
    /// A type's number or name.
    pub block: Value,
}

/// Turns a path that a row names into one from the game's root.
pub(super) fn resolve_path(row: &Row, file: &str) -> String {
    path::join_folder(row.folder(), file)
}
