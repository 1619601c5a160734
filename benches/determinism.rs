//! Plays each scene in many builds and ways, each in a fresh process, and prints the table of hashes.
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
enum Way {
    Threads(u32),
    PlainScripts,
    /// Goes on from a save that this program's own build wrote half way.
    Resumed,
    RolledBack,
}

impl Build {
    const ALL: [Self; 3] = [Self::Debug, Self::Release, Self::Aarch64];
    const OWN: Self = if cfg!(debug_assertions) { Self::Debug } else { Self::Release };

    fn name(self) -> &'static str {
        ["debug", "release", "aarch64"][self as usize]
    }

    /// A rollback on every tick costs a dozen plain runs, so only the fast build makes one.
    fn ways(self) -> &'static [Way] {
        match self {
            Self::Debug | Self::Aarch64 => &[Way::Threads(1), Way::Threads(2), Way::Resumed],
            Self::Release => &[Way::Threads(1), Way::Threads(2), Way::Resumed, Way::PlainScripts, Way::RolledBack],
        }
    }

    fn is_available(self) -> bool {
        let output = |program, arguments: &[&str]| Command::new(program).args(arguments).output().ok();
        let has_std = || {
            let folder = output("rustc", &["--print", "target-libdir", "--target", AARCH64]);
            folder.is_some_and(|folder| Path::new(String::from_utf8_lossy(&folder.stdout).trim()).exists())
        };
        self != Self::Aarch64
            || [QEMU[0], AARCH64_LINKER].iter().all(|tool| output(tool, &["--version"]).is_some()) && has_std()
    }

    /// The command line that starts this build's `tickstone`. All but this program's own are server builds, so the
    /// table also shows that no hash depends on a cargo feature.
    fn compile(self) -> Vec<PathBuf> {
        if self == Self::OWN {
            return vec![env!("CARGO_BIN_EXE_tickstone").into()];
        }
        let target = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/determinism");
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--locked", "-p", "tickstone", "--bin", "tickstone", "--no-default-features"]);
        cargo.arg("--target-dir").arg(&target).current_dir(env!("CARGO_MANIFEST_DIR"));
        match self {
            Self::Debug => &mut cargo,
            Self::Release => cargo.arg("--release"),
            Self::Aarch64 => {
                cargo.args(["--target", AARCH64]).env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", AARCH64_LINKER)
            }
        };
        assert!(cargo.status().expect("cargo starts").success(), "the {} build failed", self.name());
        match self {
            Self::Aarch64 => {
                QEMU.map(PathBuf::from).into_iter().chain([target.join(AARCH64).join("debug/tickstone")]).collect()
            }
            _ => vec![target.join(self.name()).join("tickstone")],
        }
    }
}

impl Way {
    fn name(self) -> String {
        match self {
            Self::Threads(1) => "1 thread".into(),
            Self::Threads(count) => format!("{count} threads"),
            Self::PlainScripts => "`--scripts plain`".into(),
            Self::Resumed => format!("resumed from a {} save", Build::OWN.name()),
            Self::RolledBack => "8-tick rollback on every tick".into(),
        }
    }

    /// The scene's last hash, or "failed", in which case the program has said why.
    fn play(self, program: &[PathBuf], scene: &str) -> String {
        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let run = |program: &[PathBuf], arguments: String| {
            let (subcommand, flags) = arguments.split_once(' ').expect("there are flags");
            let mut command = Command::new(&program[0]);
            command.args(&program[1..]).arg(subcommand).arg(scenes::level(scene)).args(flags.split(' '));
            let threads = if let Self::Threads(count) = self { count } else { 2 };
            command.env("RAYON_NUM_THREADS", threads.to_string()).current_dir(&folder).stderr(Stdio::inherit());
            let output = command.output().expect("tickstone starts");
            output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
        };
        let dumped = |flags: String| {
            run(program, format!("run --headless --dump dump.json {flags}"))?;
            let dump: serde_json::Value =
                serde_json::from_slice(&std::fs::read(folder.path().join("dump.json")).ok()?).ok()?;
            dump["hash"].as_str().map(str::to_owned)
        };
        let hash = match self {
            Self::Threads(_) => dumped(format!("--ticks {TICKS}")),
            Self::PlainScripts => dumped(format!("--ticks {TICKS} --scripts plain")),
            Self::Resumed => run(&Build::OWN.compile(), format!("run --headless --ticks {} --save half", TICKS / 2))
                .and_then(|_| dumped(format!("--ticks {} --load half", TICKS - TICKS / 2))),
            Self::RolledBack => run(program, format!("verify --ticks {TICKS} --rollback 8"))
                .and_then(|said| said.split_whitespace().last().map(str::to_owned)),
        };
        hash.unwrap_or("failed".into())
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if words == ["update"] {
        let hashes = SCENES.map(|scene| (scene, Way::Threads(1).play(&Build::OWN.compile(), scene)));
        assert!(hashes.iter().all(|(_, hash)| hash != "failed"), "a scene failed, so nothing was written");
        let lines = hashes.map(|(scene, hash)| format!("{scene} {hash}\n")).concat();
        std::fs::write(scenes::golden_file(), &lines).expect("the golden hashes are writable");
        print!("{lines}");
        return ExitCode::SUCCESS;
    }
    let named = |word: &String| Build::ALL.into_iter().find(|build| build.name() == word);
    let Some(mut builds) = words.iter().map(named).collect::<Option<Vec<_>>>() else {
        eprintln!("name any of debug, release and aarch64, or say update");
        return ExitCode::from(2);
    };
    if builds.is_empty() {
        builds = Build::ALL.into_iter().filter(|build| build.is_available()).collect();
    }
    let programs: Vec<_> = builds.iter().map(|build| build.compile()).collect();

    let (golden, mut mismatches) = (SCENES.map(scenes::golden), 0);
    println!("| After {TICKS} ticks | {} |\n|---{}|", SCENES.join(" | "), "|---".repeat(SCENES.len()));
    println!("| golden | {} |", golden.join(" | "));
    for (build, program) in builds.iter().zip(&programs) {
        for way in build.ways() {
            let mut hashes = SCENES.map(|scene| way.play(program, scene));
            for (hash, _) in hashes.iter_mut().zip(&golden).filter(|(hash, golden)| hash != golden) {
                *hash = format!("**{hash}**");
                mismatches += 1;
            }
            println!("| {}, {} | {} |", build.name(), way.name(), hashes.join(" | "));
        }
    }
    if words.is_empty() && !builds.contains(&Build::Aarch64) {
        println!("\naarch64 was left out: it needs {}, {AARCH64_LINKER} and Rust's {AARCH64} target.", QEMU[0]);
    }
    if mismatches > 0 {
        println!("\n{mismatches} hashes, in bold, differ from the golden ones.");
    }
    ExitCode::from(u8::from(mismatches > 0))
}
