//! The whole game, with bodies, scripts and blocks, against snapshot and restore.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use tickstone::level::Assembly;
use tickstone::physics::{Collider, RigidBody, SimPhysics};
use tickstone::prelude::*;
use tickstone::script::Scripts;
use tickstone::voxel::{Block, Voxels};
use tickstone::{Identity, Output};

fn level(entities: Json) -> Vec<u8> {
    json!({"version": 5, "entities": entities}).to_string().into_bytes()
}

fn solid(id: &str, at: [f32; 3], scale: [f32; 3], extra: &[Json]) -> Json {
    let rows = [&[json!({"type": "MODEL", "shape": "BOX"}), json!({"type": "COLLIDER"})], extra].concat();
    json!({"id": id, "name": id, "transform": {"position": at, "scale": scale}, "components": rows})
}

fn floor() -> Json {
    solid("floor", [0.0, -0.5, 0.0], [80.0, 1.0, 80.0], &[])
}

fn behaviour(name: &str) -> Json {
    json!({"type": "SCRIPT", "script": name})
}

fn game(entities: Json, scripts: &[(&str, &str)]) -> Game {
    let scripts = scripts.iter().map(|&(name, code)| (format!("{name}.rhai"), code.as_bytes().to_vec()));
    Game::new().embed([("main.scene.json", level(entities))]).embed(scripts).level("main.scene.json")
}

fn hashes(sim: &mut Sim, ticks: u64) -> Vec<u64> {
    (0..ticks).map(|_| (sim.step(&[]), sim.hash()).1).collect()
}

fn shove_crates(resume_at: impl Iterator<Item = usize>) {
    let crate_at = |index: u32| [(index % 5) as f32 * 1.05, 0.5 + (index / 15) as f32, (index / 5 % 3) as f32 * 1.05];
    let crates = (0..30)
        .map(|index| solid(&format!("crate {index}"), crate_at(index), [1.0; 3], &[json!({"type": "RIGIDBODY"})]));
    let rows = [json!({"type": "RIGIDBODY", "bodyType": "ANIMATED"}), behaviour("pusher")];
    let entities = crates.chain([floor(), solid("pusher", [-3.5, 1.0, 1.0], [1.0, 2.0, 6.0], &rows)]);
    let pusher = "fn on_update(dt) { if tick() < 240 { this.entity.position.x += 2 * dt; } }";
    let mut session = game(entities.collect(), &[("pusher", pusher)]).start().unwrap();
    let sim = session.sim_mut();

    let mut expected = hashes(sim, 60);
    let snapshots: Vec<_> = (60..=120).map(|_| (sim.snapshot().unwrap(), expected.extend(hashes(sim, 1))).0).collect();
    expected.extend(hashes(sim, 600 - 121));
    assert!(sim.world_position(sim.find("crate 0").unwrap()).x > 5.0);
    for tick in resume_at {
        sim.restore(&snapshots[tick - 60]);
        assert!(hashes(sim, 600 - tick as u64) == expected[tick..], "the future after tick {tick} differs");
    }
}

#[test]
fn crates_shoved_by_a_kinematic_pusher_have_the_same_future_from_a_snapshot() {
    shove_crates((60..=120).step_by(20));
}

#[test]
#[ignore = "takes half a minute"]
fn crates_shoved_by_a_kinematic_pusher_have_the_same_future_from_every_snapshot() {
    shove_crates(60..=120);
}

