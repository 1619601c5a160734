//! Digging and building in a generated landscape, in the first person.
//!
//! WASD walks, the mouse looks, and Space jumps. The left button digs, the right one builds, and Q changes the block.
//! Holding R rewinds the game, edits included.

use tickstone::Explorer;
use tickstone::level::{Camera, Drawing, Fog, FogMode, SceneSettings};
use tickstone::prelude::*;
use tickstone::voxel::{Block, BlockType, Voxels, landscape};

const SIZE: IVec3 = ivec3(256, 48, 256);
const SEA_LEVEL: i32 = 16;
/// How far away the player can dig and build, in metres.
const REACH: f32 = 7.0;
/// From the player's centre to the camera.
const EYE_OFFSET: Vec3 = vec3(0.0, 0.7, 0.0);
/// In radians a second, with the stick fully over.
const TURN_SPEED: f32 = 2.0;
/// Just short of straight up or down, in radians.
const MAX_PITCH: f32 = 1.55;

const GRASS: Block = Block::new(1);
const WOOD: Block = Block::new(5);
const LEAVES: Block = Block::new(6);
const BRICK: Block = Block::new(7);
const WATER: Block = Block::new(9);
const GLASS: Block = Block::new(10);
const LAMP: Block = Block::new(11);
const BUILDING_BLOCKS: [Block; 4] = [BRICK, WOOD, GLASS, LAMP];

#[derive(Clone, Serialize, Deserialize)]
struct Builder {
    camera: Entity,
    /// A pale box around the block that is aimed at.
    marker: Entity,
    /// A small cube that shows the block to build with.
    hand: Entity,
    yaw: f32,
    pitch: f32,
    /// The block to build with, as an index into [`BUILDING_BLOCKS`].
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
        .system_in(Stage::Late, update_builder)
        .rewind_key("r")
        .run()
}

