//! SCRIPT rows, and attaching scripts from Rust.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity, Value, ValueError, ValuePath, suggestion};
use tickstone_sim::{Attachments, Handler, Row, Sim};

use crate::pipeline::{Attachment, Job, unload_now};
use crate::program::{Program, Resolver};
use crate::runtime::{Runtime, Script};
use crate::settings::Sharing;
use crate::state::Scripts;
use crate::value::{Text, Val};

const KIND: &str = "SCRIPT";

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScriptRow {
    script: Option<String>,
    /// Where the editor found the script.
    #[serde(rename = "path")]
    _path: Value,
    vars: Value,
    context: Option<Sharing>,
}

#[derive(Default)]
pub(crate) struct ScriptRows {
    /// The scripts met in this load: a mistake in one is reported once, however many rows name it.
    seen: RefCell<BTreeSet<u64>>,
}

impl Handler for ScriptRows {
    fn types(&self) -> Vec<&str> {
        vec![KIND]
    }

    /// Only a script's declarations tell an entity's id from a string, so all is done in the second pass.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            match self.queue(sim, Some(entity), row) {
                Some(id) => row.set_handle(id),
                None => row.reject(),
            }
        }
    }

    fn finish(&self, _: &mut Sim) {
        self.seen.take();
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &tickstone_sim::Attachment) {
        if !sim.is_alive(entity) {
            // `destroy_scripts` has done this already, unless entities are being removed between ticks.
            unload_now(sim, entity);
        } else if let Some(id) = row.handle.as_i64() {
            sim.resource_mut::<Scripts>().pipeline.push(Job::Unload(id.cast_unsigned()));
        }
    }

    fn configure(&self, sim: &mut Sim, scene: &Row) {
        sim.resource_mut::<Scripts>().level = Some(scene.folder().into());
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}

impl ScriptRows {
    /// Queues the row's script, and gives the id that its instance will have.
    fn queue(&self, sim: &mut Sim, entity: Option<Entity>, row: &mut Row) -> Option<u64> {
        let ScriptRow { script: name, vars, context, .. } = row.parse(sim)?;
        let runtime = sim.service::<Runtime>();
        let script = find_script(&runtime, sim, name.as_deref().unwrap_or_default(), row.folder());
        let script =
            script.map_err(|missing| row.report(sim, "script", missing.with_severity(Severity::Warning))).ok()?;
        let (mut overrides, mut unread_vars) = (Vec::new(), Value::Null);
        if sim.resource::<Scripts>().pipeline.awaited.contains(script.path.as_str()) {
            unread_vars = vars;
        } else {
            let is_first = self.seen.borrow_mut().insert(script.digest);
            let program = script.program(&runtime, sim);
            let program = program
                .inspect_err(|&error| {
                    if is_first {
                        row.report(sim, "script", error.clone())
                    }
                })
                .ok()?;
            if is_first {
                let mistakes = program.hook_mistakes.iter().cloned();
                mistakes.for_each(|mistake| sim.report_once(mistake.with_severity(Severity::Warning)));
            }
            let mut problems = Vec::new();
            overrides = program.schema.overrides(&vars, &Surroundings { sim, entity, script: &script }, &mut problems);
            for problem in problems {
                let warning = problem.to_diagnostic().with_severity(Severity::Warning);
                row.report(sim, ValuePath::from("vars").join(problem.path()), warning);
            }
        }
        Some(queue_load(&runtime, sim, script, entity, context, (overrides, unread_vars)))
    }
}

/// Gives the id that the instance will have.
fn queue_load(
    Runtime { settings, .. }: &Runtime,
    sim: &mut Sim,
    script: Rc<Script>,
    entity: Option<Entity>,
    sharing: Option<Sharing>,
    (overrides, unread_vars): (Vec<(Text, Val)>, Value),
) -> u64 {
    let sharing = sharing.or_else(|| settings.sharing_of.get(script.name()).copied()).unwrap_or(settings.sharing);
    let scripts = sim.resource_mut::<Scripts>();
    scripts.last_id += 1;
    let id = scripts.last_id;
    scripts.pipeline.push(Job::Load(Rc::new(Attachment { id, entity, script, sharing, overrides, unread_vars })));
    id
}

/// The last script that was attached with no `vars`, and the parts of its row. Crowds are made in runs of one kind.
pub(crate) struct Recent {
    name: String,
    level: Option<Text>,
    script: Rc<Script>,
    kind: Arc<str>,
    data: Value,
    folder: Arc<str>,
}

/// Attaches the same script as last time, if that is what is asked for, with no row to parse or file to look for.
fn attach_again(runtime: &Runtime, sim: &mut Sim, entity: Entity, name: &str) -> bool {
    let (recent, scripts) = (runtime.recent.borrow(), sim.resource::<Scripts>());
    let Some(recent) = recent.as_ref().filter(|it| {
        let is_current = it.script.edits.digest() == scripts.edits.digest() && scripts.pipeline.awaited.is_empty();
        is_current && it.name == name && it.level == scripts.level && *it.folder == *scripts.level_of_caller()
    }) else {
        return false;
    };
    let id = queue_load(runtime, sim, recent.script.clone(), Some(entity), None, Default::default());
    sim.attach_applied(entity, recent.kind.clone(), recent.data.clone(), recent.folder.clone(), id.into());
    true
}

