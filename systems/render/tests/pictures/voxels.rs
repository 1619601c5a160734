//! The voxel world and its sky.

use glam::{IVec3, UVec2, Vec3, ivec3, vec3};
use tickstone_appearance::{Environment, Light, set_visible};
use tickstone_assets::Shape;
use tickstone_data::Value;
use tickstone_render::{Feature, Frame, Result};
use tickstone_sim::Transform;
use tickstone_voxel::{Atlas, Block, BlockType, Face, Opacity, Voxels, landscape};

use crate::models::png;
use crate::studio::{BLUE, GREEN, RED, Studio, WHITE, assert_near, at, sized};

const ONE: Block = Block::new(1);
const TWO: Block = Block::new(2);

impl Studio {
    fn voxels(&mut self) -> &mut Voxels {
        self.sim.resource_mut()
    }

    /// A type that shows exactly `light`, times its tile, however it is lit.
    fn glowing(&mut self, block: Block, light: Vec3, change: impl FnOnce(&mut BlockType)) {
        let mut block_type = BlockType::colored(Vec3::ZERO);
        block_type.emissive = light;
        change(&mut block_type);
        self.voxels().palette_mut().set(block, block_type);
    }

    /// Three rows of three tiles of 16 pixels, in a magenta grid. `pixel` gets the tile and the place in it.
    fn atlas(&mut self, pixel: impl Fn(u32, UVec2) -> [u8; 4]) {
        let sheet = png(52, 52, |x, y| match (x % 17, y % 17) {
            (0, _) | (_, 0) => [255, 0, 255, 255],
            (across, down) => pixel(x / 17 + y / 17 * 3, UVec2::new(across, down) - 1),
        });
        self.write("tiles.png", sheet);
        let atlas = Atlas { file: "tiles.png".into(), tile_size: Some(16), columns: None, margin: 1, spacing: 1 };
        self.voxels().palette_mut().set_atlas(Some(atlas));
    }

