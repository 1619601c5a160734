//! A game with bodies, scripts and blocks has the same future after a restore as it had the first time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use tickstone::Identity;
use tickstone::prelude::*;
use tickstone::script::Scripts;
use tickstone::voxel::{Block, Voxels};

fn level(entities: Json) -> Vec<u8> {
    json!({"version": 5, "entities": entities}).to_string().into_bytes()
}

fn solid(id: &str, at: [f32; 3], scale: [f32; 3], extra: &[Json]) -> Json {
    let mut rows = vec![json!({"type": "MODEL", "shape": "BOX"}), json!({"type": "COLLIDER"})];
    rows.extend_from_slice(extra);
    json!({"id": id, "name": id, "transform": {"position": at, "scale": scale}, "components": rows})
}

fn floor() -> Json {
    solid("floor", [0.0, -0.5, 0.0], [80.0, 1.0, 80.0], &[])
}

fn script_row(name: &str) -> Json {
    json!({"type": "SCRIPT", "script": name})
}

fn game(entities: Json, scripts: &[(&str, &str)]) -> Game {
    let scripts = scripts.iter().map(|&(name, code)| (format!("{name}.rhai"), code.as_bytes().to_vec()));
    Game::new().embed([("main.scene.json", level(entities))]).embed(scripts).level("main.scene.json")
}

/// Runs `ticks` ticks, and returns the hash after each.
fn run_and_hash(sim: &mut Sim, ticks: u64) -> Vec<u64> {
    let mut hashes = Vec::new();
    for _ in 0..ticks {
        sim.step(&[]);
        hashes.push(sim.hash());
    }
    hashes
}

