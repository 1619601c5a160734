//! Large voxel worlds: `cargo bench --bench voxels -- [memory] [edits] [drawing] [growth]`.

mod boxes;
#[path = "../../tests/it/heap.rs"]
mod heap;
#[path = "../measure/mod.rs"]
mod measure;

use std::time::Duration;

use measure::{Target, figure, race, row, time};
use tickstone::level::{Camera, Light, SceneSettings};
use tickstone::physics::{Character, Collider, RigidBody, SimPhysics};
use tickstone::prelude::*;
use tickstone::render::{Headless, Preset, Renderer};
use tickstone::voxel::{Block, BlockType, Voxels, landscape};
use tickstone_voxel::{ChunkMesh, Remesher};

const LARGE: IVec3 = ivec3(1024, 128, 1024);
const TENTH: IVec3 = ivec3(320, 128, 320);
const HUNDREDTH: IVec3 = ivec3(102, 128, 102);

fn main() {
    measure::run_groups(&[("memory", memory), ("edits", edits), ("drawing", drawing), ("growth", growth)]);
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
    sim.add_character(walker, Character::default()).expect("the default is sound");
    walker
}

fn mesh(sim: &Sim) -> Vec<(IVec3, ChunkMesh)> {
    let voxels = sim.resource::<Voxels>();
    Remesher::default().finish(&voxels.grid, &voxels.palette)
}

fn renderer() -> Renderer {
    Renderer::new(&Headless::new().expect("drawing needs EGL"), Preset::Full).expect("drawing needs OpenGL 3.3")
}

fn draw(renderer: &mut Renderer, sim: &Sim) -> image::RgbaImage {
    let picture = renderer.draw_image(sim, 1.0, 1280, 720).expect("it is a common size");
    assert_eq!(renderer.take_diagnostics(), []);
    picture
}

fn memory() {
    let mut held = vec![heap::in_process()];
    let mut session = world(LARGE);
    held.push(heap::in_process());
    let meshes = mesh(session.sim());
    held.push(heap::in_process());

    let sim = session.sim_mut();
    let walker = add_walker(sim);
    for (x, z) in (0..100).map(|index| (index % 10 * 100 - 455, index / 10 * 100 - 455)) {
        let body = sim.spawn("Crate", (Transform::at(ground(sim, x, z).as_vec3() + Vec3::Y * 3.0),));
        sim.add_collider(body, Collider::cuboid(Vec3::ONE)).expect("its size is sound");
        sim.add_rigid_body(body, RigidBody::dynamic(10.0)).expect("its mass is sound");
    }
    for _ in 0..1200 {
        sim.walk(walker, Vec3::X * 6.0);
        if sim.is_grounded(walker) {
            sim.jump(walker, 7.0);
        }
        sim.step(&[]);
    }
    let place = sim.world_position(walker);
    assert!(place.x > 30.0 && place.y > 0.0, "the walker got no further than {place}");
    held.push(heap::in_process());

    let [blocks, quads, colliders] = [0, 1, 2].map(|step| (held[step + 1] - held[step]) as f64 / f64::from(1 << 20));
    let count = |mesh: &(IVec3, ChunkMesh)| mesh.1.quads().len();
    let (cells, faces) = (sim.resource::<Voxels>().grid.block_count(), meshes.iter().map(count).sum::<usize>());
    let parts = format!("{blocks:.1} for {cells} blocks, {quads:.1} for {faces} quads, {colliders:.1} for physics");
    let total = blocks + quads + colliders;
    let work = "The heap of 1024 × 128 × 1024, with a walker and 100 crates";
    figure(work, format!("{total:.1} MiB: {parts}"), if total <= 300.0 { "300 MiB: met" } else { "300 MiB: MISSED" });

    drop(meshes);
    draw(&mut renderer(), sim);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        figure("The whole process at its peak, having drawn all of it", peak.trim(), "");
    }
}

