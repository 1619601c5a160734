//! The mesher, compared with one that looks at each face in turn.

use std::{collections::BTreeMap, sync::Arc};

use glam::{IVec3, ivec3};
use proptest::prelude::*;
use tickstone_voxel::{Block, BlockType, ChunkMesh, Face, Grid, Mesher, Opacity, Palette, Remesher, stale_meshes};

use crate::support::*;

/// Every face that shows, with its block and the occlusion of its corners.
type Faces = BTreeMap<([i32; 3], Face), (Block, [u8; 4])>;

/// Type 3 is cut out, and 4 and 5 are translucent.
fn palette() -> Palette {
    let mut palette = Palette::new();
    for (kind, opacity) in [(3, Opacity::Cutout), (4, Opacity::Translucent), (5, Opacity::Translucent)] {
        let mut description = BlockType::default();
        description.opacity = opacity;
        palette.set(Block::new(kind), description);
    }
    palette
}

/// Looks at each side of each block in turn.
fn naive_faces(cells: &Cells, occlusion: bool) -> Faces {
    let at = |cell: IVec3| cells.get(&cell.to_array());
    let opaque = |cell: IVec3| at(cell).is_some_and(|block| !(3..=5).contains(&block.kind()));
    let mut faces = Faces::new();
    for (&cell, &block) in cells {
        for face in Face::ALL {
            let front = IVec3::from(cell) + face.normal();
            if opaque(front) || at(front).is_some_and(|other| other.kind() == block.kind()) {
                continue;
            }
            let [u, v] = face.tangents();
            let corners = [(-u, -v), (u, -v), (-u, v), (u, v)].map(|(u, v)| {
                match [u, v, u + v].map(|step| u8::from(occlusion && opaque(front + step))) {
                    [1, 1, _] => 3,
                    neighbours => neighbours.iter().sum(),
                }
            });
            faces.insert((cell, face), (block, corners));
        }
    }
    faces
}

fn covered_faces(grid: &Grid, occlusion: bool) -> Faces {
    let palette = palette();
    let mut mesher = Mesher::new().with_occlusion(occlusion);
    let mut faces = Faces::new();
    for (position, _) in grid.chunks() {
        let mesh = mesher.mesh(grid, position, &palette);
        for (index, quad) in mesh.quads().iter().enumerate() {
            assert!(mesh.range(palette.opacity(quad.block()).unwrap(), quad.face()).contains(&index), "{quad:?}");
            let [u, v] = quad.face().tangents();
            let size = quad.size();
            for step in (0..size.x * size.y).map(|i| u * (i % size.x) + v * (i / size.x)) {
                let cell = (position * 32 + quad.cell() + step).to_array();
                let earlier = faces.insert((cell, quad.face()), (quad.block(), quad.occlusion()));
                assert_eq!(earlier, None, "{quad:?} overlaps another");
            }
        }
    }
    faces
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn quads_cover_exactly_the_faces_that_a_naive_mesher_finds(fills in fills(8), occlusion: bool) {
        let (grid, cells) = build(&fills);
        prop_assert_eq!(covered_faces(&grid, occlusion), naive_faces(&cells, occlusion));
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_mesh_that_an_edit_changes_is_reported_stale(fills in fills(5), cell in cell_in(-2..2), kind in 0..5u16) {
        let (before, _) = build(&fills);
        let mut after = before.clone();
        after.set(cell, Block::new(kind));
        let stale = stale_meshes(&before, &after);
        let mut mesher = Mesher::new();
        for (position, _) in before.chunks().chain(after.chunks()).filter(|(position, _)| !stale.contains(position)) {
            prop_assert_eq!(mesher.mesh(&before, position, &palette()), mesher.mesh(&after, position, &palette()));
        }
    }
}

#[test]
fn speckled_rows_that_barely_merge_are_covered_exactly_too() {
    let mut grid = Grid::new();
    for y in 0..5 {
        for z in 0..5 {
            for x in -3..35 {
                let cell = ivec3(x, y, z);
                if cell.element_sum() % 2 == 0 || cell.length_squared() % 13 == 0 {
                    grid.set(cell, Block::new(1 + (cell.length_squared() % 5) as u16));
                }
            }
        }
    }
    for occlusion in [false, true] {
        assert_eq!(covered_faces(&grid, occlusion), naive_faces(&cells_of(&grid), occlusion));
    }
}

#[test]
fn an_edit_makes_stale_only_the_chunks_that_it_touches() {
    let mut before = Grid::new();
    before.fill(IVec3::splat(-32), IVec3::splat(63), Block::new(1)).unwrap();
    for (cell, chunks) in [(ivec3(5, 5, 5), 1), (ivec3(31, 5, 5), 2), (ivec3(5, 0, 31), 4), (ivec3(0, 0, 0), 8)] {
        let mut after = before.clone();
        after.set(cell, Block::AIR);
        assert_eq!(stale_meshes(&before, &after).len(), chunks, "after digging {cell}");
    }
}

#[test]
fn a_box_is_six_quads_of_eight_bytes_and_a_buried_chunk_is_none() {
    let mut grid = Grid::new();
    grid.fill(IVec3::ZERO, IVec3::splat(31), Block::new(1)).unwrap();
    let mesh = Mesher::new().mesh(&grid, IVec3::ZERO, &palette());
    assert!(mesh.quads().iter().all(|quad| quad.size().to_array() == [32, 32]));
    assert_eq!(size_of_val(mesh.quads()), 6 * 8);

    grid.fill(IVec3::splat(-1), IVec3::splat(32), Block::new(2)).unwrap();
    assert_eq!(Mesher::new().mesh(&grid, IVec3::ZERO, &palette()).quads(), []);
}

#[test]
fn a_small_edit_is_meshed_at_once_and_workers_never_undo_it() {
    let palette = Arc::new(palette());
    let mut grid = Grid::new();
    grid.fill(IVec3::ZERO, ivec3(32 * 40 - 1, 0, 0), Block::new(1)).unwrap();
    let mut remesher = Remesher::default();
    let mut meshes = BTreeMap::new();
    let mut keep = |ready: Vec<(IVec3, ChunkMesh)>| meshes.extend(ready.into_iter().map(|(at, mesh)| (at.x, mesh)));
    keep(remesher.update(&grid, &palette, IVec3::ZERO));
    assert!(remesher.is_behind());

    grid.set(ivec3(32 * 39 + 5, 0, 0), Block::AIR);
    let ready = remesher.update(&grid, &palette, IVec3::ZERO);
    assert_eq!(ready[0].0, ivec3(39, 0, 0));
    keep(ready);
    while remesher.is_behind() {
        std::thread::yield_now();
        keep(remesher.update(&grid, &palette, IVec3::ZERO));
    }
    assert!((0..40).all(|x| meshes[&x] == Mesher::new().mesh(&grid, IVec3::X * x, &palette)));
}

#[test]
fn a_new_colour_meshes_nothing_again_and_a_new_opacity_everything() {
    let grid: Grid = [0, 40].map(|x| (IVec3::X * x, Block::new(1))).into_iter().collect();
    let mut remesher = Remesher::default();
    let mut palette = palette();
    let mut description = BlockType::tiled(1);
    assert_eq!(remesher.finish(&grid, &Arc::new(palette.clone())).len(), 2);
    palette.set(Block::new(1), description.clone());
    assert_eq!(remesher.finish(&grid, &Arc::new(palette.clone())).len(), 0);
    description.opacity = Opacity::Cutout;
    palette.set(Block::new(1), description);
    assert_eq!(remesher.finish(&grid, &Arc::new(palette)).len(), 2);
}
