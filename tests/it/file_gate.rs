//! The gate for files: a script opens nothing outside its game, unless a level or Rust has named it.

mod fields;
mod named;
mod routes;

use serde_json::{Value as Json, json};
use tickstone::assets::Assets;
use tickstone::level::SimLevel;
use tickstone::{Game, Launch, Output, Session};

use crate::support::{Project, WebServer, assert_says};

/// What every refusal says.
const REFUSAL: &str = "outside the game's folder, where a script cannot reach";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// A game in `game/`, with files that it must not open in `out/` and on a server. All those are called `canary`.
struct Sandbox {
    project: Project,
    server: WebServer,
}

impl Sandbox {
    fn new() -> Self {
        let outside_level = level("CANARY-TEXT", json!([]));
        let project = Project::new()
            .with("game/part.scene.json", level("p", json!([])))
            .with("game/inner.scene.json", level("inner", json!([])))
            .with("game/menu.gui.json", r#"{"controls": [{"type": "button", "name": "Play"}]}"#)
            .with("out/canary.scene.json", &outside_level)
            .with("out/canary.png", "an image")
            .with("out/canary.obj", TRIANGLE)
            .with("out/canary.txt", "a world")
            .with("out/canary.rhai", "fn on_start() { print(\"CANARY-TEXT\"); }");
        let server = WebServer::start(vec![("/canary.scene.json", outside_level), ("/canary.obj", TRIANGLE.into())]);
        let sandbox = Self { project, server };
        sandbox.write_level(json!([]));
        sandbox
    }

    /// The level has one entity, with the script `s`, a GUI, and these rows.
    fn write_level(&self, rows: Json) {
        let mut all = vec![json!({"type": "SCRIPT", "script": "s"}), json!({"type": "GUI", "file": "menu.gui.json"})];
        all.extend_from_slice(rows.as_array().unwrap());
        self.project.write("game/main.scene.json", level("a", all.into()));
    }

    /// Writes a script that makes one of `calls` on every other tick, on a new entity `e`, and prints what it catches.
    fn write_script(&self, calls: &[String]) {
        let mut source = String::new();
        let mut cases = String::new();
        for (index, call) in calls.iter().enumerate() {
            source += &format!("fn call_{index}(e) {{ {call}; }}\n");
            cases += &format!("{} => call_{index}(create(\"part.scene.json\", vec3(0, 0, 0))),\n", 2 * index);
        }
        source += &format!(
            "fn on_update(dt) {{ try {{ switch tick() {{ {cases} _ => () }} }} catch (error) {{ print(`caught ${{error}}`); }} }}"
        );
        self.project.write("game/s.rhai", source);
    }

    fn start(&self, game: &Game) -> Session {
        Session::start(game, &Launch::level(self.project.path("game/main.scene.json"))).unwrap()
    }

    /// What the game says after each call. No canary may be read, and the server may get no request.
    #[track_caller]
    fn attempt(&self, calls: &[String]) -> Vec<String> {
        self.write_script(calls);
        let mut session = self.start(&Game::new());
        assert_eq!(said_in(&mut session, 0), "");
        let mut outcomes = Vec::new();
        for call in calls {
            outcomes.push(said_in(&mut session, 2));
            session.sim().background_loader().finish();

            let read = session.sim().service::<Assets>().hashes();
            assert_eq!(read.keys().find(|file| file.to_lowercase().contains("canary")), None, "{call}");
            assert_eq!(self.server.request_count(), 0, "{call}");
        }
        outcomes
    }

    #[track_caller]
    fn assert_refused(&self, calls: &[String]) {
        for (call, outcome) in calls.iter().zip(self.attempt(calls)) {
            assert_says(format!("{call}\n{outcome}"), &[REFUSAL]);
        }
    }

    #[cfg(unix)]
    fn link(&self, link: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.project.path(link)).unwrap();
    }
}

/// A manifest with one entity, whose id is `p`.
fn level(name: &str, rows: Json) -> String {
    json!({"version": 5, "entities": [{"id": "p", "name": name, "components": rows}]}).to_string()
}

/// All that is printed and reported up to the end of this many more ticks.
fn said_in(session: &mut Session, ticks: u64) -> String {
    for _ in 0..ticks {
        session.step().unwrap();
    }
    let mut said = String::new();
    for output in session.take_output() {
        match output {
            Output::Print(line) => said += &format!("{line}\n"),
            Output::Diagnostic(problem) => said += &format!("{problem}\n"),
            _ => {}
        }
    }
    said
}