fn make_land(sim: &mut Sim) {
    let voxels = sim.resources.get_mut::<Voxels>();
    voxels.grid = landscape(SIZE, 3).expect("it is far below the limit");
    voxels.sky = Some("sky.png".into());

    // Types 1 to 8 already look like earth, wood and so on.
    let water = BlockType::translucent(vec4(0.03, 0.22, 0.45, 0.7)).with_roughness(0.15).with_solid(false);
    let glass = BlockType::translucent(vec4(0.7, 0.9, 1.0, 0.3)).with_roughness(0.15);
    let lamp = BlockType::colored(vec3(1.0, 0.6, 0.2)).with_emissive(vec3(3.0, 1.5, 0.4));
    voxels.palette_mut().set(WATER, water);
    voxels.palette_mut().set(GLASS, glass);
    voxels.palette_mut().set(LAMP, lamp);

    // Flood the low ground, and plant trees on the grass, away from where the player starts.
    for z in -SIZE.z / 2..SIZE.z / 2 {
        for x in -SIZE.x / 2..SIZE.x / 2 {
            let ground = ground_at(voxels, x, z);
            let is_near_start = x.abs() <= 10 && z.abs() <= 10;
            if ground.y < SEA_LEVEL {
                voxels.grid.extend((ground.y + 1..=SEA_LEVEL).map(|y| (ivec3(x, y, z), WATER)));
            } else if voxels.get(ground) == GRASS && !is_near_start && sim.rng.chance(0.004) {
                plant_tree(voxels, ground);
            }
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

/// The highest solid block of a column.
fn ground_at(voxels: &Voxels, x: i32, z: i32) -> IVec3 {
    let above = ivec3(x, SIZE.y, z).as_vec3();
    match voxels.raycast(above, Vec3::NEG_Y, above.y) {
        Some(hit) => hit.cell,
        None => ivec3(x, 0, z),
    }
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

fn spawn_pale_cube(sim: &mut Sim, name: &str, position: Vec3, size: f32) -> Entity {
    let transform = Transform { scale: Vec3::splat(size), ..Transform::at(position) };
    let surface = Surface::default().with_color(vec4(1.0, 1.0, 1.0, 0.15)).with_unlit(true);
    let drawing = Drawing::default().with_cast_shadows(false);
    sim.spawn(name, (transform, MeshRef::shape(Shape::Box), surface, drawing))
}

fn make_builder(sim: &mut Sim) {
    let camera = sim.spawn("Camera", (Transform::IDENTITY, Camera::default().with_fov(1.15).with_clip_end(140.0)));
    let marker = spawn_pale_cube(sim, "Marker", Vec3::ZERO, 1.02);
    let hand = spawn_pale_cube(sim, "Hand", vec3(0.17, -0.1, -0.25), 0.05);
    sim.set_parent(hand, Some(camera)).expect("there is no cycle");

    // An `Explorer` walks and jumps by the player's input, so this game only has to look, dig and build.
    let mut explorer = Explorer::default();
    explorer.home = ground_at(sim.resource::<Voxels>(), 0, 0).as_vec3() + Vec3::Y * 1.5;
    explorer.jump_speed = 7.5;
    let builder = Builder { camera, marker, hand, yaw: 0.0, pitch: -0.45, holding: 0 };
    let player = sim.spawn("Player", (Transform::at(explorer.home), explorer, builder));

    let mut character = Character::new(0.35, 1.8);
    character.gravity_scale = 2.2;
    sim.add_character(player, character).expect("its sizes are valid");
    sim.input.cursor_captured = true;
}

/// It runs after physics, so that the camera is where the player ended this tick.
fn update_builder(sim: &mut Sim) {
    let Some((player, mut builder)) = sim.first::<Builder>() else { return };
    let Some(Transform { position, .. }) = sim.get::<Transform>(player) else { return };

    let turn = sim.input.vector("Look") * TURN_SPEED * sim.time.dt;
    builder.yaw -= turn.x;
    builder.pitch = (builder.pitch + turn.y).clamp(-MAX_PITCH, MAX_PITCH);
    let rotation = Quat::from_rotation_y(builder.yaw) * Quat::from_rotation_x(builder.pitch);
    let eye = position + EYE_OFFSET;
    sim.set_world_pose(builder.camera, eye, rotation);

    if sim.input.just_pressed("Change") {
        builder.holding = (builder.holding + 1) % BUILDING_BLOCKS.len();
    }
    let block = BUILDING_BLOCKS[builder.holding];
    let forward = rotation * Vec3::NEG_Z;
    dig_or_build(sim, position, forward, block);
    show_block_in_hand(sim, builder.hand, block);

    // Aim again, since the block that was aimed at may just have changed.
    let aimed = sim.resource::<Voxels>().raycast(eye, forward, REACH);
    sim.set_visible(builder.marker, aimed.is_some());
    if let Some(hit) = aimed {
        sim.set_world_pose(builder.marker, hit.cell.as_vec3(), Quat::IDENTITY);
    }

    sim.set(player, builder);
}

fn dig_or_build(sim: &mut Sim, player_position: Vec3, forward: Vec3, block: Block) {
    let voxels = sim.resources.get_mut::<Voxels>();
    let Some(hit) = voxels.raycast(player_position + EYE_OFFSET, forward, REACH) else { return };

    // The lowest layer cannot be dug, so that the player never falls out of the world.
    if sim.input.just_pressed("Dig") && hit.cell.y > 0 {
        voxels.set(hit.cell, Block::AIR);
    } else if sim.input.just_pressed("Build") && !overlaps_player(hit.adjacent(), player_position) {
        voxels.set(hit.adjacent(), block);
    }
}

fn overlaps_player(cell: IVec3, player_position: Vec3) -> bool {
    // Half a block plus half the character, with a little less in height so that it can build under its feet.
    let distance = (cell.as_vec3() - player_position).abs();
    distance.x < 0.85 && distance.y < 1.38 && distance.z < 0.85
}

fn show_block_in_hand(sim: &mut Sim, hand: Entity, block: Block) {
    let block_type = sim.resource::<Voxels>().palette.get(block);
    let surface = Surface::default().with_color(block_type.color).with_emissive(block_type.emissive);
    sim.set(hand, surface);
}
