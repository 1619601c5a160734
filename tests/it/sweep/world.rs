//! The game in which cases run, and its scale.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::rc::Rc;

use glam::Vec3;
use tickstone::script::{Api, IntoVal, Limits, Mode, SimScript, Text, Val};
use tickstone::{Game, Launch, Session, Value};
use tickstone_sim::{Output, Sim, Snapshot, Transform};

use crate::support::Project;

const EMPTY_LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "runner", "name": "runner", "components": [{"type": "SCRIPT", "script": "cases"}]}]}"#;

/// "thing" has a row of most types, and names each of them "thing" too, so that one name suits most calls.
const FURNISHED_LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "runner", "name": "runner", "components": [{"type": "SCRIPT", "script": "cases"}]},
  {"id": "ground", "name": "ground", "components": [{"type": "VOXELS", "fills": [{"from": [-9, -2, -9], "to": [9, 1, 9], "block": 1}]}]},
  {"id": "hero", "name": "hero", "transform": {"position": [5, 2.4, 5]}, "camera": {},
   "components": [{"type": "CHARACTER"}, {"type": "CAMERA", "cameraType": "FOLLOW", "target": "thing"}]},
  {"id": "thing", "name": "thing", "transform": {"position": [0, 3, 0]}, "light": {}, "camera": {}, "components": [
    {"type": "TAG", "tag": "thing"}, {"type": "MODEL", "file": "slab.gltf"},
    {"type": "COLLIDER", "autoFit": false}, {"type": "RIGIDBODY"}, {"type": "SCRIPT", "script": "thing"},
    {"type": "ANIMATOR", "parameters": [{"name": "thing", "type": "float"}], "states": [{"id": "Slide"}]},
    {"type": "AUDIO", "file": "thing.wav"}, {"type": "PARTICLE", "file": "thing.json"},
    {"type": "GUI", "file": "thing.gui.json"}, {"type": "MSDF_TEXT", "text": "thing"}]}]}"#;

const BOX: &str = r#"{"version": 5, "entities": [{"id": "box", "name": "box",
  "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}, {"type": "RIGIDBODY"}]}]}"#;

/// The functions that values and cases use.
const PRELUDE: &str = r#"
fn on_start() {
    for name in ["thing", "hero", "deep", "wide"] { game[name] = find(name); }
    game.gone = destroyed_entity();
}
fn idle() {}
fn idle(argument) {}
fn destroyed_entity() { let entity = create_entity("gone", vec3(0, 0, 0)); entity.destroy(); entity }
fn removed_control() { let removed = control("thing"); removed.remove(); removed }
fn new_box() { new_box(0) }
fn new_box(index) { create("box.scene.json", vec3(3 * index, 9, 0)) }
fn repeated(item) { let items = []; items.pad(item_count() / 64, item); items }
"#;

/// The same for a local script, which cannot make or destroy entities. A timer calls the case as a hook.
const LOCAL_PRELUDE: &str = r#"
fn on_start() { let name = local_value("case", ()); if name != () { after(0, name); } }
fn idle() {}
fn idle(argument) {}
fn create_entity(name, position) { find("twin") }
fn destroyed_entity() { game.gone }
fn removed_marker() { let removed = add_marker("box", vec3(0, 0, 0)); removed.remove(); removed }
fn removed_control() { let removed = control("thing"); removed.remove(); removed }
"#;

pub fn is_full_size() -> bool {
    std::env::var("TICKSTONE_SWEEP").is_ok_and(|size| size == "full")
}

pub fn is_sample() -> bool {
    std::env::var_os("TICKSTONE_SWEEP").is_none()
}

/// How many times smaller than the real ones the budgets, and so the bounds, are.
pub fn scale() -> u32 {
    if is_full_size() { 1 } else { 256 }
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    if !is_full_size() {
        limits.operations /= 2048;
        limits.work /= u64::from(scale());
        limits.memory_bytes /= u64::from(scale());
        limits.string_bytes /= 64;
        limits.items /= 64;
    }
    limits
}

#[derive(Clone, Copy, PartialEq)]
pub enum World {
    /// Only the script, for functions that cannot reach the game.
    Empty,
    /// Something for every call to work on.
    Furnished,
    /// The same, with the cases in a local script.
    Local,
}

/// A game that can call one function of its script in a tick, and then go back to its start.
pub struct Stage {
    pub session: Session,
    world: World,
    start: Snapshot,
    next_call: Rc<RefCell<Option<String>>>,
    pub project: Project,
}

impl Stage {
    pub fn new(world: World, mode: Mode, functions: &str) -> Self {
        Self::with_limits(world, mode, functions, limits())
    }

