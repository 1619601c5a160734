//! Reading and writing VWR files.

use glam::{IVec3, ivec3, vec3};
use proptest::prelude::*;
use tickstone_voxel::{Block, Placement, Record, Vwr, WorldFile, WorldFormat};

use crate::support::*;

/// Four blocks in one chunk, of which the last has an index that crosses a 64-bit word.
fn tiny() -> Vwr {
    let mut world = Vwr::new(1);
    world.region = 2;
    world.music = 10;
    world.mission = 11;
    world.spawn = Some(ivec3(1, 1, 0));
    world.blocks.set(ivec3(0, 0, 0), Block::new(10));
    world.blocks.set(ivec3(1, 0, 0), Block::new(18));
    world.blocks.set(ivec3(2, 0, 0), Block::new(25));
    world.blocks.set(ivec3(1, 2, 0), Block::new(183).with_state(3));
    world
}

/// A lift from (1, 2, 3) to (5, 2, 3), without the optional picture.
fn lift() -> Record {
    let numbers = [1f32, 2.0, 3.0, 5.0, 2.0, 3.0, 1.5, 60.0, 20.0, 40.0, 10.0].map(f32::to_le_bytes);
    Record { cell: ivec3(1, 2, 3), kind: Record::OBJECT, payload: [&[1], numbers.as_flattened()].concat() }
}

