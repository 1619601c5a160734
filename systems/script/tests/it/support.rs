//! A game made only of scripts, with its files in memory.

use std::ops::{Deref, DerefMut};

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, MemoryFiles};
use tickstone_data::{Diagnostic, Document, Value};
use tickstone_script::{self as script, Api, Mode, Scripts, Settings, Val};
use tickstone_sim::{Output, Registry, Sim, Stage, Transform};

pub const MODES: [Mode; 2] = [Mode::Plain, Mode::Fast];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Health {
    pub points: i32,
}

pub struct Game {
    pub sim: Sim,
    pub files: MemoryFiles,
}

impl Game {
    /// `scripts` are names, without `.rhai`, and sources.
    pub fn new(scripts: &[(&str, &str)]) -> Self {
        Self::with(scripts, |_, _| {})
    }

    pub fn in_mode(mode: Mode, scripts: &[(&str, &str)]) -> Self {
        Self::with(scripts, |settings, _| settings.mode = mode)
    }

    pub fn with(scripts: &[(&str, &str)], configure: impl FnOnce(&mut Settings, &mut Api)) -> Self {
        let mut settings = Settings::default();
        let mut api = Api::new();
        configure(&mut settings, &mut api);

        let files = MemoryFiles::default();
        let mut registry = Registry::new();
        script::register(&mut registry, api, settings);
        registry
            .service(Assets::new(files.clone()))
            .system(Stage::Start, "pipeline", script::run_pipeline)
            .system(Stage::Update, "update", script::update)
            .system(Stage::Late, "paused update", script::update_paused)
            .system(Stage::Late, "messages", script::deliver_messages)
            .system(Stage::Cleanup, "destroy", script::destroy_scripts)
            .begin_game()
            .component::<Health>("Health");
        let game = Self { sim: Sim::new(registry, 7), files };
        for (name, source) in scripts {
            game.write(name, source);
        }
        game
    }

    pub fn write(&self, name: &str, source: &str) {
        self.files.insert(&format!("{name}.rhai"), source.as_bytes().to_vec());
    }

    /// An entity with these scripts queued.
    pub fn add(&mut self, name: &str, scripts: &[&str]) -> Entity {
        let entity = self.sim.spawn(name, (Transform::IDENTITY,));
        for name in scripts {
            script::attach(&mut self.sim, Some(entity), name, Value::Null).unwrap();
        }
        entity
    }

    /// An entity with one SCRIPT row, given as JSON.
    pub fn add_row(&mut self, name: &str, row: &str) -> Entity {
        let entity = self.add(name, &[]);
        self.sim.attach(entity, "SCRIPT", json(row)).unwrap();
        entity
    }

    pub fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.sim.step(&[]);
        }
        self
    }

    pub fn field(&self, entity: Entity, script: &str, name: &str) -> Val {
        self.sim.resource::<Scripts>().fields(Some(entity), script).unwrap().get(name).unwrap().clone()
    }

    /// What has been printed since the last call. Fails on any diagnostic.
    #[track_caller]
    pub fn printed(&self) -> Vec<String> {
        assert_eq!(self.sim.take_diagnostics(), []);
        let mut lines = Vec::new();
        for output in self.sim.take_output() {
            if let Output::Print(line) = output {
                lines.push(line);
            }
        }
        lines
    }

    #[track_caller]
    pub fn only_problem(&self) -> Diagnostic {
        let [problem] = self.sim.take_diagnostics().try_into().unwrap();
        problem
    }
}

impl Deref for Game {
    type Target = Sim;

    fn deref(&self) -> &Sim {
        &self.sim
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut Sim {
        &mut self.sim
    }
}

pub fn json(text: &str) -> Value {
    Document::parse("test.json", text.as_bytes()).unwrap().value().clone()
}

/// Runs `body` as the `on_start` of an entity named "a", in both modes, which must say the same.
#[track_caller]
pub fn output_of(body: &str) -> Vec<Output> {
    let (plain_output, plain_hash) = run_body(Mode::Plain, body);
    let (fast_output, fast_hash) = run_body(Mode::Fast, body);
    assert_eq!(plain_output, fast_output, "{body}");
    assert_eq!(plain_hash, fast_hash, "{body}");
    plain_output
}

fn run_body(mode: Mode, body: &str) -> (Vec<Output>, u64) {
    let mut game = Game::in_mode(mode, &[("a", &format!("fn on_start() {{\n{body}\n}}"))]);
    game.add("a", &["a"]);
    game.run(1);
    (game.take_output(), game.hash())
}

/// What a block's value prints as.
#[track_caller]
pub fn value_of(body: &str) -> String {
    match &output_of(&format!("print({{ {body} }});"))[..] {
        [Output::Print(line)] => line.clone(),
        other => panic!("{body} gave {other:?}"),
    }
}

#[track_caller]
pub fn error_of(body: &str) -> Diagnostic {
    match &output_of(body)[..] {
        [Output::Diagnostic(error)] => error.clone(),
        other => panic!("{body} gave {other:?}"),
    }
}

#[track_caller]
pub fn assert_says(problem: &Diagnostic, parts: &[&str]) {
    for part in parts {
        assert!(problem.to_string().contains(part), "no {part:?} in\n{problem}");
    }
}
