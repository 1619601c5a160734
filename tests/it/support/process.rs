//! Runs programs, and checks their status and what they print.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use tempfile::TempDir;

/// A command's exit status and output.
#[derive(Debug, PartialEq)]
pub struct CommandResult {
    /// `None` if it was killed.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command to its end.
pub fn run_command(command: &mut Command) -> CommandResult {
    let output = command.output().unwrap();
    CommandResult {
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

impl CommandResult {
    /// Asserts that it ended with status 0.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts that it ended with status 1.
    #[track_caller]
    pub fn fails(self) -> Self {
        assert_eq!(self.status, Some(1), "{}", self.stderr);
        self
    }

    /// Asserts that it printed each of `words`, on either stream.
    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        assert_says(format!("{}{}", self.stdout, self.stderr), words);
        self
    }
}

/// Asserts that the text contains each of `words`. A `/` in them stands for this platform's separator too.
#[track_caller]
pub fn assert_says(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    let with_slashes = text.replace(std::path::MAIN_SEPARATOR, "/");
    for word in words {
        assert!(text.contains(word) || with_slashes.contains(word), "no `{word}` in:\n{text}");
    }
}

/// A command that runs beside the test. It is killed if the test ends first.
pub struct RunningCommand {
    pub child: Child,
    /// Its output goes to files, which can be read at any time and never fill up as a pipe does.
    logs: TempDir,
}

impl RunningCommand {
    pub fn start(command: &mut Command) -> Self {
        let logs = tempfile::tempdir().unwrap();
        command.stdout(File::create(logs.path().join("out")).unwrap());
        command.stderr(File::create(logs.path().join("err")).unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        Self { child, logs }
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        fs::read_to_string(self.logs.path().join("out")).unwrap()
    }

    /// What it has printed on standard error so far.
    pub fn stderr(&self) -> String {
        fs::read_to_string(self.logs.path().join("err")).unwrap()
    }

    /// Waits for a whole line that contains `words`, on either stream, and returns the rest of that line.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> String {
        let mut rest = None;
        let is_found = wait_until(|| {
            rest = rest_of_line(&self.stdout(), words).or_else(|| rest_of_line(&self.stderr(), words));
            rest.is_some()
        });
        assert!(is_found, "no `{words}` in:\n{}{}", self.stdout(), self.stderr());
        rest.unwrap()
    }

    /// Waits for the first line on standard output.
    #[cfg(feature = "window")]
    #[track_caller]
    pub fn first_line(&self) -> String {
        assert!(wait_until(|| self.stdout().contains('\n')), "it printed no line:\n{}", self.stderr());
        self.stdout().lines().next().unwrap().to_owned()
    }

    /// Waits for it to end.
    #[track_caller]
    pub fn finish(mut self) -> CommandResult {
        let has_ended = wait_until(|| self.child.try_wait().unwrap().is_some());
        assert!(has_ended, "it is still running:\n{}{}", self.stdout(), self.stderr());
        let status = self.child.wait().unwrap().code();
        CommandResult { status, stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for RunningCommand {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What follows `words` on their line, once that line has been written to its end.
fn rest_of_line(text: &str, words: &str) -> Option<String> {
    let (_, after_words) = text.split_once(words)?;
    let (rest, _) = after_words.split_once('\n')?;
    Some(rest.to_owned())
}

/// Returns true as soon as the condition holds, or false after two minutes, which allows for a busy machine.
#[must_use]
pub fn wait_until(mut condition: impl FnMut() -> bool) -> bool {
    for _ in 0..6000 {
        if condition() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    false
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
