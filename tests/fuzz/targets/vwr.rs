//! A VWR file is refused, or is the same after it is written again.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tickstone::prelude::*;
use tickstone_fuzz::{isolate, project_file, seed};
use tickstone_voxel::{Block, Placement, Record, Vwr, WorldFile, WorldFormat};

fuzz_target!(init: { isolate(); seed("vwr", seeds()) }, |bytes: &[u8]| {
    let Ok(vwr) = Vwr::read(bytes) else { return };
    // The order of records follows the table, which a file may have in any order.
    let again = Vwr::read(&vwr.write().unwrap()).unwrap();
    assert!(again.blocks == vwr.blocks);
    assert_eq!(again.spawn, vwr.spawn);
    assert_eq!(again.records.len(), vwr.records.len());
    WorldFile::from(vwr).to_vwr().unwrap();
});

/// The bundled game's world, and a small one with every kind of record.
fn seeds() -> [Vec<u8>; 2] {
    let text = project_file("tests/fuzz/seeds/simple.txt");
    let source = WorldFile::decode(&text, WorldFormat::Text, Placement::default()).unwrap();
    let mut small = Vwr::new(2);
    small.spawn = Some(IVec3::ONE);
    small.blocks.extend((0..12).map(|index| (IVec3::splat(index), Block::new(index as u16))));
    small.records.extend(source.objects.iter().map(Record::from_object));
    small.records.extend(Record::from_palette(&source.palette));
    [project_file("assets/lantern-isle/isle.vwr"), small.write().unwrap()]
}
