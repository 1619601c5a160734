//! The one gate through which every path that a script gives must pass.
//!
//! A script may name what is inside the game's folders, and may repeat a name that a level or the game's Rust code
//! has given. Nothing else is opened on its behalf.
//!
//! The gate stands where a path enters the game, since only there is it known who wrote it, and a refusal can be the
//! script's error on every machine, with or without a window. So the state never holds a path that a script may not
//! name, and a snapshot, a save or the renderer needs no record of who wrote what. Where one name leads to other
//! files, the code that opens them is first run on [confined](Assets::confined) assets.

use std::sync::Arc;

use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{PathGate, Reach, Registry, Row, Sim, Work};

use crate::decode::find_model_parts;
use crate::{AnyAsset, AssetKind, Assets, Format, Handle, Loader, path};

/// Opens a file as one kind, with the files that it names. The file may well be of another kind.
type OpenFn = fn(&Assets, &str);
/// Whether a level or the game's Rust code has named this path. It must depend on the state and the game's files alone.
type IsNamedFn = fn(&Sim, &str) -> bool;
/// Refuses a row that a script wrote, if it is of the checker's own type and names something out of reach.
type RowCheckFn = fn(&Sim, &Row) -> Result<(), Diagnostic>;

/// A service: what the subsystems have told the gate.
#[derive(Clone, Default)]
struct GateHooks {
    formats: Vec<OpenFn>,
    name_sources: Vec<IsNamedFn>,
    row_checks: Vec<RowCheckFn>,
}

