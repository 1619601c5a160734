//! Reading Eggbert's text levels.

use std::collections::BTreeSet;

use glam::{IVec3, ivec3, vec3};
use proptest::prelude::*;
use tickstone_data::Diagnostic;
use tickstone_voxel::{Block, Layout, Placement, Record, Vwr, WorldFile, WorldFormat, cell_at};

use crate::support::*;

/// In the original dialect: ground under column 1, lava under column 2, a sign, and a lift on its way back.
pub fn original() -> String {
    let column = |tiles: &[(usize, &str)]| {
        let mut cells = vec![""; 100];
        for &(row, tile) in tiles {
            cells[row] = tile;
        }
        cells.join(",") + "\n"
    };
    let empty = column(&[]);
    [
        "DescFile: posDecor=0;550 dimDecor=100;100 world=0 music=4 region=7 blupiPos=66;774 blupiDir=1 \nDecor: \n",
        &empty,
        &column(&[(13, "10"), (5, "158")]),
        &column(&[(13, "68")]),
        &empty.repeat(97),
        "BigDecor: \n",
        &column(&[(2, "77")]),
        &empty.repeat(99),
        "MoveObject: type=5 stepAdvance=1 stepRecede=1 timeStopStart=0 timeStopEnd=0 posStart=130;772 posEnd=130;772 \
         posCurrent=130;772 step=1 time=0 phase=40 channel=10 icon=8 \n\
         MoveObject: type=1 stepAdvance=40 stepRecede=20 timeStopStart=10 timeStopEnd=30 posStart=192;832 \
         posEnd=448;832 posCurrent=384;832 step=4 time=5 phase=40 channel=1 icon=29 \n",
    ]
    .concat()
}

const SIMPLE: &str = "blupiPos=64;0 region=3\n0 10 0\n25 0 91\nMoveObject: type=2 posStart=0;0 posEnd=128;0 speed=4\n";

fn decode(text: impl AsRef<[u8]>, layout: Option<Layout>) -> Result<WorldFile, Diagnostic> {
    let mut placement = Placement::default();
    placement.layout = layout;
    placement.floor = false;
    WorldFile::decode(text.as_ref(), WorldFormat::Text, placement)
}

#[test]
fn a_line_of_the_original_dialect_is_a_column_and_it_stands_upright() {
    let world = decode(original(), None).unwrap();
    assert_eq!(cells_of(&world.blocks), Cells::from([([1, 86, 0], Block::new(10)), ([2, 86, 0], Block::new(68))]));
    assert_eq!((world.info.spawn(), world.info.region(), world.info.music()), (Some(ivec3(1, 87, 0)), 7, 4));
    assert_eq!((world.objects[0].kind, world.objects[0].route.start), (5, vec3(2.0, 87.0, 0.0)));
    assert!(world.faces_left && world.warnings.is_empty());
}

#[test]
fn a_line_of_the_simple_dialect_is_a_row_and_it_lies_on_a_floor() {
    let world = WorldFile::decode(SIMPLE.as_bytes(), WorldFormat::Text, Placement::default()).unwrap();
    assert_eq!([ivec3(1, 0, 0), ivec3(0, 0, 1), ivec3(2, 0, 1)].map(|cell| world.blocks.get(cell).kind()), [10, 25, 0]);
    assert_eq!((world.stored_blocks, world.blocks.block_count()), (2, 2 + 3 * 2));
    assert_eq!(world.info.spawn(), Some(ivec3(1, 1, 0)), "on the tile, not in it");
    assert_eq!(world.objects[0].route.position(0.25), vec3(1.0, 0.0, 0.0), "four cells a second");
}

#[test]
fn an_object_resumes_from_its_saved_step_at_twenty_ticks_a_second() {
    let route = decode(original(), None).unwrap().objects[1].route;
    let after_ticks = |ticks: f64| route.position(ticks / 20.0).x;
    assert_eq!([0.0, 15.0, 25.0, 45.0, 65.0, 95.0, 100.0].map(after_ticks), [6.0, 3.0, 3.0, 5.0, 7.0, 7.0, 6.0]);
}

#[test]
fn an_upright_world_thickens_around_its_plane() {
    let mut placement = Placement::default();
    placement.thickness = 3;
    let world = WorldFile::decode(original().as_bytes(), WorldFormat::Text, placement).unwrap();
    assert_eq!(world.blocks.bounds(), Some((ivec3(1, 86, -1), ivec3(2, 86, 1))));
    assert_eq!(world.stored_blocks, 2);
}

#[test]
fn files_as_people_save_them_give_the_same_world() {
    for text in [original(), SIMPLE.to_owned()] {
        let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let messy = format!("\u{feff}\n{}", text.to_uppercase().replace(' ', "\t ").replace('\n', "\r\n\r\n"));
        let clean = decode(&text, None).unwrap();
        for bytes in [utf16, messy.into_bytes(), text.trim_end().replace('\n', "\r").into_bytes()] {
            let world = decode(bytes, None).unwrap();
            assert_eq!((&world.blocks, &world.objects), (&clean.blocks, &clean.objects));
            assert_eq!((world.info.spawn(), world.warnings.len()), (clean.info.spawn(), 0));
        }
    }
}

