//! A folder of files, and the `tickstone` command run in it.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value as Json;
use tempfile::TempDir;
use tickstone_data::{Envelope, Value};

/// A floor, a character that walks and jumps, and a crate that falls.
pub const LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "floor", "name": "Floor", "transform": {"position": [0, -0.5, 0], "scale": [200, 1, 200]},
   "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}]},
  {"id": "hero", "name": "Hero", "transform": {"position": [0, 0.9, 0]},
   "components": [{"type": "TAG", "tag": "Player"}, {"type": "MODEL", "shape": "CAPSULE"}, {"type": "CHARACTER"},
                  {"type": "SCRIPT", "script": "hero"}]},
  {"id": "crate", "name": "Crate", "transform": {"position": [-4, 3, 0]},
   "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}, {"type": "RIGIDBODY"}]}]}"#;

pub const HERO: &str = r#"fn fields() { #{ speed: 3.0, jumps: 0, luck: 0.0 } }

fn on_update(dt) {
    let stick = this.input.vector("Move");
    this.entity.walk(vec3(stick.x, 0, -stick.y) * this.speed);
    if this.input.just_pressed("Jump") {
        this.jumps += 1;
        this.luck = random();
        this.entity.jump(4);
        print(`jump ${this.jumps} at ${tick()}`);
    }
}
"#;

/// Walks right for a second, and jumps at ticks 30 and 100.
pub const INPUT: &str = r#"[{"tick": 0, "action": "Move", "value": [1, 0]}, {"tick": 60, "action": "Move", "value": [0, 0]},
  {"tick": 30, "action": "Jump", "value": 1}, {"tick": 31, "action": "Jump", "value": 0},
  {"tick": 100, "action": "Jump", "value": 1}, {"tick": 101, "action": "Jump", "value": 0}]"#;

/// The folder of outside test data, for tests marked `#[ignore]`.
#[allow(dead_code)]
pub fn test_data() -> PathBuf {
    std::env::var_os("TICKSTONE_TEST_DATA").expect("TICKSTONE_TEST_DATA names the folder of test data").into()
}

/// A temporary folder, which is also the home of whatever runs in it.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With [`LEVEL`] as `main.scene.json`, its script, and [`INPUT`] as `input.json`.
    pub fn playable() -> Self {
        Self::new().with("main.scene.json", LEVEL).with("hero.rhai", HERO).with("input.json", INPUT)
    }

    pub fn with(self, file: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(file, content);
        self
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), content).unwrap();
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        std::fs::read(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn json(&self, file: &str) -> Json {
        serde_json::from_slice(&self.read(file)).unwrap()
    }

    /// `tickstone` with these space-separated arguments, and with no display or sound device.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickstone"));
        command.args(arguments.split_whitespace()).current_dir(self.root()).stdin(Stdio::null());
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "PULSE_SERVER", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"]
        {
            command.env_remove(name);
        }
        command.env("HOME", self.root());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs a command that must succeed, and gives its `--dump`.
    #[track_caller]
    pub fn dump(&self, arguments: &str) -> Json {
        self.run(&format!("{arguments} --headless --dump dump.json")).succeeds();
        self.json("dump.json")
    }
}

/// The entity with this id in a dump.
#[track_caller]
pub fn entity<'a>(dump: &'a Json, id: &str) -> &'a Json {
    dump["entities"].as_array().unwrap().iter().find(|entity| entity["id"] == id).expect("the dump has the entity")
}

#[track_caller]
pub fn position(dump: &Json, id: &str) -> glam::Vec3 {
    serde_json::from_value(entity(dump, id)["position"].clone()).unwrap()
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Ended with status 1.
    #[track_caller]
    pub fn fails(self) -> Self {
        assert_eq!(self.status, Some(1), "{}", self.stderr);
        self
    }

    /// Wrote each of `words`, on either stream.
    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        assert_says(format!("{}{}", self.stdout, self.stderr), words);
        self
    }
}

