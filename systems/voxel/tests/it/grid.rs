//! The grid, compared with a plain map of cells.

use std::{collections::BTreeSet, sync::Arc};

use glam::{IVec3, Vec3, ivec3, vec3};
use proptest::prelude::*;
use tickstone_voxel::{Block, Chunk, Face, Grid, chunk_of, landscape};

use crate::support::*;

const STONE: Block = Block::new(3);

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_grid_holds_what_a_plain_map_holds(fills in fills(20)) {
        let (grid, cells) = build(&fills);
        prop_assert_eq!(&cells_of(&grid), &cells);
        prop_assert_eq!(grid.block_count(), cells.len() as u64);
        prop_assert!(cells.iter().all(|(&cell, &block)| grid.get(cell.into()) == block));
        let corners = cells.keys().map(|&cell| (IVec3::from(cell), IVec3::from(cell)));
        prop_assert_eq!(grid.bounds(), corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))));
    }

    #[test]
    fn equal_cells_hash_and_save_alike_whatever_their_history(fills in fills(20)) {
        let (grid, cells) = build(&fills);
        let rebuilt: Grid = cells.iter().rev().map(|(&cell, &block)| (cell.into(), block)).collect();
        prop_assert_eq!(grid.digest(), rebuilt.digest());
        let saved = serde_json::to_string(&grid).unwrap();
        prop_assert_eq!(&saved, &serde_json::to_string(&rebuilt).unwrap());
        prop_assert_eq!(cells_of(&serde_json::from_str(&saved).unwrap()), cells);
    }

    #[test]
    fn a_clone_keeps_its_cells_and_a_diff_names_exactly_the_changed_chunks(first in fills(3), then in fills(3)) {
        let (before, old_cells) = build(&first);
        let (mut after, mut cells) = (before.clone(), old_cells.clone());
        apply(&then[..then.len().min(2)], &mut after, &mut cells);
        prop_assert_eq!(&cells_of(&before), &old_cells);
        prop_assert_eq!(before.digest() == after.digest(), cells == old_cells);

        let differing = cells.keys().chain(old_cells.keys()).filter(|cell| cells.get(*cell) != old_cells.get(*cell));
        let expected: BTreeSet<_> = differing.map(|&cell| chunk_of(cell.into()).to_array()).collect();
        for (one, other) in [(&before, &after), (&after, &before)] {
            let mut named = Vec::new();
            one.diff(other, |chunk| named.push(chunk.to_array()));
            named.sort();
            prop_assert_eq!(named, Vec::from_iter(expected.clone()));
        }
    }

    #[test]
    fn translating_moves_every_block(fills in fills(5), offset in cell_in(-40..40)) {
        let (grid, cells) = build(&fills);
        let moved = cells.into_iter().map(|(cell, block)| ((IVec3::from(cell) + offset).to_array(), block));
        prop_assert_eq!(cells_of(&grid.translated(offset)), moved.collect::<Cells>());
    }

    #[test]
    fn a_ray_meets_the_nearest_of_all_boxes(
        fills in fills(2),
        rays in prop::collection::vec((prop::array::uniform3(-90f32..90.0), prop::array::uniform3(-6f32..6.0)), 8),
    ) {
        let (grid, cells) = build(&fills);
        for (origin, target) in rays {
            let (origin, direction) = (Vec3::from(origin), (Vec3::from(target) - Vec3::from(origin)).normalize());
            let entries = cells.keys().filter_map(|&cell| {
                let [a, b] = [-0.5, 0.5].map(|side| (IVec3::from(cell).as_vec3() + side - origin) / direction);
                let (entry, exit) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
                (entry <= exit).then_some(entry)
            });
            let (expected, hit) = (entries.reduce(f32::min), grid.raycast(origin, direction * 3.0, f32::INFINITY));
            prop_assert_eq!(hit.is_some(), expected.is_some());
            if let (Some(hit), Some(distance)) = (hit, expected) {
                prop_assert!((hit.distance - distance).abs() < 1e-2, "{hit:?}, not at {distance}");
                let height = (hit.point - hit.cell.as_vec3()).dot(hit.face.normal().as_vec3());
                prop_assert!(distance == 0.0 || (height - 0.5).abs() < 1e-3, "{hit:?}");
            }
        }
    }
}