    fn look_at(&mut self, eye: Vec3, target: Vec3) {
        self.add(self.camera, at(eye).looking_at(target));
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_tile_takes_nothing_from_its_neighbours_at_any_distance() {
    let mut studio = Studio::new(vec3(0.3, 1.6, 6.0));
    studio.atlas(|tile, _| if tile == 4 { [0, 255, 0, 255] } else { [255, 0, 0, 255] });
    studio.glowing(ONE, WHITE, |block_type| block_type.tiles = [Some(4); 6]);
    studio.voxels().fill(ivec3(-200, 0, -400), ivec3(200, 0, 8), ONE).unwrap();
    for samples in [1, 4] {
        studio.scene().post_processing.as_mut().unwrap().msaa_samples = samples;
        let picture = studio.picture();
        assert_near(picture.at(0.0, 0.5, -100.0), GREEN, 0.01);
        assert_eq!(picture.places(|color| color.x > 0.0 || color.z > 0.0), []);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn tiles_repeat_upright_and_unmirrored_on_each_side() {
    let mut studio = Studio::facing();
    // Red at the top left and green at the top right; the amount of blue below tells the tiles apart.
    studio.atlas(|tile, place| match (place.x < 8, place.y < 8) {
        (true, true) => [255, 0, 0, 255],
        (false, true) => [0, 255, 0, 255],
        _ => [0, 0, 30 * tile as u8, 255],
    });
    studio.glowing(ONE, WHITE, |block_type| block_type.tiles = [0, 1, 2, 3, 4, 5].map(Some));
    studio.voxels().fill(IVec3::splat(1), IVec3::splat(3), ONE).unwrap();
    for face in Face::ALL {
        let (centre, out) = (Vec3::splat(2.0), face.normal().as_vec3());
        studio.look_at(centre + out * 6.0, centre);
        let picture = studio.picture();
        let turn = studio.sim.transform(studio.camera).rotation;
        let blue = ((30.0 * face as usize as f32 / 255.0 + 0.055) / 1.055).powf(2.4);
        for block in [-1.0, 0.0, 1.0] {
            for (x, y, expected) in [(-0.25, 0.25, RED), (0.25, 0.25, GREEN), (0.25, -0.25, BLUE * blue)] {
                let point = centre + turn * vec3(block + x, block + y, 1.5);
                assert!(picture.at(point.x, point.y, point.z).abs_diff_eq(expected, 0.01), "{face:?} at {point}");
            }
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn the_floor_darkens_towards_a_wall_and_most_in_a_corner() {
    let mut studio = Studio::new(vec3(0.0, 7.0, 0.01));
    studio.scene().ambient_color = WHITE;
    studio.voxels().palette_mut().set(ONE, BlockType::colored(WHITE));
    studio.voxels().fill(ivec3(-3, -1, -2), ivec3(3, 0, 2), ONE).unwrap();
    studio.voxels().fill(ivec3(-2, 0, -1), ivec3(2, 0, 1), Block::AIR).unwrap();
    let picture = studio.picture();
    let floor_at = |x, z| picture.at(x, -0.5, z).x;
    let open = floor_at(0.0, 0.0);
    let near = floor_at(0.0, 0.9);
    let nearer = floor_at(0.0, 1.25);
    let corner = floor_at(2.1, 1.25);
    assert!(
        open > 0.99 && near < 0.85 && nearer < near - 0.1 && corner < nearer - 0.1,
        "{open} {near} {nearer} {corner}"
    );
}

#[test]
#[ignore = "needs OpenGL"]
fn nothing_shows_through_where_quads_and_chunks_meet() {
    let mut studio = Studio::facing();
    studio.size = UVec2::new(640, 480);
    studio.scene().clear_color = RED.extend(1.0);
    studio.glowing(ONE, GREEN, |_| {});
    studio.glowing(TWO, GREEN, |_| {});

    // Long quads of one type, whose edges meet the corners of many short ones.
    let mut cells = Vec::new();
    for z in -70..70_i32 {
        for x in -70..70_i32 {
            let is_speck = (x * x * 31 + z * 17 + x * z).rem_euclid(11) == 0;
            cells.push((ivec3(x, 0, z), if is_speck { TWO } else { ONE }));
        }
    }
    studio.voxels().grid = cells.into_iter().collect();

    for step in 1..=6 {
        let (sin, cos) = (step as f32).sin_cos();
        studio.look_at(vec3(sin * 2.0, 4.0, cos * 2.0) * (1.0 + step as f32), Vec3::ZERO);
        assert_eq!(studio.picture().places(|color| color.x > 0.0), []);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_cut_out_and_its_shadow_have_the_holes_of_its_tile() {
    let mut studio = Studio::over_floor();
    studio.atlas(|_, place| [0, 255, 0, if place.x < 8 { 255 } else { 0 }]);
    studio.glowing(ONE, WHITE, |block_type| {
        block_type.tiles = [Some(0); 6];
        block_type.opacity = Opacity::Cutout;
    });
    studio.voxels().fill(ivec3(-2, 3, -1), ivec3(2, 3, 1), ONE).unwrap();
    studio.light(vec3(0.0, 10.0, 0.001), Light::sun(2.0));
    studio.size *= 2;
    let picture = studio.picture();
    assert_near(picture.at(-0.25, 3.5, 0.0), GREEN, 0.01);
    let through = picture.at(0.25, 3.5, 0.0).x;
    let shaded = picture.at(-0.25, 0.0, 0.0).x;
    let lit = picture.at(0.25, 0.0, 0.0).x;
    assert!(through > 0.5 && shaded < 0.05 && lit > 0.5, "{through} {shaded} {lit}");
}

#[test]
#[ignore = "needs OpenGL"]
fn water_blends_once_however_deep_and_shows_from_inside() {
    let mut studio = Studio::facing();
    studio.unlit_box(sized(Vec3::Z * -6.0, vec3(30.0, 30.0, 1.0)), RED);
    studio.glowing(ONE, BLUE, |block_type| {
        block_type.color.w = 0.25;
        block_type.opacity = Opacity::Translucent;
    });
    studio.voxels().fill(ivec3(-1, -1, -3), ivec3(1, 1, 1), ONE).unwrap();
    assert_near(studio.picture().middle(), vec3(0.75, 0.0, 0.25), 0.01);
    studio.look_at(Vec3::ZERO, Vec3::NEG_Z);
    assert_near(studio.picture().middle(), vec3(0.75, 0.0, 0.25), 0.01);
}

#[test]
#[ignore = "needs OpenGL"]
fn only_an_emissive_block_shows_in_the_dark_and_both_are_lit_like_a_mesh() {
    let mut studio = Studio::facing();
    studio.voxels().palette_mut().set(ONE, BlockType::colored(WHITE * 0.5));
    studio.glowing(TWO, RED * 0.5, |_| {});
    studio.voxels().grid.extend([(IVec3::NEG_X, ONE), (IVec3::ZERO, TWO)]);
    studio.matte(Shape::Box, at(Vec3::X), WHITE * 0.5);
    let dark = studio.picture();
    assert_near(dark.middle(), RED * 0.5, 0.01);
    assert_eq!(dark.at(-1.0, 0.0, 0.5), Vec3::ZERO);

    studio.light(vec3(0.0, 1.0, 3.0), Light::sun(3.0));
    let lit = studio.picture();
    assert!(lit.at(1.0, 0.0, 0.5).x > 0.4);
    assert_near(lit.at(-1.0, 0.0, 0.5), lit.at(1.0, 0.0, 0.5), 0.02);
}

#[test]
#[ignore = "needs OpenGL"]
fn the_sky_is_the_regions_image_or_else_its_colours_unless_the_scene_has_its_own() {
    let mut studio = Studio::facing();
    let world = studio.sim.spawn("World", (Transform::IDENTITY,));
    let sky_of = |studio: &mut Studio, region: u8| {
        studio.sim.attach(world, "VOXELS", Value::map([("region", region.into())])).unwrap();
        let picture = studio.picture();
        [picture.pixel(80, 5), picture.pixel(80, 115)]
    };
    let [noon, _] = sky_of(&mut studio, 0);
    let [night, _] = sky_of(&mut studio, 3);
    assert!(noon.z > 0.8 && noon.x < 0.3 && night.z > 0.05 && night.max_element() < 0.2, "{noon} {night}");

    studio.write("decor007.png", png(64, 48, |_, y| if y < 24 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }));
    assert_eq!(sky_of(&mut studio, 7), [RED, GREEN]);
    studio.scene().environment = Some(Environment::default().with_create_skybox(true));
    assert!(sky_of(&mut studio, 7)[0].z > 0.3);
}

fn hills() -> Studio {
    let mut studio = Studio::facing();
    studio.voxels().grid = landscape(ivec3(128, 40, 128), 1).unwrap();
    studio.scene().ambient_color = WHITE * 0.3;
    studio.light(vec3(-3.0, 4.0, 2.0), Light::sun(2.5).with_cast_shadows(false));
    studio.look_at(vec3(5.0, 36.0, 10.0), vec3(-30.0, 15.0, -20.0));
    studio
}

#[test]
#[ignore = "needs OpenGL"]
fn culling_chunks_and_faces_changes_no_pixel() {
    let mut studio = hills();
    let culled = studio.picture();
    assert!(studio.renderer.statistics().culled >= 8 && culled.places(|color| color.y > 0.05).len() > 8000);
    studio.renderer.settings.culling = false;
    assert_eq!(studio.picture().difference(&culled), 0);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_world_a_million_cells_away_is_drawn_as_at_the_origin() {
    let picture_around = |center: IVec3| {
        let mut studio = Studio::facing();
        studio.glowing(ONE, RED, |_| {});
        studio.voxels().grid.extend([(center - 1, ONE), (center, ONE), (center + 1, ONE)]);
        // The camera is aimed near the origin, where that is exact, and then moved.
        let mut camera = at(vec3(3.0, 2.0, 5.0)).looking_at(Vec3::ZERO);
        camera.position += center.as_vec3();
        studio.add(studio.camera, camera);
        studio.picture()
    };
    let near = picture_around(IVec3::ZERO);
    let far = picture_around(ivec3(-1_000_000, 32_000, 1_000_000));
    assert!(near.places(|color| color == RED).len() > 1000);
    assert_eq!(near.difference(&far), 0);
}

/// Makes each picture a window's frame, which waits for nothing.
struct ActLikeWindow;

impl Feature for ActLikeWindow {
    fn name(&self) -> &str {
        "act-like-window"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        frame.still = false;
        Ok(())
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_edit_and_its_rollback_each_show_in_the_next_frame() {
    let mut studio = hills();
    studio.glowing(Block::new(9), RED, |_| {});
    let before = studio.picture();
    let snapshot = studio.sim.snapshot().unwrap();
    studio.renderer.features.insert_before("voxels", ActLikeWindow).unwrap();

    let eye = studio.sim.transform(studio.camera);
    let hit = studio.voxels().raycast(eye.position, eye.forward(), 100.0).unwrap();
    studio.voxels().set(hit.adjacent(), Block::new(9));
    assert_near(studio.picture().middle(), RED, 0.01);
    studio.sim.restore(&snapshot);
    assert_eq!(studio.picture().difference(&before), 0);
}

#[test]
#[ignore = "needs OpenGL"]
fn hiding_the_worlds_entity_hides_its_blocks() {
    let mut studio = Studio::facing();
    let world = studio.sim.spawn("World", (Transform::IDENTITY,));
    studio.glowing(ONE, RED, |_| {});
    studio.voxels().set(IVec3::ZERO, ONE);
    studio.voxels().entity = Some(world);
    assert_eq!(studio.picture().middle(), RED);
    set_visible(&mut studio.sim.world, world, false);
    assert_eq!(studio.picture().middle(), Vec3::ZERO);
}