/// The script that a row in `folder` means by `name`.
pub(crate) fn find_script(runtime: &Runtime, sim: &Sim, name: &str, folder: &str) -> Result<Rc<Script>, Diagnostic> {
    if name.is_empty() {
        return Err(
            Diagnostic::error("no script is named").help("give a file's name, without \".rhai\", as \"script\"")
        );
    }
    let scripts = sim.resource::<Scripts>();
    let folder = Text::from(folder);
    let level = scripts.level.as_ref().unwrap_or(&folder);
    let is_promised = |path: &str| scripts.edits.contains(path) || scripts.pipeline.awaited.contains(path);
    let path = runtime.locate(&sim.service(), name, [&folder, level], is_promised)?;
    Ok(runtime.script(&path, level, &scripts.edits))
}

/// Converts the `vars` of an attachment that had to wait for its source.
pub(crate) fn read_late(sim: &Sim, script: &Script, program: &Program, attachment: &Attachment) -> Vec<(Text, Val)> {
    let (surroundings, mut problems) = (Surroundings { sim, entity: attachment.entity, script }, Vec::new());
    let overrides = program.schema.overrides(&attachment.unread_vars, &surroundings, &mut problems);
    for problem in problems {
        let warning = problem.inside("vars").to_diagnostic().with_severity(Severity::Warning);
        sim.report(warning.note(format!("for the script \"{}\"", script.name())));
    }
    overrides
}

struct Surroundings<'a> {
    sim: &'a Sim,
    entity: Option<Entity>,
    script: &'a Script,
}

impl Resolver for Surroundings<'_> {
    fn entity(&self, id: &str) -> Result<Entity, ValueError> {
        self.sim.resolve(self.entity.unwrap_or(Entity::DANGLING), id)
    }

    fn file(&self, path: &str) -> Result<(), ValueError> {
        let missing = crate::check::missing_file(&self.sim.service::<Assets>(), &[&self.script.level], path);
        missing.map_or(Ok(()), |missing| {
            Err(ValueError::new(missing.message()).help(missing.remedy().unwrap_or_default()))
        })
    }

    fn input_map(&self, name: &str) -> Result<(), ValueError> {
        let maps = || self.sim.input.maps().iter().map(|map| &map.name);
        if name.is_empty() || maps().any(|known| known.eq_ignore_ascii_case(name)) {
            return Ok(());
        }
        Err(ValueError::new(format!("unknown input map \"{name}\"")).help(suggestion(name, "maps", maps())))
    }
}

/// Queues a script for `owner`: an entity, which gains a SCRIPT row, or with `None` the game, where it outlasts every
/// level. `vars` is a map, or null. The script is looked for as if the current level named it.
pub fn attach(sim: &mut Sim, owner: Option<Entity>, script: &str, vars: Value) -> Result<(), Diagnostic> {
    let runtime = sim.service::<Runtime>();
    // A row goes beside the entity's other SCRIPT rows, which only the long way sees to.
    let is_first =
        |entity| sim.is_alive(entity) && sim.get::<Attachments>(entity).is_none_or(|it| it.of_type(KIND).count() == 0);
    if owner
        .filter(|&entity| vars.is_null() && is_first(entity))
        .is_some_and(|entity| attach_again(&runtime, sim, entity, script))
    {
        return Ok(());
    }
    let scripts = sim.resource::<Scripts>();
    let folder = Arc::<str>::from(scripts.level_of_caller());
    let found = find_script(&runtime, sim, script, &folder)?;
    let (has_vars, data) = (!vars.is_null(), Value::map([("script", script.into()), ("vars", vars)]));
    if !scripts.pipeline.awaited.contains(found.path.as_str()) {
        found.program(&runtime, sim).map_err(Diagnostic::clone)?;
        if !has_vars && scripts.pipeline.awaited.is_empty() {
            let (name, level, kind, data, folder) =
                (script.into(), scripts.level.clone(), KIND.into(), data.clone(), folder.clone());
            runtime.recent.replace(Some(Recent { name, level, script: found, kind, data, folder }));
        }
    }
    let mut row = Row::new(KIND, data).in_folder(folder);
    match owner {
        Some(entity) => sim.attach_row(entity, row),
        None => {
            let queued = ScriptRows::default().queue(sim, None, &mut row);
            queued.map(drop).ok_or_else(|| Diagnostic::error(format!("the script \"{script}\" was not attached")))
        }
    }
}

/// Queues the removal of the first instance of `script` from `owner`, and says whether there was one.
pub fn detach(sim: &mut Sim, owner: Option<Entity>, script: &str) -> bool {
    let wanted = tickstone_assets::path::file_name(script).trim_end_matches(crate::sources::EXTENSION);
    let scripts = sim.resource::<Scripts>();
    let loaded = scripts.indices_on(owner).map(|index| (scripts.instances[index].id, &scripts.instances[index].script));
    let queued = scripts.pipeline.attachments().filter(|next| next.entity == owner).map(|next| (next.id, &next.script));
    let mut ids =
        loaded.chain(queued).filter(|(_, script)| script.name().eq_ignore_ascii_case(wanted)).map(|(id, _)| id);
    let Some(entity) = owner else {
        let is_leaving =
            |id| scripts.pipeline.queue.iter().any(|job| matches!(job, Job::Unload(other) if *other == id));
        let id = ids.find(|&id| !is_leaving(id));
        drop(ids);
        return id.inspect(|&id| sim.resource_mut::<Scripts>().pipeline.push(Job::Unload(id))).is_some();
    };
    let rows = sim.attachments(entity);
    let index = ids.find_map(|id| rows.rows().iter().position(|row| &*row.kind == KIND && row.handle == id.into()));
    drop(ids);
    index.is_some_and(|index| sim.detach(entity, index).is_ok())
}