impl GateHooks {
    fn of(registry: &Registry) -> Self {
        registry.try_service::<Self>().as_deref().cloned().unwrap_or_default()
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.service(PathGate(|sim, reach, folder, file| check_file(sim, reach, &path::join_folder(folder, file))));
}

/// Tells the gate of a kind of file that names other files. It knows models itself.
pub fn add_format(registry: &mut Registry, open: OpenFn) {
    let mut hooks = GateHooks::of(registry);
    hooks.formats.push(open);
    registry.service(hooks);
}

/// Tells the gate of names that a script may repeat.
pub fn add_name_source(registry: &mut Registry, is_named: IsNamedFn) {
    let mut hooks = GateHooks::of(registry);
    hooks.name_sources.push(is_named);
    registry.service(hooks);
}

/// Tells the gate of a row type whose files are searched for, and so are not plain paths.
pub fn add_row_check(registry: &mut Registry, check: RowCheckFn) {
    let mut hooks = GateHooks::of(registry);
    hooks.row_checks.push(check);
    registry.service(hooks);
}

/// Refuses a path from the game's root that a script may not name. The file is not opened.
pub fn check_path(sim: &Sim, reach: &Reach, path: &str) -> Result<(), Diagnostic> {
    let verdict = sim.service::<Assets>().check_reach(reach, path);
    unless_named(sim, reach, path, verdict)
}

/// Like [`check_path`], and also refuses a file that names another out of reach, as a model does its textures.
pub fn check_file(sim: &Sim, reach: &Reach, path: &str) -> Result<(), Diagnostic> {
    let verdict = check_with_references(&sim.service(), &GateHooks::of(sim.registry()).formats, reach, path);
    unless_named(sim, reach, path, verdict)
}

/// Like [`check_path`], for a name from which `search` derives the paths that it looks for, such as a stem.
/// If it names a model, that is held to [`check_file`]'s rule.
pub fn check_search(sim: &Sim, reach: &Reach, name: &str, search: &dyn Fn(&Assets)) -> Result<(), Diagnostic> {
    let verdict = check_search_in(&sim.service(), reach, name, search);
    unless_named(sim, reach, name, verdict)
}

/// [`check_search`] for a worker thread, which cannot see the names that the game holds.
pub fn check_search_in(assets: &Assets, reach: &Reach, name: &str, search: &dyn Fn(&Assets)) -> Result<(), Diagnostic> {
    if is_listed(reach, name) {
        return Ok(());
    }
    if path::extension(name) == "json" {
        assets.check_reach(reach, name)?;
    } else {
        check_with_references(assets, &[], reach, name)?;
    }
    match assets.first_refusal(reach, search) {
        Some(refused) => assets.check_reach(reach, &refused),
        None => Ok(()),
    }
}

/// If a script wrote the row, checks the files that its handler says it needs, and fetches those that are URLs.
/// [`Row::parse`] checks the fields that are marked as paths.
pub fn check_row(sim: &Sim, row: &Row) -> Result<(), Diagnostic> {
    let Some(reach) = row.reach() else { return Ok(()) };
    for check in GateHooks::of(sim.registry()).row_checks {
        check(sim, row)?;
    }
    let mut files = Vec::new();
    for reference in sim.registry().files_of(row) {
        if !reference.is_empty() {
            let file = path::join_folder(row.folder(), &reference);
            check_file(sim, reach, &file)?;
            files.push(file);
        }
    }
    for file in &files {
        fetch(sim, file);
    }
    Ok(())
}

/// Waits for a URL that has passed the gate, so that a blocking call gives the same result whatever has been
/// downloaded before. A failure is left for that call to report.
pub fn fetch(sim: &Sim, file: &str) {
    let assets = sim.service::<Assets>();
    if path::is_url(file) && assets.downloads().fetched(file).is_none() {
        let loader = Loader::new(Assets::clone(&assets));
        drop(loader.preload(file));
        loader.finish();
    }
}

/// [`Loader::preload`] on behalf of a script. The gate's own reading is done on the worker too.
pub fn preload(loader: &Loader, registry: &Registry, reach: &Arc<Reach>, path: &str) -> Handle<Option<AnyAsset>> {
    let formats = GateHooks::of(registry).formats;
    let reach = reach.clone();
    loader.preload_if(path, Box::new(move |assets, path| check_with_references(assets, &formats, &reach, path)))
}

/// `reach`, with all that `base` names, for a row that a script has made by changing that one.
pub fn reach_over(reach: &Reach, base: &Row) -> Arc<Reach> {
    let mut widened = reach.clone();
    match base.reach() {
        Some(earlier) => widened.named.extend_from_slice(&earlier.named),
        None => add_names(base.folder(), base.data(), &mut widened.named),
    }
    widened.named.sort();
    widened.named.dedup();
    Arc::new(widened)
}

/// Adds every string in `value` as a path from `folder`. Only its reader knows which are paths, and a level that
/// holds a name in any field has named it.
pub fn add_names(folder: &str, value: &Value, names: &mut Vec<String>) {
    match value {
        Value::Text(text) => names.push(path::join_folder(folder, text)),
        Value::List(items) => {
            for item in items {
                add_names(folder, item, names);
            }
        }
        Value::Map(members) => {
            for member in members.values() {
                add_names(folder, member, names);
            }
        }
        _ => {}
    }
}

fn is_listed(reach: &Reach, path: &str) -> bool {
    reach.named.iter().any(|named| named == path)
}

/// Overrules a refusal if the name is not the script's own. Searching the game is slow, so it comes last.
fn unless_named(sim: &Sim, reach: &Reach, path: &str, verdict: Result<(), Diagnostic>) -> Result<(), Diagnostic> {
    sim.charge(Work::Build, 1);
    if verdict.is_ok() || is_listed(reach, path) {
        return Ok(());
    }
    sim.charge(Work::Test, sim.world.len() as usize);
    let is_named = GateHooks::of(sim.registry()).name_sources.iter().any(|is_named| is_named(sim, path));
    if is_named { Ok(()) } else { verdict }
}

/// The first file out of reach that a file names, directly or through others.
struct OutsideReference(Option<String>);

fn check_with_references(assets: &Assets, formats: &[OpenFn], reach: &Reach, file: &str) -> Result<(), Diagnostic> {
    if is_listed(reach, file) {
        return Ok(());
    }
    assets.check_reach(reach, file)?;

    // A URL that has got this far is part of a game that is itself a download, and can name no local file.
    let kind = Format::from_extension(&path::extension(file)).map(|format| format.kind());
    if kind.is_some_and(|kind| kind != AssetKind::Model) || path::is_url(file) || !assets.exists(file) {
        return Ok(());
    }

    // The trial has a cache of its own, so what others have loaded makes no difference to it.
    let folders = Reach { folders: reach.folders.clone(), named: Vec::new() };
    let open = |trial: &Assets| {
        drop(find_model_parts(trial, file));
        if kind.is_none() {
            for open in formats {
                open(trial, file);
            }
        }
    };
    let variant = format!("{} {:?}", formats.len(), folders.folders);
    let found =
        assets.cached_variant(file, &variant, |assets| Ok(OutsideReference(assets.first_refusal(&folders, &open))))?;

    let Some(outside) = &found.0 else { return Ok(()) };
    let problem = format!("\"{file}\" names \"{outside}\", outside the game's folder, where a script cannot reach");
    Err(Diagnostic::error(problem).help(format!("move that into the game, or name \"{file}\" in a level")))
}
