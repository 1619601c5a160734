//! Live reload, and the other commands by which scripts are changed from outside.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Registry, Sim};

use crate::pipeline::Job;
use crate::program::Program;
use crate::runtime::{Runtime, Script, read};
use crate::sources::Edits;
use crate::state::Scripts;
use crate::value::Val;

const SOURCE: &str = "script source";
const EDIT_FIELD: &str = "edit script field";

type Files = Vec<(String, Arc<str>)>;

#[derive(Serialize, Deserialize)]
struct NewSource {
    files: Files,
    /// What those files, and any newly imported, held when they were first read. A replay finds them changed on disk.
    originals: Files,
}

pub(crate) fn register(registry: &mut Registry) {
    registry.command(SOURCE, |sim, data| {
        let NewSource { files, originals } = data.to()?;
        remember(&sim.service(), originals);
        let scripts = sim.resource_mut::<Scripts>();
        // An awaited source skips the queue, where the attachment that waits for it stands in the way.
        let (awaited, edited): (Files, Files) =
            files.into_iter().partition(|file| scripts.pipeline.awaited.remove(&file.0));
        if !edited.is_empty() {
            scripts.pipeline.push(Job::Edit(edited));
        }
        sim.resource_mut::<Scripts>().edits = with_files(&sim.service(), sim, &awaited);
        Ok(())
    });
    registry.command(EDIT_FIELD, |sim, data| {
        let (owner, script, field, value): (Option<Entity>, String, String, Value) = data.to()?;
        let fields = sim.resource_mut::<Scripts>().fields_mut(owner, &script);
        let fields = fields.ok_or_else(|| Diagnostic::error(format!("there is no script \"{script}\" to edit")))?;
        fields.set(&field, Val::from_value(&value));
        Ok(())
    });
}

/// The command that gives the script or module at `path`, from the game's root, a new text.
/// If that does not compile it is reported, and the old code runs on.
pub fn source_command(sim: &Sim, path: &str, text: &str) -> Command {
    let files = vec![(path::normalise(path).into_owned(), text.into())];
    command(&sim.service(), files, Vec::new())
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
    let mut unapplied = runtime.unapplied.take();
    if runtime.originals.borrow().contains_key(&path) {
        unapplied.insert(path.clone());
    }
    // Two files may need each other's changes; failing that, another broken file must not hold this one up.
    let all: Vec<&str> = unapplied.iter().map(String::as_str).collect();
    let result = try_reload(&runtime, sim, &all).map(|command| (command, true)).or_else(|error| {
        if all.len() > 1 && unapplied.contains(&path) {
            Ok((try_reload(&runtime, sim, &[&path])?, false))
        } else {
            Err(error)
        }
    });
    match result {
        Ok((_, true)) => unapplied.clear(),
        Ok((_, false)) => _ = unapplied.remove(&path),
        Err(_) => {}
    }
    runtime.unapplied.replace(unapplied);
    result.map(|(command, _)| command)
}

/// Whether a script was looked for at `path` in vain. Each such place is owned up to once.
pub fn take_missed(sim: &Sim, path: &str) -> bool {
    let runtime = sim.service::<Runtime>();
    let was_missed = runtime.missed.borrow_mut().remove(&*path::normalise(path));
    if was_missed {
        runtime.forget_failures();
    }
    was_missed
}

