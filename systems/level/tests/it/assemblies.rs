//! Assemblies: instances, overrides, nesting, and adding them to a running game.

use glam::{Vec3, vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::OwnedMeshes;
use tickstone_level::{Assembly, SceneDriver, SimLevel, instantiate, load_level, set_assembly_resolver};
use tickstone_sim::Identity;

use crate::support::{Game, LEVEL, assert_says, entity, gltf, json, load_error, manifest};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Aim {
    at: Entity,
    range: f32,
    speed: f32,
}

/// An entity with an ASSEMBLY row.
fn holding(id: &str, file: &str, overrides: &str) -> String {
    entity(id, "", &format!(r#"{{"type": "ASSEMBLY", "file": "{file}", "overrides": {overrides}}}"#))
}

/// A base with a gun on it, which aims at the base.
fn turret() -> String {
    let aim = r#"{"type": "Aim", "at": "base", "range": 5, "speed": 1}"#;
    let base = entity("base", r#""transform": {"position": [0, 9, 0], "scale": [2, 2, 2]},"#, "");
    manifest("", &[entity("gun", r#""parent": "base","#, aim), base])
}

fn with_turret(files: &[(&str, &str)]) -> Game {
    let game = Game::with(files, |registry| {
        registry.component::<Aim>("Aim");
    });
    game.files.insert("parts/turret.scene.json", turret());
    game
}

fn gun_of(game: &Game, top: Entity) -> Aim {
    game.sim.descendants(top).into_iter().find_map(|below| game.sim.get(below)).unwrap()
}

#[test]
fn each_instance_has_its_own_ids_and_overrides() {
    let changes = r#"{"gun": {"components": [{"type": "aim", "range": 8}, {"type": "TAG", "tag": "Big"}]},
        "BASE": {"transform": {"position": [1, 0, 0]}}, "gnu": {}}"#;
    let entities = [
        holding("a", "parts/turret.scene.json", "null"),
        holding("b", "parts/turret", changes),
        entity("base", "", ""),
    ];
    let mut game = with_turret(&[(LEVEL, &manifest("", &entities))]);
    load_level(&mut game.sim, LEVEL).unwrap();
    let a = game.sim.children(game.find("a"))[0];
    let b = game.sim.children(game.find("b"))[0];
    assert_eq!(gun_of(&game, a), Aim { at: a, range: 5.0, speed: 1.0 });
    assert_eq!(gun_of(&game, b), Aim { at: b, range: 8.0, speed: 1.0 });
    assert_eq!((game.sim.transform(b).position, game.sim.transform(b).scale), (Vec3::X, Vec3::splat(2.0)));
    assert_eq!(game.sim.find_tagged("Big"), game.sim.children(b));
    assert_eq!(game.get::<Identity>("base").group(), 0);
    assert_says(&game.problems(), &["no entity \"gnu\"", "did you mean \"gun\"", "main.scene.json:4:"]);
}

#[test]
fn an_override_reaches_into_a_nested_assembly_and_out_to_the_level() {
    let inner = r#"{"gun": {"components": [{"type": "Aim", "speed": 2}]}}"#;
    let outer = r#"{"slot": {"components": [{"type": "ASSEMBLY", "overrides": {"gun": {"components": [{"type": "Aim", "at": "hero"}]}}}]}}"#;
    let tower = manifest("", &[holding("slot", "turret.scene.json", inner)]);
    let level = manifest("", &[holding("tower", "parts/tower.scene.json", outer), entity("hero", "", "")]);
    let mut game = with_turret(&[(LEVEL, &level), ("parts/tower.scene.json", &tower)]);
    load_level(&mut game.sim, LEVEL).unwrap();
    assert_eq!(gun_of(&game, game.find("tower")), Aim { at: game.find("hero"), range: 5.0, speed: 2.0 });
}

#[test]
fn a_cycle_of_assemblies_shows_its_chain() {
    let holder = |file| manifest("", &[holding("x", file, "null")]);
    let error = load_error(&[
        (LEVEL, &holder("a.json")),
        ("a.json", &holder("sub/b.json")),
        ("sub/b.json", &holder("../a.json")),
    ]);
    assert_says(&error, &["main.scene.json -> a.json -> sub/b.json -> a.json", "sub/b.json:2:"]);
}

#[test]
fn assemblies_that_multiply_are_refused_before_anything_is_spawned() {
    // Each file holds ten of the one before, so the last would come to a million million entities.
    let thousand: Vec<_> = (0..1000).map(|id| entity(&id.to_string(), "", "")).collect();
    let mut game = Game::new(&[("0.json", &manifest("", &thousand))]);
    for depth in 1..=9 {
        let ten: Vec<_> = (0..10).map(|id| holding(&id.to_string(), &format!("{}.json", depth - 1), "null")).collect();
        game.files.insert(&format!("{depth}.json"), manifest("", &ten));
    }
    assert_says(&load_level(&mut game.sim, "9.json").unwrap_err().to_string(), &["more than 200000 entities"]);
    assert!(game.sim.world.is_empty());
}

#[test]
fn instantiating_gives_the_only_top_entity_or_else_a_root() {
    let pair = manifest("", &[entity("pair", r#""transform": {"position": [1, 0, 0]},"#, ""), entity("right", "", "")]);
    let mut game = with_turret(&[("pair.scene.json", &pair), ("rock.gltf", &gltf("0", r#"{"mesh": 0}"#))]);
    let base = instantiate(&mut game.sim, &Assembly::new("parts/turret.scene.json").at(vec3(3.0, 0.0, 0.0))).unwrap();
    assert_eq!((game.find("base"), game.sim.parent(base)), (base, None));
    assert_eq!(
        (game.sim.transform(base).position, game.sim.transform(base).scale),
        (vec3(3.0, 0.0, 0.0), Vec3::splat(2.0))
    );

    let root = instantiate(&mut game.sim, &Assembly::new("pair.scene.json").under(base).at(Vec3::Y)).unwrap();
    let [left, right] = game.sim.children(root)[..] else { panic!("the root has both") };
    assert_eq!(game.sim.world_position(left), vec3(5.0, 2.0, 0.0));
    assert_eq!(game.sim.find_near(right, "pair"), Some(left));

    let rock = instantiate(&mut game.sim, &Assembly::new("rock.gltf")).unwrap();
    assert_eq!(*game.sim.get::<OwnedMeshes>(rock).unwrap().0, game.sim.children(rock));
}

#[test]
fn a_failed_instance_leaves_nothing_behind() {
    let bad = manifest("", &[entity("a", "", ""), entity("b", "", r#"{"type": "Aim"}"#)]);
    let mut game = with_turret(&[("bad.json", &bad)]);
    for assembly in [Assembly::new("bad.json"), Assembly::new("gone.json"), Assembly::new("parts/turret").at(Vec3::NAN)]
    {
        assert!(instantiate(&mut game.sim, &assembly).is_err());
    }
    game.sim.step(&[]);
    assert!(game.sim.world.is_empty());
}

#[test]
fn an_assembly_row_can_be_added_and_removed_while_the_game_runs() {
    let mut game = with_turret(&[]);
    let holder = game.sim.spawn("holder", ());
    game.sim.attach(holder, "ASSEMBLY", json(r#"{"file": "parts/turret.scene.json"}"#)).unwrap();
    assert_eq!(game.ids(), ["holder", "gun", "base"]);
    game.sim.detach_first(holder, "ASSEMBLY").unwrap();
    game.sim.step(&[]);
    assert_eq!(game.ids(), ["holder"]);
}

#[test]
fn a_resolver_maps_names_to_files() {
    let level = manifest("", &[holding("a", "mod:thing", "null")]);
    let thing = manifest("", &[entity("b", "", "")]);
    let mut game = Game::with(&[(LEVEL, &level), ("mods/thing.json", &thing)], |registry| {
        set_assembly_resolver(registry, |name| Some(format!("mods/{}.json", name.strip_prefix("mod:")?)));
    });
    load_level(&mut game.sim, LEVEL).unwrap();
    instantiate(&mut game.sim, &Assembly::new("mod:thing")).unwrap();
    assert_eq!(game.ids(), ["a", "b", "b"]);
}

#[test]
fn an_assembly_from_the_background_loader_arrives_on_the_recorded_tick() {
    let start = || {
        let mut game = with_turret(&[]);
        let root = game.sim.instantiate_later(&Assembly::new("parts/turret.scene.json").at(Vec3::X)).unwrap();
        (game, root)
    };
    let (mut game, root) = start();
    let mut driver = SceneDriver::new(&game.sim);
    let mut journal = Vec::new();
    for tick in 0..4 {
        assert!(game.sim.is_awaited(root));
        if tick == 3 {
            driver.background().finish();
        }
        let commands = driver.commands(&game.sim);
        game.sim.step(&commands);
        journal.push((commands, game.sim.hash()));
    }
    assert_eq!(game.sim.world_position(game.find("gun")), vec3(1.0, 9.0, 0.0));

    let (mut replay, _) = start();
    for (commands, hash) in journal {
        replay.sim.step(&commands);
        assert_eq!(replay.sim.hash(), hash);
    }
}
