//! Worlds that come from arithmetic, not from a file.

use glam::{IVec2, IVec3, ivec2, ivec3};
use rayon::prelude::*;

use crate::{
    Block, CHUNK_EDGE, Chunk, Grid, TooLarge, chunk_of,
    storage::{MAX_CHUNKS, mix, points},
};

/// The world that stands in when none is found: a floor of 31 × 31 at y = 0, a wall around it and four pillars.
pub(crate) fn arena() -> Grid {
    const HALF: i32 = 15;
    let block = |cell: IVec3| {
        let (x, z) = (cell.x.abs(), cell.z.abs());
        match cell.y {
            0 => Some(Block::new(10)),
            1 | 2 if x.max(z) == HALF => Some(Block::new(183)),
            _ => ((x, z) == (6, 6)).then_some(Block::new(18)),
        }
    };
    points(ivec3(-HALF, 0, -HALF), ivec3(HALF, 4, HALF)).filter_map(|cell| Some((cell, block(cell)?))).collect()
}

/// Hills of `size` cells, centred on X and Z and standing on y = 0. The same seed gives the same blocks everywhere.
///
/// It is made of grass (type 1), earth (2), stone (3), sand (4) in the hollows and snow (8) on the peaks.
///
/// # Errors
/// If it could take more than 131,072 chunks.
pub fn landscape(size: IVec3, seed: u64) -> Result<Grid, TooLarge> {
    if size.min_element() < 1 {
        return Ok(Grid::new());
    }
    let (min, max) = ((-size / 2).with_y(0), (-size / 2).with_y(0) + (size - 1));
    let (first, last) = (chunk_of(min), chunk_of(max));
    if (last - first + 1).to_array().iter().map(|&edge| edge as u128).product::<u128>() > MAX_CHUNKS as u128 {
        return Err(TooLarge);
    }
    let columns: Vec<IVec3> = points(first, last.with_y(0)).collect();
    let chunks: Vec<(IVec3, Chunk)> = columns
        .into_par_iter()
        .flat_map_iter(|column| {
            let ground: [i32; 1024] = std::array::from_fn(|i| {
                let cell = column * CHUNK_EDGE + ivec3(i as i32 % 32, 0, i as i32 / 32);
                let inside = cell.cmpge(min).all() && cell.cmple(max).all();
                if inside { (height(ivec2(cell.x, cell.z), seed) * size.y as f32) as i32 } else { -1 }
            });
            let (lowest, highest) = ground.iter().fold((i32::MAX, -1), |(low, high), &y| (low.min(y), high.max(y)));
            (0..=highest.div_euclid(CHUNK_EDGE)).map(move |layer| {
                let block =
                    |cell: IVec3| stratum(layer * CHUNK_EDGE + cell.y, ground[(cell.z * 32 + cell.x) as usize], size.y);
                let buried = (layer + 1) * CHUNK_EDGE + SOIL_DEPTH <= lowest;
                (column.with_y(layer), if buried { Chunk::filled(STONE) } else { Chunk::from_fn(block) })
            })
        })
        .collect();
    let mut grid = Grid::new();
    chunks.into_iter().for_each(|(position, chunk)| grid.set_chunk(position, chunk));
    Ok(grid)
}

const SOIL_DEPTH: i32 = 3;
const STONE: Block = Block::new(3);

fn stratum(y: i32, ground: i32, ceiling: i32) -> Block {
    match (ground - y, 100 * i64::from(ground) / i64::from(ceiling)) {
        (..0, _) => Block::AIR,
        (0, 72..) => Block::new(8),
        (SOIL_DEPTH.., _) | (_, 62..) => STONE,
        (_, ..32) => Block::new(4),
        (0, _) => Block::new(1),
        _ => Block::new(2),
    }
}

/// From 0 to 1: value noise in five octaves.
fn height(cell: IVec2, seed: u64) -> f32 {
    let octave = |scale: i32| {
        let (corner, t) = (cell >> scale, (cell & ((1 << scale) - 1)).as_vec2() / (1 << scale) as f32);
        let t = t * t * (3.0 - 2.0 * t);
        let value = |x: i32, z: i32| {
            let place = u64::from((corner.x + x) as u32) << 32 | u64::from((corner.y + z) as u32);
            f32::from(mix(place ^ mix(seed.wrapping_add(scale as u64))) as u16) / 65_536.0
        };
        let along = |z| value(0, z) + (value(1, z) - value(0, z)) * t.x;
        along(0) + (along(1) - along(0)) * t.y
    };
    [(7, 0.52), (6, 0.26), (5, 0.13), (4, 0.05), (3, 0.02)].iter().map(|&(scale, weight)| octave(scale) * weight).sum()
}
