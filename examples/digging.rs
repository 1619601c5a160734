//! Digging and building in a generated landscape, in the first person.
//!
//! WASD and the mouse move, and Space jumps. The left button digs, the right one builds, Q changes the block, and
//! holding R turns back time, edits and all.

use tickstone::Explorer;
use tickstone::assets::{MeshRef, Shape};
use tickstone::level::{Camera, Drawing, Fog, FogMode, Light, SceneSettings, Surface};
use tickstone::prelude::*;
use tickstone::voxel::{Block, BlockType, Voxels, landscape};

const SIZE: IVec3 = ivec3(256, 48, 256);
const SEA_LEVEL: i32 = 16;
const REACH: f32 = 7.0;
const EYE: Vec3 = vec3(0.0, 0.7, 0.0);

const GRASS: Block = Block::new(1);
const WOOD: Block = Block::new(5);
const LEAVES: Block = Block::new(6);
const BRICK: Block = Block::new(7);
const WATER: Block = Block::new(9);
const GLASS: Block = Block::new(10);
const LAMP: Block = Block::new(11);
const STOCK: [Block; 4] = [BRICK, WOOD, GLASS, LAMP];

#[derive(Clone, Serialize, Deserialize)]
struct Builder {
    camera: Entity,
    /// A pale box around the block that is aimed at.
    marker: Entity,
    /// A small cube that shows the block to build with.
    hand: Entity,
    yaw: f32,
    pitch: f32,
    /// An index into [`STOCK`].
    holding: usize,
}

fn main() -> ExitCode {
    let actions = vec![
        Action::button("Dig", [Binding::mouse("left"), Binding::gamepad("button", 7)]),
        Action::button("Build", [Binding::mouse("right"), Binding::gamepad("button", 6)]),
        Action::button("Change", [Binding::key("q"), Binding::gamepad("button", 3)]),
    ];
    Game::new()
        .component::<Builder>("Builder")
        .input_map(ActionMap::new("Building", actions))
        .on_start(make_land)
        .on_start(make_builder)
        .system_in(Stage::Late, build)
        .rewind_key("r")
        .run()
}

fn make_land(sim: &mut Sim) {
    let voxels = sim.resources.get_mut::<Voxels>();
    voxels.grid = landscape(SIZE, 3).expect("it is far below the limit");
    voxels.sky = Some("sky.png".into());

    // Types 1 to 8 already look like earth, wood and so on.
    for (block, look) in [
        (WATER, BlockType::translucent(vec4(0.03, 0.22, 0.45, 0.7)).with_roughness(0.15).with_solid(false)),
        (GLASS, BlockType::translucent(vec4(0.7, 0.9, 1.0, 0.3)).with_roughness(0.15)),
        (LAMP, BlockType::colored(vec3(1.0, 0.6, 0.2)).with_emissive(vec3(3.0, 1.5, 0.4))),
    ] {
        voxels.palette_mut().set(block, look);
    }

    for (x, z) in (-SIZE.z / 2..SIZE.z / 2).flat_map(|z| (-SIZE.x / 2..SIZE.x / 2).map(move |x| (x, z))) {
        let ground = ground_at(voxels, x, z);
        if ground.y < SEA_LEVEL {
            voxels.grid.extend((ground.y + 1..=SEA_LEVEL).map(|y| (ground.with_y(y), WATER)));
        } else if voxels.get(ground) == GRASS && x.abs().max(z.abs()) > 10 && sim.rng.chance(0.004) {
            plant_tree(voxels, ground);
        }
    }

    sim.spawn("Sun", (Transform::at(vec3(4.0, 6.0, 3.0)).looking_at(Vec3::ZERO), Light::sun(2.8)));
    let scene = sim.resource_mut::<SceneSettings>();
    scene.ambient_color = vec3(0.3, 0.35, 0.45);
    scene.fog = Some(
        Fog::default()
            .with_mode(FogMode::Linear)
            .with_color(vec3(0.5, 0.72, 1.0))
            .with_start(50.0)
            .with_end(130.0)
            .with_density(0.0),
    );
}

