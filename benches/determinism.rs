//! Plays each scene in several builds and run modes, each in a fresh process, and prints the table of hashes.
//!
//! `cargo test --bench determinism [-- debug release aarch64]` compares them with the golden hashes, and
//! `cargo test --bench determinism -- update` rewrites those.

mod scenes;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use scenes::{SCENES, TICKS};

const AARCH64: &str = "aarch64-unknown-linux-gnu";
const AARCH64_LINKER: &str = "aarch64-linux-gnu-gcc";
const QEMU: [&str; 3] = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"];

#[derive(Clone, Copy, PartialEq)]
enum Build {
    Debug,
    Release,
    Aarch64,
}

#[derive(Clone, Copy)]
enum RunMode {
    Threads(u32),
    PlainScripts,
    /// Continues from a save that this program's own build wrote half way.
    Resumed,
    /// Rolls back eight ticks on every tick.
    RolledBack,
}

impl Build {
    const ALL: [Self; 3] = [Self::Debug, Self::Release, Self::Aarch64];
    /// The build that this program itself is part of.
    const OWN: Self = if cfg!(debug_assertions) { Self::Debug } else { Self::Release };

    fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
            Self::Aarch64 => "aarch64",
        }
    }

    /// A rollback on every tick costs a dozen plain runs, so only the fast build makes one.
    fn run_modes(self) -> &'static [RunMode] {
        match self {
            Self::Debug | Self::Aarch64 => &[RunMode::Threads(1), RunMode::Threads(2), RunMode::Resumed],
            Self::Release => &[
                RunMode::Threads(1),
                RunMode::Threads(2),
                RunMode::Resumed,
                RunMode::PlainScripts,
                RunMode::RolledBack,
            ],
        }
    }

    fn is_available(self) -> bool {
        match self {
            Self::Debug | Self::Release => true,
            Self::Aarch64 => is_installed(QEMU[0]) && is_installed(AARCH64_LINKER) && has_rust_target(AARCH64),
        }
    }

    /// Builds `tickstone`, and returns the command line that starts it. All but this program's own are server builds,
    /// so the table also shows that no hash depends on a cargo feature.
    fn compile(self) -> Vec<PathBuf> {
        if self == Self::OWN {
            return vec![env!("CARGO_BIN_EXE_tickstone").into()];
        }
        let target = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/determinism");
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--locked", "-p", "tickstone", "--bin", "tickstone", "--no-default-features"]);
        cargo.arg("--target-dir").arg(&target).current_dir(env!("CARGO_MANIFEST_DIR"));
        if self == Self::Release {
            cargo.arg("--release");
        }
        if self == Self::Aarch64 {
            cargo.args(["--target", AARCH64]).env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", AARCH64_LINKER);
        }
        assert!(cargo.status().expect("cargo starts").success(), "the {} build failed", self.name());

        if self != Self::Aarch64 {
            return vec![target.join(self.name()).join("tickstone")];
        }
        let mut command_line: Vec<PathBuf> = QEMU.iter().map(PathBuf::from).collect();
        command_line.push(target.join(AARCH64).join("debug/tickstone"));
        command_line
    }
}

fn is_installed(tool: &str) -> bool {
    Command::new(tool).arg("--version").output().is_ok()
}

fn has_rust_target(target: &str) -> bool {
    let Ok(output) = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).output() else {
        return false;
    };
    Path::new(String::from_utf8_lossy(&output.stdout).trim()).exists()
}

/// Runs `tickstone` on one scene, in a temporary folder. When a run fails, the program has printed why.
struct SceneRunner<'a> {
    scene: &'a str,
    threads: u32,
    folder: tempfile::TempDir,
}

impl SceneRunner<'_> {
    /// Returns what the program printed, if it succeeded.
    fn run(&self, program: &[PathBuf], subcommand: &str, flags: &str) -> Option<String> {
        let mut command = Command::new(&program[0]);
        command.args(&program[1..]).arg(subcommand).arg(scenes::level(self.scene)).args(flags.split(' '));
        command.env("RAYON_NUM_THREADS", self.threads.to_string()).current_dir(&self.folder).stderr(Stdio::inherit());

        let output = command.output().expect("tickstone starts");
        if !output.status.success() {
            return None;
        }
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn final_hash(&self, program: &[PathBuf], flags: &str) -> Option<String> {
        self.run(program, "run", &format!("--headless --dump dump.json {flags}"))?;
        let text = std::fs::read(self.folder.path().join("dump.json")).ok()?;
        let dump: serde_json::Value = serde_json::from_slice(&text).ok()?;
        dump["hash"].as_str().map(str::to_owned)
    }
}

