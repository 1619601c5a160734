//! Live reload, and the other commands by which scripts are changed from outside.

use std::collections::BTreeMap;
use std::rc::Rc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Registry, Sim};

use crate::data_files::{self, READ_DATA, is_data_file};
use crate::edits::{Edits, SourceFiles};
use crate::runtime::Runtime;
use crate::script::Script;
use crate::sources::read_source;
use crate::state::{Job, Scripts};
use crate::value::Val;

// The names of the commands, which recordings store.
const SOURCE: &str = "script source";
const EDIT_FIELD: &str = "edit script field";

/// The data of a [`SOURCE`] command.
#[derive(Serialize, Deserialize)]
struct NewSource {
    files: SourceFiles,
    /// What those files, and any newly imported, held when they were first read. A replay finds them changed on disk.
    originals: SourceFiles,
}

pub(crate) fn register(registry: &mut Registry) {
    registry.command(SOURCE, |sim, data| {
        receive_source(sim, data.to()?);
        Ok(())
    });
    registry.command(EDIT_FIELD, |sim, data| {
        let (owner, script, field, value): (Option<Entity>, String, String, Value) = data.to()?;
        let Some(fields) = sim.resource_mut::<Scripts>().fields_mut(owner, &script) else {
            return Err(Diagnostic::error(format!("there is no script \"{script}\" to edit")));
        };
        fields.set(&field, Val::from_value(&value));
        Ok(())
    });
}

fn receive_source(sim: &mut Sim, source: NewSource) {
    let runtime = sim.service::<Runtime>();
    remember_originals(&runtime, source.originals);

    let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
    let mut arrived = Vec::new();
    let mut edited = Vec::new();
    for (path, text) in source.files {
        if pipeline.awaited.remove(&path) {
            arrived.push((path, text));
        } else {
            edited.push((path, text));
        }
    }
    if !edited.is_empty() {
        pipeline.push(Job::Edit(edited));
    }
    // An awaited source takes effect at once. In the queue, it would be stuck behind the load that waits for it.
    sim.resource_mut::<Scripts>().edits = edits_with(&runtime, sim, &arrived);
}

/// The command that gives the script or module at `path`, from the game's root, a new text.
/// If that does not compile it is reported, and the old code runs on.
pub fn source_command(sim: &Sim, path: &str, text: &str) -> Command {
    let files = vec![(path::normalise(path).into_owned(), text.into())];
    new_source_command(&sim.service(), files, &[])
}

/// The command that sets a field of a script on an entity, or on the game, as an inspector does.
pub fn edit_field_command(owner: Option<Entity>, script: &str, field: &str, value: &Val) -> Command {
    Command::custom(EDIT_FIELD, vec![owner.into(), script.into(), field.into(), value.to_exact_value()])
}

/// The command that reloads a file which has changed on disk, to be journalled.
///
/// It gives `None` for a file that no script uses, or whose text is the same. A file that does not compile gives the
/// error and no command, so the old code runs on; it is tried again with the next change to any other file.
pub fn reload_command(sim: &Sim, path: &str) -> Result<Option<Command>, Diagnostic> {
    let runtime = sim.service::<Runtime>();
    let path = path::normalise(path).into_owned();
    let mut changed = runtime.failed_reloads.take();
    if runtime.originals.borrow().contains_key(&path) {
        changed.insert(path.clone());
    }

    // Try all changed files together first, because two files may need each other's changes.
    let all: Vec<&str> = changed.iter().map(String::as_str).collect();
    let mut result = try_reload(&runtime, sim, &all);
    if result.is_ok() {
        changed.clear();
    } else if changed.len() > 1 && changed.contains(&path) {
        // Another file that is still broken must not hold this one up.
        result = try_reload(&runtime, sim, &[&path]);
        if result.is_ok() {
            changed.remove(&path);
        }
    }
    runtime.failed_reloads.replace(changed);
    result
}

/// Whether a script was looked for at `path` and not found. It is true only once for each failed search.
pub fn take_missed(sim: &Sim, path: &str) -> bool {
    let runtime = sim.service::<Runtime>();
    let was_missed = runtime.missed_paths.borrow_mut().remove(&*path::normalise(path));
    if was_missed {
        runtime.forget_failures();
    }
    was_missed
}

