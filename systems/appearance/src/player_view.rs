//! What one player's local code has asked of the picture.

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_sim::Transform;

use crate::camera::Camera;
use crate::color::Color;

/// A resource of the player's own `Sim`. The game has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlayerView {
    /// Replaces the place and direction of the player's active camera.
    pub camera: Option<Transform>,
    /// Replaces its lens.
    pub lens: Option<Camera>,
    /// The game's entities to outline in this frame. Of two entries for one entity, the later counts.
    pub highlights: Vec<(Entity, Color)>,
}
