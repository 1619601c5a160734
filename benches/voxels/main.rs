//! Measures large voxel worlds: `cargo bench --bench voxels -- [memory] [edits] [drawing] [growth] [--check]`.

mod boxes;
#[path = "../../tests/it/heap.rs"]
mod heap;
#[path = "../measure/mod.rs"]
mod measure;

use std::time::Duration;

use image::RgbaImage;
use measure::report::{Limit, Report, Target};
use measure::{race, run_groups, time};
use tickstone::Snapshot;
use tickstone::level::{Camera, SceneSettings};
use tickstone::prelude::*;
use tickstone::render::{Headless, Preset, Renderer};
use tickstone::voxel::{Block, BlockType, Voxels, landscape};
use tickstone_voxel::{ChunkMesh, Remesher};

const LARGE: IVec3 = ivec3(1024, 128, 1024);
const TENTH: IVec3 = ivec3(320, 128, 320);
const HUNDREDTH: IVec3 = ivec3(102, 128, 102);

fn main() -> ExitCode {
    run_groups(&[("memory", memory), ("edits", edits), ("drawing", drawing), ("growth", growth)])
}

/// The whole engine, with a landscape that the camera sees all of.
fn world(size: IVec3) -> Session {
    let mut session = Game::new().start().expect("there is no level to fail");
    let sim = session.sim_mut();
    sim.resource_mut::<Voxels>().grid = landscape(size, 1).expect("it is below the limit");
    sim.resource_mut::<SceneSettings>().ambient_color = Vec3::splat(0.3);
    let sun = Light::sun(2.5).with_cast_shadows(false);
    sim.spawn("Sun", (Transform::at(vec3(2.0, 4.0, 1.0)).looking_at(Vec3::ZERO), sun));
    let centre = Vec3::Y * size.y as f32 * 0.4;
    let eye = Transform::at(centre + vec3(0.45, 0.6, 0.8) * size.x as f32).looking_at(centre);
    sim.spawn("Camera", (eye, Camera::default().with_clip_start(10.0).with_clip_end(3000.0)));
    session
}

fn ground(sim: &Sim, x: i32, z: i32) -> IVec3 {
    let hit = sim.resource::<Voxels>().raycast(ivec3(x, 200, z).as_vec3(), Vec3::NEG_Y, 200.0);
    hit.expect("the landscape has no holes").cell
}

fn add_walker(sim: &mut Sim) -> Entity {
    let walker = sim.spawn("Walker", (Transform::at(ground(sim, 0, 0).as_vec3() + Vec3::Y * 1.5),));
    sim.add_character(walker, Character::default()).expect("the default is valid");
    walker
}

fn mesh(sim: &Sim) -> Vec<(IVec3, ChunkMesh)> {
    let voxels = sim.resource::<Voxels>();
    Remesher::default().finish(&voxels.grid, &voxels.palette)
}

fn renderer() -> Renderer {
    Renderer::new(&Headless::new().expect("drawing needs EGL"), Preset::Full).expect("drawing needs OpenGL 3.3")
}

fn draw(renderer: &mut Renderer, sim: &Sim) -> RgbaImage {
    let picture = renderer.draw_image(sim, 1.0, 1280, 720).expect("it is a common size");
    assert_eq!(renderer.take_diagnostics(), []);
    picture
}

fn heap_mebibytes() -> f64 {
    heap::in_process() as f64 / (1024.0 * 1024.0)
}

/// Drops 100 crates all over the landscape and walks across it for 20 seconds, so that colliders are built for both.
fn exercise_physics(sim: &mut Sim) {
    let walker = add_walker(sim);
    for row in 0..10 {
        for column in 0..10 {
            let position = ground(sim, column * 100 - 455, row * 100 - 455).as_vec3() + Vec3::Y * 3.0;
            let body = sim.spawn("Crate", (Transform::at(position),));
            sim.add_collider(body, Collider::cuboid(Vec3::ONE)).expect("its size is valid");
            sim.add_rigid_body(body, RigidBody::dynamic(10.0)).expect("its mass is valid");
        }
    }

    for _ in 0..1200 {
        sim.walk(walker, Vec3::X * 6.0);
        if sim.is_grounded(walker) {
            sim.jump(walker, 7.0);
        }
        sim.step(&[]);
    }
    let position = sim.world_position(walker);
    assert!(position.x > 30.0 && position.y > 0.0, "the walker got no further than {position}");
}

fn memory(report: &mut Report) {
    let at_start = heap_mebibytes();
    let mut session = world(LARGE);
    let with_blocks = heap_mebibytes();
    let meshes = mesh(session.sim());
    let with_meshes = heap_mebibytes();
    exercise_physics(session.sim_mut());
    let with_physics = heap_mebibytes();

    let work = "The heap of 1024 × 128 × 1024, with a walker and 100 crates";
    report.amount(work, with_physics - at_start, "MiB", Limit::AtMost(300.0));
    let block_count = session.sim().resource::<Voxels>().grid.block_count();
    let quad_count: usize = meshes.iter().map(|(_, mesh)| mesh.quads().len()).sum();
    report.note(&format!("Of that, {block_count} blocks"), &format!("{:.1} MiB", with_blocks - at_start));
    report.note(&format!("Of that, {quad_count} quads"), &format!("{:.1} MiB", with_meshes - with_blocks));
    report.note("Of that, physics", &format!("{:.1} MiB", with_physics - with_meshes));

    drop(meshes);
    draw(&mut renderer(), session.sim());
    // Only Linux has this file. VmHWM is the most memory that the process has had resident.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        report.note("The whole process at its peak, having drawn all of it", peak.trim());
    }
}

