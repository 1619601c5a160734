//! The other Rust targets that are installed, and how this machine can link and run their programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use tickstone_data::Diagnostic;

/// Each target beside the host's whose standard library is installed.
pub(crate) fn installed_targets() -> Vec<String> {
    let (Some(sysroot), Some(host)) = (ask_rustc("sysroot"), ask_rustc("host-tuple")) else { return Vec::new() };
    let Ok(entries) = Path::new(&sysroot).join("lib/rustlib").read_dir() else { return Vec::new() };
    let mut targets = Vec::new();
    for entry in entries.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name != host && entry.path().join("lib").is_dir() {
            targets.push(name);
        }
    }
    targets.sort();
    targets
}

fn ask_rustc(question: &str) -> Option<String> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = Command::new(rustc).args(["--print", question]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// What starts a target's programs.
pub(crate) enum Runner {
    /// `cargo run`, with the runner that the user has configured.
    Cargo,
    /// The words before the program's name. There are none if this machine runs it as it is.
    Prefix(Vec<String>),
}

/// A target triple, such as `aarch64-unknown-linux-gnu`.
pub(crate) struct Target<'a>(pub(crate) &'a str);

impl Target<'_> {
    pub(crate) fn check_installed(&self) -> Result<(), Diagnostic> {
        if installed_targets().iter().any(|target| target == self.0) {
            return Ok(());
        }
        let problem = Diagnostic::error(format!("Rust's target {} is not installed", self.0));
        Err(problem.help(format!("run `rustup target add {}`", self.0)))
    }

    pub(crate) fn runner(&self) -> Result<Runner, Diagnostic> {
        if self.is_configured("runner") {
            return Ok(Runner::Cargo);
        }
        if self.runs_natively() {
            return Ok(Runner::Prefix(Vec::new()));
        }

        let configure = format!("set `target.{}.runner` in .cargo/config.toml", self.0);
        if self.is_linux() && cfg!(target_os = "linux") {
            let qemu = format!("qemu-{}", self.qemu_architecture());
            let found = first_installed(&[&qemu, &format!("{qemu}-static")]).ok_or_else(|| {
                Diagnostic::error(format!("{qemu} is not installed")).help(format!("install qemu-user, or {configure}"))
            })?;
            // This is where Debian and Ubuntu keep the target's C library.
            return Ok(Runner::Prefix(vec![found, "-L".to_owned(), format!("/usr/{}", self.gcc_prefix())]));
        }
        if self.is_windows() && !cfg!(windows) {
            let found = first_installed(&["wine", "wine64"]).ok_or_else(|| {
                Diagnostic::error("Wine is not installed").help(format!("install wine, or {configure}"))
            })?;
            return Ok(Runner::Prefix(vec![found]));
        }
        Err(Diagnostic::error("this machine has no way to run its programs").help(configure))
    }

    /// The variable that tells Cargo of a cross-linker, if one is needed and the user has configured none.
    pub(crate) fn linker_variable(&self) -> Result<Option<(String, String)>, Diagnostic> {
        if self.0.ends_with("-apple-darwin") && !cfg!(target_os = "macos") && !self.is_configured("linker") {
            let help = format!(
                "build on a Mac, after `xcode-select --install`; or install osxcross with Apple's SDK, and set \
                 `target.{}.linker` in .cargo/config.toml",
                self.0
            );
            return Err(Diagnostic::error("Apple's linker is not installed").help(help));
        }
        let needs_gcc =
            if self.is_linux() { !self.runs_natively() } else { self.0.ends_with("-windows-gnu") && !cfg!(windows) };
        if !needs_gcc || self.is_configured("linker") {
            return Ok(None);
        }

        let gcc = format!("{}-gcc", self.gcc_prefix());
        if first_installed(&[&gcc]).is_none() {
            let package =
                if self.is_linux() { format!("gcc-{}", self.gcc_prefix()) } else { "gcc-mingw-w64".to_owned() };
            let help = format!(
                "install {}, or set `target.{}.linker` in .cargo/config.toml",
                package.replace('_', "-"),
                self.0
            );
            return Err(Diagnostic::error(format!("{gcc} is not installed")).help(help));
        }
        Ok(Some((self.variable("linker"), gcc)))
    }

    fn architecture(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    fn is_linux(&self) -> bool {
        self.0.contains("-linux-") && !self.0.contains("android")
    }

    fn is_windows(&self) -> bool {
        self.0.contains("-windows-")
    }

    fn runs_natively(&self) -> bool {
        let is_own_system = match env::consts::OS {
            "linux" => self.is_linux(),
            "windows" => self.is_windows(),
            "macos" => self.0.ends_with("-apple-darwin"),
            _ => false,
        };
        // A PC runs 32-bit programs, and a Mac runs Intel's with Rosetta.
        let is_own_processor = self.architecture() == env::consts::ARCH
            || (cfg!(target_arch = "x86_64") && self.qemu_architecture() == "i386")
            || (cfg!(target_os = "macos") && self.architecture() == "x86_64");
        is_own_system && is_own_processor
    }

    fn qemu_architecture(&self) -> &str {
        match self.architecture() {
            "i586" | "i686" => "i386",
            "powerpc" => "ppc",
            "powerpc64" => "ppc64",
            "powerpc64le" => "ppc64le",
            "riscv64gc" => "riscv64",
            arm if arm.starts_with("arm") => "arm",
            other => other,
        }
    }

    /// GNU's name for the target, such as `aarch64-linux-gnu`.
    fn gcc_prefix(&self) -> String {
        if self.is_windows() {
            return format!("{}-w64-mingw32", self.architecture());
        }
        let architecture = match self.qemu_architecture() {
            short @ ("arm" | "riscv64") => short,
            _ => self.architecture(),
        };
        format!("{architecture}-linux-{}", self.0.rsplit('-').next().unwrap_or_default())
    }

    fn variable(&self, key: &str) -> String {
        format!("CARGO_TARGET_{}_{key}", self.0).replace(['-', '.'], "_").to_uppercase()
    }

    /// Whether Cargo has `key` for this target, from a variable or from one of its configuration files.
    fn is_configured(&self, key: &str) -> bool {
        env::var_os(self.variable(key)).is_some()
            || cargo_configurations().iter().any(|configuration| sets_key(configuration, self.0, key))
    }
}