fn with_records() -> Vwr {
    let mut world = tiny();
    world.records = vec![lift(), Record { cell: ivec3(9, 9, 9), kind: 999, payload: b"abc".into() }];
    world
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_random_world_survives_writing_and_reading(
        size in 1..4u8,
        header in (0..32u8, 0..11u8, any::<u32>(), any::<bool>(), prop::option::of(cell_in(0..10))),
        blocks in prop::collection::vec((cell_in(0..30), any::<u16>()), 0..255),
        records in prop::collection::vec((cell_in(0..30), 2..u16::MAX, prop::collection::vec(any::<u8>(), 0..9)), 0..6),
    ) {
        let (mut world, edge) = (Vwr::new(size), 10 * i32::from(size));
        (world.region, world.music, world.mission, world.saws_imply_floor, world.spawn) = header;
        world.blocks.extend(blocks.into_iter().map(|(cell, bits)| (cell % edge, Block::from_bits(bits))));
        world.records.extend(records.into_iter().map(|(cell, kind, payload)| Record { cell: cell % edge, kind, payload }));
        world.records.sort_by_key(|record| (record.cell.z / 10, record.cell.y / 10, record.cell.x / 10));

        let read = Vwr::read(&world.write().unwrap()).unwrap();
        prop_assert_eq!(cells_of(&read.blocks), cells_of(&world.blocks));
        prop_assert_eq!(&read, &world);
        prop_assert_eq!(WorldFile::from(read).to_vwr().unwrap(), world);
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_mutated_file_is_refused_or_can_be_written_again(bytes in mutations(with_records().write().unwrap())) {
        if let Ok(world) = Vwr::read(&bytes) {
            prop_assert_eq!(Vwr::read(&world.write().unwrap()).unwrap(), world);
        }
    }
}

#[test]
fn the_bytes_are_those_of_the_formats_worked_example() {
    let hex = "56575231020a0101 01000000 28000000 3c000000 020a0000 0b000000 02000000 02000000 01000000 \
               3c00000000000000 9a010000 000000000000 0000 \
               56434831020a0300 05000000 e8030000 78010000 00000000 0000a00020019001730b d10000000000000002";
    let hex = hex.replace(' ', "");
    let mut expected: Vec<u8> =
        (0..hex.len() / 2).map(|i| u8::from_str_radix(&hex[2 * i..][..2], 16).unwrap()).collect();
    expected.resize(470, 0);
    assert_eq!(tiny().write().unwrap(), expected);
}

#[test]
fn every_truncation_is_refused() {
    let bytes = with_records().write().unwrap();
    assert!((0..bytes.len()).all(|length| Vwr::read(&bytes[..length]).is_err()));
}

#[test]
fn a_damaged_field_is_named_with_its_place() {
    let damage: [(usize, &[u8], &str); 9] = [
        (4, &[3], "world version 3 is not supported, only 1 and 2 (at byte 4)"),
        (6, &[255, 1, 0xff, 0x02, 0xfd], "the chunk table needs 331627500 bytes"),
        (7, &[2], "cannot have the flags 0x02"),
        (28, &[0], "the spawn point"),
        (40, &[0xff; 8], "needs 493 bytes at 18446744073709551615"),
        (52, &[1], "chunk [1, 0, 0] is outside the world"),
        (66, &[4], "a palette of 5 does not go with 4 bits"),
        (94, &[7], "cell 0 uses entry 7 of a palette of 5"),
        (478, &[0xff; 4], "4294967295 records cannot fit"),
    ];
    let mut world = with_records();
    world.records[1].payload.extend([0; 7]);
    for (at, patch, complaint) in damage {
        let mut bytes = world.write().unwrap();
        bytes[at..][..patch.len()].copy_from_slice(patch);
        let error = Vwr::read(&bytes).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn rows_may_share_a_chunk_but_not_to_make_a_vast_world_of_a_small_file() {
    let all_like_the_first = |size: u8| {
        let mut world = Vwr::new(size);
        world.blocks.set(IVec3::ZERO, Block::new(1));
        let mut bytes = world.write().unwrap();
        let rows = &mut bytes[40..].as_chunks_mut::<20>().0[..usize::from(size).pow(3)];
        let first = rows[0];
        for row in rows {
            row[..12].copy_from_slice(&first[..12]);
            row[18] = 0;
        }
        Vwr::read(&bytes)
    };
    assert_eq!(all_like_the_first(3).unwrap().blocks.block_count(), 27);
    assert!(all_like_the_first(50).unwrap_err().to_string().contains("125000 chunks cannot fit"));
}

#[test]
fn what_the_format_cannot_hold_is_refused_not_dropped() {
    let mut outside = tiny();
    outside.blocks.set(ivec3(10, 0, 0), Block::new(1));
    assert!(outside.write().unwrap_err().to_string().contains("it reaches [10, 2, 0]"));

    let mut varied = Vwr::new(1);
    varied.blocks.extend((0..256).map(|i| (ivec3(i % 10, i / 10 % 10, i / 100), Block::new(1 + i as u16))));
    assert!(varied.write().unwrap_err().to_string().contains("257 kinds"));
}

#[test]
fn a_world_is_centred_in_the_scene_with_its_spawn_and_objects() {
    let world = WorldFile::from(with_records());
    assert_eq!(world.blocks.get(ivec3(-5, 0, -5)), Block::new(10));
    assert_eq!(world.info.spawn(), Some(ivec3(-4, 1, -5)));
    let route = world.objects[0].route;
    assert_eq!((route.start, route.end), (vec3(-4.0, 2.0, -2.0), vec3(0.0, 2.0, -2.0)));
    assert_eq!([route.start_pause, route.outbound, route.end_pause, route.inbound], [2.0, 3.0, 0.5, 1.0]);
}

#[test]
fn a_world_that_outgrows_its_cube_is_saved_with_everything_in_place() {
    let mut world = WorldFile::from(with_records());
    world.blocks.set(ivec3(17, 3, -8), Block::new(1));
    let again = WorldFile::from(Vwr::read(&world.to_vwr().unwrap().write().unwrap()).unwrap());
    assert_eq!(cells_of(&again.blocks), cells_of(&world.blocks));
    assert_eq!((again.info.spawn(), &again.objects), (world.info.spawn(), &world.objects));

    world.blocks.set(ivec3(2550, 0, 0), Block::new(1));
    assert!(world.to_vwr().is_err());
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn test_data_the_sample_files_have_their_stated_contents() {
    assert_eq!(Vwr::read(&test_data("worlds/tiny-v2.vwr")).unwrap(), tiny());

    let widths = Vwr::read(&test_data("worlds/all-bit-widths-v2.vwr")).unwrap();
    assert_eq!(widths.records, [Record { cell: IVec3::splat(55), kind: 999, payload: b"abc".into() }]);
    for (chunk, entries) in (0..).zip([1, 2, 3, 5, 9, 17, 33, 65, 129, 256]) {
        for i in 0..1000 {
            let expected = Block::new((i % entries + 1) as u16).with_state((i % entries % 16) as u8);
            assert_eq!(widths.blocks.get(ivec3(10 * chunk + i % 10, i / 10 % 10, i / 100)), expected);
        }
    }
    assert_eq!(Vwr::read(&widths.write().unwrap()).unwrap(), widths);

    let decode = |file| WorldFile::decode(&test_data(file), WorldFormat::Vwr, Placement::default()).unwrap();
    let (old, new) = (decode("worlds/from-world011-v1.vwr"), decode("worlds/from-world011-v2.vwr"));
    assert_eq!((old.stored_blocks, old.objects.len(), new.objects.len()), (1815, 0, 37));
    assert_eq!(old.blocks, new.blocks);
}
