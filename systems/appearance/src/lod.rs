//! Levels of detail: simpler meshes that are drawn in place of a distant one.

use hecs::Entity;
use serde::{Deserialize, Serialize};

/// Chooses what is drawn in place of this entity's own mesh, by its distance from the camera.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lod {
    /// The levels, nearest first.
    pub levels: Vec<LodLevel>,
}

/// What is drawn from one distance on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LodLevel {
    /// Metres from the camera.
    pub distance: f32,
    /// Entities whose meshes are drawn instead, at this entity's transform. With none, nothing is drawn.
    pub meshes: Vec<Entity>,
}

impl Lod {
    /// The level to draw at `distance`, or `None` for the entity's own mesh.
    pub fn level_at(&self, distance: f32) -> Option<&LodLevel> {
        self.levels.iter().rev().find(|level| distance >= level.distance)
    }
}
