//! The handler that turns SCRIPT rows into queued script instances.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::path;
use tickstone_data::{Diagnostic, Severity, Value, ValuePath};
use tickstone_sim::{Attachment, Handler, Reach, Row, Sim};

use crate::hook_mistakes::attached_hook_mistakes;
use crate::pipeline::unload_now;
use crate::runtime::Runtime;
use crate::script::Script;
use crate::settings::Sharing;
use crate::sources::check_search;
use crate::state::{Job, PendingInstance, Scripts};
use crate::value::{Text, Val};
use crate::vars::convert_vars;

/// The type of the rows that attach scripts.
pub(crate) const SCRIPT_ROW: &str = "SCRIPT";

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScriptRow {
    script: Option<String>,
    /// Where the editor found the script.
    #[serde(rename = "path")]
    _path: Value,
    vars: Value,
    context: Option<Sharing>,
    /// The game never hands such a row to this handler, and the player's side has no other kind.
    #[serde(rename = "local")]
    _local: bool,
}

/// The handler of SCRIPT rows.
#[derive(Default)]
pub struct ScriptRows {
    /// The digests of the scripts seen in this load. A mistake in one is reported once, however many rows name it.
    seen: RefCell<BTreeSet<u64>>,
}

impl Handler for ScriptRows {
    fn types(&self) -> Vec<&str> {
        vec![SCRIPT_ROW]
    }

    /// `vars` may name entities that do not exist yet, so all the work is done in [`link`](Self::link).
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

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        if !sim.is_alive(entity) {
            // `destroy_scripts` has done this already, unless entities are being removed between ticks.
            unload_now(sim, entity);
        } else if let Some(id) = row.handle.as_i64() {
            sim.resource_mut::<Scripts>().pipeline.push(Job::Unload(id.cast_unsigned()));
        }
    }

    fn can_be_local(&self) -> bool {
        true
    }

    fn configure(&self, sim: &mut Sim, scene: &Row) {
        // Every level comes through here, however it was reached.
        let scripts = sim.resource_mut::<Scripts>();
        scripts.level = Some(scene.folder().into());
        scripts.pipeline.has_new_level = true;
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}

impl ScriptRows {
    /// Queues the row's script, and returns the id that its instance will have. Problems are reported on the row.
    pub(crate) fn queue(&self, sim: &mut Sim, entity: Option<Entity>, row: &mut Row) -> Option<u64> {
        let ScriptRow { script: name, vars, context: sharing, .. } = row.parse(sim)?;
        let runtime = sim.service::<Runtime>();
        let name = name.unwrap_or_default();
        let script = match find_script(&runtime, sim, &name, row.folder(), reach_for(row, &name)) {
            Ok(script) => script,
            Err(missing) => {
                row.report(sim, "script", missing.with_severity(Severity::Warning));
                return None;
            }
        };

        // Without the source there are no declarations yet, so the pipeline converts the `vars` later.
        if sim.resource::<Scripts>().pipeline.awaited.contains(script.path.as_str()) {
            return Some(queue_load(&runtime, sim, script, entity, sharing, Vec::new(), vars));
        }

        let is_first_use = self.seen.borrow_mut().insert(script.digest);
        let program = match runtime.program_of(sim, &script) {
            Ok(program) => program,
            Err(error) => {
                if is_first_use {
                    row.report(sim, "script", error.clone());
                }
                return None;
            }
        };
        if is_first_use {
            for mistake in &program.hook_mistakes {
                sim.report_once(mistake.clone().with_severity(Severity::Warning));
            }
            for warning in attached_hook_mistakes(&runtime.api, program) {
                sim.report_once(warning);
            }
        }

        let (overrides, problems) = convert_vars(sim, &script, program, entity, &vars);
        for problem in problems {
            let warning = problem.to_diagnostic().with_severity(Severity::Warning);
            row.report(sim, ValuePath::from("vars").join(problem.path()), warning);
        }
        Some(queue_load(&runtime, sim, script, entity, sharing, overrides, Value::Null))
    }
}

/// The reach that a row's script is held to. If a script has overridden only the `vars`, the name is still the level's.
fn reach_for<'a>(row: &'a Row, name: &str) -> Option<&'a Reach> {
    let reach = row.reach()?;
    if reach.named.contains(&path::join_folder(row.folder(), name)) { None } else { Some(reach) }
}

/// Refuses a SCRIPT row from a script if the search for its file would leave that script's reach. A local row needs
/// this, since it is kept as written and is searched for later, as if a level had named it.
pub(crate) fn check_script_row(sim: &Sim, row: &Row) -> Result<(), Diagnostic> {
    if !row.kind().eq_ignore_ascii_case(SCRIPT_ROW) {
        return Ok(());
    }
    let Ok(ScriptRow { script: Some(name), .. }) = row.data().to() else { return Ok(()) };
    let Some(reach) = reach_for(row, &name) else { return Ok(()) };
    let level = sim.resource::<Scripts>().level.as_deref().unwrap_or(row.folder());
    check_search(&sim.service(), reach, &[row.folder(), level], &name)
}

/// Queues a new instance of `script`, and returns the id that it will have.
pub(crate) fn queue_load(
    runtime: &Runtime,
    sim: &mut Sim,
    script: Rc<Script>,
    entity: Option<Entity>,
    sharing: Option<Sharing>,
    overrides: Vec<(Text, Val)>,
    unread_vars: Value,
) -> u64 {
    let sharing = sharing.unwrap_or_else(|| runtime.settings.sharing_for(script.name()));
    let scripts = sim.resource_mut::<Scripts>();
    scripts.last_id += 1;
    let id = scripts.last_id;
    scripts.pipeline.push(Job::Load(Rc::new(PendingInstance { id, entity, script, sharing, overrides, unread_vars })));
    id
}

/// The script that a row in `folder` means by `name`. `reach` is that of the script that gave the name, if one did.
pub(crate) fn find_script(
    runtime: &Runtime,
    sim: &Sim,
    name: &str,
    folder: &str,
    reach: Option<&Reach>,
) -> Result<Rc<Script>, Diagnostic> {
    if name.is_empty() {
        let error = Diagnostic::error("no script is named");
        return Err(error.help("give a file's name, without \".rhai\", as \"script\""));
    }
    let scripts = sim.resource::<Scripts>();
    let folder = Text::from(folder);
    let level = scripts.level.as_ref().unwrap_or(&folder);
    let is_promised = |path: &str| scripts.edits.contains(path) || scripts.pipeline.awaited.contains(path);
    let path = runtime.locate(&sim.service(), name, [&folder, level], reach, &is_promised)?;
    Ok(runtime.script(&path, level, &scripts.edits))
}