fn edits() {
    let [mut large, mut small] = [LARGE, HUNDREDTH].map(|size| {
        let mut session = world(size);
        let beside = ground(session.sim(), 1, 0);
        add_walker(session.sim_mut());
        session.run(60).expect("nothing fails");
        let mut snapshot = session.sim().snapshot().expect("every component is registered");
        move || {
            let sim = session.sim_mut();
            let before = sim.resource::<Voxels>().grid.digest();
            let mut tick = |block| {
                sim.resource_mut::<Voxels>().set(beside, block);
                sim.step(&[]);
                sim.snapshot_into(&mut snapshot).expect("every component is registered");
                (sim.hash(), sim.resource::<Voxels>().grid.digest())
            };
            let mut hashes = [(0, 0); 2];
            let taken = time(|| hashes = [Block::AIR, Block::new(7)].map(&mut tick));
            assert!(hashes[0].0 != hashes[1].0 && hashes[0].1 != before);
            taken / 2
        }
    });
    let [large, small] = race(2000, [&mut large, &mut small]);
    let work = "A tick with an edit beside a character, its snapshot and its hash, in 1024 × 128 × 1024";
    row(work, large, "102 × 128 × 102", small, Target::AtMost(2.0));
}

fn drawing() {
    let mut session = world(ivec3(160, 64, 160));
    let voxels = session.sim_mut().resource_mut::<Voxels>();
    for block in (1..=8).map(Block::new) {
        // The boxes have no grain.
        let color = BlockType::stand_in(block).color.truncate();
        voxels.palette_mut().set(block, BlockType::colored(color));
    }
    let sim = session.sim();
    let mut ours = renderer();
    let picture = draw(&mut ours, sim);
    let [mut all, mut exposed] = [true, false].map(|buried| {
        let mut theirs = renderer();
        theirs.features.remove("voxels").expect("it is built in");
        let boxes = boxes::Boxes::new(theirs.gpu(), sim.resource(), &mesh(sim), buried);
        theirs.features.add(boxes).expect("its name is free");
        let other = draw(&mut theirs, sim);
        let is_alike =
            |(a, b): (&image::Rgba<u8>, &image::Rgba<u8>)| a.0.iter().zip(b.0).all(|(a, b)| a.abs_diff(b) <= 2);
        let alike =
            picture.pixels().zip(other.pixels()).filter(|&pair| is_alike(pair)).count() as f64 / (1280.0 * 720.0);
        // They differ along edges, where the quads overlap by a part of a pixel.
        assert!(alike > 0.95, "only {alike} of the pixels are alike");
        move || time(|| draw(&mut theirs, sim))
    });
    let [quads, all, exposed] = race(3, [&mut || time(|| draw(&mut ours, sim)), &mut all, &mut exposed]);
    let device = ours.gpu().context().get_opengl_renderer_string();
    let work = format!("Drawing 160 × 64 × 160 at 1280 × 720 on {device}");
    row(&work, quads, "an instanced box for each block", all, Target::Faster(10.0));
    row(&work, quads, "boxes for only the blocks that touch air", exposed, Target::None);
}

fn growth() {
    let [large, small] = [LARGE, TENTH].map(world);
    let chunks = |session: &Session| session.sim().resource::<Voxels>().grid.chunk_count();
    let (many, fewer) = (chunks(&large), format!("{} chunks", chunks(&small)));
    let compare = |work: &str, rounds, [a, b]: [&mut dyn FnMut() -> Duration; 2]| {
        let [large, small] = race(rounds, [a, b]);
        row(format!("{work} {many} chunks"), large, &fewer, small, Target::AtMost(13.0));
    };
    compare("Meshing", 5, [&mut || time(|| mesh(large.sim())), &mut || time(|| mesh(small.sim()))]);
    let [mut a, mut b] = [(); 2].map(|()| renderer());
    compare("Drawing", 4, [&mut || time(|| draw(&mut a, large.sim())), &mut || time(|| draw(&mut b, small.sim()))]);
}