impl RunMode {
    fn name(self) -> String {
        match self {
            Self::Threads(1) => "1 thread".into(),
            Self::Threads(count) => format!("{count} threads"),
            Self::PlainScripts => "`--scripts plain`".into(),
            Self::Resumed => format!("resumed from a {} save", Build::OWN.name()),
            Self::RolledBack => "8-tick rollback on every tick".into(),
        }
    }

    /// Plays the scene and returns its last hash, or `None` if the program failed.
    fn play(self, program: &[PathBuf], scene: &str) -> Option<String> {
        let threads = if let Self::Threads(count) = self { count } else { 2 };
        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let runner = SceneRunner { scene, threads, folder };
        match self {
            Self::Threads(_) => runner.final_hash(program, &format!("--ticks {TICKS}")),
            Self::PlainScripts => runner.final_hash(program, &format!("--ticks {TICKS} --scripts plain")),
            Self::Resumed => {
                let half = TICKS / 2;
                runner.run(&Build::OWN.compile(), "run", &format!("--headless --ticks {half} --save half"))?;
                runner.final_hash(program, &format!("--ticks {} --load half", TICKS - half))
            }
            Self::RolledBack => {
                // `verify` ends its report with the hash.
                let printed = runner.run(program, "verify", &format!("--ticks {TICKS} --rollback 8"))?;
                printed.split_whitespace().last().map(str::to_owned)
            }
        }
    }
}

fn update_golden_hashes() {
    let program = Build::OWN.compile();
    let mut lines = String::new();
    for scene in SCENES {
        let hash = RunMode::Threads(1).play(&program, scene).expect("a scene failed, so nothing was written");
        lines += &format!("{scene} {hash}\n");
    }
    std::fs::write(scenes::golden_file(), &lines).expect("the golden hashes are writable");
    print!("{lines}");
}

/// Prints the table of hashes, and returns how many differ from the golden ones.
fn print_hashes(builds: &[Build]) -> usize {
    // Compile everything first, so that Cargo's messages do not break up the table.
    let programs: Vec<Vec<PathBuf>> = builds.iter().map(|build| build.compile()).collect();

    println!("| After {TICKS} ticks | {} |", SCENES.join(" | "));
    println!("|---{}|", "|---".repeat(SCENES.len()));
    println!("| golden | {} |", SCENES.map(scenes::golden).join(" | "));

    let mut mismatches = 0;
    for (build, program) in builds.iter().zip(&programs) {
        for mode in build.run_modes() {
            let mut cells = Vec::new();
            for scene in SCENES {
                let hash = mode.play(program, scene).unwrap_or_else(|| "failed".to_owned());
                if hash == scenes::golden(scene) {
                    cells.push(hash);
                } else {
                    cells.push(format!("**{hash}**"));
                    mismatches += 1;
                }
            }
            println!("| {}, {} | {} |", build.name(), mode.name(), cells.join(" | "));
        }
    }
    mismatches
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if words == ["update"] {
        update_golden_hashes();
        return ExitCode::SUCCESS;
    }

    let mut builds = Vec::new();
    for word in &words {
        let Some(build) = Build::ALL.into_iter().find(|build| build.name() == word) else {
            eprintln!("name any of debug, release and aarch64, or say update");
            return ExitCode::from(2);
        };
        builds.push(build);
    }
    if builds.is_empty() {
        builds = Build::ALL.into_iter().filter(|build| build.is_available()).collect();
    }

    let mismatches = print_hashes(&builds);
    if words.is_empty() && !builds.contains(&Build::Aarch64) {
        println!("\naarch64 was left out: it needs {}, {AARCH64_LINKER} and Rust's {AARCH64} target.", QEMU[0]);
    }
    if mismatches > 0 {
        println!("\n{mismatches} hashes, in bold, differ from the golden ones.");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