/// A world in which one block beside a character is dug and put back, again and again.
struct EditedWorld {
    session: Session,
    snapshot: Snapshot,
    cell: IVec3,
}

impl EditedWorld {
    fn new(size: IVec3) -> Self {
        let mut session = world(size);
        let cell = ground(session.sim(), 1, 0);
        add_walker(session.sim_mut());
        session.run(60).expect("nothing fails");
        let snapshot = session.sim().snapshot().expect("every component is registered");
        Self { session, snapshot, cell }
    }

    /// Sets the block, runs a tick and takes a snapshot. Returns the hash of the game, and that of its blocks.
    fn tick_with(&mut self, block: Block) -> (u64, u64) {
        let sim = self.session.sim_mut();
        sim.resource_mut::<Voxels>().set(self.cell, block);
        sim.step(&[]);
        sim.snapshot_into(&mut self.snapshot).expect("every component is registered");
        (sim.hash(), sim.resource::<Voxels>().grid.digest())
    }

    /// The mean time of a tick that digs the block and a tick that puts one back.
    fn time_edit(&mut self) -> Duration {
        let blocks_before = self.session.sim().resource::<Voxels>().grid.digest();
        let start = measure::now();
        let (hash_when_dug, blocks_when_dug) = self.tick_with(Block::AIR);
        let (hash_when_filled, _) = self.tick_with(Block::new(7));
        let taken = start.elapsed();

        assert_ne!(hash_when_dug, hash_when_filled);
        assert_ne!(blocks_when_dug, blocks_before);
        taken / 2
    }
}

fn edits(report: &mut Report) {
    let mut large = EditedWorld::new(LARGE);
    let mut small = EditedWorld::new(HUNDREDTH);
    let [large_time, small_time] = race(2000, [&mut || large.time_edit(), &mut || small.time_edit()]);

    let work = "A tick with an edit beside a character, its snapshot and its hash, in 1024 × 128 × 1024";
    report.compare(work, large_time, "102 × 128 × 102", small_time, Target::AtMost(2.0));
}

/// The share of pixels whose channels all differ by at most 2.
fn share_of_matching_pixels(one: &RgbaImage, other: &RgbaImage) -> f64 {
    let mut matching = 0_u32;
    for (a, b) in one.pixels().zip(other.pixels()) {
        if (0..4).all(|channel| a[channel].abs_diff(b[channel]) <= 2) {
            matching += 1;
        }
    }
    f64::from(matching) / f64::from(one.width() * one.height())
}

/// A renderer that draws blocks as boxes. It is checked to give the `expected` picture.
fn box_renderer(sim: &Sim, draw_buried: bool, expected: &RgbaImage) -> Renderer {
    let mut renderer = renderer();
    renderer.features.remove("voxels").expect("it is built in");
    let boxes = boxes::Boxes::new(renderer.gpu(), sim.resource(), &mesh(sim), draw_buried);
    renderer.features.add(boxes).expect("its name is free");

    // The pictures differ along edges, where the quads overlap by a part of a pixel.
    let matching = share_of_matching_pixels(expected, &draw(&mut renderer, sim));
    assert!(matching > 0.95, "only {matching} of the pixels match");
    renderer
}

fn time_drawing(renderer: &mut Renderer, sim: &Sim) -> Duration {
    time(|| draw(renderer, sim))
}

fn drawing(report: &mut Report) {
    let mut session = world(ivec3(160, 64, 160));
    // The built-in block types have a grain, which the boxes cannot draw, so give them flat colours.
    let voxels = session.sim_mut().resource_mut::<Voxels>();
    for kind in 1..=8 {
        let block = Block::new(kind);
        let color = BlockType::fallback(block).color.truncate();
        voxels.palette_mut().set(block, BlockType::colored(color));
    }

    let sim = session.sim();
    let mut ours = renderer();
    let picture = draw(&mut ours, sim);
    let mut all_boxes = box_renderer(sim, true, &picture);
    let mut exposed_boxes = box_renderer(sim, false, &picture);

    let mut time_ours = || time_drawing(&mut ours, sim);
    let mut time_all = || time_drawing(&mut all_boxes, sim);
    let mut time_exposed = || time_drawing(&mut exposed_boxes, sim);
    let [quads, all, exposed] = race(3, [&mut time_ours, &mut time_all, &mut time_exposed]);

    let device = ours.gpu().context().get_opengl_renderer_string();
    let work = format!("Drawing 160 × 64 × 160 at 1280 × 720 on {device}");
    report.compare(&work, quads, "an instanced box for each block", all, Target::Faster(10.0));
    report.compare(&work, quads, "boxes for only the blocks that touch air", exposed, Target::None);
}

fn growth(report: &mut Report) {
    let large = world(LARGE);
    let small = world(TENTH);
    let many = format!("{} chunks", large.sim().resource::<Voxels>().grid.chunk_count());
    let few = format!("{} chunks", small.sim().resource::<Voxels>().grid.chunk_count());

    let [large_time, small_time] = race(5, [&mut || time(|| mesh(large.sim())), &mut || time(|| mesh(small.sim()))]);
    report.compare(&format!("Meshing {many}"), large_time, &few, small_time, Target::AtMost(13.0));

    let mut large_renderer = renderer();
    let mut small_renderer = renderer();
    let mut draw_large = || time_drawing(&mut large_renderer, large.sim());
    let mut draw_small = || time_drawing(&mut small_renderer, small.sim());
    let [large_time, small_time] = race(4, [&mut draw_large, &mut draw_small]);
    report.compare(&format!("Drawing {many}"), large_time, &few, small_time, Target::AtMost(13.0));
}