fn ground_at(voxels: &Voxels, x: i32, z: i32) -> IVec3 {
    let above = ivec3(x, SIZE.y, z).as_vec3();
    voxels.raycast(above, Vec3::NEG_Y, above.y).map_or(ivec3(x, 0, z), |hit| hit.cell)
}

fn plant_tree(voxels: &mut Voxels, ground: IVec3) {
    let parts = [
        (ivec3(-2, 4, -2), ivec3(2, 5, 2), LEAVES),
        (ivec3(-1, 6, -1), ivec3(1, 7, 1), LEAVES),
        (IVec3::Y, IVec3::Y * 5, WOOD),
    ];
    for (from, to, block) in parts {
        voxels.fill(ground + from, ground + to, block).expect("a tree is small");
    }
}

fn make_builder(sim: &mut Sim) {
    let cube = |position, size| {
        let drawing = Drawing::default().with_cast_shadows(false);
        let pale = Surface::default().with_color(vec4(1.0, 1.0, 1.0, 0.15)).with_unlit(true);
        (Transform { scale: Vec3::splat(size), ..Transform::at(position) }, MeshRef::shape(Shape::Box), pale, drawing)
    };
    let camera = sim.spawn("Camera", (Transform::IDENTITY, Camera::default().with_fov(1.15).with_clip_end(140.0)));
    let marker = sim.spawn("Marker", cube(Vec3::ZERO, 1.02));
    let hand = sim.spawn("Hand", cube(vec3(0.17, -0.1, -0.25), 0.05));
    sim.set_parent(hand, Some(camera)).expect("there is no cycle");

    let mut explorer = Explorer::default();
    (explorer.home, explorer.jump_speed) = (ground_at(sim.resource(), 0, 0).as_vec3() + Vec3::Y * 1.5, 7.5);
    let builder = Builder { camera, marker, hand, yaw: 0.0, pitch: -0.45, holding: 0 };
    let player = sim.spawn("Player", (Transform::at(explorer.home), explorer, builder));
    let mut character = Character::new(0.35, 1.8);
    character.gravity_scale = 2.2;
    sim.add_character(player, character).expect("its sizes are sound");
    sim.input.cursor_captured = true;
}

fn build(sim: &mut Sim) {
    let Some((body, builder)) = sim.world.query_mut::<(&Transform, &mut Builder)>().into_iter().next() else { return };
    let turn = sim.input.vector("Look") * 2.0 * sim.time.dt;
    (builder.yaw, builder.pitch) = (builder.yaw - turn.x, (builder.pitch + turn.y).clamp(-1.55, 1.55));
    builder.holding = (builder.holding + usize::from(sim.input.just_pressed("Change"))) % STOCK.len();
    let (body, Builder { camera, marker, hand, yaw, pitch, holding }) = (body.position, builder.clone());
    let rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch);
    sim.set_world_pose(camera, body + EYE, rotation);

    let voxels = sim.resources.get_mut::<Voxels>();
    let aim = |voxels: &Voxels| voxels.raycast(body + EYE, rotation * Vec3::NEG_Z, REACH);
    let is_in_the_way = |cell: IVec3| (cell.as_vec3() - body).abs().cmplt(vec3(0.85, 1.38, 0.85)).all();
    match aim(voxels) {
        Some(hit) if sim.input.just_pressed("Dig") && hit.cell.y > 0 => _ = voxels.set(hit.cell, Block::AIR),
        Some(hit) if sim.input.just_pressed("Build") && !is_in_the_way(hit.adjacent()) => {
            voxels.set(hit.adjacent(), STOCK[holding]);
        }
        _ => {}
    }

    let (aimed, look) = (aim(voxels), voxels.palette.get(STOCK[holding]));
    if let Ok(surface) = sim.world.query_one_mut::<&mut Surface>(hand) {
        *surface = Surface::default().with_color(look.color).with_emissive(look.emissive);
    }
    sim.set_visible(marker, aimed.is_some());
    if let Some(hit) = aimed {
        sim.set_world_pose(marker, hit.cell.as_vec3(), Quat::IDENTITY);
    }
}
