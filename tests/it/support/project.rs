//! A temporary game folder, and the `tickstone` command run in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value as Json;
use tempfile::TempDir;
use tickstone::{Game, Launch, Session};

use super::process::{CommandResult, run_command};
use super::samples::{HERO, INPUT, LEVEL, slab_model};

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

    /// Adds [`slab_model`] as `slab.gltf`.
    pub fn with_slab(self) -> Self {
        let (gltf, buffer) = slab_model();
        self.with("slab.gltf", gltf).with("slab.bin", buffer)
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

    pub fn read_text(&self, file: &str) -> String {
        String::from_utf8(self.read(file)).unwrap()
    }

    pub fn json(&self, file: &str) -> Json {
        serde_json::from_slice(&self.read(file)).unwrap()
    }

    /// Starts `main.scene.json` in this process.
    pub fn start_session(&self) -> Session {
        Session::start(&Game::new(), &Launch::level(self.path("main.scene.json"))).unwrap()
    }

    /// `tickstone` with these space-separated arguments, and with no display or sound device.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickstone"));
        command.args(arguments.split_whitespace()).current_dir(self.root()).stdin(Stdio::null());
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "PULSE_SERVER", "XDG_RUNTIME_DIR"] {
            command.env_remove(name);
        }
        self.make_home_of(&mut command);
        command
    }

    /// Makes a program keep the user's files in this folder, where Linux would put them.
    pub fn make_home_of<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for name in ["XDG_DATA_HOME", "XDG_CACHE_HOME", "TICKSTONE_DATA", "TICKSTONE_CACHE"] {
            command.env_remove(name);
        }
        // macOS has other names for these folders, and Windows finds them without `HOME`.
        if !cfg!(target_os = "linux") {
            command.env("TICKSTONE_DATA", self.path(".local/share"));
            command.env("TICKSTONE_CACHE", self.path(".cache/tickstone"));
        }
        command.env("HOME", self.root())
    }

    pub fn run(&self, arguments: &str) -> CommandResult {
        run_command(&mut self.command(arguments))
    }

    /// Runs a command that must succeed, and returns its `--dump`.
    #[track_caller]
    pub fn dump(&self, arguments: &str) -> Json {
        self.run(&format!("{arguments} --headless --dump dump.json")).succeeds();
        self.json("dump.json")
    }
}
