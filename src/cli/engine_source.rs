//! How a new Cargo project names the very engine that this program was built from.

use std::path::Path;

use tickstone_data::{Document, Value};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where the engine's source was when this program was built. It may have gone since.
pub(super) fn folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Two pieces of a `Cargo.toml`.
#[derive(Debug, PartialEq)]
pub(super) struct EngineSource {
    /// What follows `tickstone = `.
    pub(super) dependency: String,
    /// A `[patch]` table, or nothing.
    pub(super) patches: String,
}

impl EngineSource {
    pub(super) fn of_this_program() -> Self {
        // `cargo install` keeps its record above `bin`; for a program that has been copied, try Cargo's home too.
        let program = std::env::current_exe().unwrap_or_default();
        let mut installed = Vec::new();
        if let Some(above_bin) = program.ancestors().nth(2) {
            installed.extend(installed_in(above_bin));
        }
        if let Some(cargo_home) = folder().ancestors().nth(4) {
            installed.extend(installed_in(cargo_home));
        }
        Self::find(folder(), &installed)
    }

    /// Cargo empties its own caches from time to time, so a path into one is the last resort.
    fn find(source: &Path, installed: &[String]) -> Self {
        if is_in_cache(source, "git/checkouts") {
            for package in installed {
                // A checkout is named for the first digits of its commit.
                if let Some((url, commit)) = git_source(package)
                    && commit.starts_with(&folder_name(source))
                {
                    let dependency = format!("{{ git = {}, rev = {} }}", quoted(url), quoted(commit));
                    return Self { dependency, patches: String::new() };
                }
            }
        }

        // A registry's folder is named for its host, which a local one lacks.
        let has_host = source.parent().is_some_and(|registry| !folder_name(registry).starts_with('-'));
        let is_published = is_in_cache(source, "registry/src") && has_host;
        if !is_published && let Some(dependency) = by_path(source) {
            return Self { dependency, patches: patches_beside(source) };
        }
        Self { dependency: format!("\"={VERSION}\""), patches: String::new() }
    }
}

/// Whether `source` is two folders below one of Cargo's caches, which is where Cargo unpacks a package.
fn is_in_cache(source: &Path, cache: &str) -> bool {
    source.ancestors().nth(2).is_some_and(|above| above.ends_with(cache))
}

fn folder_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A TOML string, which has the same escapes as a JSON one.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The packages that `cargo install` has put under `root`, each as `NAME VERSION (SOURCE)`.
fn installed_in(root: &Path) -> Vec<String> {
    let Ok(bytes) = std::fs::read(root.join(".crates2.json")) else { return Vec::new() };
    let Ok(record) = Document::parse(".crates2.json", &bytes) else { return Vec::new() };
    let Some(Value::Map(installs)) = record.value().get("installs") else { return Vec::new() };
    installs.keys().map(ToString::to_string).collect()
}

/// The URL and the commit of `tickstone VERSION (git+URL?QUERY#COMMIT)`.
fn git_source(package: &str) -> Option<(&str, &str)> {
    let source = package.strip_prefix("tickstone ")?.split_once(" (git+")?.1.strip_suffix(')')?;
    let (url, commit) = source.rsplit_once('#')?;
    Some((url.split('?').next()?, commit))
}

/// A dependency on the package in this folder, if it is still there.
fn by_path(package: &Path) -> Option<String> {
    if !package.join("Cargo.toml").is_file() {
        return None;
    }
    Some(format!("{{ path = {} }}", quoted(package.to_str()?)))
}

/// An unpacked `.crate` names its subsystems by version alone, so it needs those that were unpacked beside it.
fn patches_beside(source: &Path) -> String {
    let is_unpacked_crate = source.join("Cargo.toml.orig").is_file();
    if !is_unpacked_crate {
        return String::new();
    }
    let Some(Ok(neighbours)) = source.parent().map(Path::read_dir) else { return String::new() };

    let mut lines: Vec<_> = neighbours.flatten().filter_map(|entry| patch_line(&entry.path())).collect();
    if lines.is_empty() {
        return String::new();
    }
    lines.sort();
    format!("\n\n[patch.crates-io]\n{}", lines.join("\n"))
}

/// The line of a `[patch]` table for a folder named `tickstone-SUBSYSTEM-VERSION`.
fn patch_line(folder: &Path) -> Option<String> {
    let name = folder.file_name()?.to_str()?;
    let subsystem = name.strip_prefix("tickstone-")?.strip_suffix(VERSION)?.strip_suffix('-')?;
    Some(format!("tickstone-{subsystem} = {}", by_path(folder)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_names_the_engine_as_it_was_installed() {
        let home = tempfile::tempdir().unwrap();
        let package = |path: &str, files: &[&str]| {
            let folder = home.path().join(path.replace('V', VERSION).replace('/', std::path::MAIN_SEPARATOR_STR));
            std::fs::create_dir_all(&folder).unwrap();
            for file in files {
                std::fs::write(folder.join(file), "").unwrap();
            }
            folder
        };
        let installed = [
            "other 1.0.0 (git+https://example.com/other#abc1234fff)",
            "tickstone 0.0.1 (git+https://example.com/old#0123456789)",
            "tickstone 0.1.0 (git+file:///src/tickstone?branch=main#abc1234def)",
        ];
        let found = |source: &Path| EngineSource::find(source, &installed.map(String::from));
        let path = |folder: &Path| format!("{{ path = {:?} }}", folder.to_str().unwrap());
        let version = format!("\"={VERSION}\"");
        let packaged = ["Cargo.toml", "Cargo.toml.orig"];

        let clone = package("tickstone", &["Cargo.toml"]);
        assert_eq!(found(&clone), EngineSource { dependency: path(&clone), patches: String::new() });
        assert_eq!(found(&home.path().join("deleted")).dependency, version);
        assert_eq!(found(&package("registry/src/index.crates.io-19/tickstone-V", &packaged)).dependency, version);
        assert_eq!(
            found(&package("git/checkouts/tickstone-5f/abc1234", &[])).dependency,
            r#"{ git = "file:///src/tickstone", rev = "abc1234def" }"#
        );

        let root = package("crates/tickstone-V", &packaged);
        let sim = package("crates/tickstone-sim-V", &packaged);
        let patches = format!("\n\n[patch.crates-io]\ntickstone-sim = {}", path(&sim));
        assert_eq!(found(&root), EngineSource { dependency: path(&root), patches });
    }
}
