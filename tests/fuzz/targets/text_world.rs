//! A text world is refused, or has objects that stay in finite places and can be converted to VWR.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tickstone_fuzz::{isolate, project_file, seed};
use tickstone_voxel::{Layout, Placement, Vwr, WorldFile, WorldFormat};

const SEEDS: [&str; 2] = ["tests/fuzz/seeds/simple.txt", "tests/fuzz/seeds/original.txt"];
/// Larger worlds are not written, because writing their table of chunks would take most of the fuzzer's time.
const LARGEST_WRITTEN: u8 = 12;

fuzz_target!(init: { isolate(); seed("text_world", SEEDS.map(project_file)) }, |bytes: &[u8]| {
    let mut placement = Placement::default();
    // The input's length chooses the layout, so that the fuzzer reaches all three.
    placement.layout = [None, Some(Layout::Flat), Some(Layout::Upright)][bytes.len() % 3];
    let Ok(world) = WorldFile::decode(bytes, WorldFormat::Text, placement) else { return };
    assert!(world.objects.iter().all(|object| object.route.position(1.0).is_finite()));

    let Ok(vwr) = world.to_vwr() else { return };
    if vwr.size <= LARGEST_WRITTEN && let Ok(written) = vwr.write() {
        assert_eq!(Vwr::read(&written).unwrap().blocks.block_count(), world.blocks.block_count());
    }
});
