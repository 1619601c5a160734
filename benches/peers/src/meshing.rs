//! Meshing one world on one thread, each library from its own storage and with its own best size of chunk.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;

use block_mesh::ndshape::ConstShape3u32;
use block_mesh::{GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads};
use glam::{IVec3, UVec3, ivec3};
use tickstone_voxel::{Block, CHUNK_EDGE, ChunkMesh, Face, Grid, Mesher, Palette, landscape};

use crate::measure::{Target, race, row, time};

/// The peers' chunk: with its shell, a row is one 64-bit word.
const EDGE: i32 = 62;
/// Whole chunks for the peers, and not for Tickstone.
const SIZE: IVec3 = ivec3(4 * EDGE, 2 * EDGE, 4 * EDGE);
const ROUNDS: usize = 7;

type BinaryMesher = binary_greedy_meshing::Mesher<{ EDGE as usize }>;

pub fn run() {
    let terrain = landscape(SIZE, 1).expect("it is small").translated((SIZE / 2).with_y(0));
    compare("terrain", &terrain);
    compare("caves", &filled(cave));
    compare("a checkerboard", &filled(|cell| Block::new((cell.element_sum() & 1) as u16)));
}

fn cells(size: IVec3) -> impl Iterator<Item = IVec3> {
    (0..size.y).flat_map(move |y| (0..size.z).flat_map(move |z| (0..size.x).map(move |x| ivec3(x, y, z))))
}

fn filled(block: fn(IVec3) -> Block) -> Grid {
    cells(SIZE).map(|cell| (cell, block(cell))).collect()
}

/// Winding hollows in rock of three strata.
fn cave(cell: IVec3) -> Block {
    let [x, y, z] = (cell.as_vec3() / 7.0).to_array();
    let density = x.sin() * (y * 1.3).cos() + y.sin() * (z * 0.7).cos() + z.sin() * (x * 0.9).cos();
    if density > 0.45 { Block::AIR } else { Block::new(1 + ((y + (x * 0.3).sin()) as u16 / 2) % 3) }
}

fn compare(name: &str, grid: &Grid) {
    let mut plain = Ours::new(grid, false);
    let mut shaded = Ours::new(grid, true);
    let chunks: Vec<Padded> = cells(SIZE / EDGE).filter_map(|place| Padded::cut(grid, place * EDGE)).collect();
    let (mut binary, mut masked) = (BinaryMesher::new(), BinaryMesher::new());
    let mut buffer = GreedyQuadsBuffer::new(64 * 64 * 64);

    let faces = plain.faces();
    assert_eq!(shaded.faces(), faces, "occlusion changes which faces show in {name}");
    assert_eq!(chunks.iter().fold(Faces::default(), |sum, chunk| chunk.binary_faces(&mut binary, sum)), faces);
    assert_eq!(chunks.iter().fold(Faces::default(), |sum, chunk| chunk.block_faces(&mut buffer, sum)), faces);

    let [plain, shaded, binary, masked, block] = race(
        ROUNDS,
        [
            &mut || time(|| plain.mesh_each(|_, mesh| _ = black_box(mesh))),
            &mut || time(|| shaded.mesh_each(|_, mesh| _ = black_box(mesh))),
            &mut || time(|| chunks.iter().for_each(|chunk| chunk.mesh_binary(black_box(&mut binary)))),
            &mut || time(|| chunks.iter().for_each(|chunk| chunk.mesh_masked(black_box(&mut masked)))),
            &mut || time(|| chunks.iter().for_each(|chunk| chunk.mesh_block(black_box(&mut buffer)))),
        ],
    );
    row(format!("Meshing {name}"), plain, "binary-greedy-meshing's `mesh`", binary, Target::Faster(1.5));
    row(format!("Meshing {name}"), plain, "its `fast_mesh`, given masks", masked, Target::None);
    row(format!("Meshing {name}, with occlusion"), shaded, "block-mesh, with none", block, Target::Faster(3.0));
}

/// The number of block faces that quads cover, and a sum of their hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Faces(u64, u64);

