//! Ready-made gameplay that needs several subsystems at once: playing a voxel world that has no level.

mod bare_level;
mod explorer;
mod object_rows;

pub(crate) use bare_level::{Purpose, bare_level};
pub use explorer::Explorer;
pub(crate) use explorer::explore;
use tickstone_sim::Registry;
use tickstone_voxel::Voxels;

/// Registers the [`Explorer`], lets a world file be a level, lets a default camera frame the blocks, and gives a
/// world's objects their rows. It must come after the voxel crate's `register`, whose service it replaces.
pub(crate) fn register(registry: &mut Registry) {
    registry.component::<Explorer>(explorer::EXPLORER).service(object_rows::SERVICE);
    tickstone_level::add_importer(registry, bare_level::is_world, |assets, file| {
        bare_level(assets, file, Purpose::Play)
    });
    tickstone_level::add_bounds(registry, |sim| sim.resource::<Voxels>().bounds());
}
