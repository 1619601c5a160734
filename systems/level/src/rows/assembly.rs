//! The ASSEMBLY row.

use std::cell::Cell;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::Assembly;
use crate::load::{Role, commit, note_owned_meshes};

/// How often a handler of an assembly's rows may add another assembly before the first has loaded.
const MAX_REENTRY: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
struct AssemblyRow {
    file: Option<String>,
    overrides: Value,
}

/// A row's handle lists the assembly's top entities. A load has spawned them before it applies the row, so that all its
/// entities share one second pass; only a row that is attached later is expanded here.
#[derive(Default)]
pub(super) struct AssemblyRows {
    depth: Cell<usize>,
}

impl Handler for AssemblyRows {
    fn types(&self) -> Vec<&str> {
        vec!["ASSEMBLY"]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            let Some(fields) = row.parse::<AssemblyRow>(sim).filter(|_| row.handle().is_null()) else { continue };
            match self.expand(sim, entity, row, fields) {
                Ok(tops) => row.set_handle(Value::list(tops)),
                Err(problem) => row.fail(sim, "file", problem),
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        super::destroy_spawned(sim, entity, &row.handle);
    }

    /// Staging reads an assembly's file, through the game's resolver.
    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}

impl AssemblyRows {
    fn expand(&self, sim: &mut Sim, entity: Entity, row: &Row, fields: AssemblyRow) -> Result<Vec<Entity>, Diagnostic> {
        let no_file = || Diagnostic::warning("the assembly has no file").help("name a manifest or a model as \"file\"");
        let file = fields.file.ok_or_else(no_file)?;
        if self.depth.get() >= MAX_REENTRY {
            let problem = Diagnostic::error(format!("a cycle of assemblies: \"{file}\" keeps leading to more"));
            return Err(problem.help("see that none of its rows names it again"));
        }
        let staged = Assembly::new(&file).in_folder(row.folder()).with_overrides(fields.overrides).stage(sim)?;
        self.depth.update(|depth| depth + 1);
        let tops = commit(sim, &staged, Role::Assembly(Some(entity)));
        self.depth.update(|depth| depth - 1);
        note_owned_meshes(sim, entity);
        tops
    }
}