impl Faces {
    /// Adds one face of each cell in a box.
    fn with(self, first: IVec3, size: IVec3, face: Face, kind: u16) -> Self {
        cells(size).fold(self, |Self(count, sum), step| {
            let mut hasher = DefaultHasher::new();
            (first + step, face, kind).hash(&mut hasher);
            Self(count + 1, sum.wrapping_add(hasher.finish()))
        })
    }
}

struct Ours<'a> {
    grid: &'a Grid,
    mesher: Mesher,
    mesh: ChunkMesh,
}

impl<'a> Ours<'a> {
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

    fn faces(&mut self) -> Faces {
        let mut faces = Faces::default();
        self.mesh_each(|corner, mesh| {
            for quad in mesh.quads() {
                let ([along, up], more) = (quad.face().tangents(), quad.size() - 1);
                let size = along * more.x + up * more.y + 1;
                faces = faces.with(corner + quad.cell(), size, quad.face(), quad.block().kind());
            }
        });
        faces
    }
}

/// A chunk with its shell, laid out for each peer before the clock starts.
struct Padded {
    corner: IVec3,
    /// Z fastest, then X.
    kinds: Vec<u16>,
    opaque: Box<[u64]>,
    transparent: Box<[u64]>,
    /// X fastest, then Y.
    voxels: Vec<Kind>,
}

impl Padded {
    /// `None` for a chunk of nothing but air or nothing but blocks, which a game would not ask a peer to mesh.
    fn cut(grid: &Grid, corner: IVec3) -> Option<Self> {
        let kind = |x, y, z| grid.get(corner + ivec3(x, y, z) - 1).kind();
        let kinds: Vec<u16> = cells(IVec3::splat(64)).map(|at| kind(at.z, at.y, at.x)).collect();
        let is_mixed =
            kinds.contains(&0) && cells(IVec3::splat(EDGE)).any(|at| kind(at.x + 1, at.y + 1, at.z + 1) != 0);
        is_mixed.then(|| Self {
            corner,
            opaque: binary_greedy_meshing::compute_opaque_mask::<{ EDGE as usize }>(&kinds, &BTreeSet::new()),
            transparent: vec![0; 64 * 64].into(),
            voxels: cells(IVec3::splat(64)).map(|at| Kind(kind(at.x, at.z, at.y))).collect(),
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

    fn binary_faces(&self, mesher: &mut BinaryMesher, mut faces: Faces) -> Faces {
        self.mesh_binary(mesher);
        let order = [Face::Top, Face::Bottom, Face::East, Face::West, Face::South, Face::North];
        for (face, quad) in order.iter().zip(&mesher.quads).flat_map(|(&face, all)| all.iter().map(move |q| (face, q)))
        {
            let (width, height) = (quad.width() as i32, quad.height() as i32);
            // Its position is a corner of the quad, which for three faces is not the lowest.
            let (size, back) = match face {
                Face::Top => (ivec3(width, 1, height), IVec3::Y),
                Face::Bottom => (ivec3(width, 1, height), IVec3::X * width),
                Face::East => (ivec3(1, width, height), ivec3(1, width, 0)),
                Face::West => (ivec3(1, width, height), IVec3::ZERO),
                Face::South => (ivec3(width, height, 1), ivec3(width, 0, 1)),
                Face::North => (ivec3(width, height, 1), IVec3::ZERO),
            };
            let first = self.corner + IVec3::from_array(quad.xyz().map(|axis| axis as i32)) - back;
            faces = faces.with(first, size, face, quad.voxel_id() as u16);
        }
        faces
    }

    fn block_faces(&self, buffer: &mut GreedyQuadsBuffer, mut faces: Faces) -> Faces {
        self.mesh_block(buffer);
        for ((face, side), quads) in Face::ALL.into_iter().zip(RIGHT_HANDED_Y_UP_CONFIG.faces).zip(&buffer.quads.groups)
        {
            for quad in quads {
                let [low, .., high] = side.quad_corners(quad).map(|corner| UVec3::from(corner.to_array()).as_ivec3());
                let first = UVec3::from(quad.minimum).as_ivec3();
                let kind = self.voxels[first.dot(ivec3(1, 64, 64 * 64)) as usize].0;
                faces = faces.with(self.corner + first - 1, (high - low).max(IVec3::ONE), face, kind);
            }
        }
        faces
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