/// Pushes a stack of 30 crates for 600 ticks, and then plays on again from each tick in `resume_at`, from 60 to 120.
fn shove_crates(resume_at: impl Iterator<Item = usize>) {
    let mut objects = Vec::new();
    for index in 0..30 {
        let position = [(index % 5) as f32 * 1.05, 0.5 + (index / 15) as f32, (index / 5 % 3) as f32 * 1.05];
        objects.push(solid(&format!("crate {index}"), position, [1.0; 3], &[json!({"type": "RIGIDBODY"})]));
    }
    objects.push(floor());
    let rows = [json!({"type": "RIGIDBODY", "bodyType": "ANIMATED"}), script_row("pusher")];
    objects.push(solid("pusher", [-3.5, 1.0, 1.0], [1.0, 2.0, 6.0], &rows));
    let pusher = "fn on_update(dt) { if tick() < 240 { this.entity.position.x += 2 * dt; } }";
    let mut session = game(json!(objects), &[("pusher", pusher)]).start().unwrap();
    let sim = session.sim_mut();

    let mut snapshots = Vec::new();
    let mut expected = Vec::new();
    for tick in 0..600 {
        if (60..=120).contains(&tick) {
            snapshots.push(sim.snapshot().unwrap());
        }
        sim.step(&[]);
        expected.push(sim.hash());
    }
    assert!(sim.world_position(sim.find("crate 0").unwrap()).x > 5.0);

    for tick in resume_at {
        sim.restore(&snapshots[tick - 60]);
        assert!(run_and_hash(sim, 600 - tick as u64) == expected[tick..], "the future after tick {tick} differs");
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
        let mut entity = solid(id, at, [1.0; 3], &[json!({"type": "RIGIDBODY"}), script_row("victim")]);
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
    let mut plain = game.start().unwrap();
    let mut session = game.start().unwrap();
    let expected = run_and_hash(plain.sim_mut(), 100);

    session.run(20).unwrap();
    assert_eq!(session.take_output(), vec![Output::Print("start".into()); 3]);
    let sim = session.sim_mut();
    let snapshot = sim.snapshot().unwrap();
    let family = ["parent", "left", "right"].map(|id| sim.find(id).unwrap());

    // The mispredicted future: the turret fires, and its bullet destroys the parent with its children.
    sim.step(&[Command::input("Jump", [1.0, 0.0])]);
    run_and_hash(sim, 10);
    assert!(family.iter().all(|&member| !sim.world.contains(member) && !sim.has_body(member)));

    sim.restore(&snapshot);
    assert!(family.iter().all(|&member| sim.is_alive(member) && sim.has_body(member)));
    assert_eq!(sim.children(family[0]), family[1..]);
    assert_eq!(run_and_hash(sim, 80), expected[20..]);
    let field = |id, script, name| sim.resource::<Scripts>().fields(sim.find(id), script)?.get(name)?.to::<i64>();
    assert_eq!(field("right", "victim", "age"), Some(100));
    assert_eq!(field("turret", "turret", "watched"), Some(100));
    assert_eq!(sim.take_output(), []);
}

#[derive(Clone, Serialize, Deserialize)]
struct Luck(f32);

#[derive(Clone, Serialize, Deserialize)]
struct Marked;

/// Hands out random numbers in the order of a query, so that any change in that order changes the hash.
fn deal_luck(sim: &mut Sim) {
    for luck in sim.world.query_mut::<&mut Luck>() {
        luck.0 = sim.rng.float();
    }
}

/// A script that uses timers, messages, collisions and blocks. Each `step` gives a version with different fields.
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

/// A random change that is made before a tick.
#[derive(Debug)]
struct Change {
    /// Chooses what is done.
    kind: u8,
    /// Chooses the entity or the cell that it is done to.
    which: u8,
    /// Chooses among the variations of its kind.
    how: u8,
}

fn random_changes() -> impl Strategy<Value = Vec<Change>> {
    let change = (0..15_u8, any::<u8>(), any::<u8>()).prop_map(|(kind, which, how)| Change { kind, which, how });
    prop::collection::vec(change, 1..10)
}

/// The entities that changes have made, in an order that does not depend on archetypes.
fn things(sim: &Sim) -> Vec<Entity> {
    let mut things = Vec::new();
    for (entity, identity) in &mut sim.world.query::<(Entity, &Identity)>() {
        if &**identity.name() == "thing" {
            things.push(entity);
        }
    }
    things.sort_unstable();
    things
}

/// Makes the change, and returns the commands that the next tick must get.
///
/// Errors are ignored on purpose: a bad change, such as a second RIGIDBODY, only has to be refused every time.
fn make_change(sim: &mut Sim, &Change { kind, which, how }: &Change) -> Vec<Command> {
    let things = things(sim);
    let cell = ivec3(i32::from(which % 3) - 1, i32::from(how % 2), i32::from(which / 3 % 3) - 1);
    if kind < 3 || things.is_empty() {
        let assembly = Assembly::new("thing.scene.json").at(cell.as_vec3() + Vec3::Y * 0.9);
        sim.instantiate(&assembly).unwrap();
        return Vec::new();
    }

    let thing = things[usize::from(which) % things.len()];
    match kind {
        3 => sim.destroy(thing),
        4 => sim.world.insert_one(thing, Luck(0.0)).unwrap(),
        5 => sim.world.insert_one(thing, Marked).unwrap(),
        6 => {
            let name = if how % 2 == 0 { "Luck" } else { "Marked" };
            let _ = sim.remove_component(thing, name);
        }
        7 => {
            let _ = sim.detach(thing, usize::from(how % 4));
        }
        8 if how % 2 == 0 => {
            let _ = sim.add_collider(thing, Collider::sphere(0.7).trigger());
        }
        8 => {
            let _ = sim.add_rigid_body(thing, RigidBody::dynamic(2.0));
        }
        9 => {
            let parent = things[usize::from(how) % things.len()];
            let _ = sim.set_parent(thing, Some(parent));
        }
        10 => {
            let _ = sim.attach_script(thing, "counter", Value::Null);
        }
        11 => {
            let _ = sim.detach_script(thing, "counter");
        }
        12 => return vec![sim.script_source_command("counter.rhai", &counter(how % 4))],
        _ => {
            sim.resource_mut::<Voxels>().set(cell, Block::new(u16::from(how / 2 % 3)));
        }
    }
    Vec::new()
}

/// Makes the change, runs a tick, and returns the hash.
fn tick_with(sim: &mut Sim, change: &Change) -> u64 {
    let commands = make_change(sim, change);
    sim.step(&commands);
    sim.hash()
}

fn game_of_things() -> Game {
    let thing = solid("thing", [0.0; 3], [0.8; 3], &[json!({"type": "RIGIDBODY"}), script_row("counter")]);
    let land = json!({"id": "land", "name": "land", "components": [{"type": "VOXELS"}]});
    game(json!([floor(), land]), &[("counter", &counter(1))])
        .embed([("thing.scene.json", level(json!([thing])))])
        .component::<Luck>("Luck")
        .component::<Marked>("Marked")
        .system(deal_luck)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_restore_or_a_load_leaves_no_trace_of_the_ticks_that_it_undid(
        rounds in prop::collection::vec([random_changes(), random_changes()], 8),
    ) {
        let game = game_of_things();
        let mut plain_session = game.start().unwrap();
        let mut rewound_session = game.start().unwrap();
        let plain = plain_session.sim_mut();
        let rewound = rewound_session.sim_mut();

        for (round, [real, abandoned]) in rounds.iter().enumerate() {
            let snapshot = rewound.snapshot().unwrap();
            let saved = rewound.save().unwrap();
            for change in abandoned {
                tick_with(rewound, change);
            }
            if round % 3 == 2 {
                rewound.load(&saved).unwrap();
            } else {
                rewound.restore(&snapshot);
            }

            for change in real {
                let expected = tick_with(plain, change);
                let found = tick_with(rewound, change);
                prop_assert_eq!(expected, found, "{:?}", plain.diff(rewound).first());
            }
            prop_assert_eq!(plain.error_count(), 0, "{:?}", plain.take_diagnostics());
        }
    }
}
