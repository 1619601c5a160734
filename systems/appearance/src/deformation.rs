//! What deforms a mesh: joints and morph targets.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::builders::with_fields;

/// Binds this entity's mesh to joint entities.
///
/// A joint's matrix is its world transform times its inverse bind matrix. As in glTF, the result is in world space:
/// the mesh entity's own transform plays no part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skeleton {
    /// The index of the skin, in the model that the entity's `MeshRef` names.
    pub skin: u32,
    /// One entity for each of the skin's joints, in its order.
    pub joints: Arc<[Entity]>,
}

/// The weight of each morph target of this entity's mesh.
#[doc(alias = "blend shapes", alias = "shape keys")]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MorphWeights {
    /// One weight for each morph target, in the mesh's order.
    pub weights: Vec<f32>,
}

with_fields!(MorphWeights { with_weights(weights: Vec<f32>) });