/// The command that reloads `paths`, if any has changed and every script that uses them still compiles.
fn try_reload(runtime: &Runtime, sim: &Sim, paths: &[&str]) -> Result<Option<Command>, Diagnostic> {
    let assets = sim.service::<Assets>();
    let scripts = sim.resource::<Scripts>();
    let mut files = Vec::new();
    for &path in paths {
        let text = read_source(&assets, path)?;
        if is_data_file(path) {
            data_files::check_edit(&assets, path, &text).map_err(|error| error.note("the old data is still in use"))?;
        }
        // A queued edit will replace the text in force, so even a return to that text is a change.
        let is_queued =
            scripts.pipeline.queue.iter().any(|job| matches!(job, Job::Edit(files) if includes(files, path)));
        if is_queued || runtime.text(&assets, path, &scripts.edits)? != text {
            files.push((path.to_owned(), text));
        }
    }
    if files.is_empty() {
        return Ok(None);
    }

    runtime.forget_failures();
    let edits = edits_with(runtime, sim, &files);
    // Instances from a save have scripts that the runtime has never been asked for.
    let mut candidates = runtime.known_scripts();
    candidates.extend(scripts.instances.iter().map(|instance| instance.script.clone()));
    candidates.sort_by_key(|script| script.digest);
    candidates.dedup_by_key(|script| script.digest);

    let mut new_imports = Vec::new();
    for old in &candidates {
        if !uses_any(runtime, sim, old, &files) {
            continue;
        }
        let new = runtime.script(&old.path, &old.level, &edits);
        let new_program = runtime.program_of(sim, &new).map_err(keeps_old_code)?;
        let old_files = old.compiled().map(|program| program.with_imports()).unwrap_or_default();
        for file in new_program.with_imports() {
            if !old_files.iter().any(|old_file| old_file.path == file.path) {
                new_imports.push(file.path.to_string());
            }
        }
    }
    Ok(Some(new_source_command(runtime, files, &new_imports)))
}

fn keeps_old_code(error: &Diagnostic) -> Diagnostic {
    error.clone().note("the old code is still running")
}

fn new_source_command(runtime: &Runtime, files: SourceFiles, new_imports: &[String]) -> Command {
    let known = runtime.originals.borrow();
    let mut originals = BTreeMap::new();
    for path in files.iter().map(|(path, _)| path).chain(new_imports) {
        if let Some(text) = known.get(path) {
            originals.insert(path.clone(), text.clone());
        }
    }
    let source = NewSource { files, originals: originals.into_iter().collect() };
    Command::custom(SOURCE, Value::of(&source).expect("strings always convert"))
}

/// Call this with every command of a recording before replaying it. A script that was edited during the recording
/// then starts as it was, and not as it is on disk now.
pub fn prepare_replay(sim: &Sim, command: &Command) {
    if let Command::Custom { kind, data } = command
        && &**kind == SOURCE
        && let Ok(NewSource { originals, .. }) = data.to()
    {
        remember_originals(&sim.service(), originals);
    }
}

/// Says that the source of the script at `path`, from the game's root, is on its way and will come as a
/// [`source_command`]. Until then it can be attached, but holds back all that is queued behind it.
pub fn await_source(sim: &mut Sim, path: &str) {
    sim.resource_mut::<Scripts>().pipeline.awaited.insert(path::normalise(path).into_owned());
}

/// Records what files held when first read, unless this run has read them already.
fn remember_originals(runtime: &Runtime, originals: SourceFiles) {
    for (path, text) in originals {
        runtime.originals.borrow_mut().entry(path).or_insert(text);
    }
}

/// The edits in force, and `files` too.
fn edits_with(runtime: &Runtime, sim: &Sim, files: &SourceFiles) -> Rc<Edits> {
    let mut edits = sim.resource::<Scripts>().edits.clone();
    for (path, text) in files {
        let original = runtime.original(&sim.service(), path).ok();
        Rc::make_mut(&mut edits).insert(path, text.clone(), original.as_deref());
    }
    edits
}

/// Whether `script` is one of `files`, imports one, or may read one as data.
fn uses_any(runtime: &Runtime, sim: &Sim, script: &Script, files: &SourceFiles) -> bool {
    if includes(files, &script.path) {
        return true;
    }
    let Ok(program) = runtime.program_of(sim, script) else { return false };
    // Which files an instance has read is not state, so every reader of data is reloaded.
    if files.iter().any(|(path, _)| is_data_file(path)) && program.uses_name(READ_DATA) {
        return true;
    }
    program.with_imports().iter().any(|file| includes(files, &file.path))
}

fn includes(files: &SourceFiles, path: &str) -> bool {
    files.iter().any(|(file, _)| file == path)
}

/// Runs a [`Job::Edit`]: puts the new text in force, and queues a reload of each instance that uses it.
/// If any of those would not compile, it reports the error and changes nothing.
pub(crate) fn apply_edit(runtime: &Runtime, sim: &mut Sim, files: &SourceFiles) {
    let edits = edits_with(runtime, sim, files);
    let mut reloads = Vec::new();
    let mut is_affected_by_digest = BTreeMap::new();
    for instance in &sim.resource::<Scripts>().instances {
        let old = &instance.script;
        let is_affected =
            *is_affected_by_digest.entry(old.digest).or_insert_with(|| uses_any(runtime, sim, old, files));
        if !is_affected {
            continue;
        }
        let new = runtime.script(&old.path, &old.level, &edits);
        if let Err(error) = runtime.program_of(sim, &new) {
            sim.report(keeps_old_code(error));
            return;
        }
        reloads.push(Job::Reload(instance.id));
    }

    runtime.forget_other_versions(&edits);
    let scripts = sim.resource_mut::<Scripts>();
    scripts.edits = edits;
    // The same line may now hold another mistake.
    scripts.reported = Some(Rc::default());

    // This job is still at the front of the queue. The reloads go right behind it, as part of the same batch.
    let pipeline = &mut scripts.pipeline;
    pipeline.batch += reloads.len();
    let mut later_jobs = pipeline.queue.split_off(1);
    pipeline.queue.extend(reloads);
    pipeline.queue.append(&mut later_jobs);
}