#[track_caller]
pub fn assert_says(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    words.iter().for_each(|word| assert!(text.contains(word), "no `{word}` in:\n{text}"));
}

/// A command running beside the test, which is killed if the test ends first.
pub struct Running {
    pub child: Child,
    logs: TempDir,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let logs = tempfile::tempdir().unwrap();
        let log = |name| std::fs::File::create(logs.path().join(name)).unwrap();
        let child = command.stdout(log("out")).stderr(log("err")).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program())), logs }
    }

    fn so_far(&self, status: Option<i32>) -> Ran {
        let [stdout, stderr] = ["out", "err"].map(|name| std::fs::read_to_string(self.logs.path().join(name)).unwrap());
        Ran { status, stdout, stderr }
    }

    /// What it has printed so far.
    #[cfg(feature = "window")]
    pub fn stdout(&self) -> String {
        self.so_far(None).stdout
    }

    /// Waits for a whole line with `words`, on either stream, and gives what follows them.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> String {
        let after = |text: &str| Some(text.split_once(words)?.1.split_once('\n')?.0.to_owned());
        let found = eventually(|| Some(self.so_far(None)).and_then(|ran| after(&ran.stdout).or(after(&ran.stderr))));
        found.unwrap_or_else(|| panic!("no `{words}` in {:?}", self.so_far(None)))
    }

    /// Waits for the first line on standard output.
    #[cfg(feature = "window")]
    #[track_caller]
    pub fn first_line(&self) -> String {
        let found = eventually(|| Some(self.so_far(None).stdout.split_once('\n')?.0.to_owned()));
        found.unwrap_or_else(|| panic!("no output: {:?}", self.so_far(None)))
    }

    #[track_caller]
    pub fn finish(mut self) -> Ran {
        let status = eventually(|| self.child.try_wait().unwrap());
        self.so_far(status.unwrap_or_else(|| panic!("still running: {:?}", self.so_far(None))).code())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The wrapping of a save, or of a block of a recording.
fn envelope_of(sealed: &[u8]) -> Envelope {
    Envelope { magic: *sealed.first_chunk().unwrap(), version: sealed[8].into(), noun: "file" }
}

pub fn unseal(sealed: &[u8]) -> Value {
    envelope_of(sealed).open(sealed).unwrap()
}

/// Wraps `value` in the same way as `model` is.
pub fn seal(model: &[u8], value: &Value) -> Vec<u8> {
    envelope_of(model).seal(value).unwrap()
}

/// Each block of a recording, sealed.
pub fn recording_blocks(file: &[u8]) -> Vec<&[u8]> {
    let mut rest = &file[8..];
    let next = || {
        let length = u32::from_le_bytes(*rest.split_off(..8)?.first_chunk()?);
        rest.split_off(..length as usize)
    };
    std::iter::from_fn(next).collect()
}

pub fn recording_of(blocks: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let framed = |block: Vec<u8>| {
        let length = block.len() as u32;
        [&length.to_le_bytes()[..], &(!length).to_le_bytes(), &block].concat()
    };
    b"TICKPLAY".iter().copied().chain(blocks.into_iter().flat_map(framed)).collect()
}

/// Tries for two minutes, which allows for a busy machine.
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    (0..6000).find_map(|_| {
        attempt().or_else(|| {
            std::thread::sleep(Duration::from_millis(20));
            None
        })
    })
}

/// A program of `examples/`, with no display. A plain `cargo test` builds them all before it runs any test.
pub fn example(name: &str) -> Command {
    let program = Path::new(env!("CARGO_BIN_EXE_tickstone")).with_file_name("examples").join(name);
    let program = program.with_extension(std::env::consts::EXE_EXTENSION);
    assert!(program.exists(), "`cargo build --example {name}` must come first");
    let mut command = Command::new(program);
    command.env("CARGO_MANIFEST_DIR", env!("CARGO_MANIFEST_DIR")).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}