#[test]
fn the_furthest_cells_can_be_set_and_cleared() {
    let mut grid = Grid::new();
    let corners = [IVec3::MIN, IVec3::MAX, ivec3(i32::MAX, 0, i32::MIN), IVec3::ZERO];
    for cell in corners {
        assert_eq!(grid.set(cell, STONE), Block::AIR);
    }
    assert_eq!(grid.bounds(), Some((IVec3::MIN, IVec3::MAX)));
    assert_eq!(grid.block_count(), 4);
    assert!(grid.fill(IVec3::MIN, IVec3::MAX, STONE).is_err());
    grid.fill(IVec3::MIN, IVec3::MAX, Block::AIR).unwrap();
    assert_eq!((grid.chunk_count(), grid.digest()), (0, Grid::new().digest()));
}

#[test]
fn an_edit_copies_one_chunk_and_shares_the_rest() {
    let before = landscape(ivec3(64, 32, 64), 1).unwrap();
    let mut after = before.clone();
    after.set(IVec3::ZERO, Block::AIR);
    let copied = after.chunks().filter(|&(at, chunk)| !Arc::ptr_eq(chunk, before.chunk(at).unwrap())).count();
    assert_eq!((copied, after.chunk_count()), (1, 4));
}

#[test]
fn a_chunk_takes_only_the_bits_that_its_blocks_need() {
    for (kinds, bits) in [(1, 0), (2, 1), (4, 2), (5, 3), (17, 5)] {
        let chunk = Chunk::from_fn(|cell| Block::new(1 + cell.y as u16 % kinds));
        assert_eq!(chunk.memory() / (32 * 32 * 32 / 8), bits, "{kinds} kinds");
    }
}

#[test]
fn a_ray_reports_the_block_its_face_and_the_cell_to_build_in() {
    let mut grid = Grid::new();
    grid.set(ivec3(-1000, 2, 3), STONE);
    grid.set(ivec3(-10, 2, 3), Block::new(9));
    let cast = |max| grid.raycast_where(vec3(0.0, 2.0, 3.0), Vec3::NEG_X, max, |block| block == STONE);
    let hit = cast(1000.0).unwrap();
    assert_eq!((hit.cell, hit.block, hit.face), (ivec3(-1000, 2, 3), STONE, Face::East));
    assert_eq!((hit.distance, hit.point, hit.adjacent()), (999.5, vec3(-999.5, 2.0, 3.0), ivec3(-999, 2, 3)));
    assert_eq!(cast(999.0), None);
}

#[test]
fn a_ray_that_makes_no_sense_hits_nothing() {
    let mut grid = Grid::new();
    grid.set(IVec3::ZERO, STONE);
    let up = Vec3::Y * 5.0;
    assert!(grid.raycast(up, -up, 9.0).is_some());
    for (origin, direction, max) in [
        (up, Vec3::ZERO, 9.0),
        (Vec3::NAN, -up, 9.0),
        (up, Vec3::NAN, 9.0),
        (up, -up, f32::NAN),
        (up * 1e30, -up, 1e38),
    ] {
        assert_eq!(grid.raycast(origin, direction, max), None);
    }
}

#[test]
fn a_landscape_with_no_height_is_empty() {
    assert_eq!(landscape(ivec3(64, 0, 64), 1), Ok(Grid::new()));
}

#[test]
fn a_chunk_asks_for_each_of_its_blocks_once() {
    let mut asked = Vec::new();
    let _ = Chunk::from_fn(|cell| {
        asked.push(cell);
        STONE
    });
    assert_eq!((asked.len(), asked[1], asked[32]), (32 * 32 * 32, IVec3::X, IVec3::Z));
}
