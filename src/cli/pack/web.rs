//! A game for the web: a folder that any static host can serve.

use std::path::Path;

use tickstone_data::{Diagnostic, write_atomically};

use super::bindgen;
use super::identity::{Identity, escape_markup};
use super::player::{Player, WASM_FILE};
use crate::app::console::Console;
use crate::runtime::bundle;
use crate::runtime::read_file::read_file;

const PAGE: &str = include_str!("page/index.html");
const PAGE_SCRIPTS: [(&str, &str); 5] = [
    ("cover.js", include_str!("page/cover.js")),
    ("files.js", include_str!("page/files.js")),
    ("input.js", include_str!("page/input.js")),
    ("sound.js", include_str!("page/sound.js")),
    ("tickstone.js", include_str!("page/tickstone.js")),
];
const MAX_PAGE_BYTES: u64 = 16 << 20;
const ICON_SIDE: u32 = 256;
/// wasm-bindgen puts the JavaScript of a game's other dependencies here, each in a tree of its own.
const SNIPPETS: &str = "snippets";
const MAX_SNIPPET_DEPTH: usize = 16;

/// Each file's path from the page's folder, and its contents.
pub(super) type Site = Vec<(String, Vec<u8>)>;

pub(super) fn make(
    player: &Player,
    identity: &Identity,
    sealed: Vec<u8>,
    own_page: Option<&Path>,
    keeps_names: bool,
    console: &Console,
) -> Result<Site, Diagnostic> {
    let page = match own_page {
        Some(file) => read_file(file, "page", MAX_PAGE_BYTES)?,
        None => PAGE.replace("{{title}}", &escape_markup(&identity.name)).into(),
    };
    let player_files = if player.path.is_dir() {
        read_player(&player.path)?
    } else {
        let folder = tempfile::tempdir()
            .map_err(|error| Diagnostic::error(format!("cannot make a temporary folder: {error}")))?;
        bindgen::run(player, keeps_names, folder.path(), console)?;
        read_player(folder.path())?
    };

    let wasm_bytes: usize = player_files.iter().filter(|(name, _)| name == WASM_FILE).map(|(_, wasm)| wasm.len()).sum();
    let name = serde_json::Value::from(identity.name.as_str());
    let facts = format!("export const NAME = {name};\nexport const DOWNLOAD_BYTES = {};\n", wasm_bytes + sealed.len());

    // The game comes first, since it marks the folder as ours.
    let mut site = vec![(bundle::FILE_NAME.to_owned(), sealed)];
    site.extend(player_files);
    site.push(("icon.png".to_owned(), identity.icon_png(ICON_SIDE)));
    site.extend(PAGE_SCRIPTS.map(|(name, script)| (name.to_owned(), script.into())));
    site.push(("game.js".to_owned(), facts.into()));
    site.push(("index.html".to_owned(), page));
    Ok(site)
}

/// Leaves any other file in `out` alone. Returns the site's size in bytes.
pub(super) fn write(site: &Site, out: &Path) -> Result<usize, Diagnostic> {
    for (name, contents) in site {
        write_atomically(&out.join(name), contents)?;
    }
    Ok(site.iter().map(|(_, contents)| contents.len()).sum())
}

fn read_player(folder: &Path) -> Result<Site, Diagnostic> {
    let mut names = vec![WASM_FILE.to_owned(), "player.js".to_owned()];
    list_files(folder, SNIPPETS, 0, &mut names);

    let mut files = Vec::new();
    for name in names {
        let file = folder.join(&name);
        let contents = std::fs::read(&file).map_err(|error| {
            let problem = Diagnostic::error(format!("cannot read the player: {error}")).in_file(file.display());
            problem.help("give `--player` the `.wasm` that Cargo built, or a whole folder that `pack` wrote")
        })?;
        files.push((name, contents));
    }
    Ok(files)
}

fn list_files(root: &Path, folder: &str, depth: usize, names: &mut Vec<String>) {
    let Ok(entries) = root.join(folder).read_dir() else { return };
    for entry in entries.flatten() {
        let name = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_file() {
            names.push(name);
        } else if depth < MAX_SNIPPET_DEPTH {
            list_files(root, &name, depth + 1, names);
        }
    }
}
