//! The handlers of the rows that say what an entity is made of, and how it is drawn.

mod assembly;
mod layers;
mod lod;
mod model;
mod probe;
mod spawned;

use tickstone_sim::Registry;

pub use assembly::AssemblyRows;
pub use layers::LayerRows;
pub use lod::LodRows;
pub use model::ModelRows;
pub use probe::ProbeRows;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .handler(ModelRows)
        .handler(AssemblyRows::default())
        .handler(LayerRows::RenderingGroup)
        .handler(LayerRows::LayerMask)
        .handler(ProbeRows)
        .handler(LodRows);
}
