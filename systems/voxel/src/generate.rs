//! Generated worlds: the demo arena and hilly landscapes.

use glam::{IVec2, IVec3, ivec2, ivec3};
use rayon::prelude::*;

use crate::{
    Block, CHUNK_EDGE, Chunk, Grid, TooLarge, chunk_of,
    storage::{MAX_CHUNKS, mix, point_count, points},
};

const GRASS: Block = Block::new(1);
const EARTH: Block = Block::new(2);
const STONE: Block = Block::new(3);
const SAND: Block = Block::new(4);
const SNOW: Block = Block::new(8);
/// The blocks of grass, earth or sand that lie on the stone.
const SOIL_DEPTH: i32 = 3;

/// The noise's octaves: the spacing of each one's lattice, as a power of two, and its weight.
const OCTAVES: [(i32, f32); 5] = [(7, 0.52), (6, 0.26), (5, 0.13), (4, 0.05), (3, 0.02)];

/// The world that stands in when none is found: a floor of 31 × 31 at y = 0, a wall around it and four pillars.
pub(crate) fn arena() -> Grid {
    const HALF: i32 = 15;
    // These are Eggbert's tile numbers.
    const GROUND: Block = Block::new(10);
    const WALL: Block = Block::new(183);
    const PILLAR: Block = Block::new(18);

    let mut blocks = Vec::new();
    for cell in points(ivec3(-HALF, 0, -HALF), ivec3(HALF, 4, HALF)) {
        let from_middle = cell.abs();
        if cell.y == 0 {
            blocks.push((cell, GROUND));
        } else if cell.y <= 2 && from_middle.x.max(from_middle.z) == HALF {
            blocks.push((cell, WALL));
        } else if from_middle.x == 6 && from_middle.z == 6 {
            blocks.push((cell, PILLAR));
        }
    }
    let mut grid = Grid::new();
    grid.extend(blocks);
    grid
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
    let min = (-size / 2).with_y(0);
    let max = min + (size - 1);
    if point_count(chunk_of(min), chunk_of(max)) > MAX_CHUNKS as u128 {
        return Err(TooLarge);
    }

    let hills = Hills { min, max, height: size.y, seed };
    let columns: Vec<IVec3> = points(chunk_of(min), chunk_of(max).with_y(0)).collect();
    let mut stacks = Vec::new();
    columns.par_iter().map(|&column| hills.stack_of_chunks(column)).collect_into_vec(&mut stacks);

    let mut grid = Grid::new();
    for (column, stack) in columns.into_iter().zip(stacks) {
        for (layer, chunk) in stack.into_iter().enumerate() {
            grid.set_chunk(column.with_y(layer as i32), chunk);
        }
    }
    Ok(grid)
}

struct Hills {
    min: IVec3,
    max: IVec3,
    height: i32,
    seed: u64,
}

impl Hills {
    /// The chunks at one X and Z, from the bottom up.
    fn stack_of_chunks(&self, column: IVec3) -> Vec<Chunk> {
        // The y of the top block, at `z * 32 + x`. It is -1 outside the landscape.
        let mut ground = [-1; 32 * 32];
        let mut lowest = i32::MAX;
        let mut highest = -1;
        for (index, top) in ground.iter_mut().enumerate() {
            let cell = column * CHUNK_EDGE + ivec3(index as i32 % 32, 0, index as i32 / 32);
            if cell.cmpge(self.min).all() && cell.cmple(self.max).all() {
                *top = (noise(ivec2(cell.x, cell.z), self.seed) * self.height as f32) as i32;
            }
            lowest = lowest.min(*top);
            highest = highest.max(*top);
        }

        let mut chunks = Vec::new();
        for layer in 0..=highest.div_euclid(CHUNK_EDGE) {
            let bottom = layer * CHUNK_EDGE;
            // A chunk that lies wholly under the soil is plain stone, and need not be filled cell by cell.
            if bottom + CHUNK_EDGE + SOIL_DEPTH <= lowest {
                chunks.push(Chunk::filled(STONE));
            } else {
                chunks.push(Chunk::from_fn(|cell| {
                    self.block_at(bottom + cell.y, ground[(cell.z * 32 + cell.x) as usize])
                }));
            }
        }
        chunks
    }

    /// The block at `y`, in a column whose top block is at `ground`.
    fn block_at(&self, y: i32, ground: i32) -> Block {
        let depth = ground - y;
        if depth < 0 {
            return Block::AIR;
        }
        let altitude_percent = 100 * i64::from(ground) / i64::from(self.height);
        if depth == 0 && altitude_percent >= 72 {
            SNOW
        } else if depth >= SOIL_DEPTH || altitude_percent >= 62 {
            STONE
        } else if altitude_percent < 32 {
            SAND
        } else if depth == 0 {
            GRASS
        } else {
            EARTH
        }
    }
}

/// Value noise, from 0 to 1.
fn noise(cell: IVec2, seed: u64) -> f32 {
    OCTAVES.iter().map(|&(scale, weight)| octave(cell, scale, seed) * weight).sum()
}

/// Blends the random values at the four corners of the lattice square around a cell. Its edge is 2 to the `scale`.
fn octave(cell: IVec2, scale: i32, seed: u64) -> f32 {
    let corner = cell >> scale;
    let fraction = (cell & ((1 << scale) - 1)).as_vec2() / (1 << scale) as f32;
    // Smoothstep, so that the slope has no creases along the lattice.
    let blend = fraction * fraction * (3.0 - 2.0 * fraction);

    let octave_seed = mix(seed.wrapping_add(scale as u64));
    let value = |x: i32, z: i32| {
        let point = (u64::from((corner.x + x) as u32) << 32) | u64::from((corner.y + z) as u32);
        f32::from(mix(point ^ octave_seed) as u16) / 65_536.0
    };
    let near = value(0, 0) + (value(1, 0) - value(0, 0)) * blend.x;
    let far = value(0, 1) + (value(1, 1) - value(0, 1)) * blend.x;
    near + (far - near) * blend.y
}
