//! The COLLISION_LAYER row, and a scene's table of layers.

use std::sync::Arc;

use rapier3d::geometry::{Group, InteractionGroups, InteractionTestMode};
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;

pub(crate) const COLLISION_LAYER: &str = "COLLISION_LAYER";

/// With more layers than this, or with none, everything collides with everything.
const MAX_LAYERS: usize = 32;

pub(crate) const DEFAULT_LAYER: &str = "Default";

/// A COLLISION_LAYER row: puts colliders on one of the scene's [`CollisionLayers`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CollisionLayer {
    /// The layer's name.
    pub layer: Arc<str>,
    /// Whether the entity's own colliders are on the layer.
    pub apply_owned_colliders: bool,
    /// Whether its descendants' colliders are on the layer, down to any that has a layer of its own.
    pub apply_child_entities: bool,
}

impl CollisionLayer {
    /// Puts only the entity's own colliders on this layer.
    pub fn new(layer: impl Into<Arc<str>>) -> Self {
        Self { layer: layer.into(), apply_owned_colliders: true, apply_child_entities: false }
    }
}

impl Default for CollisionLayer {
    fn default() -> Self {
        Self::new(DEFAULT_LAYER)
    }
}

/// A scene's `collisionLayers`: which layers meet. Shapes on no layer meet everything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CollisionLayers {
    /// The names: 32 at most.
    pub layers: Vec<String>,
    /// Layers `i` and `j` meet unless `matrix[i][j]` or `matrix[j][i]` is false.
    pub matrix: Vec<Vec<bool>>,
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new([DEFAULT_LAYER])
    }
}

impl CollisionLayers {
    /// Layers that all meet each other.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { layers: names.into_iter().map(Into::into).collect(), matrix: Vec::new() }
    }

    /// The same layers, of which these two pass through each other.
    ///
    /// # Panics
    /// If either is not one of the layers.
    #[must_use]
    pub fn ignoring(mut self, first: &str, second: &str) -> Self {
        let index = |name| self.index(name).unwrap_or_else(|| panic!("there is no collision layer {name:?}"));
        let first = index(first);
        let second = index(second);
        let count = self.layers.len();
        self.matrix.resize(count, Vec::new());
        self.matrix[first].resize(count, true);
        self.matrix[first][second] = false;
        self
    }

    /// Gives a warning if there are so many layers that none has any effect.
    pub(crate) fn check_count(&self) -> Result<(), Diagnostic> {
        let count = self.layers.len();
        if count <= MAX_LAYERS {
            return Ok(());
        }
        let problem = Diagnostic::warning(format!("{count} collision layers are too many, so everything collides"));
        Err(problem.help(format!("use at most {MAX_LAYERS}")))
    }

    pub(crate) fn is_enabled(&self) -> bool {
        (1..=MAX_LAYERS).contains(&self.layers.len())
    }

    pub(crate) fn index(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|layer| layer == name)
    }

    /// The groups of a shape on this layer, or on none.
    pub(crate) fn groups(&self, layer: Option<&str>) -> InteractionGroups {
        let index = match layer {
            Some(name) if self.is_enabled() => self.index(name),
            _ => None,
        };
        let Some(index) = index else {
            return InteractionGroups::new(Group::ALL, Group::ALL, InteractionTestMode::Or);
        };

        // Entries that the matrix lacks count as true, so it is the false ones that are collected.
        let mut ignored = 0_u32;
        if let Some(row) = self.matrix.get(index) {
            for (other, &collides) in row.iter().take(self.layers.len()).enumerate() {
                if !collides {
                    ignored |= 1 << other;
                }
            }
        }
        let membership = Group::from_bits_retain(1 << index);
        let filter = Group::from_bits_retain(!ignored);

        // Rapier uses `Or` only if both shapes ask for it. So a layer with an empty filter still collides with shapes
        // on no layer, and with nothing else.
        let mode = if filter.is_empty() { InteractionTestMode::Or } else { InteractionTestMode::And };
        InteractionGroups::new(membership, filter, mode)
    }
}
