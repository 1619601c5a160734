//! The `type` of each row that this crate handles, as a manifest spells it.

/// Shows a model file or a built-in shape.
pub const MODEL: &str = "MODEL";
/// Puts an instance of an assembly under the entity.
pub const ASSEMBLY: &str = "ASSEMBLY";
/// Draws the entity's meshes over those of lower groups.
pub const RENDERING_GROUP: &str = "RENDERING_GROUP";
/// Chooses the cameras that draw the entity's meshes.
pub const LAYER_MASK: &str = "LAYER_MASK";
/// Gives the meshes near the entity a cube map to reflect.
pub const REFLECTION_PROBE: &str = "REFLECTION_PROBE";
/// Swaps the entity's meshes for simpler ones at a distance.
pub const LOD: &str = "LOD";