/// The text of each configuration file that Cargo reads in the working folder.
fn cargo_configurations() -> Vec<String> {
    let working_folder = env::current_dir().unwrap_or_default();
    let mut folders: Vec<PathBuf> = working_folder.ancestors().map(|folder| folder.join(".cargo")).collect();
    folders.extend(env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo"))));
    let files = folders.iter().flat_map(|folder| [folder.join("config.toml"), folder.join("config")]);
    files.filter_map(|file| std::fs::read_to_string(file).ok()).collect()
}

/// Whether a line sets `target.TARGET.KEY`. Cargo reads the value itself, so this needs no TOML parser.
fn sets_key(configuration: &str, target: &str, key: &str) -> bool {
    let wanted = format!("target.{target}.{key}");
    let mut table = String::new();
    for line in configuration.lines() {
        let line = line.replace([' ', '\t', '"', '\''], "");
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            table = format!("{name}.");
        } else if let Some((name, _)) = line.split_once('=')
            && format!("{table}{name}") == wanted
        {
            return true;
        }
    }
    false
}

pub(super) fn first_installed(programs: &[&str]) -> Option<String> {
    let path = env::var_os("PATH")?;
    let is_installed = |program: &str| {
        let file = format!("{program}{}", env::consts::EXE_SUFFIX);
        env::split_paths(&path).any(|folder| folder.join(&file).is_file())
    };
    programs.iter().find(|program| is_installed(program)).map(|&program| program.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runner_is_found_however_its_key_is_written() {
        let has_runner = |configuration| sets_key(configuration, "wasm32-wasip1", "runner");
        assert!(has_runner("[build]\njobs = 2\n[target.wasm32-wasip1] # for tests\nrunner = \"wasmtime\""));
        assert!(has_runner("[target.\"wasm32-wasip1\"]\n  runner = ['wasmtime', 'run']"));
        assert!(has_runner("target.wasm32-wasip1.runner = 'wasmtime'"));
        assert!(!has_runner("[target.wasm32-wasip1]\n# runner = 'wasmtime'\n[target.other]\nrunner = 'x'"));
    }

    #[test]
    fn targets_have_the_names_that_qemu_and_gcc_give_them() {
        for (triple, qemu, gcc) in [
            ("aarch64-unknown-linux-gnu", "aarch64", "aarch64-linux-gnu"),
            ("armv7-unknown-linux-gnueabihf", "arm", "arm-linux-gnueabihf"),
            ("riscv64gc-unknown-linux-gnu", "riscv64", "riscv64-linux-gnu"),
            ("powerpc64le-unknown-linux-gnu", "ppc64le", "powerpc64le-linux-gnu"),
            ("x86_64-pc-windows-gnu", "x86_64", "x86_64-w64-mingw32"),
        ] {
            assert_eq!((Target(triple).qemu_architecture(), &*Target(triple).gcc_prefix()), (qemu, gcc));
        }
    }
}