#[test]
fn damage_is_an_error_that_says_where() {
    let text = original();
    let damaged = [
        (text[..4000].to_owned(), "cut short"),
        (text[..15_000].to_owned(), "cut short"),
        (text[..text.len() - 40].to_owned(), "cut short"),
        (text.replace(",68,", ",4096,"), "there is no tile 4096"),
        (text.replace("66;774", "66"), "blupiPos is not a place"),
        ("Dear diary,\ntoday I wrote no world.\n".to_owned(), "expected a line of tiles"),
        (String::new(), "not an Eggbert world"),
    ];
    for (text, complaint) in damaged {
        let error = decode(text, None).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn an_unreadable_cell_is_empty_with_a_warning() {
    let world = decode(original().replace(",68,", ",lava,"), None).unwrap();
    assert_eq!((world.stored_blocks, world.warnings.len()), (1, 1));
}

#[test]
fn conversion_keeps_the_blocks_the_header_and_the_objects() {
    let vwr = Vwr::read(&decode(original(), None).unwrap().to_vwr().unwrap().write().unwrap()).unwrap();
    assert_eq!((vwr.size, vwr.region, vwr.music, vwr.spawn), (10, 7, 4, Some(ivec3(1, 87, 0))));
    assert_eq!(vwr.blocks.get(ivec3(2, 86, 0)), Block::new(68));
    let lift = vwr.records.iter().filter_map(Record::object).find(|object| object.kind == 1).unwrap();
    assert_eq!((lift.picture, lift.route.end, lift.route.end_pause), (29, vec3(7.0, 86.0, 0.0), 1.5));
    assert!(vwr.records.contains(&Record { cell: ivec3(0, 97, 0), kind: Record::BACKDROP, payload: vec![77, 0] }));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_mutated_world_is_refused_or_is_sound(
        bytes in prop_oneof![9 => mutations(SIMPLE.into()), 1 => mutations(original().into())],
    ) {
        if let Ok(world) = decode(bytes, None) {
            prop_assert_eq!(world.blocks.block_count(), world.stored_blocks);
            prop_assert!(world.objects.iter().all(|object| object.route.position(1.0).is_finite()));
        }
    }
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn test_data_every_real_level_gives_its_published_figures_with_nothing_buried() {
    let table = String::from_utf8(test_data("worlds/counts.csv")).unwrap();
    for row in table.lines().skip(1) {
        let (file, figures) = row.split_once(',').unwrap();
        let figures: Vec<usize> = figures.split(',').map(|figure| figure.parse().unwrap()).collect();
        let [_, region, music, x, y, _, blocks, kinds, chunks, backdrops, objects] = figures[..] else {
            panic!("{row}")
        };
        let text = test_data(&format!("worlds/{file}"));

        let flat = decode(&text, Some(Layout::Flat)).unwrap();
        let cells = cells_of(&flat.blocks);
        let found = [
            flat.info.region().into(),
            flat.info.music().into(),
            cells.len(),
            cells.values().collect::<BTreeSet<_>>().len(),
            cells.keys().map(|cell| cell.map(|axis| axis / 10)).collect::<BTreeSet<_>>().len(),
            flat.info.records().iter().filter(|record| record.kind == Record::BACKDROP).count(),
            flat.objects.len(),
        ];
        assert_eq!(found, [region, music, blocks, kinds, chunks, backdrops, objects], "{file}");
        assert_eq!(flat.info.spawn(), Some(ivec3(x as i32, 0, y as i32)), "{file}");

        let upright = decode(&text, None).unwrap();
        let is_free = |cell: IVec3| upright.blocks.get(cell).is_air();
        let spawn = upright.info.spawn().unwrap();
        assert!(is_free(spawn) && !is_free(spawn - IVec3::Y) && upright.warnings.is_empty(), "{file}");
        let mut treasures = upright.objects.iter().filter(|object| (5..=7).contains(&object.kind));
        assert!(treasures.all(|object| is_free(cell_at(object.route.start))), "{file}");
    }
}

#[test]
#[ignore = "needs TICKSTONE_TEST_DATA"]
fn test_data_every_real_object_starts_where_the_original_game_left_it() {
    for file in ["world011", "world041", "world082", "world093"] {
        let text = String::from_utf8(test_data(&format!("worlds/{file}.txt"))).unwrap();
        let saved = text.split("posCurrent=").skip(1).map(|rest| rest.split_once(' ').unwrap().0);
        for (object, pixels) in decode(&text, None).unwrap().objects.iter().zip(saved) {
            let (x, y) = pixels.split_once(';').unwrap();
            let x = x.parse::<f32>().unwrap() / 64.0;
            let y = y.parse::<f32>().unwrap() / 64.0;
            let off = object.route.position(0.0).distance(vec3(x, 99.0 - y, 0.0));
            assert!(off < 0.3, "{file}: {object:?} is {off} from {pixels}");
        }
    }
}
