//! Times meshing a world on one thread. Each library has its own storage and its own best size of chunk.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::time::Duration;

use block_mesh::ndshape::ConstShape3u32;
use block_mesh::{GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads};
use glam::{IVec3, UVec3, ivec3};
use tickstone_voxel::{Block, CHUNK_EDGE, ChunkMesh, Face, Grid, Mesher, Palette, landscape};

use crate::measure::report::{Report, Target};
use crate::measure::{race, time};

/// The edge of the peers' chunks. With a cell of padding on each side, a row is one 64-bit word.
const EDGE: i32 = 62;
/// A whole number of the peers' chunks but not of Tickstone's, which favours the peers.
const SIZE: IVec3 = ivec3(4 * EDGE, 2 * EDGE, 4 * EDGE);
const ROUNDS: usize = 7;

type BinaryMesher = binary_greedy_meshing::Mesher<{ EDGE as usize }>;

pub fn run(report: &mut Report) {
    let terrain = landscape(SIZE, 1).expect("it is small").translated((SIZE / 2).with_y(0));
    compare(report, "terrain", &terrain);
    compare(report, "caves", &filled(cave));
    compare(report, "a checkerboard", &filled(checkerboard));
}

/// Every cell of a box, with x changing fastest, then z.
fn cells(size: IVec3) -> Vec<IVec3> {
    let mut cells = Vec::new();
    for y in 0..size.y {
        for z in 0..size.z {
            for x in 0..size.x {
                cells.push(ivec3(x, y, z));
            }
        }
    }
    cells
}

fn filled(block: fn(IVec3) -> Block) -> Grid {
    cells(SIZE).into_iter().map(|cell| (cell, block(cell))).collect()
}

fn checkerboard(cell: IVec3) -> Block {
    if cell.element_sum() % 2 == 0 { Block::AIR } else { Block::new(1) }
}

/// Winding hollows in rock of three strata.
#[allow(clippy::disallowed_methods, reason = "no hash depends on the shape of the caves")]
fn cave(cell: IVec3) -> Block {
    let [x, y, z] = (cell.as_vec3() / 7.0).to_array();
    let density = x.sin() * (y * 1.3).cos() + y.sin() * (z * 0.7).cos() + z.sin() * (x * 0.9).cos();
    if density > 0.45 {
        return Block::AIR;
    }
    let stratum = (y + (x * 0.3).sin()) as u16 / 2;
    Block::new(1 + stratum % 3)
}

fn time_each(chunks: &[PeerChunk], mut mesh: impl FnMut(&PeerChunk)) -> Duration {
    time(|| {
        for chunk in chunks {
            mesh(chunk);
        }
    })
}

fn compare(report: &mut Report, name: &str, grid: &Grid) {
    let mut plain = OurMesher::new(grid, false);
    let mut shaded = OurMesher::new(grid, true);
    let mut binary = BinaryMesher::new();
    let mut masked = BinaryMesher::new();
    let mut buffer = GreedyQuadsBuffer::new(64 * 64 * 64);
    let mut chunks = Vec::new();
    for place in cells(SIZE / EDGE) {
        if let Some(chunk) = PeerChunk::cut(grid, place * EDGE) {
            chunks.push(chunk);
        }
    }

    // The libraries merge faces into different quads, but they must cover the same faces.
    let mut binary_faces = FaceChecksum::default();
    let mut block_faces = FaceChecksum::default();
    for chunk in &chunks {
        chunk.add_binary_faces(&mut binary, &mut binary_faces);
        chunk.add_block_faces(&mut buffer, &mut block_faces);
    }
    let faces = plain.faces();
    assert_eq!(shaded.faces(), faces, "occlusion changes which faces show in {name}");
    assert_eq!(binary_faces, faces);
    assert_eq!(block_faces, faces);

    let [plain, shaded, binary, masked, block] = race(
        ROUNDS,
        [
            &mut || plain.time_meshing(),
            &mut || shaded.time_meshing(),
            &mut || time_each(&chunks, |chunk| chunk.mesh_binary(black_box(&mut binary))),
            &mut || time_each(&chunks, |chunk| chunk.mesh_masked(black_box(&mut masked))),
            &mut || time_each(&chunks, |chunk| chunk.mesh_block(black_box(&mut buffer))),
        ],
    );
    let work = format!("Meshing {name}");
    report.compare(&work, plain, "binary-greedy-meshing's `mesh`", binary, Target::Faster(1.5));
    report.compare(&work, plain, "its `fast_mesh`, given masks", masked, Target::None);
    report.compare(&format!("{work}, with occlusion"), shaded, "block-mesh, with none", block, Target::Faster(3.0));
}

/// A summary of the block faces that quads cover, which does not depend on their order.
#[derive(Debug, Default, PartialEq)]
struct FaceChecksum {
    count: u64,
    sum_of_hashes: u64,
}

impl FaceChecksum {
    /// Adds one face of each cell in a box.
    fn add(&mut self, first_cell: IVec3, size: IVec3, face: Face, kind: u16) {
        for offset in cells(size) {
            let mut hasher = DefaultHasher::new();
            (first_cell + offset, face, kind).hash(&mut hasher);
            self.count += 1;
            self.sum_of_hashes = self.sum_of_hashes.wrapping_add(hasher.finish());
        }
    }
}

struct OurMesher<'a> {
    grid: &'a Grid,
    mesher: Mesher,
    mesh: ChunkMesh,
}

