//! Random grids and damaged files for property tests.

use std::{collections::BTreeMap, path::PathBuf};

use glam::IVec3;
use proptest::{prelude::*, test_runner::RngSeed};
use tickstone_voxel::{Block, Grid};

/// The plain reference for a grid. It holds no air.
pub type Cells = BTreeMap<[i32; 3], Block>;

pub fn cells_of(grid: &Grid) -> Cells {
    grid.blocks().map(|(cell, block)| (cell.to_array(), block)).collect()
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn cell_in(range: std::ops::Range<i32>) -> impl Strategy<Value = IVec3> {
    prop::array::uniform3(range).prop_map(IVec3::from_array)
}

/// A box to fill.
#[derive(Clone, Copy, Debug)]
pub struct Fill(pub IVec3, pub IVec3, pub Block);

/// Overlapping boxes, some of air, around the corner where eight chunks meet and across a whole chunk.
pub fn fills(kinds: u16) -> impl Strategy<Value = Vec<Fill>> {
    let size = prop_oneof![4 => cell_in(0..2), 4 => cell_in(0..6), 1 => (0..3usize).prop_map(|axis| IVec3::AXES[axis] * 40 + 1)];
    let fill = (cell_in(-5..4), size, 0..=kinds, prop::bool::weighted(0.1))
        .prop_map(|(min, size, kind, state)| Fill(min, min + size, Block::new(kind).with_state(state.into())));
    prop::collection::vec(fill, 0..30)
}

pub fn apply(fills: &[Fill], grid: &mut Grid, cells: &mut Cells) {
    for &Fill(min, max, block) in fills {
        grid.fill(max, min, block).unwrap();
        for x in min.x..=max.x {
            for y in min.y..=max.y {
                for z in min.z..=max.z {
                    if block.is_air() {
                        cells.remove(&[x, y, z]);
                    } else {
                        cells.insert([x, y, z], block);
                    }
                }
            }
        }
    }
}

pub fn build(fills: &[Fill]) -> (Grid, Cells) {
    let mut grid = Grid::new();
    let mut cells = Cells::new();
    apply(fills, &mut grid, &mut cells);
    (grid, cells)
}

/// `original` with a few bytes changed, and sometimes a piece cut out.
pub fn mutations(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let length = original.len();
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"\0\x01\xff\n ,;=-9"[..])];
    let changes = prop::collection::vec((prop_oneof![0..length, 0..length.min(128)], byte), 1..4);
    (changes, prop::option::weighted(0.2, (0..length, 1..length))).prop_map(move |(changes, cut)| {
        let mut bytes = original.clone();
        for (at, byte) in changes {
            bytes[at] = byte;
        }
        if let Some((at, count)) = cut {
            bytes.drain(at..length.min(at + count));
        }
        bytes
    })
}

pub fn test_data(path: &str) -> Vec<u8> {
    let folder = PathBuf::from(std::env::var_os("TICKSTONE_TEST_DATA").expect("TICKSTONE_TEST_DATA names the folder"));
    std::fs::read(folder.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}
