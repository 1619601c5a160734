//! The game's voxel world, as simulation state.

use std::sync::Arc;

use glam::{IVec3, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::Bounds;
use tickstone_data::{Diagnostic, Reader, Value, ValueError, ValuePath};
use tickstone_sim::{Differences, State, StateHasher};

use crate::{Block, BlockHit, CHUNK_EDGE, Chunk, Grid, Palette, TooLarge, Vwr, WorldInfo, storage::points};

/// The furthest from the origin that levels and scripts may place a block, on each axis.
const MAX_COORDINATE: i32 = 1 << 30;

/// Checks a cell that comes from a level or a script. It fails if the cell is more than 2³⁰ cells from the origin.
pub fn check_cell_range(cell: IVec3) -> Result<IVec3, Diagnostic> {
    if cell.as_i64vec3().abs().max_element() <= MAX_COORDINATE.into() {
        return Ok(cell);
    }
    Err(Diagnostic::error(format!("{cell} is more than {MAX_COORDINATE} cells from the origin")))
}

/// The game's one voxel world; a resource, empty until a `VOXELS` row or the game fills it.
///
/// Cell (x, y, z) is the unit cube centred on that point of the scene. Snapshots and hashes take the same time
/// whatever its size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Voxels {
    /// The blocks.
    pub grid: Grid,
    /// The block types. Change them through [`Voxels::palette_mut`].
    pub palette: Arc<Palette>,
    /// The entity with the `VOXELS` row, which rays and collisions report.
    pub entity: Option<Entity>,
    /// Whether the blocks have colliders.
    pub solid: bool,
    /// The region, the spawn point and the metadata of the file that the world came from.
    pub info: WorldInfo,
    /// `None` for no sky dome. Otherwise the path of its image; if there is no such file, the region's colours serve.
    pub sky: Option<Arc<str>>,
}

impl Default for Voxels {
    fn default() -> Self {
        Self {
            grid: Grid::new(),
            palette: Arc::default(),
            entity: None,
            solid: true,
            info: WorldInfo::default(),
            sky: None,
        }
    }
}

impl Voxels {
    /// The block in a cell.
    pub fn get(&self, cell: IVec3) -> Block {
        self.grid.get(cell)
    }

    /// Puts a block in a cell, and returns the block that was there.
    pub fn set(&mut self, cell: IVec3, block: Block) -> Block {
        self.grid.set(cell, block)
    }

    /// Fills the box between two corner cells; see [`Grid::fill`].
    pub fn fill(&mut self, corner: IVec3, opposite: IVec3, block: Block) -> Result<(), TooLarge> {
        self.grid.fill(corner, opposite, block)
    }

    /// The first solid block along a ray. [`Grid::raycast`] stops at water and the like too.
    pub fn raycast(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<BlockHit> {
        self.grid.raycast_where(origin, direction, max_distance, |block| self.palette.is_solid(block))
    }

    /// The box around every block, in the scene. It visits every chunk.
    pub fn bounds(&self) -> Option<Bounds> {
        self.grid.bounds().map(|(min, max)| Bounds { min: min.as_vec3() - 0.5, max: max.as_vec3() + 0.5 })
    }

    /// The block types, for changing.
    pub fn palette_mut(&mut self) -> &mut Palette {
        Arc::make_mut(&mut self.palette)
    }

    /// The world as it is now, with the header and the metadata that it was loaded with. Its cube grows if need be.
    ///
    /// # Errors
    /// If it spans more than 2,550 cells.
    pub fn to_vwr(&self) -> Result<Vwr, Diagnostic> {
        self.info.to_vwr(&self.grid)
    }

    /// A summary of everything but the blocks, for dumps and comparisons.
    fn settings(&self) -> [(&'static str, Value); 6] {
        [
            ("entity", self.entity.into()),
            ("solid", self.solid.into()),
            ("region", self.info.region().into()),
            ("sky", self.sky.clone().into()),
            ("palette", format!("{:016x}", self.palette.digest()).into()),
            ("metadata", format!("{:016x}", self.info.digest()).into()),
        ]
    }
}

#[derive(Serialize, Deserialize)]
struct SavedVoxels {
    chunks: Grid,
    palette: Arc<Palette>,
    entity: Option<Entity>,
    solid: bool,
    info: WorldInfo,
    sky: Option<Arc<str>>,
}

impl State for Voxels {
    fn hash(&self, hasher: &mut StateHasher) {
        let Self { grid, palette, entity, solid, info, sky } = self;
        hasher.value(&(grid.digest(), palette.digest(), entity, solid, info.digest(), sky));
    }

    fn save(&self) -> Result<Value, ValueError> {
        let Self { grid: chunks, palette, entity, solid, info, sky } = self.clone();
        Value::of(&SavedVoxels { chunks, palette, entity, solid, info, sky })
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        let SavedVoxels { chunks: grid, palette, entity, solid, info, sky } = reader.read(value)?;
        Ok(Self { grid, palette, entity, solid, info, sky })
    }

    fn describe(&self) -> Value {
        let size = [("blocks", self.grid.block_count().into()), ("chunks", (self.grid.chunk_count() as u64).into())];
        Value::map(size.into_iter().chain(self.settings()))
    }

    /// Names the cells that differ.
    fn diff(&self, other: &Self, differences: &mut Differences) {
        differences.compare(&Value::map(self.settings()), &Value::map(other.settings()));
        let air = Chunk::default();
        self.grid.diff(&other.grid, |position| {
            let ours = self.grid.chunk(position).map_or(&air, |chunk| &**chunk);
            let theirs = other.grid.chunk(position).map_or(&air, |chunk| &**chunk);
            for cell in points(position * CHUNK_EDGE, position * CHUNK_EDGE + (CHUNK_EDGE - 1)) {
                if differences.is_full() {
                    return;
                }
                if ours.get(cell) != theirs.get(cell) {
                    let path = ValuePath::default().then(&*format!("block at {} {} {}", cell.x, cell.y, cell.z));
                    differences.compare_at(
                        &path,
                        Some(&describe_block(ours.get(cell))),
                        Some(&describe_block(theirs.get(cell))),
                    );
                }
            }
        });
    }
}

fn describe_block(block: Block) -> Value {
    match block.state() {
        0 => block.kind().into(),
        state => format!("{} with state {state}", block.kind()).into(),
    }
}