impl<'a> OurMesher<'a> {
    fn new(grid: &'a Grid, occlusion: bool) -> Self {
        Self { grid, mesher: Mesher::new().with_occlusion(occlusion), mesh: ChunkMesh::default() }
    }

    fn mesh_each(&mut self, mut take: impl FnMut(IVec3, &ChunkMesh)) {
        let palette = Palette::new();
        for (position, _) in self.grid.chunks() {
            self.mesher.mesh_into(self.grid, position, &palette, &mut self.mesh);
            take(position * CHUNK_EDGE, &self.mesh);
        }
    }

    fn time_meshing(&mut self) -> Duration {
        time(|| {
            self.mesh_each(|_, mesh| {
                black_box(mesh);
            });
        })
    }

    fn faces(&mut self) -> FaceChecksum {
        let mut faces = FaceChecksum::default();
        self.mesh_each(|corner, mesh| {
            for quad in mesh.quads() {
                let [along, up] = quad.face().tangents();
                let size = IVec3::ONE + along * (quad.size().x - 1) + up * (quad.size().y - 1);
                faces.add(corner + quad.cell(), size, quad.face(), quad.block().kind());
            }
        });
        faces
    }
}

/// A chunk with its padding, laid out for each peer before the clock starts.
struct PeerChunk {
    corner: IVec3,
    /// Z fastest, then X.
    kinds: Vec<u16>,
    opaque: Box<[u64]>,
    transparent: Box<[u64]>,
    /// X fastest, then Y.
    voxels: Vec<Kind>,
}

impl PeerChunk {
    /// `None` for a chunk of nothing but air or nothing but blocks, which a game would not ask a peer to mesh.
    fn cut(grid: &Grid, corner: IVec3) -> Option<Self> {
        // These coordinates include the padding, so the chunk itself starts at (1, 1, 1).
        let kind = |x, y, z| grid.get(corner + ivec3(x, y, z) - 1).kind();
        let padded_cells = cells(IVec3::splat(64));
        let kinds: Vec<u16> = padded_cells.iter().map(|at| kind(at.z, at.y, at.x)).collect();

        let has_air = kinds.contains(&0);
        let has_blocks = cells(IVec3::splat(EDGE)).iter().any(|at| kind(at.x + 1, at.y + 1, at.z + 1) != 0);
        if !has_air || !has_blocks {
            return None;
        }
        Some(Self {
            corner,
            opaque: binary_greedy_meshing::compute_opaque_mask::<{ EDGE as usize }>(&kinds, &BTreeSet::new()),
            transparent: vec![0; 64 * 64].into(),
            voxels: padded_cells.iter().map(|at| Kind(kind(at.x, at.z, at.y))).collect(),
            kinds,
        })
    }

    fn mesh_binary(&self, mesher: &mut BinaryMesher) {
        mesher.clear();
        mesher.mesh(&self.kinds, &BTreeSet::new());
    }

    fn mesh_masked(&self, mesher: &mut BinaryMesher) {
        mesher.clear();
        mesher.fast_mesh(&self.kinds, &self.opaque, &self.transparent);
    }

    fn mesh_block(&self, buffer: &mut GreedyQuadsBuffer) {
        let shape = ConstShape3u32::<64, 64, 64>;
        greedy_quads(&self.voxels, &shape, [0; 3], [63; 3], &RIGHT_HANDED_Y_UP_CONFIG.faces, buffer);
    }

    fn add_binary_faces(&self, mesher: &mut BinaryMesher, faces: &mut FaceChecksum) {
        self.mesh_binary(mesher);
        let order = [Face::Top, Face::Bottom, Face::East, Face::West, Face::South, Face::North];
        for (face, quads) in order.into_iter().zip(&mesher.quads) {
            for quad in quads {
                let width = quad.width() as i32;
                let height = quad.height() as i32;
                // A quad's position is one of its corners. `offset` goes from the quad's lowest cell to that corner.
                let (size, offset) = match face {
                    Face::Top => (ivec3(width, 1, height), IVec3::Y),
                    Face::Bottom => (ivec3(width, 1, height), IVec3::X * width),
                    Face::East => (ivec3(1, width, height), ivec3(1, width, 0)),
                    Face::West => (ivec3(1, width, height), IVec3::ZERO),
                    Face::South => (ivec3(width, height, 1), ivec3(width, 0, 1)),
                    Face::North => (ivec3(width, height, 1), IVec3::ZERO),
                };
                let position = IVec3::from_array(quad.xyz().map(|axis| axis as i32));
                faces.add(self.corner + position - offset, size, face, quad.voxel_id() as u16);
            }
        }
    }

    fn add_block_faces(&self, buffer: &mut GreedyQuadsBuffer, faces: &mut FaceChecksum) {
        self.mesh_block(buffer);
        for (index, face) in Face::ALL.into_iter().enumerate() {
            let side = &RIGHT_HANDED_Y_UP_CONFIG.faces[index];
            for quad in &buffer.quads.groups[index] {
                let [low, .., high] = side.quad_corners(quad).map(|corner| UVec3::from(corner.to_array()).as_ivec3());
                // This position includes the padding.
                let first = UVec3::from(quad.minimum).as_ivec3();
                let kind = self.voxels[(first.x + 64 * first.y + 64 * 64 * first.z) as usize].0;
                faces.add(self.corner + first - 1, (high - low).max(IVec3::ONE), face, kind);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Kind(u16);

impl Voxel for Kind {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Kind {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}
