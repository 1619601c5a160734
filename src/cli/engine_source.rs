//! How a new Cargo project names the very engine that this program was built from.

use std::path::Path;

use serde_json::Value as Json;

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
        let roots = [program.ancestors().nth(2), folder().ancestors().nth(4)];
        Self::find(folder(), &roots.into_iter().flatten().flat_map(installed_in).collect::<Vec<_>>())
    }

    /// Cargo empties its own caches from time to time, so a path into one is the last resort.
    fn find(source: &Path, installed: &[String]) -> Self {
        let is_cached_in = |cache| source.ancestors().nth(2).is_some_and(|above| above.ends_with(cache));
        let name = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let plain = |dependency| Self { dependency, patches: String::new() };

        // A checkout is named for the first digits of its commit.
        let is_checked_out = |(_, commit): &(&str, &str)| commit.starts_with(&name(source));
        let repository = installed.iter().filter_map(|package| git_source(package)).find(is_checked_out);
        if let Some((url, commit)) = repository.filter(|_| is_cached_in("git/checkouts")) {
            return plain(format!("{{ git = {}, rev = {} }}", Json::from(url), Json::from(commit)));
        }
        // A registry's folder is named for its host, which a local one lacks.
        let is_published =
            is_cached_in("registry/src") && source.parent().is_some_and(|host| !name(host).starts_with('-'));
        match by_path(source).filter(|_| !is_published) {
            Some(dependency) => Self { dependency, patches: patches_beside(source) },
            None => plain(format!("\"={VERSION}\"")),
        }
    }
}

/// The packages that `cargo install` has put under `root`, each as `NAME VERSION (SOURCE)`.
fn installed_in(root: &Path) -> Vec<String> {
    let record = std::fs::read(root.join(".crates2.json")).unwrap_or_default();
    let record: Json = serde_json::from_slice(&record).unwrap_or_default();
    record["installs"].as_object().into_iter().flat_map(|installs| installs.keys().cloned()).collect()
}

/// The URL and the commit of `tickstone VERSION (git+URL?QUERY#COMMIT)`.
fn git_source(package: &str) -> Option<(&str, &str)> {
    let source = package.strip_prefix("tickstone ")?.split_once(" (git+")?.1.strip_suffix(')')?;
    let (url, commit) = source.rsplit_once('#')?;
    Some((url.split('?').next()?, commit))
}

fn by_path(package: &Path) -> Option<String> {
    let path = package.to_str().filter(|_| package.join("Cargo.toml").is_file())?;
    Some(format!("{{ path = {} }}", Json::from(path)))
}

/// An unpacked `.crate` names its subsystems by version alone, so it needs those that were unpacked beside it.
fn patches_beside(source: &Path) -> String {
    let neighbours = source.parent().filter(|_| source.join("Cargo.toml.orig").is_file());
    let patch = |entry: std::fs::DirEntry| {
        let folder = entry.file_name();
        let subsystem = folder.to_str()?.strip_prefix("tickstone-")?.strip_suffix(VERSION)?.strip_suffix('-')?;
        Some(format!("\ntickstone-{subsystem} = {}", by_path(&entry.path())?))
    };
    let mut lines: Vec<_> =
        neighbours.into_iter().flat_map(Path::read_dir).flatten().flatten().filter_map(patch).collect();
    lines.sort();
    if lines.is_empty() { String::new() } else { format!("\n\n[patch.crates-io]{}", lines.concat()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_names_the_engine_as_it_was_installed() {
        let home = tempfile::tempdir().unwrap();
        let package = |path: &str, files: &[&str]| {
            let folder = home.path().join(path.replace('V', VERSION));
            std::fs::create_dir_all(&folder).unwrap();
            files.iter().for_each(|file| std::fs::write(folder.join(file), "").unwrap());
            folder
        };
        let installed = [
            "other 1.0.0 (git+https://example.com/other#abc1234fff)",
            "tickstone 0.0.1 (git+https://example.com/old#0123456789)",
            "tickstone 0.1.0 (git+file:///src/tickstone?branch=main#abc1234def)",
        ];
        let found = |source: &Path| EngineSource::find(source, &installed.map(String::from));
        let path = |folder: &Path| format!("{{ path = {:?} }}", folder.to_str().unwrap());
        let (version, packaged) = (format!("\"={VERSION}\""), ["Cargo.toml", "Cargo.toml.orig"]);

        let clone = package("tickstone", &["Cargo.toml"]);
        assert_eq!(found(&clone), EngineSource { dependency: path(&clone), patches: String::new() });
        assert_eq!(found(&home.path().join("deleted")).dependency, version);
        assert_eq!(found(&package("registry/src/index.crates.io-19/tickstone-V", &packaged)).dependency, version);
        assert_eq!(
            found(&package("git/checkouts/tickstone-5f/abc1234", &[])).dependency,
            r#"{ git = "file:///src/tickstone", rev = "abc1234def" }"#
        );

        let [root, sim] = ["crates/tickstone-V", "crates/tickstone-sim-V"].map(|name| package(name, &packaged));
        let patches = format!("\n\n[patch.crates-io]\ntickstone-sim = {}", path(&sim));
        assert_eq!(found(&root), EngineSource { dependency: path(&root), patches });
    }
}