fn try_reload(runtime: &Runtime, sim: &Sim, paths: &[&str]) -> Result<Option<Command>, Diagnostic> {
    let (assets, scripts) = (sim.service::<Assets>(), sim.resource::<Scripts>());
    let mut files = Vec::new();
    for &path in paths {
        let text = read(&assets, path)?;
        let is_queued = |job: &Job| matches!(job, Job::Edit(files) if files.iter().any(|file| file.0 == path));
        if scripts.pipeline.queue.iter().any(is_queued) || runtime.text(&assets, path, &scripts.edits)? != text {
            files.push((path.to_owned(), text));
        }
    }
    if files.is_empty() {
        return Ok(None);
    }
    runtime.forget_failures();
    let edits = with_files(runtime, sim, &files);
    let mut imported = Vec::new();
    let mut users = runtime.known_scripts();
    users.extend(scripts.instances.iter().map(|instance| instance.script.clone()));
    users.sort_by_key(|script| script.digest);
    users.dedup_by_key(|script| script.digest);
    for old in users.iter().filter(|script| uses(runtime, sim, script, &files)) {
        let new = runtime.script(&old.path, &old.level, &edits);
        let new = new.program(runtime, sim).map_err(|error| error.clone().note("the old code is still running"))?;
        let is_known = |path: &str| old.compiled().is_some_and(|old| old.find(&|part| part.path == path).is_some());
        imported.extend(new.parts().into_iter().filter(|part| !is_known(&part.path)).map(|part| part.path.to_string()));
    }
    Ok(Some(command(runtime, files, imported)))
}

fn command(runtime: &Runtime, files: Files, imported: Vec<String>) -> Command {
    let known = runtime.originals.borrow();
    let paths = files.iter().map(|file| &file.0).chain(&imported);
    let originals: BTreeMap<_, _> = paths.filter_map(|path| Some((path.clone(), known.get(path)?.clone()))).collect();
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
        remember(&sim.service(), originals);
    }
}

/// Says that the source of the script at `path`, from the game's root, is on its way and will come as a
/// [`source_command`]. Until then it can be attached, but holds back all that is queued behind it.
pub fn await_source(sim: &mut Sim, path: &str) {
    sim.resource_mut::<Scripts>().pipeline.awaited.insert(path::normalise(path).into_owned());
}

fn remember(runtime: &Runtime, originals: Files) {
    for (path, text) in originals {
        runtime.originals.borrow_mut().entry(path).or_insert(text);
    }
}

/// The edits in force, and `files` too.
fn with_files(runtime: &Runtime, sim: &Sim, files: &[(String, Arc<str>)]) -> Rc<Edits> {
    let mut edits = sim.resource::<Scripts>().edits.clone();
    for (path, text) in files {
        let original = runtime.original(&sim.service(), path).ok();
        Rc::make_mut(&mut edits).insert(path, text.clone(), original.as_deref());
    }
    edits
}

/// Whether `script` is one of `files`, or imports one.
fn uses(runtime: &Runtime, sim: &Sim, script: &Script, files: &[(String, Arc<str>)]) -> bool {
    let is_edited = |path: &str| files.iter().any(|file| file.0 == path);
    let imports_one = |program: &Rc<Program>| program.find(&|part| is_edited(&part.path)).is_some();
    is_edited(&script.path) || script.program(runtime, sim).is_ok_and(imports_one)
}

/// Puts new text in force and queues the reloads next, behind this job; or else reports why not, and changes nothing.
pub(crate) fn apply_edit(runtime: &Runtime, sim: &mut Sim, files: &[(String, Arc<str>)]) {
    let edits = with_files(runtime, sim, files);
    let mut reloads = Vec::new();
    let mut verdicts = BTreeMap::new();
    for instance in &sim.resource::<Scripts>().instances {
        let old = &instance.script;
        if *verdicts.entry(old.digest).or_insert_with(|| uses(runtime, sim, old, files)) {
            if let Err(error) = runtime.script(&old.path, &old.level, &edits).program(runtime, sim) {
                return sim.report(error.clone().note("the old code is still running"));
            }
            reloads.push(Job::Reload(instance.id));
        }
    }
    runtime.forget_other_versions(&edits);
    let scripts = sim.resource_mut::<Scripts>();
    scripts.edits = edits;
    // The same line may now hold another mistake.
    scripts.reported = Some(Rc::default());
    let pipeline = &mut scripts.pipeline;
    pipeline.batch += reloads.len();
    let behind = pipeline.queue.split_off(1);
    pipeline.queue.extend(reloads.into_iter().chain(behind));
}
