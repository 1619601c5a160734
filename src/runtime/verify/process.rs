//! Starting a worker process, and being one. No other part of `verify` touches the operating system's processes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::TempDir;
use tickstone_data::{Diagnostic, Value};

use super::message;

/// Set in a worker, to the name of its program. Other programs that it starts inherit it, and are no workers.
const WORKER_VARIABLE: &str = "TICKSTONE_VERIFY_WORKER";
const THREADS_VARIABLE: &str = "RAYON_NUM_THREADS";
/// A language and a time zone that this machine is unlikely to have.
const OTHER_LOCALE: [(&str, &str); 3] = [("LC_ALL", "tr_TR.UTF-8"), ("LANG", "tr_TR.UTF-8"), ("TZ", "FAR-13:45")];

/// A worker may be silent for this long, and for [`PATIENCE_FACTOR`] times its age on top: it may be an emulated one.
const PATIENCE: Duration = Duration::from_secs(60);
const PATIENCE_FACTOR: u32 = 20;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

const ERROR_LOG: &str = "stderr.txt";
const ERROR_LINES_SHOWN: usize = 6;

/// A build of the game's program, and the way to start it.
#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) file: PathBuf,
    /// The file, or an emulator or Cargo with all the arguments that make it run the file.
    pub(crate) command_line: Vec<OsString>,
    pub(crate) variables: Vec<(String, String)>,
}

impl Program {
    pub(crate) fn native(file: PathBuf) -> Self {
        Self { command_line: vec![file.clone().into()], file, variables: Vec::new() }
    }

    pub(crate) fn running() -> Result<Self, Diagnostic> {
        match env::current_exe() {
            Ok(file) => Ok(Self::native(file)),
            Err(error) => Err(Diagnostic::error(format!("this program's file cannot be found: {error}"))),
        }
    }
}

/// A worker process. It ends when this is dropped, and also if this process is killed.
pub(super) struct Process {
    child: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    started: Instant,
    /// The worker's temporary folder. A worker runs no destructors, so it could not clear up after itself.
    scratch: TempDir,
}

impl Process {
    pub(super) fn start(program: &Program, arguments: &[OsString], threads: usize) -> Result<Self, Diagnostic> {
        if env::var_os(WORKER_VARIABLE).is_some() {
            return Err(Diagnostic::error("this process was itself started by `verify`"));
        }
        Self::spawn(program, arguments, threads).map_err(|error| {
            Diagnostic::error(format!("{} cannot be started: {error}", program.command_line[0].display()))
        })
    }

    #[allow(clippy::disallowed_methods, reason = "the clock only limits a wait")]
    fn spawn(program: &Program, arguments: &[OsString], threads: usize) -> io::Result<Self> {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new(&program.command_line[0]);
        command.args(&program.command_line[1..]).args(arguments).envs(program.variables.clone()).envs(OTHER_LOCALE);
        command.env(WORKER_VARIABLE, program.file.file_stem().unwrap_or_default());
        command.env(THREADS_VARIABLE, threads.to_string()).env("RUST_BACKTRACE", "0");
        for variable in ["TMPDIR", "TMP", "TEMP"] {
            command.env(variable, scratch.path());
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(scratch.path().join(ERROR_LOG))?);

        let mut child = command.spawn()?;
        let input = child.stdin.take().expect("it was piped");
        let mut output = BufReader::new(child.stdout.take().expect("it was piped"));
        let (sender, messages) = mpsc::channel();
        let process = Self { child, input, messages, started: Instant::now(), scratch };
        thread::Builder::new().spawn(move || {
            while let Some(message) = message::read(&mut output)
                && sender.send(message).is_ok()
            {}
        })?;
        Ok(process)
    }

    /// If the worker has ended, the next [`receive`](Self::receive) says so.
    pub(super) fn send(&mut self, message: &Value) {
        let _ = message::write(&mut self.input, message);
    }

    pub(super) fn receive(&mut self) -> Result<Value, Diagnostic> {
        let age = self.started.elapsed();
        let patience = PATIENCE + age * PATIENCE_FACTOR;
        while self.started.elapsed() < age + patience {
            match self.messages.recv_timeout(POLL_INTERVAL) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL_INTERVAL),
                Err(RecvTimeoutError::Timeout) => {}
            }
            // The end of its output would not tell: a program that it has started may keep the pipe open.
            if let Ok(Some(status)) = self.child.try_wait() {
                return Err(self.failure(format!("the process ended ({status})")));
            }
        }
        Err(self.failure(format!("the process did not answer for {} seconds", patience.as_secs())))
    }

    /// An error with the last lines that the worker wrote to standard error, which are those of its panic, if any.
    fn failure(&self, message: String) -> Diagnostic {
        let log = fs::read(self.scratch.path().join(ERROR_LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let is_telling = |line: &&str| !line.trim().is_empty() && !line.contains("RUST_BACKTRACE");
        let last_lines: Vec<_> = log.lines().rev().filter(is_telling).take(ERROR_LINES_SHOWN).collect();

        let mut problem = Diagnostic::error(message);
        for line in last_lines.into_iter().rev() {
            problem = problem.note(format!("it wrote: {line}"));
        }
        problem
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// How many threads this process's parallel loops use.
pub(super) fn thread_count() -> usize {
    match env::var(THREADS_VARIABLE).ok().and_then(|count| count.parse().ok()) {
        Some(count @ 1..) => count,
        _ => thread::available_parallelism().map_or(1, usize::from),
    }
}

/// A worker's line to the process that started it.
pub(super) struct Parent {
    messages: Receiver<Value>,
}

impl Parent {
    /// `None` unless this process is a worker. Call it once: it takes over standard input.
    pub(super) fn connect() -> Option<Self> {
        let name = env::var_os(WORKER_VARIABLE)?;
        if env::current_exe().ok()?.file_stem()? != name {
            return None;
        }
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while let Some(message) = message::read(&mut io::stdin().lock()) {
                let _ = sender.send(message);
            }
            // The parent has gone. Ending the process from here also stops a tick that would never end.
            exit(0)
        });
        Some(Self { messages })
    }

    pub(super) fn send(&self, message: &Value) {
        let _ = message::write(&mut io::stdout().lock(), message);
    }

    pub(super) fn receive(&self) -> Value {
        self.messages.recv().unwrap_or_else(|_| exit(0))
    }
}

/// Ends a worker.
pub(super) fn exit(status: i32) -> ! {
    std::process::exit(status)
}

/// Gives a worker a working folder with another path, and with links to all that the old one holds, so that the game's
/// own code still finds its files. Where that cannot be made, it keeps the old one.
pub(super) fn change_working_folder() {
    let folder = env::temp_dir().join("another working folder");
    if link_entries(&folder).is_ok() {
        let _ = env::set_current_dir(folder);
    }
}

#[cfg(unix)]
fn link_entries(folder: &Path) -> io::Result<()> {
    const MAX_LINKS: usize = 1000;
    fs::create_dir(folder)?;
    for (index, entry) in env::current_dir()?.read_dir()?.enumerate() {
        if index == MAX_LINKS {
            return Err(io::ErrorKind::TooManyLinks.into());
        }
        let entry = entry?;
        std::os::unix::fs::symlink(entry.path(), folder.join(entry.file_name()))?;
    }
    Ok(())
}

/// On Windows, few users may make links.
#[cfg(not(unix))]
fn link_entries(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