    pub fn with_limits(world: World, mode: Mode, functions: &str, limits: Limits) -> Self {
        let project = Project::new()
            .with("main.scene.json", if world == World::Empty { EMPTY_LEVEL } else { FURNISHED_LEVEL })
            .with("cases.rhai", format!("{PRELUDE}{}", if world == World::Local { "" } else { functions }))
            .with("local_cases.rhai", format!("{LOCAL_PRELUDE}{functions}"))
            .with("thing.rhai", "fn on_message(message, source) {}")
            .with("box.scene.json", BOX)
            .with("thing.json", "{}")
            .with("thing.gui.json", r#"{"controls": [{"type": "toggle", "name": "thing"}]}"#)
            .with("thing.wav", silence())
            .with_slab();

        let next_call: Rc<RefCell<Option<String>>> = Rc::default();
        let due = next_call.clone();
        let game = Game::new()
            .script_settings(|settings| settings.limits = limits)
            .script_api(move |api| add_large_values(api, limits))
            .system(move |sim| {
                if let Some(function) = due.take() {
                    sim.call_hook(sim.find("runner"), &function, &[]);
                }
            });
        let mut session =
            Session::start(&game, &Launch::level(project.path("main.scene.json")).with_scripts(mode)).unwrap();
        if world != World::Empty {
            add_hierarchies(session.sim_mut());
        }
        session.run(2).unwrap();
        for output in session.take_output() {
            assert!(!matches!(&output, Output::Diagnostic(problem) if problem.is_error()), "{output:?}");
        }

        let start = session.sim().snapshot().unwrap();
        Self { session, world, start, next_call, project }
    }

    pub fn rewind(&mut self) {
        self.session.sim_mut().restore(&self.start);
        if self.world == World::Local {
            // The game has lost its local rows, so this ends the last case's instance and GUI.
            self.session.run_isolated_frame();
        }
    }

    /// Runs a tick that calls `function`, and a further one for whatever that has set in motion.
    ///
    /// It steps the `Sim` itself, so that requests to save, load and quit are returned and not carried out.
    pub fn call(&mut self, function: &str) -> Vec<Output> {
        if self.world == World::Local {
            return self.call_locally(function);
        }
        self.next_call.replace(Some(function.to_owned()));
        let sim = self.session.sim_mut();
        sim.step(&[]);
        sim.step(&[]);
        sim.take_output()
    }

    /// Starts a new instance of the local script, and runs the frames in which it calls `function`.
    fn call_locally(&mut self, function: &str) -> Vec<Output> {
        let sim = self.session.sim_mut();
        let runner = sim.find("runner").unwrap();
        for (kind, field, file) in [("SCRIPT", "script", "local_cases"), ("GUI", "file", "thing.gui.json")] {
            sim.attach(runner, kind, Value::map([(field, file.into()), ("local", true.into())])).unwrap();
        }
        let before = sim.hash();

        self.session.local().set_local_value("case", function.into_val());
        let output = (0..3).flat_map(|_| self.session.run_isolated_frame()).collect();
        assert_eq!(self.session.sim().hash(), before, "a local script has changed the game");
        output
    }
}

/// Values just within the limits. A script would spend much of its budget on making them.
fn add_large_values(api: &mut Api, limits: Limits) {
    let count = limits.items as i64 * 7 / 8;
    api.function("item_count()", "", move || count);
    api.function("long_text()", "", move || Text::from("t".repeat(limits.string_bytes * 7 / 8)));
    api.function("big_array()", "", move || (0..count).rev().collect::<Vec<_>>());
    api.function("big_map()", "", move || {
        (0..count).map(|index| (Text::from(format!("k{index}")), Val::Int(index))).collect::<BTreeMap<_, _>>()
    });
    api.function("deep_map()", "", || (0..22).fold(1_i64.into_val(), |inner, _| Val::map([("children", inner)])));
}

/// "deep" is at the end of a long chain of parents, and "wide" has many children that share a name and a tag.
fn add_hierarchies(sim: &mut Sim) {
    let (depth, width) = if is_full_size() { (1000, 20_000) } else { (20, 30) };
    let mut parent = None;
    for level in 1..=depth {
        let link = sim.spawn(if level == depth { "deep" } else { "link" }, (Transform::at(Vec3::X),));
        sim.set_parent(link, parent).unwrap();
        parent = Some(link);
    }

    let wide = sim.spawn("wide", (Transform::IDENTITY,));
    for _ in 0..width {
        let child = sim.spawn("twin", (Transform::IDENTITY,));
        sim.set_parent(child, Some(wide)).unwrap();
        sim.set_tag(child, "thing");
    }
}

/// A second of it, as a WAV file.
fn silence() -> Vec<u8> {
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for _ in 0..spec.sample_rate {
        writer.write_sample(0_i16).unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}