#[test]
fn a_mispredicted_bullets_victims_come_back_with_their_bodies_and_state() {
    let member = |id: &str, at, parent: Json| {
        let mut entity = solid(id, at, [1.0; 3], &[json!({"type": "RIGIDBODY"}), behaviour("victim")]);
        entity["parent"] = parent;
        entity
    };
    let turret = json!({"type": "SCRIPT", "script": "turret", "vars": {"target": "parent"}});
    let entities = json!([
        floor(),
        member("parent", [0.0, 0.5, 0.0], Json::Null),
        member("left", [0.0, 2.0, -3.0], "parent".into()),
        member("right", [0.0, 4.0, 3.0], "parent".into()),
        solid("turret", [-6.0, 0.5, 0.0], [1.0; 3], &[turret]),
    ]);
    let victim = r#"
        fn on_start() { print("start"); this.age = 0; }
        fn on_update(dt) { this.age += 1; }"#;
    let turret = r#"
        fn fields() { #{ target: entity_field(), watched: 0 } }
        fn on_update(dt) {
            if this.target.alive { this.watched += 1; }
            if this.input.just_pressed("Jump") {
                let bullet = create_entity("bullet", this.entity.position + vec3(1, 0, 0));
                bullet.add_attachment("COLLIDER", #{ shape: "SPHERE", autoFit: false, radius: 0.1 });
                bullet.add_attachment("RIGIDBODY", #{ bullet: true });
                bullet.velocity = vec3(50, 0, 0);
                bullet.attach("bullet");
            }
        }"#;
    let bullet = "fn on_collision_enter(other, contact) { other.destroy(); this.entity.destroy(); }";
    let game = game(entities, &[("victim", victim), ("turret", turret), ("bullet", bullet)]);
    let [mut plain, mut session] = [(); 2].map(|()| game.start().unwrap());
    let expected = hashes(plain.sim_mut(), 100);

    session.run(20).unwrap();
    assert_eq!(session.take_output(), vec![Output::Print("start".into()); 3]);
    let sim = session.sim_mut();
    let (snapshot, family) = (sim.snapshot().unwrap(), ["parent", "left", "right"].map(|id| sim.find(id).unwrap()));
    sim.step(&[Command::input("Jump", [1.0, 0.0])]);
    hashes(sim, 10);
    assert!(family.iter().all(|&member| !sim.world.contains(member) && !sim.has_body(member)));

    sim.restore(&snapshot);
    assert!(family.iter().all(|&member| sim.is_alive(member) && sim.has_body(member)));
    assert_eq!(sim.children(family[0]), family[1..]);
    assert_eq!(hashes(sim, 80), expected[20..]);
    let field = |id, script, name| sim.resource::<Scripts>().fields(sim.find(id), script)?.get(name)?.to::<i64>();
    assert_eq!([field("right", "victim", "age"), field("turret", "turret", "watched")], [Some(100); 2]);
    assert_eq!(sim.take_output(), []);
}

#[derive(Clone, Serialize, Deserialize)]
struct Luck(f32);

#[derive(Clone, Serialize, Deserialize)]
struct Marked;

/// Shows any change in the order of a query.
fn deal(sim: &mut Sim) {
    for luck in sim.world.query_mut::<&mut Luck>() {
        luck.0 = sim.rng.float();
    }
}

fn counter(step: u8) -> String {
    format!(
        "fn fields() {{ #{{ total: 0.0, extra_{step}: [{step}], met: entity_field() }} }}
         fn on_start() {{ every(0.05, \"ring\"); }}
         fn ring() {{ if this.met.alive {{ this.met.send(\"hello\"); }} }}
         fn on_update(dt) {{ this.total += {step} * random(); }}
         fn on_message(message, source) {{ this.total /= 2; }}
         fn on_collision_enter(other, contact) {{ this.met = other; this.total += contact.impulse; }}
         fn on_destroy() {{ set_block(0, 1, 0, 1 + tick() % 3); }}"
    )
}

/// Something done before a tick: a kind, and two numbers that choose what it is done to and how.
type Change = (u8, u8, u8);

fn tick_with(sim: &mut Sim, &(kind, which, how): &Change) -> u64 {
    let mut things: Vec<_> =
        sim.world.query::<(Entity, &Identity)>().iter().filter(|it| &**it.1.name() == "thing").map(|it| it.0).collect();
    things.sort_unstable();
    let pick = |number: u8| things.get(usize::from(number) % things.len().max(1)).copied();
    let cell = ivec3(i32::from(which % 3) - 1, i32::from(how % 2), i32::from(which / 3 % 3) - 1);
    let mut commands = Vec::new();
    // A change that is refused, such as a second RIGIDBODY, must be refused alike every time.
    match (kind, pick(which)) {
        (0..3, _) | (_, None) => {
            let assembly = Assembly::new("thing.scene.json").at(cell.as_vec3() + Vec3::Y * 0.9);
            sim.instantiate(&assembly).unwrap();
        }
        (3, Some(it)) => sim.destroy(it),
        (4, Some(it)) => sim.world.insert_one(it, Luck(0.0)).unwrap(),
        (5, Some(it)) => sim.world.insert_one(it, Marked).unwrap(),
        (6, Some(it)) => _ = sim.remove_component(it, ["Luck", "Marked"][usize::from(how % 2)]),
        (7, Some(it)) => _ = sim.detach(it, usize::from(how % 4)),
        (8, Some(it)) if how % 2 == 0 => _ = sim.add_collider(it, Collider::sphere(0.7).trigger()),
        (8, Some(it)) => _ = sim.add_rigid_body(it, RigidBody::dynamic(2.0)),
        (9, Some(it)) => _ = sim.set_parent(it, pick(how)),
        (10, Some(it)) => _ = sim.attach_script(it, "counter", Value::Null),
        (11, Some(it)) => _ = sim.detach_script(it, "counter"),
        (12, _) => commands.push(sim.script_source_command("counter.rhai", &counter(how % 4))),
        _ => _ = sim.resource_mut::<Voxels>().set(cell, Block::new(u16::from(how / 2 % 3))),
    }
    sim.step(&commands);
    sim.hash()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_happened_in_an_abandoned_future_a_restored_or_loaded_game_goes_on_as_if_it_had_not(
        rounds in prop::collection::vec([(); 2].map(|()| prop::collection::vec((0..15_u8, any::<u8>(), any::<u8>()), 1..10)), 8),
    ) {
        let thing = level(json!([solid("thing", [0.0; 3], [0.8; 3], &[json!({"type": "RIGIDBODY"}), behaviour("counter")])]));
        let land = json!({"id": "land", "name": "land", "components": [{"type": "VOXELS"}]});
        let game = game(json!([floor(), land]), &[("counter", &counter(1))]).embed([("thing.scene.json", thing)]);
        let game = game.component::<Luck>("Luck").component::<Marked>("Marked").system(deal);
        let [mut plain, mut rewound] = [(); 2].map(|()| game.start().unwrap());

        for (round, [real, abandoned]) in rounds.iter().enumerate() {
            let (plain, rewound) = (plain.sim_mut(), rewound.sim_mut());
            let (snapshot, saved) = (rewound.snapshot().unwrap(), rewound.save().unwrap());
            abandoned.iter().for_each(|change| _ = tick_with(rewound, change));
            if round % 3 == 2 { rewound.load(&saved).unwrap() } else { rewound.restore(&snapshot) }
            for change in real {
                prop_assert_eq!(tick_with(plain, change), tick_with(rewound, change), "{:?}", plain.diff(rewound).first());
            }
            prop_assert_eq!(plain.error_count(), 0, "{:?}", plain.take_diagnostics());
        }
    }
}
