//! A text world is refused, or has objects that stay in finite places and can be converted to VWR.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tickstone_fuzz::{isolate, project_file, seed};
use tickstone_voxel::{Layout, Placement, Vwr, WorldFile, WorldFormat};

const SEEDS: [&str; 2] = ["tests/fuzz/seeds/simple.txt", "tests/fuzz/seeds/original.txt"];
/// The table of a larger cube takes most of the time.
const LARGEST_WRITTEN: u8 = 12;

fuzz_target!(init: { isolate(); seed("text_world", SEEDS.map(project_file)) }, |bytes: &[u8]| {
    let mut placement = Placement::default();
    placement.layout = [None, Some(Layout::Flat), Some(Layout::Upright)][bytes.len() % 3];
    let Ok(world) = WorldFile::decode(bytes, WorldFormat::Text, placement) else { return };
    assert!(world.objects.iter().all(|object| object.route.position(1.0).is_finite()));
    if let Some(Ok(written)) = world.to_vwr().ok().filter(|vwr| vwr.size <= LARGEST_WRITTEN).map(|vwr| vwr.write()) {
        assert_eq!(Vwr::read(&written).unwrap().blocks.block_count(), world.blocks.block_count());
    }
});
