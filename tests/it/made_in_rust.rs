//! What a game makes in Rust: meshes, images, shared values and derived data.

use std::sync::atomic::{AtomicU32, Ordering};

use tickstone::assets::{Assets, Image, Vertices};
use tickstone::prelude::*;
use tickstone::serde::Serializer;
use tickstone::state::{Derived, Shared, StateHasher};

/// A square of 2 m, facing up, at this height.
fn floor(y: f32) -> Vertices {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| vec3(x, y, z));
    Vertices::new(corners.to_vec(), vec![0, 1, 2, 0, 2, 3])
}

#[test]
fn a_ball_rests_on_a_mesh_from_vertices_through_rollbacks_and_loads() {
    let game = Game::new().on_start(|sim| {
        let ground = sim.spawn("ground", (Transform::default(), MeshRef::from_vertices(floor(2.0)).unwrap()));
        sim.attach(ground, "COLLIDER", Value::map([("shape", "MESH".into())])).unwrap();
        let ball = sim.spawn("ball", (Transform::at(vec3(0.1, 3.0, 0.3)),));
        sim.add_collider(ball, Collider::sphere(0.25)).unwrap();
        sim.add_rigid_body(ball, RigidBody::dynamic(1.0)).unwrap();
    });
    let mut session = game.start().unwrap();
    session.run(120).unwrap();
    let sim = session.sim();
    let height = sim.world_position(sim.find("ball").unwrap()).y;
    assert!((height - 2.25).abs() < 0.01, "{height}");

    game.verify(40).unwrap();
}

#[test]
fn mistaken_vertices_name_their_cause() {
    let spoil = |change: fn(&mut Vertices)| {
        let mut vertices = floor(0.0);
        change(&mut vertices);
        MeshRef::from_vertices(vertices).unwrap_err().message().to_owned()
    };
    assert_eq!(spoil(|it| it.indices[2] = 4), "there is no vertex 4: the mesh has 4");
    assert_eq!(spoil(|it| it.indices.push(0)), "7 indices do not make whole triangles");
    assert_eq!(spoil(|it| it.uvs.push(Vec2::ZERO)), "the mesh has 4 positions and 1 uvs");
    assert_eq!(spoil(|it| it.positions[1].x = f32::NAN), "vertex 1 is at [NaN, 0, 1]");
}

#[test]
fn an_image_from_pixels_goes_by_its_name_until_it_is_replaced() {
    let assets = Assets::memory([("unused", "")]);
    for red in [255, 0] {
        assets.set_image("maps/fog", Image::from_rgba8(2, 1, vec![0, 0, 0, 0, red, 0, 0, 255]).unwrap());
        assert_eq!(assets.image("./maps/fog").unwrap().pixel(1, 0), [f32::from(red) / 255.0, 0.0, 0.0, 1.0]);
    }
    let error = Image::from_rgba8(2, 2, vec![0; 12]).unwrap_err();
    assert_eq!(error.message(), "an image of 2x2 pixels needs 16 bytes, not 12");
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs OpenGL"]
fn a_mesh_from_vertices_shows_an_image_from_pixels_and_then_its_replacement() {
    use tickstone::level::Camera;
    use tickstone::render::{Headless, Preset, Renderer};

    let game = Game::new().on_start(|sim| {
        let mut map = floor(0.0);
        map.uvs = map.positions.iter().map(|corner| vec2(corner.x, corner.z) / 2.0 + 0.5).collect();
        map.texture = "map".into();
        let unlit = Surface::default().with_unlit(true);
        sim.spawn("map", (Transform::default(), MeshRef::from_vertices(map).unwrap(), unlit));
        // From here the square just fills the picture.
        let above = Transform { rotation: Quat::from_rotation_x(-PI / 2.0), ..Transform::at(Vec3::Y) };
        sim.spawn("eye", (above, Camera::default().with_fov(PI / 2.0)));
    });
    let session = game.start().unwrap();
    let gl = Headless::new().unwrap();
    let mut renderer = Renderer::new(&gl, Preset::Full).unwrap();

    let (red, green, blue) = ([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]);
    for quarters in [[red, green, blue, red], [blue, blue, green, red]] {
        let pixels = (0..16 * 16).flat_map(|index| quarters[index / 128 * 2 + index % 16 / 8]).collect();
        session.sim().service::<Assets>().set_image("map", Image::from_rgba8(16, 16, pixels).unwrap());
        let picture = renderer.draw_image(session.sim(), 1.0, 64, 64).unwrap();
        let found = [(16, 16), (48, 16), (16, 48), (48, 48)].map(|(x, y)| picture.get_pixel(x, y).0);
        assert_eq!(found.map(|pixel| pixel.map(|channel| if channel > 127 { 255 } else { 0 })), quarters);
    }
}

#[test]
fn a_shared_value_is_read_by_one_hash_after_each_change() {
    static READS: AtomicU32 = AtomicU32::new(0);
    #[derive(Clone)]
    struct Counted(u8);
    impl Serialize for Counted {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            READS.fetch_add(1, Ordering::Relaxed);
            serializer.serialize_u8(self.0)
        }
    }

    let mut shared = Shared::new(Counted(1));
    let copy = shared.clone();
    let first = StateHasher::digest(&("inside", &shared));
    assert_eq!(StateHasher::digest(&("inside", &copy)), first);
    assert_eq!(READS.load(Ordering::Relaxed), 1);

    shared.make_mut().0 = 2;
    assert_ne!(StateHasher::digest(&("inside", &shared)), first);
    shared.make_mut().0 = 1;
    assert_eq!(StateHasher::digest(&("inside", &shared)), first);
    assert_eq!(Value::of(&copy).unwrap(), Value::of(&1_u8).unwrap());
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Terrain {
    heights: Shared<Vec<u32>>,
    total: Derived<u32>,
    seen: u32,
}

#[test]
fn derived_data_is_built_once_for_each_change_and_after_a_load() {
    static BUILDS: AtomicU32 = AtomicU32::new(0);
    let game = Game::new().resource::<Terrain>("Terrain").system(|sim| {
        let is_due = sim.time.tick.is_multiple_of(10);
        let terrain = sim.resource_mut::<Terrain>();
        if is_due {
            terrain.heights.make_mut().push(5);
        }
        terrain.seen = *terrain.total.get(&terrain.heights, |heights| {
            BUILDS.fetch_add(1, Ordering::Relaxed);
            heights.iter().sum()
        });
    });
    let seen_and_builds =
        |session: &Session| (session.sim().resource::<Terrain>().seen, BUILDS.load(Ordering::Relaxed));

    let mut session = game.start().unwrap();
    session.run(5).unwrap();
    let snapshot = session.sim().snapshot().unwrap();
    session.run(10).unwrap();
    assert_eq!(seen_and_builds(&session), (10, 2));

    session.restore(&snapshot);
    session.run(1).unwrap();
    assert_eq!(seen_and_builds(&session), (5, 2));

    let folder = tempfile::tempdir().unwrap();
    let (file, hash) = (folder.path().join("game.save"), session.sim().hash());
    session.save(&file).unwrap();
    session.load(&file).unwrap();
    assert_eq!(session.sim().hash(), hash);
    session.run(1).unwrap();
    assert_eq!(seen_and_builds(&session), (5, 3));
}
