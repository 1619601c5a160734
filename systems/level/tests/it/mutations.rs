//! Damaged manifests are loaded or refused, and never panic.

use tickstone_data::Value;
use tickstone_level::{Assembly, instantiate, load_level};
use tickstone_sim::Rng;

use crate::support::{Game, LEVEL, entity, gltf, json, manifest};

const SAMPLE: &str = r#"{"version": 5, "glb": "m.gltf", "debug": true,
  "scene": {"clearColor": [0, 0, 0, 1], "fog": {"mode": "EXP"}, "environment": {"file": "m.gltf"}, "defaultInputMap": "P",
    "inputActions": {"maps": [{"name": "P", "actions": [{"name": "J", "bindings": [{"device": "KEYBOARD", "control": "j"}]}]}]}},
  "materials": [{"name": "M", "file": "part.json", "textures": [{"blockId": 1, "file": "m.gltf"}]}],
  "entities": [
    {"id": "a", "name": "A", "parent": "b", "visible": false, "light": {"type": "SPOT", "energy": 3, "shadow": {"mapSize": 64}},
     "components": [{"type": "LOD", "levels": [{"distance": 3, "target": "b"}]}, {"type": "LAYER_MASK", "layerMask": 1}]},
    {"id": "b", "name": "B", "transform": {"position": [1, 2, 3], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]},
     "camera": {"fov": 1}, "animation": {"speed": 1},
     "components": [{"type": "MODEL", "file": "m.gltf", "color": [1, 1, 1]}, {"type": "CAMERA", "target": "a"},
       {"type": "REFLECTION_PROBE", "renderExcludes": ["a"]}, {"type": "Persistent"},
       {"type": "ASSEMBLY", "file": "part.json", "overrides": {"p": {"name": "Q", "transform": {"scale": [2, 2, 2]},
         "components": [{"type": "TAG", "tag": "T"}]}}}]}]}"#;

const ODD_VALUES: &str = r#"[null, true, -1, 0, 4, 3e38, -3e38, 18446744073709551615, "", "a", "b", "A", "ASSEMBLY", "MODEL",
  "main.scene.json", "part.json", "m.gltf", "..", [], {}, [0, 0, 0], [3e38, 3e38, 3e38, 3e38], [[]], {"type": "ASSEMBLY"}]"#;

fn pick(rng: &mut Rng, count: usize) -> usize {
    rng.below(count as u64) as usize
}

/// Replaces, removes or repeats one value somewhere inside `value`.
fn mutate(value: &mut Value, odd: &[Value], rng: &mut Rng) {
    let action = pick(rng, 16);
    match value {
        Value::Map(map) if !map.is_empty() && action > 0 => match (action, pick(rng, map.len())) {
            (1, index) => {
                let key = map.keys().nth(index).unwrap().clone();
                map.remove(&key);
            }
            (_, index) => mutate(map.values_mut().nth(index).unwrap(), odd, rng),
        },
        Value::List(items) if !items.is_empty() && action > 0 => match (action, pick(rng, items.len())) {
            (1, index) => {
                items.remove(index);
            }
            (2, index) => items.push(items[index].clone()),
            (_, index) => mutate(&mut items[index], odd, rng),
        },
        _ => *value = odd[pick(rng, odd.len())].clone(),
    }
}

fn damaged(seed: u64) -> Vec<u8> {
    let mut rng = Rng::new(seed);
    let mut manifest = json(SAMPLE);
    let odd = json(ODD_VALUES);
    for _ in 0..seed % 3 + 1 {
        // Most of what can go wrong is in the entities, which are the last field.
        let Value::Map(fields) = &mut manifest else { unreachable!() };
        let field = pick(&mut rng, 4 * fields.len()).min(fields.len() - 1);
        mutate(fields.values_mut().nth(field).unwrap(), odd.as_list().unwrap(), &mut rng);
    }
    let mut bytes = manifest.to_string().into_bytes();
    if seed.is_multiple_of(8) {
        let place = pick(&mut rng, bytes.len());
        bytes[place] = rng.bits() as u8;
    }
    bytes
}

#[test]
fn a_damaged_manifest_loads_or_is_refused_with_its_file() {
    let model = gltf("1", r#"{"name": "A", "mesh": 0}, {"name": "B", "camera": 0, "children": [0]}"#);
    let part = manifest("", &[entity("p", "", r#"{"type": "TAG"}"#)]);
    let files = [(LEVEL, SAMPLE), ("m.gltf", &model), ("part.json", &part)];
    assert_eq!(Game::loaded(&files).ids(), ["a", "b", "p"]);

    let seeds = std::env::var("TICKSTONE_MUTATIONS").map_or(600, |count| count.parse().unwrap());
    let mut loaded = 0;
    for seed in 0..seeds {
        let mut game = Game::new(&files);
        game.files.insert(LEVEL, damaged(seed));
        match load_level(&mut game.sim, LEVEL) {
            Ok(()) => loaded += 1,
            Err(error) => assert!(error.file().is_some(), "seed {seed}: {error}"),
        }
        let _ = instantiate(&mut game.sim, &Assembly::new(LEVEL));
        game.sim.step(&[]);
        let saved = game.sim.save().unwrap();
        game.sim.load(&saved).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
    assert!((seeds / 10..seeds * 9 / 10).contains(&loaded), "{loaded} of {seeds} loaded");
}
