//! The handler of ASSEMBLY rows.

use std::cell::Cell;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use super::spawned::destroy_spawned;
use crate::assembly::Assembly;
use crate::load::{SpawnAs, commit, update_owned_meshes};
use crate::row_types::ASSEMBLY;
use crate::scene::fetch_assembly;

/// How deeply `expand` may be re-entered. Staging refuses cycles in files, but a game's handler can still make one
/// by attaching an ASSEMBLY row while an assembly loads.
const MAX_REENTRY: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
struct AssemblyRow {
    file: Option<String>,
    overrides: Value,
}

/// The handler of [`ASSEMBLY`] rows. A row's handle lists the assembly's top entities.
///
/// A load spawns its nested assemblies itself, so that all their entities share one `link` pass. Only a row that is
/// attached later is expanded here.
#[derive(Default)]
pub struct AssemblyRows {
    /// How many calls of `expand` are under way.
    depth: Cell<usize>,
}

impl Handler for AssemblyRows {
    fn types(&self) -> Vec<&str> {
        vec![ASSEMBLY]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            // Even a row that the load has expanded is parsed, so that mistakes in its fields are reported.
            let Some(fields) = row.parse::<AssemblyRow>(sim) else { continue };
            if !row.handle().is_null() {
                continue;
            }
            match self.expand(sim, entity, row, fields) {
                Ok(tops) => row.set_handle(Value::list(tops)),
                Err(problem) => row.fail(sim, "file", problem),
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        destroy_spawned(sim, entity, &row.handle);
    }

    /// There is nothing to load ahead: staging reads an assembly's file itself, through the game's resolver.
    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}

impl AssemblyRows {
    /// Spawns the row's assembly under `entity`, and returns its top entities.
    fn expand(&self, sim: &mut Sim, entity: Entity, row: &Row, fields: AssemblyRow) -> Result<Vec<Entity>, Diagnostic> {
        let Some(file) = fields.file else {
            return Err(Diagnostic::warning("the assembly has no file").help("name a manifest or a model as \"file\""));
        };
        let depth = self.depth.get();
        if depth >= MAX_REENTRY {
            let problem = Diagnostic::error(format!("a cycle of assemblies: \"{file}\" keeps leading to more"));
            return Err(problem.help("see that none of its rows names it again"));
        }
        let mut assembly = Assembly::new(&file).in_folder(row.folder()).with_overrides(fields.overrides);
        if let Some(reach) = row.reach() {
            assembly = assembly.within(sim, reach)?;
            fetch_assembly(sim, &assembly);
        }
        let staged = assembly.stage(sim)?;

        self.depth.set(depth + 1);
        let tops = commit(sim, &staged, SpawnAs::Assembly(Some(entity)));
        self.depth.set(depth);

        update_owned_meshes(sim, entity);
        tops
    }
}
